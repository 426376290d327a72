// What every engine must do, from a user's tables to a verified certificate, on the real engine.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { sum } from "../../src/base/arithmetic.ts";
import { ENGINE_NAMES, engineNamed } from "../../src/engines/registry.ts";
import { Sources } from "../../src/formats/sources.ts";
import { readTable } from "../../src/formats/table.ts";
import { csvText } from "../../src/formats/table-writer.ts";
import { xml } from "../../src/formats/xml-writer.ts";
import { readPlans, writePlansCsv } from "../../src/scenario/plans.ts";
import { instanceAt } from "../scenario/support.ts";
import { ENGINES } from "../support/engines.ts";
import { folder, tabench, tabenchJson } from "../support/harness.ts";

// From Süd to 北 the quickest way crosses a centroid and the next takes a banned turn. FAST and SLOW remain.
const FAST = ['"High"&St', "__start0", "a%20b"];
const SLOW = ["-7#0", "<дорога>"];
const EDGES = [
  ["to zone", "Süd", "__proto__", 5, 1],
  ["it's; a,b", "__proto__", "北", 5, 1],
  [FAST[0], "Süd", "A & B", 20, 2],
  ["banned", "A & B", "北", 10, 1],
  [FAST[1], "A & B", "#1", 30, 1],
  [FAST[2], "#1", "北", 30, 1],
  [SLOW[0], "Süd", ":n", 50, 2],
  [SLOW[1], ":n", "北", 50, 2],
];
const ODD_TRIPS = [
  ["007", "Süd", "__proto__", 0],
  ["Zoë's <car>", "__proto__", "北", 10],
  ["=1+1", "A & B", "北", 20],
];
const ODD_ROUTES = [["to zone"], ["it's; a,b"], ["banned"]];
const RUSH = Array.from({ length: 300 }, (_, i) => [`v${i}`, "Süd", "北", i]);

const tables = (trips) => ({
  "edges.csv": csvText([["id", "tail", "head", "fftt", "lanes"], ...EDGES]),
  "nodes.csv": csvText([
    ["id", "centroid"],
    ...[...new Set(EDGES.flatMap(([, tail, head]) => [tail, head]))].map((id) => [id, +(id === "__proto__")]),
  ]),
  "turns.csv": csvText([["from", "to"], FAST.slice(0, 2)]),
  "trips.csv": csvText([["id", "origin", "dest", "depart"], ...trips]),
});

/** A city as `new` imports it. `odd` are trips on empty roads, with their routes and the sum of their times. */
const STANDARD = {
  rush: RUSH,
  odd: { trips: ODD_TRIPS, routes: ODD_ROUTES, seconds: 20 },
  solve: ["--iterations", "6"],
};

/** For an engine with no standard profile: the same roads but the two shortcuts, on a clock of 6 s steps. */
const PUBLISHED = {
  rush: RUSH.map(([id, origin, dest], i) => [id, origin, dest, 6 * Math.floor(i / 2)]),
  odd: {
    trips: [
      ["007", "Süd", "__proto__", 0],
      ["Zoë's <car>", "A & B", "#1", 30],
      ["=1+1", ":n", "北", 60],
    ],
    routes: [["to zone"], [FAST[1]], [SLOW[1]]],
    seconds: 6 * (5 + 30 + 50),
  },
  solve: [],
  scenario: (engine, trips) => ({
    engine,
    profile: "published",
    ...{ dt: 6, n_intervals: 1800, departure_quantum: 6, replay_deadline_s: 600 },
    ...{ backlog_bound: 60, floor_seconds: 10, separation_factor: 2 },
    edges: EDGES.filter(([id]) => id !== "banned" && id !== "it's; a,b").map(
      ([id, tail, head, fftt, lanes]) => ({ id, tail, head, fftt: 6 * fftt, lanes }),
    ),
    agents: trips.map(([id, origin, dest, depart]) => ({ id, origin, dest, depart })),
  }),
};

const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19);
const listing = (root, each) => (plans) =>
  `<${root}>\n${plans.agent.map((id, i) => each(id, plans.depart[i], plans.route[i].join(" "))).join("\n")}\n</${root}>`;
const FORMS = {
  csv: writePlansCsv,
  sumo: listing(
    "routes",
    (id, depart, route) => xml`<vehicle id="${id}" depart="${depart}"><route edges="${route}"/></vehicle>`,
  ),
  matsim: listing(
    "population",
    (id, depart, route) =>
      xml`<person id="${id}"><plan><activity end_time="${clock(depart)}"/><leg mode="car"><route>${route}</route></leg></plan></person>`,
  ),
};

test("every engine is in this suite", () => {
  assert.deepEqual(Object.keys(ENGINES), ENGINE_NAMES);
});

for (const [engine, { skip, toolchains }] of Object.entries(ENGINES)) {
  describe(engine, { skip }, () => {
    const env = { TABENCH_STORE: folder() };
    if (Object.keys(toolchains).length > 0) env.TABENCH_TOOLCHAINS = folder();
    const cwd = folder();
    const run = (args, options) => tabenchJson(args, { cwd, env, ...options });
    const build = (name, args, options) =>
      run(
        [
          "build",
          `${name}.yaml`,
          ...args,
          ...Object.keys(toolchains).flatMap((role) => ["--toolchain", role]),
        ],
        options,
      );
    const standard = engineNamed(engine).profiles.standard === true;
    const { rush, odd, solve: SOLVE, scenario } = standard ? STANDARD : PUBLISHED;
    const create = (name, trips) =>
      standard
        ? run(["new", `${name}.yaml`, "--engine", engine, "--from", folder(tables(trips))])
        : writeFileSync(join(cwd, `${name}.yaml`), JSON.stringify(scenario(engine, trips)));
    const allOn = (route) => ({
      agent: rush.map(([id]) => id),
      depart: rush.map((trip) => trip[3]),
      route: rush.map(() => route),
    });
    let solved;
    let seeds;
    let shown;

    /** Certifies one text for each seed. */
    function submit(texts, options) {
      const files = Object.fromEntries(seeds.map((seed, i) => [`seed-${seed}`, texts[i] ?? texts[0]]));
      const path = seeds.length > 1 ? folder(files) : join(folder(files), `seed-${seeds[0]}`);
      return build("rush", ["--plans", path], options);
    }

    before(async () => {
      for (const [role, path] of Object.entries(toolchains)) await run(["toolchain", "add", role, path]);
      await create("rush", rush);
      solved = await build("rush", SOLVE);
      seeds = solved.seeds.map(({ seed }) => seed);
      shown = [];
      for (const seed of seeds)
        shown.push(await run(["show", solved.certificate, "--plans", "--seed", `${seed}`]));
    });

    test("the solver obeys turns and centroids, and at least halves the control's gap", () => {
      assert.ok(solved.gap < solved.control.control_rg_d1 / 2, solved.control.label);
      for (const { route } of shown)
        assert.deepEqual(new Set(route.map(String)), new Set([FAST, SLOW].map(String)));
      assert.ok(solved.metrics.r3_max_s < 0.011);
    });

    test("its certificate verifies, and a repeat runs no engine", async () => {
      await run(["verify", solved.certificate]);
      const again = await build("rush", SOLVE);
      assert.deepEqual([again.certificate, again.engine_runs], [solved.certificate, 0]);
    });

    test("another store, time zone and locale give the same certificate", async () => {
      const elsewhere = { ...env, TABENCH_STORE: folder(), TZ: "Asia/Tokyo", LC_ALL: "tr_TR.UTF-8" };
      const second = await build("rush", SOLVE, { env: elsewhere });
      assert.equal(second.certificate, solved.certificate);
      assert.ok(second.engine_runs > 0);
    });

    test("the shown plans, handed back in any form, get the solver's score", async () => {
      const printed = [];
      for (const seed of seeds)
        printed.push(
          (await tabench(["show", solved.certificate, "--plans", "--seed", `${seed}`], { env })).stdout,
        );
      for (const texts of [printed, shown.map(FORMS.sumo), shown.map(FORMS.matsim)]) {
        assert.deepEqual((await submit(texts)).seeds, solved.seeds);
      }
    });

    test("plans that leave the fast way empty score what it would save", async () => {
      const { gap, analysis } = await submit([FORMS.csv(allOn(SLOW))]);
      assert.ok(gap > 0.19, `${gap}`);
      assert.deepEqual(analysis.most_to_gain[0].best_route, FAST);
    });

    test("a banned turn and a way across a centroid are censored at G2", async () => {
      // The published scenario has neither edge, so G2 knows none of these routes either.
      for (const route of [[FAST[0], "banned"], ODD_ROUTES.slice(0, 2).flat()])
        assert.equal((await submit([FORMS.csv(allOn(route))], { code: 3 })).censor.gate, "G2");
    });

    /** The agents of the odd trips as they come back, and the sum of their times. */
    async function driveOdd() {
      if (standard) {
        const [{ metrics }] = (await build("odd", ["--iterations", "1"])).seeds;
        return { ...(await run(["show", "odd", "--plans"])), seconds: metrics.tstt };
      }
      // A published profile certifies no empty roads, since its control does not separate there.
      const [agent, depart] = [0, 3].map((column) => odd.trips.map((trip) => trip[column]));
      writeFileSync(join(cwd, "odd.csv"), FORMS.csv({ agent, depart, route: odd.routes }));
      await run(["simulate", "odd.yaml", "--plans", "odd.csv", "-o", "out"]);
      const columns = { agent: {}, time: { type: "number" } };
      const trips = (await readTable(new Sources(), join(cwd, "out/trips.csv"), columns)).values;
      const best = await readPlans(
        new Sources(),
        join(cwd, "out/best-responses.csv"),
        await instanceAt(join(cwd, "odd.yaml")),
      );
      return { agent: trips.agent, route: best.route, seconds: sum(trips.time) };
    }

    test("ids of any kind come back as typed, and an empty road takes its free-flow time", async () => {
      await create("odd", odd.trips);
      const { agent, route, seconds } = await driveOdd();
      assert.deepEqual([agent, route], [odd.trips.map(([id]) => id), odd.routes]);
      // An engine may take a second or two to start and end a trip.
      assert.ok(seconds >= odd.seconds && seconds <= odd.seconds + 2 * odd.trips.length, `${seconds}`);
    });
  });
}
