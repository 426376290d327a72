// Whether cars may use a link or a movement, by GMNS's allowed_uses and facility_type.
import { InputError } from "../../base/errors.ts";
import { getOrInsert } from "../../base/maps.ts";
import { quoted } from "../../base/text.ts";
import type { Sources } from "../../formats/sources.ts";
import { readTable } from "../../formats/table.ts";

export const USE_GROUP_COLUMNS = { use_group: {}, uses: {} } as const;
const USE_DEFINITION_COLUMNS = {
  use: {},
  persons_per_vehicle: { type: "number", optional: true },
  pce: { type: "number", optional: true },
} as const;

/** Shapefiles cut names to ten letters. */
export const ALLOWED_USES = { aliases: ["allowed_us"], optional: true, nanIsBlank: true } as const;

// GMNS fixes no names. These are those of its examples, of OpenStreetMap and of SUMO, without their punctuation.
const CAR =
  /^(all|any|auto(mobile)?|car|c|sov|drive(alone)?|motor(car|vehicle|i[sz]ed)?|vehicle|passenger(car)?)s?(only)?$/;
const NOT_CAR = new RegExp(
  "^(walk|ped|foot|e?bike|bicycle|cycl|nonmotor|scooter|moped|motorcycle|bus|coach|transit|(light)?rail|tram|train|subway|" +
    "metro|ferry|truck|freight|hgv|delivery|taxi|emergency|hov|carpool|parking|shoulder|twltl|aeroway|none|(pt|[wb])$)",
);

/** OpenStreetMap's `track` is an unpaved road, and is not among these. */
const NOT_A_ROAD = new RegExp(
  "^((light|heavy|mono)?rail(way|road)?|tram(way)?|streetcar|subway|metro|train|funicular|narrowgauge|platform|aeroway|" +
    "foot(way|path)?|sidewalk|crosswalk|walk(way)?|pedestrian|steps|stairs|(shareduse)?path|bridleway|" +
    "(bi)?cycle(way|path|track)?|bike(way|path)?|bus(guide)?way)$",
);

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}+]/gu, "");

/** Whether a facility type is plainly a railway, or a way for walkers, bicycles or buses alone. */
export function isNoRoad(facilityType: string): boolean {
  return facilityType !== "" && NOT_A_ROAD.test(plain(facilityType));
}

/** Whether a cell of allowed uses admits a car with its driver alone. A blank one does. */
export type AdmitsCars = (uses: string, where: () => string) => boolean;

/** A name means what the table of groups says, or else what it commonly does, or else what its definition says. */
export async function readUses(
  sources: Sources,
  paths: { groups?: string; definitions?: string } = {},
): Promise<AdmitsCars> {
  const groups = new Map<string, string>();
  if (paths.groups !== undefined) {
    const { use_group, uses } = (await readTable(sources, paths.groups, USE_GROUP_COLUMNS)).values;
    use_group.forEach((name, row) =>
      groups.set(plain(name), `${groups.get(plain(name)) ?? ""},${uses[row]}`),
    );
  }
  const defined = new Map<string, boolean>();
  if (paths.definitions !== undefined) {
    const { values } = await readTable(sources, paths.definitions, USE_DEFINITION_COLUMNS);
    values.use.forEach((name, row) => {
      const [persons, pce] = [values.persons_per_vehicle[row], values.pce[row]];
      // A use is a car with its driver alone if it takes one car's room and carries fewer than two persons.
      if (!Number.isNaN(persons + pce)) defined.set(plain(name), pce === 1 && persons > 0 && persons < 2);
    });
  }

  /** The uses in a list, with each group opened once, since groups may hold each other. */
  function members(list: string, opened: Set<string>): string[] {
    return list
      .split(/[,;|]/)
      .flatMap((item) => (groups.has(plain(item)) || defined.has(plain(item)) ? item : wordsOf(item)))
      .filter((use) => plain(use) !== "")
      .flatMap((use) => {
        const group = groups.get(plain(use));
        return group === undefined || opened.has(plain(use)) ? use : members(group, opened.add(plain(use)));
      });
  }
  /** Spaces separate uses only if each word is a known use: "bike auto" is two uses, and "no cars" is one. */
  function wordsOf(item: string): string[] {
    const words = item.trim().split(/\s+/);
    return words.every((word) => groups.has(plain(word)) || isCar(word) !== undefined)
      ? words
      : [item.trim()];
  }
  function isCar(use: string): boolean | undefined {
    const name = plain(use);
    return CAR.test(name) ? true : NOT_CAR.test(name) ? false : defined.get(name);
  }

  function admitsCars(list: string, where: () => string): boolean {
    const uses = members(list, new Set());
    if (uses.length === 0 || uses.some(isCar)) return true;
    const unknown = uses.find((use) => isCar(use) === undefined && !groups.has(plain(use)));
    if (unknown === undefined) return false;
    throw new InputError(
      `${where()}: the use ${quoted(unknown)} is not known, so it is not clear whether cars are allowed. Write ` +
        "auto, walk, bike, bus or truck, or define it in GMNS's use_group.csv or use_definition.csv.",
    );
  }
  const answers = new Map<string, boolean>();
  return (list, where) => getOrInsert(answers, list, () => admitsCars(list, where));
}
