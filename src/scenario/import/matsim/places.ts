// Puts activities on links, by MATSim's rules.
import { InputError } from "../../../base/errors.ts";
import { getOrInsert } from "../../../base/maps.ts";
import { byCodePoint, quoted } from "../../../base/text.ts";
import type { Activity, Leg } from "../../../engines/matsim/population.ts";
import type { Sources } from "../../../formats/sources.ts";
import type { NodeRow } from "../nodes.ts";
import { readMatsimFile, textIn } from "./files.ts";
import type { Link } from "./network.ts";
import { distance, type Roads } from "./roads.ts";

type Point = Pick<NodeRow, "x" | "y">;

/** A file of places, with the reason why its coordinates cannot be used, if there is one. */
export interface PlacesFile {
  path: string;
  otherSystem?: string;
}

interface Place extends Point {
  file: PlacesFile;
  line: number;
  link?: string;
}

export async function readFacilities(sources: Sources, file: PlacesFile): Promise<Map<string, Place>> {
  const facilities = new Map<string, Place>();
  await readMatsimFile(sources, file.path, "facilities", {
    open(name, attributes, line) {
      if (name !== "facility") return;
      const [x, y] = [attributes.x, attributes.y].map((text) => Number(text || NaN));
      facilities.set(textIn(attributes, "id", line), { file, line, link: attributes.linkId, x, y });
    },
  });
  return facilities;
}

export class Places {
  /** The activities that were put on the link nearest to their coordinates. */
  snapped = 0;
  readonly #linksAt = new Map<NodeRow, Link[]>();
  readonly #westToEast: NodeRow[];
  readonly #placed = new WeakMap<Activity, Link | undefined>();

  constructor(
    private readonly roads: Roads,
    private readonly plans: PlacesFile,
    private readonly facilities?: ReadonlyMap<string, Place>,
  ) {
    // Of two links that are as near, MATSim takes the one whose id sorts first.
    for (const link of [...roads.open.values()].sort((a, b) => byCodePoint(a.id, b.id))) {
      for (const node of [link.from, link.to]) getOrInsert(this.#linksAt, node, () => []).push(link);
    }
    this.#westToEast = [...this.#linksAt.keys()].sort((a, b) => a.x - b.x);
  }

  /** A leg's first and last link. One is `undefined` if nothing puts that end on a link for cars. */
  endsOf({ line, mode, startLink, endLink, from, to }: Leg): [Link | undefined, Link | undefined] {
    const end = (routed?: string, activity?: Activity): Link | undefined =>
      routed !== undefined && mode === "car"
        ? this.#named({ file: this.plans, line, link: routed })
        : activity && getOrInsert(this.#placed, activity, () => this.#place(activity));
    return [end(startLink, from), end(endLink, to)];
  }

  #place(activity: Activity): Link | undefined {
    const own = { ...activity, file: this.plans };
    const facility = this.facilities?.get(activity.facility ?? "");
    const named = this.#named(own) ?? (facility && this.#named(facility));
    if (named) return named;
    const place = [facility, own].find((place) => place && Number.isFinite(place.x + place.y));
    if (place?.file.otherSystem) {
      throw new InputError(
        `${place.file.path}:${place.line}: this place has no link for cars, and its coordinates are in ` +
          `${place.file.otherSystem}. Give it a link, as a run's output_plans.xml.gz does, or convert the coordinates.`,
      );
    }
    if (place) return this.#nearest(place);
    if ((own.link ?? facility?.link) !== undefined) return undefined;
    const remedy =
      activity.facility && !facility
        ? `Give a facilities file that has ${quoted(activity.facility)}.`
        : "Give it one of them.";
    throw new InputError(
      `${this.plans.path}:${activity.line}: this activity has no link and no coordinates. ${remedy}`,
    );
  }

  #named({ file, line, link }: Omit<Place, keyof Point>): Link | undefined {
    const { network, open } = this.roads;
    if (link === undefined) return undefined;
    if (network.links.has(link)) return open.get(link);
    throw new InputError(
      `${file.path}:${line}: there is no link ${quoted(link)} in ${network.path}. Correct it, or give the network that this file is for.`,
    );
  }

  /** The nearest of the nearest node's links, which need not be the nearest of all. */
  #nearest(point: Point): Link {
    this.snapped++;
    const nodes = this.#westToEast;
    let [low, high] = [0, nodes.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (nodes[middle].x < point.x) low = middle + 1;
      else high = middle;
    }
    let [node, least] = [nodes[low], distance(nodes[low], point)];
    for (const step of [-1, 1]) {
      for (let at = low + step; nodes[at] && Math.abs(nodes[at].x - point.x) < least; at += step) {
        const away = distance(nodes[at], point);
        if (away < least) [node, least] = [nodes[at], away];
      }
    }
    return this.#linksAt
      .get(node)!
      .reduce((best, link) => (offset(link, point) < offset(best, point) ? link : best));
  }
}

/** The distance from a point to the straight line between a link's nodes. */
function offset({ from, to }: Link, point: Point): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy);
  if (!(along > 0)) return distance(from, point);
  return distance(along >= 1 ? to : { x: from.x + along * dx, y: from.y + along * dy }, point);
}
