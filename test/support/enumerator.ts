// The definition of the best response: try every walk. It reads the instance's plain data, not its numbering.
import { TurnPrices } from "../../src/substrate/search/turn-prices.ts";

/** Every legal walk of an agent that ends on first reaching its destination, with its arrival on the field. */
export function allWalks(data, field, agent) {
  const { settings, edges, agents } = data;
  const { dt, n_intervals: intervals } = settings;
  const cell = (edge, time) => edge * intervals + Math.min(intervals - 1, Math.floor(time / dt));
  const turns = agents.class?.[agent] ? data.classes[agents.class[agent]] : data.turns;
  const mayTurn = (from, to) =>
    edges.head[from] === edges.tail[to] &&
    !data.centroids?.includes(edges.head[from]) &&
    (!turns || turns.from.some((id, i) => id === edges.id[from] && turns.to[i] === edges.id[to]));
  const numbers = [...edges.id.keys()];
  const next = numbers.map((from) => numbers.filter((to) => mayTurn(from, to)));
  const [first, last] = [agents.first_edge?.[agent], agents.last_edge?.[agent]];
  const ends = (edge) => (last ? edges.id[edge] === last : edges.head[edge] === agents.dest[agent]);

  const walks = [];
  const arrivalOf = (walk, enter) =>
    field.driving
      ? (field.driving.vehicles.motion ? pricedArrival : driverArrival)(field.driving, agent, walk, enter)
      : walk.reduce((time, edge) => time + field.cost[cell(edge, time)], enter);
  const drive = (before, edge, start) => {
    const walk = [...before, edge];
    if (ends(edge)) walks.push({ walk, arrival: arrivalOf(walk, start) });
    else if (walk.length < settings.walk_bound) for (const to of next[edge]) drive(walk, to, start);
  };
  const depart = agents.depart[agent];
  for (const edge of numbers) {
    if (first ? edges.id[edge] !== first : edges.tail[edge] !== agents.origin[agent]) continue;
    const wait = settings.origin_wait_convention === "profile" ? field.originWait[cell(edge, depart)] : 0;
    drive([], edge, depart + wait);
  }
  return walks;
}

/** Braking and gathering speed are held against SUMO elsewhere. Here only the search over their prices is tested. */
function pricedArrival(driving, agent, walk, enter) {
  const prices = new TurnPrices(driving);
  prices.setAgent(agent);
  return prices.arrival(walk, walk.length, enter);
}

/** A walk's arrival where each driver is priced, worked out in milliseconds with none of the search's short cuts. */
function driverArrival({ roads, vehicles, dt, n_intervals, row, delays, clearAt }, agent, walk, enter) {
  const { turns, limits, signals } = roads;
  const rules = roads.classes[vehicles.class[agent]];
  const entries = ({ start }, i) => Array.from({ length: start[i + 1] - start[i] }, (_, k) => start[i] + k);

  const driveSegment = (limit, metres, time) => {
    const periods = entries(limits, limit);
    const now = periods.findLast((period) => limits.from[period] <= time);
    const wanted = limits.speed[now] * vehicles.speedFactor[agent];
    const speed = Math.max(roads.minSpeed, Math.min(wanted, limits.cap[now], vehicles.topSpeed[agent]));
    const change = now === periods.at(-1) ? Infinity : limits.from[now + 1];
    const end = time + Math.round((metres / speed) * 1000);
    if (end <= change) return end;
    return driveSegment(limit, Math.max(0, metres - (speed * (change - time)) / 1000), change);
  };
  const afterGreen = (signal, time, needed) => {
    if (signal < 0) return time + needed;
    for (const green of entries(signals, signal)) {
      const from = Math.max(time, signals.opens[green]);
      if (from + needed <= signals.closes[green]) return from + needed;
      needed -= Math.max(0, signals.closes[green] - from);
    }
  };

  let time = Math.round(enter * 1000);
  walk.forEach((edge, hop) => {
    const turn = entries(turns, edge).find((at) => turns.items[at] === (walk[hop + 1] ?? -1));
    const cell = row[turn] + Math.min(n_intervals - 1, Math.floor(time / 1000 / dt));
    for (let left = roads.segments[edge]; left > 0; left--) {
      time = driveSegment(
        (left > 1 ? rules.approachLimit : rules.lastLimit)[turn],
        roads.segmentLength[edge],
        time,
      );
    }
    time = afterGreen(rules.signal[turn], time + rules.penalty[turn], delays[cell]);
    time = afterGreen(rules.signal[turn], Math.max(time, clearAt[cell]), 0);
  });
  return (Math.ceil(time / roads.step) * roads.step) / 1000;
}

export function earliestArrival(walks) {
  return walks.reduce((least, { arrival }) => Math.min(least, arrival), Infinity);
}
