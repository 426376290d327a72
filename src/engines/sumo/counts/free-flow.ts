import { GOLDEN_STEP, sum } from "../../../base/arithmetic.ts";
import type { Runner, Step } from "../../../exec/step.ts";
import { readXml } from "../../../formats/xml-reader.ts";
import { xml, xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { SumoPrograms } from "../program.ts";
import type { CountModel, Route, WeightedEdge } from "./model.ts";
import { DEFAULT_TIMEOUT_SECONDS, FILES } from "./simulate.ts";

/** A share of a pair's vehicles, and the edges that they are expected to drive. */
export interface AssumedRoute {
  share: number;
  edges: readonly string[];
}

const ROUTES = "routes.xml";

/** Each pair's routes: those that the task gives, and otherwise duarouter's on empty roads. */
export async function assumedRoutes(
  { programs, runner }: { programs: SumoPrograms; runner: Runner },
  model: CountModel,
): Promise<AssumedRoute[][]> {
  const byPair = model.pairs.map(([from, to], i) =>
    model.routes
      ? [{ ...model.routes[i], share: 1 }]
      : zoneTrips(model.zones.get(from)!.sources, model.zones.get(to)!.sinks),
  );
  const open = byPair.flat().filter(({ edges }) => !edges);
  const found = open.length === 0 ? [] : (await runner.run(routingStep(programs, model, open))).value;
  let next = 0;
  // A trip with no route passes no sensor, here as in the simulation.
  return byPair.map((trips) =>
    trips.map(({ share, edges }) => ({ share, edges: edges ?? found[next++] ?? [] })),
  );
}

function routingStep(programs: SumoPrograms, model: CountModel, trips: Route[]): Step<string[][]> {
  const lines = trips.map(
    ({ first, last }, i) => xml`<trip id="${i}" depart="0" from="${first}" to="${last}"/>`,
  );
  return programs("duarouter", {
    label: "free-flow routes",
    arguments: [
      ...["--net-file", FILES.network, "--additional-files", FILES.additional],
      ...["--route-files", FILES.trips, "-o", ROUTES, "--ignore-errors", "--no-warnings"],
    ],
    speedArguments: ["--no-step-log"],
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    inputs: {
      [FILES.network]: model.network,
      [FILES.additional]: xmlFile(["<additional>", ...model.additional, "</additional>"]),
      [FILES.trips]: xmlFile(["<routes>", ...lines, "</routes>"]),
    },
    outputs: [ROUTES],
    read: (outputs) => readRoutes(outputs[ROUTES]),
  });
}

/** Where two zones have more pairs of source and sink edges than this, only a sample is routed. */
const MAX_TRIPS_A_PAIR = 64;

function zoneTrips(sources: WeightedEdge[], sinks: WeightedEdge[]): (Route & { share: number })[] {
  if (sources.length * sinks.length > MAX_TRIPS_A_PAIR) {
    return Array.from({ length: MAX_TRIPS_A_PAIR }, (_, i) => ({
      first: edgeAt(sources, (i + 0.5) / MAX_TRIPS_A_PAIR),
      last: edgeAt(sinks, ((i + 0.5) * GOLDEN_STEP) % 1),
      share: 1 / MAX_TRIPS_A_PAIR,
    }));
  }
  const total = totalWeight(sources) * totalWeight(sinks);
  return sources.flatMap((source) =>
    sinks.map((sink) => ({
      first: source.edge,
      last: sink.edge,
      share: (source.weight * sink.weight) / total,
    })),
  );
}

function totalWeight(edges: WeightedEdge[]): number {
  return sum(edges.map(({ weight }) => weight));
}

function edgeAt(edges: WeightedEdge[], quantile: number): string {
  let rest = quantile * totalWeight(edges);
  return (edges.find(({ weight }) => (rest -= weight) < 0) ?? edges.at(-1)!).edge;
}

async function readRoutes(file: Content): Promise<string[][]> {
  const routes: string[][] = [];
  let vehicle = 0;
  await readXml(file.chunks(), {
    open(name, { id, edges }) {
      if (name === "vehicle") vehicle = Number(id);
      else if (name === "route" && edges) routes[vehicle] = edges.split(" ");
    },
  });
  return routes;
}
