// The commands that read results: list, show, log and report.
import { InputError } from "../../base/errors.ts";
import { byteSize, counted } from "../../base/text.ts";
import { shortDigest } from "../../hash/digest.ts";
import { defineCommand, LOCK, NUMBER, OUTPUT, REF, TEXT, VERBOSE } from "../command.ts";
import { style } from "../style.ts";

const listCommand = defineCommand({
  command: "list",
  describe: "List the built-in scenarios and your results",
  examples: [["list", "See what can be built, and what has been"]],
  async run(args, terminal) {
    const { list } = await import("../../results/list.ts");
    const listing = await list(args);
    await terminal.print(listing, async () => (await import("../text/browse.ts")).listingText(listing));
  },
});

const showCommand = defineCommand({
  command: "show <ref>",
  describe: "Show a certificate, its plans, or any node",
  examples: [
    ["show sumo-duaiterate-ref", "The latest certificate of that name"],
    ["show sumo-duaiterate-ref --graph", "Everything that it rests on"],
    ["show city --plans > routes.csv", "The routes that it scored"],
    ["show study --table latex", "A study's table, for a paper"],
  ],
  positionals: { ref: REF },
  options: {
    verbose: VERBOSE,
    graph: { type: "boolean", describe: "List every object that it links to" },
    plans: {
      type: "boolean",
      conflicts: "graph",
      describe: "Print the scored plans, as CSV for `build --plans`",
    },
    table: {
      ...TEXT,
      choices: ["csv", "markdown", "latex"],
      conflicts: ["graph", "plans"],
      describe: "Print a study's table",
    },
    seed: { ...NUMBER, implies: "plans", describe: "Which seed's plans" },
  },
  async run(args, terminal) {
    const { ref, graph, plans, table: format } = args;
    const { show, showGraph, showPlans, showTable } = await import("../../results/show.ts");
    const { graphText, objectText } = await import("../text/browse.ts");
    if (graph) {
      const objects = await showGraph(ref, args);
      return terminal.print({ objects }, () => graphText(objects));
    }
    if (format) {
      const table = await showTable(ref, format, args);
      return terminal.print({ table }, () => table.trimEnd());
    }
    if (plans) {
      const { writePlansCsv } = await import("../../scenario/plans.ts");
      const submission = await showPlans(ref, args);
      return terminal.print(submission, () => writePlansCsv(submission).trimEnd());
    }
    const { summaryText } = await import("../text/result.ts");
    const shown = await show(ref, args);
    return terminal.print(shown, () => ("status" in shown ? summaryText(shown, args) : objectText(shown)));
  },
});

const logCommand = defineCommand({
  command: "log <ref>",
  describe: "Print the engine's log of an action, or of a certificate's actions",
  examples: [["log sumo-duaiterate-ref", "What the engine printed in each run behind that certificate"]],
  positionals: { ref: REF },
  async run(args, terminal) {
    const { logs } = await import("../../results/show.ts");
    for (const log of await logs(args.ref, args)) {
      const heading = style(
        "bold",
        `== ${log.label} (action ${shortDigest(log.action)}, ${log.seconds.toFixed(2)} s)`,
      );
      // Engines redraw their progress lines with carriage returns.
      const streams = [log.stdout, log.stderr]
        .map((text) => text.replace(/\r\n?/g, "\n").trimEnd())
        .filter(Boolean);
      await terminal.print(log, () => [heading, ...streams].join("\n"));
    }
  },
});

const reportCommand = defineCommand({
  command: "report [ref..]",
  describe: "Write one HTML page of plots, maps and leaderboards",
  examples: [
    ["report sumo-duaiterate-ref -o report.html", "One certificate"],
    ["report -o all.html", "Every result in the store, with leaderboards"],
    ["report theirs.tar city -o both.html", "A bundle beside a result of yours"],
    ["report city --figures paper/figures", "Plots as SVG and tables as CSV"],
  ],
  positionals: {
    ref: {
      type: "string",
      array: true,
      describe: "Scenario names, digests, unique prefixes or bundles [every result in the store]",
    },
  },
  options: {
    output: { ...OUTPUT, describe: "The HTML file to write" },
    figures: { ...TEXT, describe: "A folder for every plot (SVG) and table (CSV)" },
    lock: LOCK,
  },
  async run(args, terminal) {
    const { ref, output, figures } = args;
    if (!output && !figures)
      throw new InputError(
        "say where to write: -o FILE for the page, --figures FOLDER for its plots and tables.",
      );
    const { report } = await import("../../report/report.ts");
    const made = await report(ref, args);
    const { certificates, left_out } = made;
    for (const { certificate, reason } of left_out)
      args.onProgress?.({ type: "warning", message: `${shortDigest(certificate)} is left out: ${reason}` });
    const bytes = Buffer.byteLength(made.html);
    const files = figures ? [...made.figures.keys()] : [];
    const page = output ? { output, bytes } : { output: null, bytes: null };
    const result = { certificates, left_out, ...page, figures: files };
    await terminal.print(result, () =>
      [
        output && `Wrote ${output} (${counted(certificates.length, "result")}, ${byteSize(bytes)}).`,
        figures && `Wrote ${counted(files.length, "file")} to ${figures}.`,
      ]
        .filter(Boolean)
        .join("\n"),
    );
    return left_out.length > 0 ? 1 : 0;
  },
});

export const resultsCommands = [listCommand, showCommand, logCommand, reportCommand];
