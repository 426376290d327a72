import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dryRun } from "../../../src/index.ts";
import { exampleTask } from "../../support/count-task.ts";
import { REPO, SHARED, withoutShared } from "../../support/harness.ts";

const ROWS = readFileSync(join(REPO, "examples/counts/counts.csv"), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((row) => row.split(","));
const hashOf = async (changes) => (await dryRun(exampleTask(changes))).instance_hash;

/** The example's counts, with 50 vehicles in each period but the first, which has the rest. */
const byPeriod = (periods) => ({
  "counts.csv": [
    "day,link_id,Begin,End,count",
    ...periods.flatMap((period, i) =>
      ROWS.map(([day, link, count]) =>
        [day, link, ...period, i === 0 ? count - 50 * (periods.length - 1) : 50].join(),
      ),
    ),
  ].join("\n"),
});

test("periods that fill the window are summed, in any order and either notation", async () => {
  const clean = await hashOf({});
  assert.equal(await hashOf(byPeriod([[0, 3600]])), clean);
  assert.equal(
    await hashOf(
      byPeriod([
        ["0:15", "1:00:00"],
        [0, 900],
      ]),
    ),
    clean,
  );
});

test("times in minutes and hourly rates are converted", async () => {
  const clean = await hashOf({});
  const halves = ROWS.flatMap(([day, link, count]) => [
    `${day},${link},0,30,${count - 50}`,
    `${day},${link},30,60,${+count + 50}`,
  ]);
  assert.equal(
    await hashOf({ "counts.csv": ["day,link,begin (min),end_min,flow (veh/h)", ...halves].join("\n") }),
    clean,
  );
  const quarters = ROWS.map(([day, link, count]) => `${day},${link},${count / 4}`);
  assert.equal(
    await hashOf({ "counts.csv": ["day,link,count (veh/15 min)", ...quarters].join("\n") }),
    clean,
  );
});

test("any other periods are refused, with the cause", async () => {
  const cases = [
    [
      [[1800, 2700]],
      /counts.csv:\d+: .* from 1800 to 2700 s.* window is 0 to 3600 s.* sensor_start_time: 1800 and sensor_end_time: 2700/,
    ],
    [
      [
        [0, 900],
        [1800, 3600],
      ],
      /no count from 900 to 1800 s/,
    ],
    [
      [
        [0, 2000],
        [1800, 3600],
      ],
      /overlaps the one at .*counts.csv:\d+/,
    ],
    [
      [
        [0, 3600],
        [3600, 7200],
      ],
      /from 0 to 7200 s/,
    ],
    [[[0, ""]], /needs a begin, and an end/],
  ];
  for (const [periods, message] of cases)
    await assert.rejects(hashOf(byPeriod(periods)), { exitCode: 2, message });
});

test("a day may be an edgeData file, of real counts or of a simulation's", async () => {
  const edgeData = (day, counted) =>
    `<meandata>${[0, 1]
      .map(
        (half) =>
          `<interval begin="${half * 1800}" end="${(half + 1) * 1800}">${ROWS.filter((row) => row[0] === day)
            .map(([, id, count]) => `<edge id="${id}" ${counted(count / 2)}/>`)
            .join("")}</interval>`,
      )
      .join("")}</meandata>`;
  const hash = await hashOf({
    "bypass.yaml": (text) =>
      text.replace("[mon, tue]", "{ mon: mon.xml, tue: tue.xml }") + "other_days: ignore\n",
    "mon.xml": edgeData("mon", (count) => `entered="${count}"`),
    "tue.xml": edgeData("tue", (count) => `entered="1" left="${count - 3}" arrived="3"`),
  });
  assert.equal(hash, await hashOf({}));
});

test("Wildau's edgeData loads once the window is its own", { skip: withoutShared }, async () => {
  const wildau = (name) => join(SHARED, "networks/wildau", name);
  const counts = readFileSync(wildau("edgedata-file_Wildau.xml"), "utf8");
  const task = (window) => ({
    "bypass.yaml": `task: counts\nnetwork: ${wildau("Netzmodell2.net.xml.gz")}\nroutes: routes.csv\nprior: prior.csv\ntraining: { a: a.xml }\nheldout: { b: b.xml }\n${window}`,
    "routes.csv": "fromTaz,toTaz,start_edge,last_edge\nx,y,27149243,27149243\n",
    "prior.csv": "fromTaz,toTaz,flow\nx,y,100\n",
    "a.xml": counts,
    "b.xml": counts,
  });
  await assert.rejects(hashOf(task("")), /sensor_start_time: 53990 and sensor_end_time: 61000/);
  assert.match(await hashOf(task("sensor_start_time: 53990\nsensor_end_time: 61000\n")), /^[0-9a-f]{64}$/);
});
