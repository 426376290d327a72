import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { parse } from "csv-parse/sync";
import { build } from "../../src/index.ts";
import { getAnyNode, putNode } from "../../src/store/objects.ts";
import { addRoot } from "../../src/store/roots.ts";
import { Store } from "../../src/store/store.ts";
import { launchBrowser, withPage } from "../support/browser.ts";
import { diamondWith, plansFile, smallDiamond } from "../support/diamond.ts";
import { folder, REPO, SHARED, tabench, tabenchJson, withoutShared } from "../support/harness.ts";
import { recordedMatsim } from "../support/recorded-matsim.ts";
import { releasedBundle } from "../support/released-bundle.ts";
import { withoutSumo } from "../support/toolchain.ts";

const REF = "sumo-duaiterate-ref";
const withoutPdftotext = spawnSync("pdftotext", ["-v"]).error ? "needs pdftotext, from poppler-utils" : false;
let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

async function reportOf(refs, options) {
  const place = folder();
  const [file, figures] = [join(place, "report.html"), join(place, "figures")];
  await tabenchJson(["report", ...refs, "-o", file, "--figures", figures], options);
  return { file, figures };
}

/** Each number that names its place in the summary has that value, and reads as that value rounded. */
async function assertNumbers(page, summary, expected) {
  const shown = await page.$$eval("data", (all) =>
    all.map((one) => [one.dataset.path, one.value, one.textContent]),
  );
  for (const [path, value, text] of shown) {
    const exact = path.split(".").reduce((part, key) => part[key], summary);
    assert.equal(Number(value), exact, path);
    const scale = text.endsWith("%") ? 100 : text.endsWith("min") ? 1 / 60 : 1;
    const decimals = /\.(\d+)/.exec(text)?.[1].length ?? 0;
    const slack = Math.max(0.501 * 10 ** -decimals, 1e-5 * Math.abs(exact));
    assert.ok(Math.abs(parseFloat(text.replaceAll(",", "")) - exact * scale) <= slack, `${path}: ${text}`);
  }
  for (const path of expected)
    assert.ok(
      shown.some(([name]) => name === path),
      `${path} is not shown`,
    );
}

const figureNames = (page) => page.$$eval("figure", (all) => all.map((figure) => figure.dataset.name));
const csvOf = (path) => parse(readFileSync(path), { columns: true });

async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(control)]);
  return [download.suggestedFilename(), readFileSync(await download.path(), "utf8")];
}

/** Drops files, each a name and its bytes, all at once. It gives the first one's finding. */
async function drop(page, ...files) {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const [name, base64] of files)
        transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    },
    files.map(([name, bytes]) => [name, bytes.toString("base64")]),
  );
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  return findingFor(page, files[0][0]);
}

async function findingFor(page, name) {
  const finding = page.locator("#findings > :not(.busy)", { hasText: name });
  return { outcome: await finding.getAttribute("class"), text: await finding.textContent() };
}

describe("the reference diamond", { skip: withoutSumo }, () => {
  let solved, early, control, censored, single, bundle;
  before(async () => {
    solved = await tabenchJson(["build", REF]);
    early = await tabenchJson(["build", REF, "--iterations", "4"]);
    control = await tabenchJson(["build", REF, "--iterations", "1"]);
    const { agent, depart, route } = await tabenchJson(["show", solved.certificate, "--plans"]);
    const plans = plansFile({ agent: agent.slice(1), depart: depart.slice(1), route: route.slice(1) });
    censored = await tabenchJson(["build", REF, "--plans", plans], { code: 3 });
    single = await reportOf([solved.certificate]);
    bundle = join(folder(), "good.tar");
    await tabenchJson(["export", solved.certificate, "-o", bundle]);
  });

  test("shows the numbers of show --json, and reads with no script at phone width", async () => {
    const summary = await tabenchJson(["show", solved.certificate]);
    const options = { javaScriptEnabled: false, viewport: { width: 360, height: 700 } };
    await withPage(
      browser,
      single.file,
      async (page) => {
        await assertNumbers(page, summary, [
          "gap",
          "metrics.floor_gap",
          "control.control_rg_d1",
          "analysis.by_od.0.rg_d1",
        ]);
        assert.match(await page.textContent(".verdict"), /2\.15%.*too little to tell from equilibrium\.$/);
        assert.deepEqual(await figureNames(page), [
          "gap",
          "iterations",
          "departures",
          "map",
          "edges",
          "pairs",
          "agents",
          "gates",
          "metrics",
          "objects",
        ]);
        assert.equal(await page.locator(".outcome.passed").count(), summary.gates.length);
        assert.equal(await page.locator("button.save:visible, .scrubber:visible").count(), 0);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      },
      options,
    );
    assert.deepEqual(csvOf(join(single.figures, `${REF}-iterations.csv`)), [
      { iteration: "1", rg_d1: String(control.gap) },
      { iteration: "20", rg_d1: String(solved.gap) },
    ]);
    const departures = csvOf(join(single.figures, `${REF}-departures.csv`));
    assert.deepEqual(
      departures.map(({ rg_d1 }) => Number(rg_d1)),
      summary.analysis.by_departure.map(({ rg_d1 }) => rg_d1),
    );
  });

  test("the keyboard moves the slider and copies a digest; figures save as the command line writes them", () =>
    withPage(
      browser,
      single.file,
      async (page) => {
        const roads = () => page.$$eval(".roads path", (all) => all.map((path) => path.getAttribute("d")));
        const atWorst = await roads();
        await page.focus("input[type=range]");
        await page.keyboard.press("Home");
        assert.equal(await page.textContent(".time"), "0:00–0:05");
        await page.keyboard.press("ArrowRight");
        assert.equal(await page.getAttribute("input[type=range]", "aria-valuetext"), "0:05–0:10");
        await page.keyboard.press("End");
        assert.notDeepEqual(await roads(), atWorst);
        assert.equal((await roads()).join("").split("M").length - 1, solved.n_edges);
        const time = await page.textContent(".time");
        assert.ok((await saved(page, '[data-name="map"] button.save'))[1].includes(time));

        for (const control of ["button.save", "a.save"]) {
          const [name, text] = await saved(page, `[data-name="gap"] ${control}`);
          assert.equal(text, readFileSync(join(single.figures, name), "utf8"));
        }

        await page.focus(".status .digest");
        await page.keyboard.press("Enter");
        await page.waitForSelector("#toast:not(:empty)");
        assert.equal(await page.evaluate(() => navigator.clipboard.readText()), solved.certificate);
        const stages = await page.locator(".graph b").allTextContents();
        assert.deepEqual([stages[0], stages.at(-1)], ["eclipse-sumo 1.27.1", "Certificate"]);
      },
      { permissions: ["clipboard-read", "clipboard-write"], colorScheme: "dark" },
    ));

  test("a dropped bundle is checked, and a changed byte is found", () =>
    withPage(browser, single.file, async (page) => {
      const bytes = readFileSync(bundle);
      const good = await drop(page, ["good.tar", bytes]);
      assert.equal(good.outcome, "intact");
      assert.ok(good.text.includes(solved.certificate));
      assert.match(good.text, /Not checked: the pins, the gates, the scores/);

      const longer = await drop(page, ["longer.tar", Buffer.concat([bytes, Buffer.from("more")])]);
      assert.match(longer.text, /longer.tar is not as exported. The evidence in it is intact/);

      // One byte of a node, and one of a blob that no link is read from.
      for (const [name, text] of [
        ["score.tar", '"rg_d1":0.02'],
        ["blob.tar", '"fftt":[70'],
      ]) {
        const tampered = Buffer.from(bytes);
        assert.ok(bytes.includes(text));
        tampered[bytes.indexOf(text) + text.length - 1] ^= 1;
        const bad = await drop(page, [name, tampered]);
        assert.equal(bad.outcome, "broken");
        assert.match(bad.text, /sha256:[0-9a-f]{64} does not match its digest/);
      }
      assert.equal((await drop(page, ["cut.tar", bytes.subarray(0, bytes.length >> 1)])).outcome, "broken");
      assert.equal((await drop(page, ["<img src=x>.txt", Buffer.from("no bundle")])).outcome, "broken");
    }));

  test("a censored run says what failed and what to do, and disowns another's bundle", async () => {
    await withPage(browser, (await reportOf([censored.certificate])).file, async (page) => {
      assert.match(await page.textContent(".verdict"), /no score: they fail the demand gate \(G2\)/);
      const notice = await page.textContent(".censor");
      assert.ok(notice.includes(censored.censor.message) && notice.includes(censored.censor.advice));
      assert.deepEqual(
        await page.locator(".outcome").allTextContents(),
        censored.gates.map(({ outcome }) => outcome),
      );
      await assertNumbers(page, censored, ["metrics.feasible"]);
      await page.setInputFiles("input[type=file]", bundle);
      assert.equal((await findingFor(page, "good.tar")).outcome, "elsewhere");
    });
  });

  test("a leaderboard ties rows at the floor, and leaves a censor unranked", async () => {
    const { file, figures } = await reportOf([]);
    await withPage(browser, file, async (page) => {
      assert.deepEqual(await page.locator(".leaderboard td:first-child").allTextContents(), [
        "=1",
        "=1",
        "3",
        "unranked",
      ]);
      await page.click("text=4 iterations");
      assert.equal(await page.getAttribute("article:visible", "data-certificate"), early.certificate);
    });
    assert.deepEqual(
      csvOf(join(figures, `${REF}-leaderboard.csv`)).map(({ rank, rg_d1, certificate }) => [
        rank,
        rg_d1,
        certificate,
      ]),
      [solved, early, control, censored].map(({ gap, certificate }, i) => [
        ["1", "1", "3", ""][i],
        String(gap ?? ""),
        certificate,
      ]),
    );
  });

  test("bundles that are dropped together are all checked, and a match links to its row", async () => {
    const { file } = await reportOf([early.certificate, solved.certificate]);
    await withPage(browser, file, async (page) => {
      const files = [
        ["other.tar", readFileSync(releasedBundle("counts-submitted"))],
        ["good.tar", readFileSync(bundle)],
      ];
      assert.equal((await drop(page, ...files)).outcome, "elsewhere");
      assert.equal((await findingFor(page, "good.tar")).outcome, "intact");
      await page.click("#findings a");
      assert.equal(await page.getAttribute("tr:target .digest", "value"), solved.certificate);
    });
  });

  test("the bytes are the same in another locale and time zone", async () => {
    const env = { LC_ALL: "de_DE.UTF-8", LANG: "ar_EG.UTF-8", TZ: "Asia/Kathmandu" };
    const again = await reportOf([solved.certificate.slice(7, 19)], { env });
    assert.deepEqual(readFileSync(again.file), readFileSync(single.file));
  });

  test("an imported certificate gets the same figures, from its evidence", async () => {
    const env = { TABENCH_STORE: folder() };
    await tabenchJson(["import", bundle], { env });
    const { file, figures } = await reportOf([], { env });
    assert.match(readFileSync(file, "utf8"), /Imported from a bundle/);
    for (const name of readdirSync(single.figures).filter((name) => /\.(svg|csv)$/.test(name)))
      assert.deepEqual(readFileSync(join(figures, name)), readFileSync(join(single.figures, name)), name);
  });

  test("a bundle is reported as it lies, unless a byte of it has changed", async () => {
    const env = { TABENCH_STORE: folder() };
    const { file, figures } = await reportOf([bundle], { env });
    assert.match(readFileSync(file, "utf8"), /Imported from a bundle/);
    const map = `${REF}-map.svg`;
    assert.deepEqual(readFileSync(join(figures, map)), readFileSync(join(single.figures, map)));
    const bytes = readFileSync(bundle);
    bytes[bytes.indexOf('"fftt":[70') + 9] ^= 1;
    const changed = join(folder({ "changed.tar": bytes }), "changed.tar");
    assert.equal((await tabench(["report", changed, "-o", file], { env })).code, 1);
  });

  test("the page's policy blocks a script that is not its own", async () => {
    const { file } = await reportOf([censored.certificate]);
    writeFileSync(file, readFileSync(file, "utf8").replace("<main>", "<main><script>alert(1)</script>"));
    await assert.rejects(
      withPage(browser, file, () => {}),
      /Content Security Policy/,
    );
  });

  test("a forged score is refused by name, and left out of a report of everything", async () => {
    const store = new Store(folder());
    await tabenchJson(["import", bundle, "--store", store.folder]);
    const node = await getAnyNode(store, solved.certificate);
    const certificate = await putNode(store, { ...node, metrics: { ...node.metrics, rg_d1: 0 } });
    await addRoot(store, { name: REF, certificate, origin: "imported", notes: null });
    const place = folder();
    const file = join(place, "all.html");
    const args = ["report", "--store", store.folder, "-o", file];
    const named = await tabench([...args, certificate]);
    assert.equal(named.code, 1);
    assert.match(named.stderr, new RegExp(`${certificate.slice(7, 19)} cannot be reported[^]*rg_d1`));
    assert.deepEqual(readdirSync(place), []);

    const all = await tabenchJson(args, { code: 1 });
    assert.deepEqual(all.certificates, [solved.certificate]);
    assert.match(all.left_out[0].reason, /rg_d1/);
    await withPage(browser, file, async (page) => {
      assert.equal(await page.getAttribute(".left-out .digest", "value"), certificate);
      assert.equal(await page.locator(".leaderboard tbody tr").count(), 1);
    });
  });

  test("what cannot be reported is refused", async () => {
    const output = ["-o", join(folder(), "report.html")];
    const { objects } = await tabenchJson(["show", solved.certificate, "--graph"]);
    for (const [args, message] of [
      [[REF], /-o FILE/],
      [[REF, "-o", join(folder({ "index.html": "<!doctype html>" }), "index.html")], /is no report/],
      [[objects[1].digest, ...output], /is not a certificate/],
      [["--store", folder(), ...output], /has no results/],
    ]) {
      const { code, stderr } = await tabench(["report", ...args]);
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });
});

test(
  "a SUMO network's bends are drawn, and a row of delayed edges shows its edge and time",
  { skip: withoutSumo },
  async () => {
    const network = readFileSync(join(REPO, "examples/counts/bypass.net.xml"), "utf8");
    const place = folder({
      "bent.net.xml": network.replace('<edge id="west"', '$& shape="0,200 200,500 800,500 1000,200"'),
      "bent.rou.xml": '<routes><flow id="f" from="west" to="east" end="200" number="150"/></routes>',
      "bent.yaml":
        "engine: sumo\ndraws: 2\nimport: { format: sumo, network: bent.net.xml, routes: [bent.rou.xml] }",
    });
    const { certificate } = await build(join(place, "bent.yaml"), { solver: "all-or-nothing" });
    await withPage(browser, (await reportOf([certificate])).file, async (page) => {
      const rows = page.locator('[data-name="edges"] tbody tr');
      for (const [i, use] of [
        (row) => row.locator("td").last().click(),
        (row) => row.locator("button").press("Enter"),
      ].entries()) {
        await page.press("input[type=range]", "End");
        await use(rows.nth(i));
        const [edge, , , time] = await rows.nth(i).locator("td").allTextContents();
        assert.ok((await page.textContent(".time")).startsWith(`${time}–`));
        assert.ok((await page.textContent("output")).startsWith(`Edge ${edge}, ${time}–`));
        const course = await page.getAttribute(".marker path", "d");
        assert.equal(course.split(" ").length / 2, edge === "west" ? 4 : 2);
        assert.equal(await page.locator(`.roads path[d*="${course}"]`).count(), 1);
      }
      assert.equal(await page.textContent("#toast"), "");
    });
  },
);

test(
  "on A4, a comparison is unfolded, with whole ids and digests, and no heading ends a page",
  { skip: withoutPdftotext || withoutSumo },
  async () => {
    const agents = Array.from({ length: 300 }, (_, depart) => ({
      id: `Viale_Togliatti_morning_peak_${depart}`,
      origin: "O",
      dest: "D",
      depart,
    }));
    const scenario = smallDiamond({ draws: 2, flows: undefined, agents });
    const { certificate } = await build(scenario, { solver: "all-or-nothing" });
    const bundles = ["standard-solved", "standard-censored-g2", "counts-submitted"].map(releasedBundle);
    const { file } = await reportOf([certificate, ...bundles]);
    const print = async (page) => {
      const input = await page.pdf({ format: "A4" });
      const text = execFileSync("pdftotext", ["-layout", "-", "-"], { input, encoding: "utf8" });
      const digests = await page.$$eval(".status .digest, figcaption .digest", (all) =>
        all.map(({ value }) => value),
      );
      const ids = await page.locator('[data-name="agents"] td:first-child').allTextContents();
      assert.equal(digests.length, 4 + 3, "four certificates and three instances");
      assert.match(ids[0], /^Viale/);
      for (const whole of [...digests, ...ids])
        assert.ok(text.includes(whole), `${whole} is not printed whole`);
      assert.equal(text.match(/Provenance/g).length, 4);
      const headings = await page.locator("h2, h3, h4").allTextContents();
      for (const sheet of text.split("\f")) {
        const last = sheet.trim().split("\n").at(-1).trim().split(/ {2,}/);
        assert.ok(!last.every((words) => headings.includes(words)), `a page ends with ${last}`);
      }
    };
    await withPage(browser, file, print, { javaScriptEnabled: false });
  },
);

test("a MATSim row shows its seeds and their interval", async () => {
  const { env, args } = await recordedMatsim();
  await tabenchJson(["build", "matsim-ref", ...args], { env });
  const summary = await tabenchJson(["show", "matsim-ref"], { env });
  const { file, figures } = await reportOf([], { env });
  await withPage(browser, file, async (page) => {
    await assertNumbers(page, summary, ["gap", "metrics.rg_d1_ci_lo", "metrics.rg_d1_ci_hi"]);
    assert.equal(await page.locator('[data-name="seeds"] circle').count(), summary.seeds.length + 1);
  });
  assert.deepEqual(
    csvOf(join(figures, "matsim-ref-seeds.csv")).map(({ seed, rg_d1 }) => [Number(seed), Number(rg_d1)]),
    summary.seeds.map(({ seed, metrics }) => [seed, metrics.rg_d1]),
  );
});

test("bo4mob-2corridor shows its fit and its credits", { skip: withoutShared || withoutSumo }, async () => {
  const mirror = [join(SHARED, "mirror"), process.env.TABENCH_MIRROR].filter(Boolean).join();
  const env = { TABENCH_STORE: folder(), TABENCH_MIRROR: mirror };
  await tabenchJson(["build", "bo4mob-2corridor", "--estimator", "refine", "--budget", "2"], { env });
  const summary = await tabenchJson(["show", "bo4mob-2corridor"], { env });
  const { file, figures } = await reportOf([], { env });
  await withPage(browser, file, async (page) => {
    await assertNumbers(page, summary, ["metrics.heldout_nrmse", "metrics.obs_nrmse"]);
    assert.deepEqual((await figureNames(page)).slice(0, 4), ["counts", "days", "geh", "progress"]);
    assert.equal(await page.locator('[data-name="days"] rect').count(), 13);
    assert.match(await page.textContent(".caveats"), /BO4Mob.*PeMS/);
  });
  assert.match(readFileSync(join(figures, "bo4mob-2corridor-about.txt"), "utf8"), /BO4Mob.*PeMS/);
  assert.deepEqual(
    csvOf(join(figures, "bo4mob-2corridor-counts.csv")).map(({ link, simulated }) => [
      link,
      Number(simulated),
    ]),
    summary.sensors.flatMap(({ link, simulated, readings }) => readings.map(() => [link, simulated])),
  );
});

test("the verdict says so when the control does as well", { skip: withoutSumo }, async () => {
  const env = { TABENCH_STORE: folder() };
  const flows = [{ origin: "O", dest: "D", count: 5, start: 0, every: 60 }];
  const standard = { profile: "standard", separation_factor: undefined, floor_seconds: undefined };
  await tabenchJson(["build", diamondWith({ ...standard, flows }), "--iterations", "1"], { env });
  const { file } = await reportOf([], { env });
  assert.match(readFileSync(file, "utf8"), /not clearly better than plans that ignore congestion/);
});

test("a count score that cannot be worked out again is not ranked", async () => {
  const env = { TABENCH_STORE: folder(), TABENCH_MIRROR: folder() };
  const bundle = join(folder(), "counts.tar");
  await tabenchJson(["export", "bo4mob-1ramp", "-o", bundle], { env });
  const { file, figures } = await reportOf([bundle, REF], { env });
  assert.match(readFileSync(file, "utf8"), /<b>unchecked \(imported\)<\/b>[^]*only as recorded/);
  assert.equal(csvOf(join(figures, "bo4mob-1ramp-leaderboard.csv"))[0].rank, "");
  assert.equal(csvOf(join(figures, `${REF}-leaderboard.csv`))[0].rank, "1");
});

test(
  "hostile names stay text in HTML, SVG and CSV, and instances get tables of their own",
  { skip: withoutSumo },
  async () => {
    const name = `../</title><script>alert("name")</script>`;
    const [origin, dest, middle] = ["=1+1", `<b>"'&amp`, "__proto__"];
    const ids = ['</script><script>alert("edge")</script>', '=cmd|"/c calc"!A1', "<!--", '"onload="alert(1)'];
    const ends = [
      [origin, middle],
      [middle, dest],
      [origin, "]]>"],
      ["]]>", dest],
    ];
    const scenario = (seed) =>
      JSON.stringify({
        name,
        engine: "eclipse-sumo",
        seed,
        edges: ids.map((id, i) => ({ id, tail: ends[i][0], head: ends[i][1], fftt: 60 + i, lanes: 1 })),
        agents: Array.from({ length: 20 }, (_, i) => ({ id: `=<script>${i}`, origin, dest, depart: i })),
      });
    const place = folder({ "a.json": scenario(1), "b.json": scenario(2) });
    const env = { TABENCH_STORE: folder() };
    await tabenchJson(["build", join(place, "a.json"), join(place, "b.json"), "--iterations", "2"], { env });
    const { file, figures } = await reportOf([], { env });
    const files = readdirSync(figures).filter((file) => file !== ".tabench-files.json");
    for (const file of files) assert.match(file, /^\w[\w-]*\.(svg|csv|txt)$/);

    await withPage(browser, file, async (page) => {
      assert.deepEqual(await page.locator(".leaderboard h4").allTextContents(), [name, name]);
      assert.equal(await page.locator("script:not([type]), [onload]").count(), 1);
      await page.click(".result summary");
      const edges = await page.locator('.result[open] [data-name="edges"] td:first-child').allTextContents();
      assert.ok(edges.includes(ids[0]) && edges.includes(ids[1]));
      assert.ok((await figureNames(page)).includes("iterations"));
      const pictures = files
        .filter((file) => file.endsWith(".svg"))
        .map((file) => readFileSync(join(figures, file), "utf8"));
      const parsed = await page.evaluate(
        (texts) =>
          texts.map((text) => {
            const picture = new DOMParser().parseFromString(text, "image/svg+xml");
            return [
              picture.querySelectorAll("parsererror, script, b, [onload]").length,
              picture.documentElement.textContent,
            ];
          }),
        pictures,
      );
      assert.deepEqual(
        parsed.map(([foreign]) => foreign),
        pictures.map(() => 0),
      );
      assert.ok(parsed.some(([, text]) => text.includes(dest)));
    });

    const cells = files
      .filter((file) => file.endsWith(".csv"))
      .flatMap((file) => parse(readFileSync(join(figures, file))).flat());
    assert.ok(cells.includes(`'${ids[1]}`) && cells.includes(`'${origin}`) && cells.includes(ids[0]));
    assert.deepEqual(
      cells.filter((cell) => cell.startsWith("=")),
      [],
    );
  },
);
