import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { checkDemand, submissionOf } from "../../src/substrate/demand-gate.ts";
import { frozenField } from "../../src/substrate/field.ts";
import { buildInstance } from "../../src/substrate/instance.ts";
import { END, limitsFrom, NO_SIGNAL, signalsFrom } from "../../src/substrate/roads.ts";
import { rowsFrom } from "../../src/substrate/rows.ts";
import { emptyMeasurements } from "../../src/substrate/visits.ts";
import { allWalks, earliestArrival } from "../support/enumerator.ts";
import { vectors } from "../support/harness.ts";
import { dataOf, respond } from "../support/instances.ts";

/** The field of a vector, built by our own completion rule from the reference's records. */
function fieldOf({ dt, n_intervals, edges, records, starts }) {
  const ends = (id) => edges.find((edge) => edge[0] === id).slice(1, 3);
  const trips = starts.map(([edge, depart]) => [...ends(edge), depart]);
  const data = dataOf({ edges, trips, settings: { dt, n_intervals } });
  const numbered = { data, settings: data.settings, tail: edges };
  const edgeIndex = (id) => data.edges.id.indexOf(id);
  const measurements = emptyMeasurements(numbered);
  for (const [id, intervals] of Object.entries(records)) {
    for (const [interval, [travelTime, occupancy]] of Object.entries(intervals)) {
      measurements.travelTime[edgeIndex(id) * n_intervals + Number(interval)] = travelTime ?? NaN;
      measurements.occupancy[edgeIndex(id) * n_intervals + Number(interval)] = occupancy;
    }
  }
  const routes = rowsFrom(starts.map(([edge]) => [edgeIndex(edge)]));
  return frozenField(numbered, routes, { measurements, delay: starts.map((start) => start[2]) });
}

test("the enumerator and the search both give the reference's float on every vector", () => {
  let searched = 0;
  for (const vector of vectors("best-response")) {
    const field = fieldOf(vector);
    for (const [origin, dest, depart, walk_bound, cost] of vector.queries) {
      const settings = { dt: vector.dt, n_intervals: vector.n_intervals, walk_bound };
      const data = dataOf({ edges: vector.edges, trips: [[origin, dest, depart]], settings });
      const walks = allWalks(data, field, 0);
      assert.equal(earliestArrival(walks) - depart, cost ?? Infinity);
      if (cost === null) {
        assert.throws(() => buildInstance(data), /walk_bound|no route/);
        continue;
      }
      const worst = walks.reduce((a, b) => (b.arrival > a.arrival ? b : a));
      const { lower, upper } = respond(buildInstance(data), rowsFrom([worst.walk]), field);
      assert.deepEqual([lower[0] - depart, upper[0] - depart], [cost, cost]);
      searched++;
    }
  }
  assert.ok(searched > 800);
});

/** Roads with signs, signals and penalties for two classes, and delays that are far from FIFO. */
function randomDriving(edges, { dt, n_intervals }, random) {
  const below = (count) => Math.floor(random() * count);
  const several = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  // Round figures make walks tie, and land on the ends of greens and intervals.
  const grain = [1, 500, 2500][below(3)];
  const span = (seconds) => grain * below((1000 * seconds) / grain);
  const speed = () => (grain > 1 ? 5 * below(5) : 20 * random());
  const limits = several(4, () => {
    let from = 0;
    return several(1 + below(4), (i) => ({
      from: i === 0 ? -Infinity : (from += span(80)),
      speed: speed(),
      cap: random() < 0.2 ? speed() : Infinity,
    }));
  });
  const signals = several(3, () => {
    let time = -1;
    const greens = several(below(12), () => [(time += 1 + span(40)), (time += span(25))]);
    return [...greens, [time + 1 + span(40), Infinity]];
  });
  const turns = rowsFrom(
    edges.map((from) => [END, ...[...edges.keys()].filter((to) => edges[to][1] === from[2])]),
  );
  const byTurn = (make) => turns.items.map(make);
  const roads = {
    step: [1000, 100][below(2)],
    minSpeed: 2,
    turns,
    segments: Int32Array.from(edges, () => 1 + below(3)),
    segmentLength: Float64Array.from(edges, () => 10 * (1 + below(8))),
    classes: several(2, () => ({
      approachLimit: byTurn(() => below(limits.length)),
      lastLimit: byTurn(() => below(limits.length)),
      penalty: byTurn(() => (random() < 0.2 ? span(5) : 0)),
      signal: byTurn((next) => (next === END || random() < 0.5 ? NO_SIGNAL : below(signals.length))),
    })),
    limits: limitsFrom(limits),
    signals: signalsFrom(signals),
  };
  const cells = new Int32Array(turns.items.length * n_intervals);
  let clear = 0;
  return {
    roads,
    dt,
    n_intervals,
    row: byTurn((_, turn) => turn * n_intervals),
    delays: cells.map(() => (random() < 0.5 ? span(random() < 0.5 ? 300 : 10) : 0)),
    clearAt: cells.map((_, cell) => (clear = cell % n_intervals === 0 ? 0 : clear + span(2 * dt))),
  };
}

/** A small network with cycles, any mix of the rules on walks, and a field that is far from FIFO. */
function randomCase(seed, walk_count_bound, byDriver) {
  let state = seed;
  const random = () => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
  const below = (count) => Math.floor(random() * count);
  const pick = (list) => list[below(list.length)];
  const sometimes = (share, make) => (random() < share ? make() : undefined);

  const nodes = 3 + below(5);
  // Multiples of 3.3 give walks whose costs differ only by rounding.
  const round = pick([
    (x) => x,
    Math.round,
    (x) => Math.round(x * 10) / 10,
    (x) => Math.round(x / 3.3) * 3.3,
  ]);
  const edges = Array.from({ length: nodes + 2 + below(nodes + 2) }, (_, i) => {
    const [tail, head] = i < nodes ? [i, (i + 1) % nodes] : [below(nodes), below(nodes)];
    return [`e${i}`, `n${tail}`, `n${head}`, round(2 + random() * 20)];
  });
  const someTurns = () => {
    const kept = edges.flatMap((a) =>
      edges.filter((b) => a[2] === b[1] && random() < 0.8).map((b) => [a[0], b[0]]),
    );
    return { from: kept.map((turn) => turn[0]), to: kept.map((turn) => turn[1]) };
  };
  const [dt, n_intervals] = [pick([7.5, 20, 60]), 1 + below(10)];
  const origin_wait_convention = pick(["profile", "profile", "agent_symmetric"]);
  const shape = {
    edges,
    settings: { dt, n_intervals, origin_wait_convention, walk_bound: 2 + below(8), walk_count_bound },
    turns: sometimes(0.5, someTurns),
    centroids: sometimes(0.4, () => [`n${below(nodes)}`]),
    classes: { bus: someTurns() },
  };

  const quietFrom = pick([n_intervals, below(n_intervals)]);
  const cells = new Float64Array(edges.length * n_intervals);
  const field = {
    cost: cells.map((_, cell) => {
      const freeFlow = edges[Math.floor(cell / n_intervals)][3];
      if (cell % n_intervals >= quietFrom) return freeFlow;
      return random() < 0.03 ? 0 : round(freeFlow * (random() < 0.4 ? 1 + 30 * random() : 0.8 + random()));
    }),
    originWait: cells.map(() => sometimes(0.3, () => round(40 * random())) ?? 0),
  };

  const candidates = Array.from({ length: 8 }, () => {
    const [first, last] = [pick(edges), pick(edges)];
    const [first_edge, last_edge] = [first, last].map((edge) => sometimes(0.3, () => edge[0]) ?? "");
    return {
      trip: [first[1], last[2], below(dt * n_intervals * 0.6)],
      first_edge,
      last_edge,
      class: pick(["", "", "bus"]),
    };
  }).filter(({ trip, last_edge }) => trip[0] !== trip[1] || last_edge);
  const dataFor = (agents) => {
    const columns = ["first_edge", "last_edge", "class"].map((key) => [
      key,
      agents.map((agent) => agent[key]),
    ]);
    return dataOf({
      ...shape,
      trips: agents.map((agent) => agent.trip),
      agents: Object.fromEntries(columns),
    });
  };
  const driving = byDriver && randomDriving(edges, shape.settings, random);
  const moving = byDriver === "motion";
  if (moving) {
    driving.roads.segments.fill(1);
    for (const turns of driving.roads.classes) {
      turns.crossings = Array.from(driving.roads.turns.items, (next) =>
        next === END
          ? undefined
          : { length: below(30), speed: 3 + below(20), sight: pick([0, 4.5, Infinity]) },
      );
    }
  }
  const motion = () => ({
    ...{ accel: 0.5 + 3 * random(), decel: 2 + 3 * random(), dawdle: random(), departSpeed: below(10) },
    ...{ firstEdge: below(edges.length + 1) - 1, skipFirst: below(60) },
    ...{ lastEdge: below(edges.length + 1) - 1, skipLast: below(60) },
  });
  const fieldFor = (agents) => {
    if (!driving) return field;
    const vehicles = {
      class: Int32Array.from(agents, (agent) => (agent.vehicleClass ??= below(2))),
      speedFactor: Float64Array.from(agents, (agent) => (agent.speedFactor ??= pick([1, 0.5 + random()]))),
      topSpeed: Float64Array.from(agents, (agent) => (agent.topSpeed ??= pick([8, 50]))),
      ...(moving && { motion: agents.map((agent) => (agent.motion ??= motion())) }),
    };
    return { ...field, driving: { ...driving, vehicles } };
  };
  for (const agent of candidates) agent.walks = allWalks(dataFor([agent]), fieldFor([agent]), 0);
  const agents = candidates.filter((agent) => agent.walks.length > 0);
  // The runner-up is the hardest route to beat.
  const runnerUp = (walks) => {
    const best = earliestArrival(walks);
    return walks.toSorted((a, b) => a.arrival - b.arrival).find(({ arrival }) => arrival > best) ?? walks[0];
  };
  const routes = rowsFrom(agents.map(({ walks }) => pick([pick, runnerUp])(walks).walk));
  return { candidates, agents, dataFor, field: fieldFor(agents), routes };
}

function forCases(numRuns, budget, check, byDriver = false) {
  const property = fc.property(fc.noShrink(fc.noBias(fc.nat())), (seed) => {
    const drawn = randomCase(seed, budget(seed), byDriver);
    if (drawn.agents.length > 0) check(drawn, buildInstance(drawn.dataFor(drawn.agents)));
  });
  fc.assert(property, { seed: 7, numRuns });
}

for (const [prices, byDriver] of [
  ["mean times", false],
  ["each driver's prices", true],
]) {
  test(`${prices}: the search gives the enumerator's float under turn bans, centroids, classes and fixed edges`, () => {
    let circling = 0;
    forCases(
      2500,
      () => 200000,
      ({ agents, field, routes }, instance) => {
        const { lower, upper, findings } = respond(instance, routes, field);
        const exact = Float64Array.from(agents, (agent) => earliestArrival(agent.walks));
        assert.deepEqual({ lower, upper }, { lower: exact, upper: exact });
        for (const { agent, walk } of findings.gains) {
          const same = agents[agent].walks.find((other) => other.walk.join() === walk.join());
          assert.equal(same?.arrival, exact[agent], "the route shown is legal and costs what is claimed");
          if (new Set(walk.map((edge) => instance.tail[edge])).size < walk.length) circling++;
        }
      },
      byDriver,
    );
    assert.ok(circling > 100, `only ${circling} best walks went round a loop, so the fields are too tame`);
  });

  test(`${prices}: a search that runs out of work keeps a bracket around the enumerator's float`, () => {
    let unresolved = 0;
    forCases(
      1500,
      (seed) => 1 + (seed % 12),
      ({ agents, field, routes }, instance) => {
        const { lower, upper } = respond(instance, routes, field);
        agents.forEach(({ walks }, agent) => {
          assert.ok(lower[agent] <= earliestArrival(walks));
          assert.ok(walks.some(({ arrival }) => arrival === upper[agent]));
          if (lower[agent] < upper[agent]) unresolved++;
        });
      },
      byDriver,
    );
    assert.ok(unresolved > 100, `only ${unresolved} searches were capped`);
  });
}

test("the search gives the enumerator's float where drivers brake, gather speed and drive parts of edges", () => {
  const check = ({ agents, field, routes }, instance) => {
    const { lower, upper } = respond(instance, routes, field);
    const exact = Float64Array.from(agents, (agent) => earliestArrival(agent.walks));
    assert.deepEqual({ lower, upper }, { lower: exact, upper: exact });
  };
  forCases(800, () => 200000, check, "motion");
});

test("construction and G2 accept just the trips and walks that the enumerator knows", () => {
  forCases(
    400,
    () => 1,
    ({ candidates, agents, dataFor, routes }, instance) => {
      assert.deepEqual(checkDemand(instance, submissionOf(instance, routes)), { routes });
      for (const stranded of candidates.filter((agent) => !agents.includes(agent))) {
        // A crowd, so that the short cut through hub edges is taken too.
        const crowd = [...Array(3).fill(agents).flat(), stranded];
        assert.throws(() => buildInstance(dataFor(crowd)), {
          place: { part: "agents", index: crowd.length - 1, key: "dest" },
        });
      }
    },
  );
});
