import { byteSize, counted } from "../../base/text.ts";
import { defineCommand } from "../command.ts";
import { RUN_OPTIONS } from "../run-options.ts";
import { columns } from "../style.ts";

export const fetchCommand = defineCommand({
  command: "fetch [scenarios..]",
  describe: "Get and check pinned engines and data, for work offline",
  examples: [
    ["fetch sumo-duaiterate-ref", "After this, it builds with --offline"],
    ["fetch", "Every pin for this platform"],
  ],
  options: (yargs) =>
    yargs
      .positional("scenarios", { type: "string", array: true, describe: "Built-in names or files" })
      .options({ offline: RUN_OPTIONS.offline, toolchain: RUN_OPTIONS.toolchain, lock: RUN_OPTIONS.lock }),
  async run({ scenarios, offline, toolchain, lock }, context, terminal) {
    const { fetchPins } = await import("../../pipeline/prefetch.ts");
    const fetched = await fetchPins(scenarios, { ...context, offline, toolchains: toolchain, lock });
    await terminal.print(fetched, () => {
      const { toolchains, files } = fetched;
      const rows = toolchains.map(({ role, pin, folder }) => [role, pin ?? "unpinned toolchain", folder]);
      const size = files.reduce((sum, file) => sum + file.size, 0);
      if (files.length > 0) rows.push(["data", `${counted(files.length, "file")}, ${byteSize(size)}`]);
      return `Checked, and ready to use offline:\n${columns(rows, "  ")}`;
    });
  },
});
