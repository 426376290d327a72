import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { groupsOf } from "../base/maps.ts";
import { packagePath, packageVersion } from "../base/package.ts";
import { counted } from "../base/text.ts";
import { shortDigest } from "../hash/digest.ts";
import { countView } from "../results/counts/view.ts";
import { equilibriumView } from "../results/equilibrium/view.ts";
import { shownStatus } from "../results/marks.ts";
import { sizeText, tableNotes } from "../results/study/table.ts";
import type { Standing, View } from "../results/view.ts";
import { countFigures } from "./counts.ts";
import { equilibriumFigures, withAllPairs } from "./equilibrium.ts";
import { Exhibits } from "./exhibits.ts";
import { leadingFacts, tableSections } from "./facts.ts";
import { leaderboard } from "./leaderboard.ts";
import { digestButton, markup, Markup, prose, rich, type Part } from "./markup.ts";
import { provenanceSection } from "./provenance.ts";
import type { LeftOut, Result, Results } from "./result.ts";
import { studySections } from "./study.ts";
import { STYLE } from "./style.ts";

interface Composed {
  html: string;
  /** Every plot as SVG and every table as CSV, by file name. */
  figures: Map<string, string>;
}

const UNCHECKED = "The pinned files to work the scores out again are not here. `tabench fetch` gets them.";

/** One result fills the page. Several get their leaderboards first, and then each one, folded. */
export async function compose({ results, leftOut }: Results): Promise<Composed> {
  const figures = new Map<string, string>();
  const stems = fileStems(results.map(({ summary, digest }) => [summary.scenario, shortDigest(digest)]));
  if (results.length === 1 && leftOut.length === 0) {
    const [result] = results;
    const name = result.summary.scenario;
    const body = await article(result, new Exhibits(stems[0], figures), markup`<h1>${name}</h1>`);
    return { html: page(name, body), figures };
  }

  const entries = results.map((result) => ({
    result,
    standing: standingOf(result),
    anchor: `r-${shortDigest(result.digest)}`,
  }));
  // A study has tables of its own.
  const lone = entries.flatMap(({ standing, ...entry }) => (standing ? { ...entry, standing } : []));
  const instances = groupsOf(lone, ({ result: { summary } }) => summary.method + summary.instance_hash);
  const groups = [...instances.values()];
  const boardStems = fileStems(
    groups.map(([{ result }]) => [result.summary.scenario, result.summary.instance_hash.slice(0, 12)]),
  );
  const boards = groups.map((group, i) => leaderboard(group, new Exhibits(boardStems[i], figures)));

  const folded: Markup[] = [];
  for (const [i, { result, standing, anchor }] of entries.entries()) {
    const name = result.summary.scenario;
    const heading = markup`<h2 class="title">${name}</h2>`;
    const body = await article(result, new Exhibits(stems[i], figures), heading);
    folded.push(
      markup`<details class="result" id="${anchor}"><summary><span><b>${name}</b> <span class="quiet">${[standing?.entrant ?? "Study", ...result.summary.marks].join(" · ")}</span></span><span>${standing?.shown}</span></summary>${body}</details>\n`,
    );
  }
  const hashes = results.flatMap(({ summary }) =>
    (summary.method === "study" ? summary.rows : [summary]).map(({ instance_hash }) => instance_hash),
  );
  const title = `${counted(results.length, "result")} on ${counted(new Set(hashes).size, "instance")}`;
  const body = markup`<header class="masthead"><h1>${title}</h1>
<p class="facts">Each instance has its own table, and lower is better. Scores from different instances or engines cannot be compared.</p></header>
${leftOutNotice(leftOut)}${boards.length > 0 && markup`<section><h2>Leaderboards</h2>${boards}</section>`}
<section><h2>Each result</h2>${folded}</section>`;
  return { html: page(title, body), figures };
}

/** It comes first, or a leaderboard would look complete. The reasons may hold paths, so they stay off the page. */
function leftOutNotice(leftOut: readonly LeftOut[]): Part {
  if (leftOut.length === 0) return null;
  const items = leftOut.map(
    ({ scenario, certificate }) => markup`<li>${scenario} ${digestButton(certificate)}</li>`,
  );
  return markup`<ul class="caveats left-out"><li><b>Left out: ${counted(leftOut.length, "result")} that failed a check.</b> <code>tabench verify</code> says why.</li>${items}</ul>\n`;
}

/** What a page says of a result, above its caveats and below them. */
interface Parts extends Pick<View, "about" | "verdict"> {
  lead: Part;
  body: Part;
}

async function partsOf(result: Result, exhibits: Exhibits): Promise<Parts> {
  const { summary } = result;
  if (summary.method === "study") {
    const lead = markup`<p class="quiet">${tableNotes(summary).join(" ")}</p>`;
    const body = studySections(summary.rows, exhibits);
    return { about: ["A study"], verdict: `${sizeText(summary)}.`, lead, body };
  }
  const [view, figures] =
    summary.method === "counts"
      ? [countView(summary), countFigures(summary, exhibits)]
      : [
          equilibriumView(await withAllPairs({ ...result, summary })),
          await equilibriumFigures({ ...result, summary }, exhibits),
        ];
  const body = [figures, tableSections(view, summary.metrics, exhibits), provenanceSection(result, exhibits)];
  return { ...view, lead: leadingFacts(view), body };
}

function standingOf({ summary, checked }: Result): Standing | undefined {
  if (summary.method === "study") return undefined;
  const { standing } = summary.method === "counts" ? countView(summary) : equilibriumView(summary);
  return checked ? standing : { ...standing, score: null, remark: "as recorded, not checked" };
}

async function article(result: Result, exhibits: Exhibits, heading: Markup): Promise<Markup> {
  const { digest, summary, checked } = result;
  const { about, verdict, lead, body } = await partsOf(result, exhibits);
  const caveats = [...(checked ? [] : [UNCHECKED]), ...summary.caveats];
  exhibits.about([summary.scenario, `Certificate ${digest}`, ...caveats]);
  return markup`<article data-certificate="${digest}"><header class="masthead">
<p class="status ${summary.status}"><b>${shownStatus(summary)}</b> ${digestButton(digest)}</p>${heading}
<p class="facts">${about.map((fact, i) => markup`${i > 0 && " · "}<span>${fact}</span>`)}</p></header>
<p class="verdict">${rich(verdict)}</p>
${lead}
${caveats.length > 0 && markup`<ul class="caveats">${caveats.map((caveat) => markup`<li>${prose(caveat)}</li>`)}</ul>`}
${body}</article>`;
}

/** Names made safe for any file system. Those that would clash, in any letter case, also get their digest. */
function fileStems(named: readonly (readonly [name: string, digest: string])[]): string[] {
  const safe = (text: string): string =>
    text
      .replace(/[^A-Za-z0-9_]+/g, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60) || "result";
  const folded = named.map(([name]) => safe(name).toLowerCase());
  return named.map(([name, digest], i) =>
    folded.indexOf(folded[i]) === folded.lastIndexOf(folded[i])
      ? safe(name)
      : `${safe(name)}-${safe(digest)}`,
  );
}

const BUNDLE_CHECK = markup`<section id="check"><h2>Check a bundle</h2>
<div class="pair"><p>A bundle, made by <code>tabench export</code>, holds a certificate with its evidence. This page can check every digest and link in one. The file stays on your machine.</p>
<noscript><p>That needs JavaScript. In a terminal, <code>tabench verify FILE</code> does it and more.</p></noscript>
<label class="drop" hidden><input class="spoken" type="file" multiple><span>Drop bundles on the page, or <u>choose files</u></span></label></div>
<div id="findings" role="status"></div></section>`;

/** The whole file. Its policy lets only its own style and script run, and forbids every request. */
function page(title: string, body: Part): string {
  const script = readFileSync(packagePath("dist", "report.browser.js"), "utf8");
  const allow = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; style-src ${allow(STYLE)}; script-src ${allow(script)}; img-src data:; base-uri 'none'; form-action 'none'`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="tabench">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · tabench report</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
${body}
${BUNDLE_CHECK}
</main>
<footer>Written by tabench ${packageVersion()}. A report presents certificates; <code>tabench verify</code> audits them.</footer>
<div id="toast" role="status"></div>
<script>${new Markup(script)}</script>
</body>
</html>
`.text;
}
