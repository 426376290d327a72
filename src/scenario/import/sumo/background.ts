import type { Network } from "../../../engines/sumo/files/network.ts";
import { MEASURED, UNMEASURED } from "../../../engines/sumo/native/files.ts";
import { xml, xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { Journey } from "./journey.ts";

/** The route file of the journeys that cannot choose their route. Their ends must be edges. */
export function backgroundFile(network: Network, journeys: readonly Journey[]): Content {
  return xmlFile(backgroundLines(network, journeys));
}

function* backgroundLines({ edges }: Network, journeys: readonly Journey[]): Generator<string> {
  const ids = (numbers: readonly number[]): string => numbers.map((edge) => edges[edge].id).join(" ");
  const written = (attributes: Record<string, string>): string =>
    Object.entries(attributes)
      .map(([key, value]) => (value ? xml` ${key}="${value}"` : ""))
      .join("");
  const byDeparture = journeys.toSorted((a, b) => a.depart - b.depart);
  yield "<routes>";
  for (const [i, { depart, type, from, to, bound, attributes }] of byDeparture.entries()) {
    const { measured, route, via, stops } = bound!;
    const vehicle = {
      id: (measured ? MEASURED : UNMEASURED) + i,
      depart: depart.toFixed(2),
      type: type.id,
      ...attributes,
    };
    if (route) {
      yield `<vehicle${written(vehicle)}>`;
      yield `<route${written({ edges: ids(route) })}/>`;
    } else {
      yield `<trip${written({ ...vehicle, from: ids([from as number]), to: ids([to as number]), via: ids(via) })}>`;
    }
    for (const stop of stops) yield `<stop${written(stop.attributes)}/>`;
    yield route ? "</vehicle>" : "</trip>";
  }
  yield "</routes>";
}
