import { getOrInsert } from "../../../base/maps.ts";
import { didYouMean } from "../../../base/suggest.ts";
import { quoted } from "../../../base/text.ts";
import {
  amount,
  childrenNamed,
  list,
  refuse,
  required,
  whereIs,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import { edgeNamed, type Network } from "../../../engines/sumo/files/network.ts";
import { Shares } from "./distributions.ts";

/** Sinks keep their proportions among the trips of each source, or of each such group if there are more sources. */
const SOURCE_GROUPS = 16;

/** An edge of a zone, and its place among the zone's sources or sinks. */
export interface ZoneEdge {
  edge: number;
  place: number;
}

/** The traffic assignment zones (`taz`), and the dealing of their edges to trips. */
export class Zones {
  /** Whether any edge has been dealt. */
  dealt = false;
  readonly #zones = new Map<string, Element[]>();
  readonly #shares = new Map<string, Shares<ZoneEdge>>();

  constructor(private readonly network: Network) {}

  add(zone: Element): void {
    getOrInsert(this.#zones, required(zone, "id"), () => []).push(zone);
  }

  get any(): boolean {
    return this.#zones.size > 0;
  }

  has(id: string): boolean {
    return this.#zones.has(id);
  }

  /** What to do about a zone that is not defined, after a space. */
  remedyFor(id: string): string {
    if (!this.any) return " No file defines zones: add the file of <taz> elements.";
    const hint = /^\d+$/.test(id) ? "" : didYouMean(id, this.#zones.keys());
    return hint || " Correct it, or add the file that defines it.";
  }

  /** One of the edges where a zone's trips start or end, in proportion to their weights. */
  deal(
    user: Element,
    id: string,
    end: "tazSource" | "tazSink",
    { vehicleClass, open }: { vehicleClass: string; open: readonly boolean[] },
    source?: ZoneEdge,
  ): ZoneEdge {
    this.dealt = true;
    const shares = getOrInsert(this.#shares, `${end} ${vehicleClass} ${id}`, () => {
      const zone = this.#named(user, id);
      const all = [
        ...list(zone, "edges").map((edge) => ({ edge: edgeNamed(this.network, zone, edge), weight: 1 })),
        ...childrenNamed(zone, end).map((child) => ({
          edge: edgeNamed(this.network, zone, required(child, "id")),
          weight: amount(child, "weight") ?? 1,
        })),
      ].filter(({ weight }) => weight > 0);
      if (all.length === 0) {
        refuse(
          zone,
          `has no edges and no ${end} with a weight above 0, which ${whereIs(user)} needs. Add one.`,
        );
      }
      // Zones drawn on a map hold footways and tracks too. With no open edge, the trip is dropped and counted later.
      const usable = all.filter(({ edge }) => open[edge]);
      const members = usable.length > 0 ? usable : all;
      return new Shares(
        zone,
        members.map(({ edge }, place) => ({ edge, place })),
        members.map(({ weight }) => weight),
      );
    });
    return shares.next(source && source.place % SOURCE_GROUPS);
  }

  /** A zone in another file replaces the network's own. */
  #named(user: Element, id: string): Element {
    const all =
      this.#zones.get(id) ??
      refuse(user, `names the zone ${quoted(id)}, which is not defined.${this.remedyFor(id)}`);
    const [zone = all[0], second] = all.filter(({ file }) => file !== this.network.file);
    return second ? refuse(second, `is already defined at ${whereIs(zone)}. Remove one.`) : zone;
  }
}
