// DTALite exits 0 on all that is refused here, and simulates something else.
import { getOrInsert } from "../../base/maps.ts";
import { grouped, quoted } from "../../base/text.ts";
import { horizonOf } from "../../substrate/horizon.ts";
import { InstanceError } from "../../substrate/instance-error.ts";
import { rowOf } from "../../substrate/rows.ts";
import type { Instance } from "../../substrate/types.ts";
import { departureOrder } from "../ordering.ts";
import { BOOST_S, boostStart, HOUR_S, START_HOUR, STEP_S } from "./model.ts";

const MOST_HOURS = 24 - START_HOUR;
const MOST_AT_ONCE = 2;
/** From this time on, the engine stops as soon as the roads are empty. */
const EARLY_STOP_S = 3600;

export function checkInstance(instance: Instance): void {
  checkSettings(instance);
  checkParallelEdges(instance);
  checkDepartures(instance);
}

function checkSettings({ settings, data }: Instance): void {
  function refuse(key: string, message: string): never {
    throw new InstanceError({ part: "settings", key }, message);
  }
  if (settings.seed_list.length > 0)
    refuse("seed_list", "DTALite uses no seed, so every seed would give the same run. Remove seed_list.");
  const { class: classes = [], first_edge = [], last_edge = [] } = data.agents;
  if (data.turns || data.centroids?.length || [classes, first_edge, last_edge].flat().some(Boolean)) {
    refuse(
      "engine",
      "DTALite has no turn restrictions, centroids, vehicle classes or trips between edges here. Remove them, or use another engine.",
    );
  }
  const hours = horizonOf(settings) / HOUR_S;
  const horizon = `dt x n_intervals is ${grouped(horizonOf(settings))} s`;
  if (!Number.isInteger(hours) || hours > MOST_HOURS) {
    refuse(
      "n_intervals",
      `DTALite simulates whole hours, at most ${MOST_HOURS}, and ${horizon}. Change one of them.`,
    );
  }
  if (boostStart(settings) <= 0) {
    refuse(
      "n_intervals",
      `DTALite lets ten times the flow through in the last ${grouped(BOOST_S)} s of any horizon, and ${horizon}. Raise n_intervals.`,
    );
  }
}

function checkParallelEdges({ data, tail, head }: Instance): void {
  const firstBetween = new Map<string, number>();
  data.edges.id.forEach((id, index) => {
    const first = getOrInsert(firstBetween, `${tail[index]} ${head[index]}`, () => index);
    if (first === index) return;
    throw new InstanceError(
      { part: "edges", index },
      `DTALite knows a link by its two nodes, and ${quoted(id)} has those of ${quoted(data.edges.id[first])}. ` +
        "Split one of them with a new node.",
    );
  });
}

function checkDepartures(instance: Instance): void {
  const { id, depart } = instance.data.agents;
  const order = departureOrder(instance);
  let quickest: number | undefined;
  order.forEach((index, at) => {
    const time = depart[index];
    function refuse(fault: string): never {
      const message = `Agent ${quoted(id[index])} departs at ${time} s, ${fault}`;
      throw new InstanceError({ part: "agents", index, key: "depart" }, message);
    }
    if (time % STEP_S !== 0)
      refuse(`and DTALite moves in steps of ${STEP_S} s. Round the departures to multiples of that.`);
    if (depart[order[at - MOST_AT_ONCE]] === time) {
      refuse(
        `as do ${MOST_AT_ONCE} others. With more than ${MOST_AT_ONCE} at once, DTALite's queues are not first in, first out. ` +
          "Spread the departures.",
      );
    }
    if (time < EARLY_STOP_S) return;
    if (at === 0 || time >= depart[order[at - 1]] + (quickest ??= quickestTrip(instance))) {
      refuse(
        `when the roads may be empty. From ${grouped(EARLY_STOP_S)} s on, DTALite stops once they are, and drops later agents. ` +
          "Close the gap before this departure.",
      );
    }
  });
}

/** The least free-flow time of any agent's trip. */
function quickestTrip({ data, nodeIds, origin, dest, head, outEdges }: Instance): number {
  function timesFrom(source: number): Float64Array {
    const times = new Float64Array(nodeIds.length).fill(Infinity);
    times[source] = 0;
    // A loop over a set also visits what is added to it on the way.
    const improved = new Set([source]);
    for (const node of improved) {
      improved.delete(node);
      for (const edge of rowOf(outEdges, node)) {
        const time = times[node] + data.edges.fftt[edge];
        if (time >= times[head[edge]]) continue;
        times[head[edge]] = time;
        improved.add(head[edge]);
      }
    }
    return times;
  }
  const known = new Map<number, Float64Array>();
  return origin.reduce(
    (least, from, agent) => Math.min(least, getOrInsert(known, from, () => timesFrom(from))[dest[agent]]),
    Infinity,
  );
}
