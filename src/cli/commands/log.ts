import { shortDigest } from "../../hash/digest.ts";
import { defineCommand, REF } from "../command.ts";
import { style } from "../style.ts";

export const logCommand = defineCommand({
  command: "log <ref>",
  describe: "Print the engine's log of an action, or of a certificate's actions",
  examples: [["log sumo-duaiterate-ref", "What the engine printed in each run behind that certificate"]],
  options: (yargs) => yargs.positional("ref", REF),
  async run({ ref }, context, terminal) {
    const { logs } = await import("../../results/log.ts");
    for (const log of await logs(ref, context)) {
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
