import { roleNames, ROLES } from "../../engines/registry.ts";
import { shortDigest } from "../../hash/digest.ts";
import type { InstalledToolchain } from "../../upkeep/toolchains.ts";
import { defineCommand, LOCK, REQUIRED } from "../command.ts";
import { columns, style } from "../style.ts";
import type { Context, Terminal } from "../terminal.ts";

const library = (): Promise<typeof import("../../upkeep/toolchains.ts")> =>
  import("../../upkeep/toolchains.ts");

const NONE =
  "No toolchain is unpacked. `tabench fetch` gets the pinned ones; `tabench toolchain add` takes your own.";

/** A row for each toolchain, ending in the cell that `last` gives. */
function rows<T extends InstalledToolchain>(all: T[], last: (toolchain: T) => string): string[][] {
  return all.map((one) => [one.name ?? "-", one.role ?? "-", one.origin, shortDigest(one.tree), last(one)]);
}

async function list(args: Context, terminal: Terminal): Promise<void> {
  const toolchains = await (await library()).listToolchains(args);
  const table = rows(toolchains, ({ folder }) => folder);
  await terminal.print({ toolchains }, () =>
    table.length === 0 ? NONE : columns([["NAME", "ROLE", "ORIGIN", "TREE", "FOLDER"], ...table]),
  );
}

const add = defineCommand({
  command: "add <name> <dir>",
  describe: `Copy in a local toolchain (${roleNames().join(", ")}), for --toolchain NAME`,
  examples: [["toolchain add jdk21 ~/jdk-21", "Take in a JDK by its home folder"]],
  positionals: {
    name: { ...REQUIRED, describe: "What to call it" },
    dir: {
      ...REQUIRED,
      describe: `A folder with one of ${ROLES.flatMap(({ markers }) => markers).join(", ")}`,
    },
  },
  async run(args, terminal) {
    const { name, dir } = args;
    const added = await (await library()).addToolchain(name, dir, args);
    await terminal.print(
      added,
      () =>
        `Added ${name}: ${added.role}, tree ${added.tree}.\n` +
        `Build with \`--toolchain ${name}\`. Its certificates will say "unpinned toolchain".`,
    );
  },
});

const check = defineCommand({
  command: "check [names..]",
  describe: "Hash every file of the unpacked toolchains against their trees",
  examples: [["toolchain check", "Exit 1 if any was edited or damaged"]],
  positionals: { names: { type: "string", array: true, describe: "Default: all" } },
  options: { lock: LOCK },
  async run(args, terminal) {
    const toolchains = await (await library()).checkToolchains(args.names, args);
    const ok = toolchains.every(({ damage }) => damage === null);
    const table = rows(toolchains, ({ damage }) =>
      damage === null ? style("green", "sound") : style("red", `damaged: ${damage}`),
    );
    const remedy =
      "\nRemove each damaged one with `tabench toolchain remove NAME`, then fetch or add it again.";
    await terminal.print({ ok, toolchains }, () => (columns(table) || NONE) + (ok ? "" : remedy));
    return ok ? 0 : 1;
  },
});

const remove = defineCommand({
  command: "remove <name>",
  describe: "Delete an unpacked toolchain",
  examples: [["toolchain remove jdk21", "Free its space; the folder that it came from is untouched"]],
  positionals: { name: { ...REQUIRED, describe: "Its name or its tree, as listed" } },
  options: { lock: LOCK },
  async run(args, terminal) {
    const removed = await (await library()).removeToolchain(args.name, args);
    await terminal.print(removed, () => `Removed ${removed.name ?? removed.tree}.`);
  },
});

const listed = defineCommand({
  command: "list",
  describe: "List the unpacked toolchains (the default)",
  examples: [["toolchain list --json", "With each one's full digest and folder"]],
  options: { lock: LOCK },
  run: list,
});

export const toolchainCommand = defineCommand({
  command: "toolchain",
  describe: "List, add, check or remove unpacked engines",
  examples: [
    ["toolchain add jdk21 ~/jdk-21", "Take in a local JDK"],
    ["build matsim-ref --toolchain jdk21", "Build with it in place of the pinned one"],
  ],
  subcommands: [listed, add, check, remove],
  options: { lock: LOCK },
  run: list,
});
