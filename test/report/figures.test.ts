import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { parse } from "csv-parse/sync";
import { parseHTML } from "linkedom";
import { build, report } from "../../src/index.ts";
import { equilibriumFigures } from "../../src/report/equilibrium.ts";
import { Exhibits } from "../../src/report/exhibits.ts";
import { countView } from "../../src/results/counts/view.ts";
import { exampleTask } from "../support/count-task.ts";
import { assertClose, folder } from "../support/harness.ts";
import { releasedBundle } from "../support/released-bundle.ts";
import { withoutSumo } from "../support/toolchain.ts";

const csvOf = (text) => parse(text, { columns: true });
const contents = (place) =>
  Object.fromEntries(readdirSync(place).map((name) => [name, readFileSync(join(place, name), "utf8")]));

describe("a folder of figures", () => {
  const [solved, censored] = ["standard-solved", "standard-censored-g2"].map(releasedBundle);

  test("keeps no plot of an earlier certificate, and keeps all else", async () => {
    const figures = folder({ "town-notes.txt": "mine" });
    await report([releasedBundle("standard-seed-list")], { figures });
    const others = readdirSync(figures);
    assert.ok(others.includes("town-seeds-map.svg"));
    assert.ok((await report([solved], { figures })).figures.has("town-map.svg"));
    const last = await report([censored], { figures });
    assert.deepEqual(readdirSync(figures).sort(), [...others, ...last.figures.keys()].sort());
  });

  test("is refused, with nothing written, if a user's file or edit would be lost", async () => {
    const [own, edited] = [folder({ "town-gates.csv": "mine" }), folder()];
    await report([solved], { figures: edited });
    writeFileSync(join(edited, "town-map.svg"), "<svg>retouched</svg>");
    for (const [figures, message] of [
      [own, /town-gates.csv exists, and tabench did not write it/],
      [edited, /town-map.svg exists, and has changed since/],
    ]) {
      const before = contents(figures);
      await assert.rejects(report([censored], { figures, output: join(figures, "page.html") }), message);
      assert.deepEqual(contents(figures), before);
    }
  });
});

test("a censored row gives its reason, on the page and in the CSV", async () => {
  const names = ["standard-solved", "standard-censored-g2", "counts-submitted", "counts-censored"];
  const { html, figures } = await report(names.map(releasedBundle));
  const rows = ["town", "bypass"].flatMap((name) => csvOf(figures.get(`${name}-leaderboard.csv`)));
  assert.deepEqual(
    rows.map(({ censored_by }) => censored_by),
    ["", "G2", "", "feasibility"],
  );
  assert.match(rows[1].reason, /centroid/);
  assert.match(rows[3].reason, /The flow of the pair/);
  const shown = parseHTML(html).document.querySelectorAll(".leaderboard tbody tr");
  for (const i of [1, 3]) assert.ok(shown[i].textContent.includes(rows[i].reason));
});

/** The figures of a made-up result, each as a document. */
async function plotsOf(changes) {
  const summary = {
    version: 2,
    gap: 0.04,
    metrics: {},
    seeds: [],
    settings: { profile: "standard" },
    control: { control_rg_d1: null, converged_rg_d1: null },
    by_iteration: [],
    ...changes,
  };
  const files = new Map();
  await equilibriumFigures({ summary, notes: null }, new Exhibits("town", files));
  return (name) => parseHTML(files.get(`town-${name}.svg`)).document;
}

test("the plot of seeds has room for an interval that ends above every seed", async () => {
  const seeds = [0, 0.05, 0.05, 0.05, 0.05].map((rg_d1, seed) => ({ seed, metrics: { rg_d1 } }));
  const document = (await plotsOf({ seeds, metrics: { rg_d1_ci_lo: 0.012, rg_d1_ci_hi: 0.068 } }))("seeds");
  const end = Number(document.querySelector('[stroke-width="2"] line').getAttribute("x2"));
  assert.ok(end < Number(document.querySelector("svg").getAttribute("width")), `it ends at ${end}`);
});

test("the axis of gaps is linear with a floor or without, and a floor far above is only named", async () => {
  const by_iteration = [0.04, 0.01].map((rg_d1, i) => ({ iteration: i + 1, rg_d1, censored_by: null }));
  for (const [floor_gap, said] of [
    [null, []],
    [0.02, ["floor"]],
    [0.5, ["all below the floor, 50.00%"]],
  ]) {
    const document = (await plotsOf({ by_iteration, metrics: { floor_gap } }))("iterations");
    const texts = [...document.querySelectorAll("text")].map(({ textContent }) => textContent);
    assert.deepEqual(texts.slice(0, 5), ["0", "1", "2", "3", "4"]);
    assert.deepEqual(
      texts.filter((text) => text.includes("floor")),
      said,
    );
  }
});

describe("a count task", { skip: withoutSumo }, () => {
  const WEST = "1234567890#0-AddedOnRampEdge.12";
  const rename = (text) => text.replace(/(?<=[", :\n])west(?=[", _])/g, WEST);
  let task, built, made;
  before(async () => {
    task = exampleTask({
      "bypass.net.xml": rename,
      "zones.taz.xml": rename,
      "prior.csv": rename,
      "counts.csv": (text) => rename(text.replace("west,731", "west,360").replace("west,790", "west,1150")),
    });
    built = await build(task);
    made = await report([built.certificate]);
  });

  test("shows each day's GEH, so days that err both ways do not cancel", async () => {
    const west = built.sensors.find(({ link }) => link === WEST);
    const rows = csvOf(made.figures.get("bypass-geh.csv"));
    assert.deepEqual(
      rows.slice(0, 4).map(({ link, day, observed }) => `${link} ${day} ${observed}`),
      ["mon 742", "tue 768", "wed 360", "thu 1150"].map((reading) => `${WEST} ${reading}`),
    );
    assertClose(Number(rows[2].geh), Math.sqrt((2 * (west.simulated - 360) ** 2) / (west.simulated + 360)));
    for (const name of ["geh", "counts"])
      assert.equal(
        made.figures.get(`bypass-${name}.svg`).match(/<circle/g).length,
        13 + 2,
        "with the legend",
      );
    assert.ok(made.figures.get("bypass-geh.svg").includes(`>${WEST}<`));
    const { rows: inTerminal } = countView(built).facts.find((fact) => fact?.label === "By sensor");
    assert.deepEqual(inTerminal[1].slice(4), ["360–1,150", Number(rows[2].geh).toFixed(1)]);
  });

  test("keeps days in the order of its file, which moves no digest", async () => {
    const days = ({ figures }) => csvOf(figures.get("bypass-days.csv")).map(({ date }) => date);
    assert.deepEqual(days(made), ["wed", "thu"]);
    const text = readFileSync(task, "utf8");
    writeFileSync(task, text.replace("[wed, thu]", "[thu, wed]"));
    assert.equal((await build(task)).certificate, built.certificate);
    assert.deepEqual(days(await report([built.certificate])), ["thu", "wed"]);

    const numbered = exampleTask({
      "bypass.yaml": (text) => text.replace("[wed, thu]", "{ 31: a.csv, 1: b.csv }\nother_days: ignore"),
      "a.csv": "link_id,count\nwest,700\n",
      "b.csv": "link_id,count\nwest,710\n",
    });
    assert.deepEqual(days(await report([(await build(numbered)).certificate])), ["31", "1"]);
  });

  test("states the vehicles that never departed", async () => {
    const flood = exampleTask({ "bypass.yaml": (text) => text.replaceAll("3600", "300") });
    const { certificate, vehicles } = await build(flood);
    const left = (vehicles.drawn - vehicles.departed).toLocaleString("en-US");
    assert.ok((await report([certificate])).html.includes(`vehicles, ${left} had not entered the network`));
  });
});
