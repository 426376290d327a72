import { basename } from "node:path";
import { InputError } from "../../base/errors.ts";
import { counted, grouped, quoted } from "../../base/text.ts";
import type { InstanceData } from "../../substrate/types.ts";

export interface Note {
  /** Such as "units", "speeds" or "rounding". */
  topic: string;
  text: string;
}

export interface Dropped {
  /** A plural noun: "trips", "links". */
  what: string;
  /** Fractional for the cells of a matrix. */
  count: number;
  reason: string;
  /** The first such thing: an id or a `file:line`. */
  example: string | null;
}

/** Why a trip is no agent: it runs with no score, it has no route, or it cannot be simulated for another reason. */
export type Fate = "background" | "unroutable" | "unsimulated";

const MAX_UNROUTABLE_SHARE = 0.05;

/** A number of trips, which is fractional for the cells of a matrix. */
export function tripCount(count: number): string {
  return grouped(count, 2).replace(/\.00$/, "");
}

/** What an import assumed, changed and left out. Nothing may be dropped without an entry here. */
export class ImportReport {
  readonly notes: Note[] = [];
  readonly dropped: Dropped[] = [];
  #firstUnroutable: Dropped | undefined;
  /** At the scale of the simulation. */
  readonly #trips: Record<Fate, number> = { background: 0, unroutable: 0, unsimulated: 0 };

  note(topic: string, text: string): void {
    this.notes.push({ topic, text });
  }

  /** Notes "3 links: `text`", unless the count is 0. */
  noteCount(topic: string, count: number, noun: string, text: string, plural?: string): void {
    if (count > 0) this.note(topic, `${counted(count, noun, plural)}: ${text}`);
  }

  /** Notes what holds for these links, if there are any, with their number and an example. */
  noteLinks(topic: string, links: readonly { id: string }[], text: string): void {
    if (links.length > 0)
      this.note(topic, `${counted(links.length, "link")}, such as ${quoted(links[0].id)}: ${text}`);
  }

  unusedColumns({ path, unused }: { path: string; unused: string[] }): void {
    if (unused.length > 0) this.note("columns", `not used in ${basename(path)}: ${unused.join(", ")}`);
  }

  /** Calls with the same noun and reason add up. A count of 0 is ignored. */
  drop(what: string, reason: string, example: string | null = null, count = 1): void {
    if (count !== 0) this.#add({ what, count, reason, example });
  }

  /**
   * As `drop`, for trips that the scenario asks for and that get no score. `scale` is given where the demand's
   * scale has not yet been applied to `count`.
   */
  dropTrips(fate: Fate, trips: Dropped, scale = 1): void {
    if (trips.count === 0) return;
    const entry = this.#add(trips);
    if (fate === "unroutable") this.#firstUnroutable ??= entry;
    this.#trips[fate] += trips.count * scale;
  }

  #add({ what, count, reason, example }: Dropped): Dropped {
    let entry = this.dropped.find((other) => other.what === what && other.reason === reason);
    if (!entry) this.dropped.push((entry = { what, count: 0, reason, example }));
    entry.count += count;
    return entry;
  }

  /** "; 3 trips: reason" for each entry whose noun matches, to explain why an import has no agents. */
  whyDropped(nouns: RegExp): string {
    return this.dropped
      .filter(({ what }) => nouns.test(what))
      .map(({ count, what, reason }) => `; ${tripCount(count)} ${what}: ${reason}`)
      .join("");
  }

  /** Rounded to hundredths, so that the order of a matrix's cells does not show in the sums. */
  unscored(): NonNullable<InstanceData["unscored"]> {
    const { background, unroutable, unsimulated } = this.#trips;
    return { background, dropped: Math.round((unroutable + unsimulated) * 100) / 100 };
  }

  /** Trips that need no road, such as those within a zone, do not count towards the share. */
  refuseManyUnroutable(agents: number, where: string): void {
    const { background, unroutable } = this.#trips;
    const all = agents + background + unroutable;
    if (unroutable <= MAX_UNROUTABLE_SHARE * all) return;
    const { reason, example } = this.#firstUnroutable!;
    throw new InputError(
      `${where}: ${tripCount(unroutable)} of the ${tripCount(all)} trips to simulate have no route, which is over ` +
        `${100 * MAX_UNROUTABLE_SHARE}%. The first is ${example} (${reason}). Look for links that are missing, ` +
        'closed or one-way. To leave these trips out, give --unroutable drop (in a scenario file, "unroutable: drop" under import).',
    );
  }
}
