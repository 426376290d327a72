// That the real engines carry what an edge's capacity and the capacity factor say.
import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { completeInstance } from "../../src/certify/equilibrium/complete.ts";
import { freeFlowRoutes } from "../../src/certify/reroute.ts";
import { engineNamed, roleNames } from "../../src/engines/registry.ts";
import { localExecutor } from "../../src/exec/executor.ts";
import { Jobs } from "../../src/exec/jobs.ts";
import { CachingRunner } from "../../src/exec/runner.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { Sources } from "../../src/formats/sources.ts";
import { newScenario } from "../../src/pipeline/new-scenario.ts";
import { readDocument } from "../../src/scenario/document.ts";
import { loadEquilibrium } from "../../src/scenario/equilibrium.ts";
import { withStore } from "../../src/store/store.ts";
import { addToolchain } from "../../src/upkeep/toolchains.ts";
import { act, leg, link, network, person, population, RING } from "../scenario/import/matsim-files.ts";
import { ENGINES } from "../support/engines.ts";
import { assertClose, fixture, folder, SHARED, withoutShared } from "../support/harness.ts";

const CAPACITIES = [200, 900, 1800, 4000, 9000];
const SHAPES = {
  street: { fftt: 60, lanes: 1 },
  motorway: { fftt: 120, lanes: 4, speed: 33 },
  short: { fftt: 0.5, lanes: 2 },
  slow: { fftt: 30, lanes: 1, speed: 1 },
  instant: { fftt: 0.01, lanes: 1 },
};
const CONNECTOR = { fftt: 0.01, lanes: 32, capacity: 999_999 };

/** Roads from O to D around the edge `tested`, as [tail, head, edge]. */
const LAYOUTS = {
  "from origin to destination": (tested) => [["O", "D", tested]],
  "between connectors": (tested) => [
    ["O", "A", CONNECTOR],
    ["A", "B", tested],
    ["B", "D", CONNECTOR],
  ],
  "behind a jam, before a fork": (tested) => [
    ["O", "A", { fftt: 5, lanes: 3, capacity: 3 * tested.capacity }],
    ["A", "B", { fftt: 5, lanes: 2, capacity: 1.2 * tested.capacity }],
    ["B", "C", tested],
    ["C", "D", { fftt: 5, lanes: 2, capacity: 1.2 * tested.capacity }],
    ["C", "E", { fftt: 5, lanes: 1 }],
  ],
};

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

for (const [engine, { skip, toolchains }] of Object.entries(ENGINES)) {
  // Only the standard profile has capacities.
  if (engineNamed(engine).profiles.standard !== true) continue;
  describe(engine, { skip }, () => {
    const store = folder();
    before(async () => {
      if (Object.keys(toolchains).length > 0) process.env.TABENCH_TOOLCHAINS = folder();
      for (const [role, path] of Object.entries(toolchains)) await addToolchain(role, path, { store });
    });

    /** One replay of a scenario file's fastest routes, in which everyone must arrive. */
    const replay = (path) =>
      withStore({ store }, async (store) => {
        const sources = new Sources();
        const { draft } = await loadEquilibrium(await readDocument(sources, path), sources);
        const dependencies = new Dependencies(store, { toolchains: Object.keys(toolchains) }, roleNames());
        const roles = roleNames(engineNamed(engine));
        const instance = await completeInstance(draft, await dependencies.chosen(roles));
        const runner = new CachingRunner({ store, executor: localExecutor, jobs: new Jobs(1) });
        const simulator = await engineNamed(engine).open(
          instance,
          await dependencies.toolchains(roles),
          runner,
        );
        const { value } = await runner.run(simulator.replay(await freeFlowRoutes(instance), instance));
        assert.ok(!value.arrival.includes(NaN), "some never arrived");
        return { ...value, origin: draft.agents.origin };
      });

    /** Sends `count` vehicles down each road, one `every` so many seconds. Gives each road's arrivals, in order. */
    async function arrivals(roads, settings) {
      const edges = roads.flatMap((road, i) =>
        road.edges.map(([tail, head, edge], k) => ({
          id: `${i}.${k}`,
          tail: tail + i,
          head: head + i,
          ...edge,
        })),
      );
      const flows = roads.map(({ count, every = 0 }, i) => ({
        origin: `O${i}`,
        dest: `D${i}`,
        count,
        every,
      }));
      const scenario = JSON.stringify({ engine, dt: 3600, edges, flows, ...settings });
      const { arrival, origin } = await replay(join(folder({ "s.json": scenario }), "s.json"));
      return flows.map((flow) => arrival.filter((_, agent) => origin[agent] === flow.origin).sort());
    }

    /** Vehicles an hour. It is taken over a multiple of 12 vehicles, as lanes may let theirs out side by side. */
    const discharge = (times) => (3600 * (times.length - 24)) / (times.at(-12) - times[12]);

    async function meanTrip(from, options) {
      const path = join(folder(), "s.yaml");
      await newScenario(path, { from: [from], engine, ...options });
      return mean((await replay(path)).experienced);
    }

    for (const factor of [undefined, 0.1]) {
      test(`a saturated edge discharges within 3% of its capacity, times ${factor ?? 1}`, async (t) => {
        const roads = Object.entries(LAYOUTS).flatMap(([layout, around]) =>
          Object.entries(SHAPES).flatMap(([shape, edge]) =>
            CAPACITIES.map((capacity) => ({
              name: `a ${shape} edge of ${capacity}, ${layout}`,
              edges: around({ ...edge, capacity }),
              wanted: capacity * (factor ?? 1),
              count: 24 + 12 * Math.ceil((capacity * (factor ?? 1)) / 240),
            })),
          ),
        );
        const found = (await arrivals(roads, { capacity_factor: factor })).map(discharge);
        const errors = roads.map(({ wanted }, i) => Math.abs(found[i] / wanted - 1));
        t.diagnostic(`the largest error is ${(100 * Math.max(...errors)).toFixed(2)}%`);
        const wrong = roads.flatMap(({ name }, i) => (errors[i] <= 0.03 ? [] : [`${name}: ${found[i]}`]));
        assert.ok(wrong.length === 0, wrong.join("\n"));
      });
    }

    test("the factor scales what an edge with no capacity carries, and keeps every free-flow time", async () => {
      const shapes = Object.values(SHAPES).flatMap((edge) => [edge, { ...edge, capacity: 2000 }]);
      const alone = shapes.map((edge) => ({ edges: [["O", "D", edge]], count: 1 }));
      const roads = [{ edges: [["O", "D", SHAPES.street]], count: 144 }, ...alone];
      const [whole] = await arrivals(roads);
      const [tenth, ...lone] = await arrivals(roads, { capacity_factor: 0.1 });
      // SUMO's own discharge depends on which of its segments are jammed, and a shorter road has fewer of them.
      assertClose(
        discharge(tenth),
        discharge(whole) / 10,
        "the discharge",
        engine === "matsim" ? 0.03 : 0.15,
      );
      // An engine may take a second or two to start and end a trip.
      lone.forEach(([time], i) => assert.ok(Math.abs(time - shapes[i].fftt) <= 2, `${i}: ${time}`));
    });

    test("a road of 9,000 an hour carries 6,000 with no queue", async () => {
      const options = { lengthUnit: "km", speedUnit: "km/h", period: 600 };
      assertClose(await meanTrip(fixture("cases/capacity"), options), 180, "the mean trip", 0.02);
    });

    test("a MATSim model keeps its free-flow times and its capacities, that of a first link too", async () => {
      const links = [
        link("a", 1, 2),
        link("b", 2, 3, { capacity: 1000 }),
        RING[3],
        link("e", 4, 1, { capacity: 500 }),
      ];
      const wave = (from, to, time) =>
        Array.from({ length: 60 }, (_, i) =>
          person(from + i, act(from, `end_time="${time}"`), leg(), act(to)),
        );
      const persons = [...wave("a", "d", 0), ...wave("e", "a", 1000)];
      const path = join(folder(), "s.yaml");
      await newScenario(path, {
        from: [folder({ "n.xml": network(links), "p.xml": population(persons) })],
        engine,
      });
      const { arrival } = await replay(path);
      const [through, from] = [arrival.slice(0, 60).sort(), arrival.slice(60).sort()];
      assertClose(discharge(through), 1000, "the bottleneck's discharge", 0.03);
      assertClose(discharge(from), 500, "the first link's discharge", 0.03);
      // In MATSim's own run, the first link takes 1 s, the next 101 s and the last 100 s.
      assert.ok(Math.abs(through[0] - 202) <= 2, `${through[0]}`);
    });

    test(
      "a tenth of Anaheim on a tenth of its roads is as congested as the whole",
      { skip: withoutShared },
      async (t) => {
        const anaheim = join(SHARED, "networks/anaheim");
        const free = await meanTrip(anaheim, { scale: 0.07 });
        const tenth = await meanTrip(anaheim, { scale: 0.07, capacityFactor: 0.1 });
        const whole = await meanTrip(anaheim, { scale: 0.7 });
        t.diagnostic(
          `mean trips: ${[whole, tenth, free].map(Math.round).join(", ")} s (whole, tenth, unscaled roads)`,
        );
        assert.ok(whole > 1.25 * free, `${whole} s is not congested`);
        assertClose(tenth, whole, "the tenth's mean trip", 0.15);
      },
    );
  });
}
