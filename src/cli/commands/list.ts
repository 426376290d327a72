import { defineCommand } from "../command.ts";

export const listCommand = defineCommand({
  command: "list",
  describe: "List the built-in scenarios and your results",
  examples: [["list", "See what can be built, and what has been"]],
  options: (yargs) => yargs,
  async run(_args, context, terminal) {
    const { list } = await import("../../results/list.ts");
    const listing = await list(context);
    await terminal.print(listing, async () => (await import("../text/listing.ts")).listingText(listing));
  },
});
