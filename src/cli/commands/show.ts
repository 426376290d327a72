import { defineCommand, REF } from "../command.ts";

export const showCommand = defineCommand({
  command: "show <ref>",
  describe: "Show a certificate, its plans, or any node",
  examples: [
    ["show sumo-duaiterate-ref", "The latest certificate of that name"],
    ["show sumo-duaiterate-ref --graph", "Everything that it rests on"],
    ["show city --plans > routes.csv", "The routes that it scored"],
  ],
  options: (yargs) =>
    yargs.positional("ref", REF).options({
      graph: { type: "boolean", describe: "List every object that it links to" },
      plans: {
        type: "boolean",
        conflicts: "graph",
        describe: "Print the scored plans, as CSV for `build --plans`",
      },
      seed: { type: "number", implies: "plans", requiresArg: true, describe: "Which seed's plans" },
    }),
  async run({ ref, graph, plans, seed }, context, terminal) {
    const { show, showGraph, showPlans } = await import("../../results/show.ts");
    const { graphText, objectText } = await import("../text/graph.ts");
    if (graph) {
      const objects = await showGraph(ref, context);
      return terminal.print({ objects }, () => graphText(objects));
    }
    if (plans) {
      const { writePlansCsv } = await import("../../scenario/plans.ts");
      const submission = await showPlans(ref, { ...context, seed });
      return terminal.print(submission, () => writePlansCsv(submission).trimEnd());
    }
    const { summaryText } = await import("../text/result.ts");
    const shown = await show(ref, context);
    return terminal.print(shown, () => ("status" in shown ? summaryText(shown) : objectText(shown)));
  },
});
