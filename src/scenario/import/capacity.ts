// From the lanes and capacities of a file's links to those of the instance's edges.
import { InputError } from "../../base/errors.ts";
import { counted, grouped, quoted } from "../../base/text.ts";
import type { InstanceData } from "../../substrate/types.ts";
import type { LoadContext } from "./importer.ts";
import type { CommonKeys } from "./keys.ts";
import type { Links } from "./links.ts";
import { median, rangeText } from "./plausible.ts";
import type { ImportReport } from "./report.ts";

/** The reason for which a closed link is dropped. */
export const NO_CAPACITY = "their capacity is 0";

/** Vehicles an hour: the usual saturation flow of a lane. */
const LANE_CAPACITY = 1800;
/** A connector's capacity is often a placeholder such as 999,999. */
const MAX_DERIVED_LANES = 32;
/** A median under this is in thousands or by the minute, and not in vehicles an hour. */
const MIN_MEDIAN_CAPACITY = 100;

/** If not, a link's capacity only counts its lanes. */
export function wantsCapacities(
  { lane_capacity }: CommonKeys,
  { profile }: LoadContext["settings"],
): boolean {
  return profile === "standard" && lane_capacity === undefined;
}

/** What the heading of a column of capacities says of them. `perLane` is what holds if it does not say. */
export function capacityMeaning(
  heading: string,
  perLane: boolean,
): Pick<Links, "capacityPerLane" | "capacityNotHourly"> {
  const otherPeriod = /day|daily|vpd|min|sec|period|\/\s*[ds]\b|\d\s*h|1[,.]?000|thousand/i.test(heading);
  const allLanes = /link|total|lanes/i.test(heading);
  return {
    capacityPerLane: /lane(?!s)|\bln\b|phpl/i.test(heading) || (perLane && !allLanes),
    capacityNotHourly: otherPeriod && !/\b1\s*h/i.test(heading) ? heading : undefined,
  };
}

/** Whether the links' capacities become the edges'. Refuses those that cannot be vehicles an hour. */
export function usesCapacities(
  { path, links, capacityNotHourly, where }: Links,
  keys: CommonKeys,
  { settings, report }: LoadContext,
): boolean {
  const given = links.filter(({ capacity }) => !Number.isNaN(capacity));
  const negative = given.find(({ capacity }) => capacity < 0);
  if (negative)
    throw new InputError(`${where(negative.row)}: the capacity is ${negative.capacity}. Make it 0 or more.`);
  if (!wantsCapacities(keys, settings) || given.length === 0) return false;

  // Barcelona and Winnipeg, among others, fill the column with one such number.
  const placeholder = [0, 1].find((value) => links.every(({ capacity }) => capacity === value));
  if (placeholder !== undefined) {
    report.note("capacity", `every link has ${placeholder}, which is taken for a placeholder and not used`);
    return false;
  }
  const refuse = (fault: string): never => {
    throw new InputError(
      `${path}: ${fault}, and capacities must be vehicles an hour. Convert them, or give --lane-capacity ` +
        "(in a scenario file, lane_capacity) to use them only to count lanes.",
    );
  };
  if (capacityNotHourly) refuse(`the heading ${quoted(capacityNotHourly)} names another unit`);
  const middle = median(given.map(({ capacity }) => capacity));
  if (middle < MIN_MEDIAN_CAPACITY) refuse(`the median capacity is only ${middle}`);
  if (keys.scale < 1 && settings.capacity_factor === undefined) {
    const remedy = `--capacity-factor ${keys.scale} would make them as congested as under the whole demand`;
    report.note("capacity", `the demand is scaled and the roads are not; ${remedy}`);
  }
  return true;
}

/** Where lanes are not given, they follow from the capacity. On an edge with a capacity they only set its storage. */
export function sizesOf(
  source: Links,
  { lane_capacity = LANE_CAPACITY }: CommonKeys,
  withCapacities: boolean,
  report: ImportReport,
): Pick<InstanceData["edges"], "lanes" | "capacity"> {
  const { links, capacityPerLane } = source;
  const lanes = lanesOf(source, lane_capacity, withCapacities, report);
  const capacity = links.map((link, i) => link.capacity * (capacityPerLane ? lanes[i] : 1) || null);
  const known = capacity.filter((value) => value !== null);
  if (!withCapacities || known.length === 0) {
    report.note("capacity", "the engine sets what a lane carries");
    return { lanes };
  }
  const how = capacityPerLane ? ": the file's is read as that of one lane, and multiplied by the lanes" : "";
  report.note("capacity", rangeText(known, "vehicles an hour") + how);
  if (known.length < links.length) {
    const others = counted(links.length - known.length, "link");
    report.note("capacity", `${others} with none: the engine sets what a lane carries`);
  }
  return { lanes, capacity };
}

function lanesOf(
  { links, capacityPerLane }: Links,
  laneCapacity: number,
  withCapacities: boolean,
  report: ImportReport,
): number[] {
  const perLane = withCapacities && capacityPerLane;
  const counts = { given: 0, derived: 0, raised: 0, capped: 0, neither: 0 };
  const lanes = links.map(({ lanes, capacity }) => {
    const source = !Number.isNaN(lanes) ? "given" : capacity > 0 && !perLane ? "derived" : "neither";
    counts[source]++;
    if (source !== "derived") return source === "given" ? lanes : 1;
    const rounded = Math.round(capacity / laneCapacity);
    if (rounded < 1) counts.raised++;
    if (rounded > MAX_DERIVED_LANES) counts.capped++;
    return Math.min(Math.max(rounded, 1), MAX_DERIVED_LANES);
  });
  const note = (count: number, text: string): void => report.noteCount("lanes", count, "link", text);
  note(counts.given, "as given");
  note(counts.derived, `one for each ${grouped(laneCapacity)} of capacity, rounded`);
  note(counts.raised, "under half a lane of capacity, raised to 1");
  note(counts.capped, `cut to ${MAX_DERIVED_LANES}`);
  note(counts.neither, "not given, so 1");
  if (!withCapacities && counts.derived > 0 && counts.raised === counts.derived) {
    report.note(
      "lanes",
      "no capacity makes a lane, so all roads are equally narrow. Lower --lane-capacity, or give the links lanes",
    );
  }
  return lanes;
}
