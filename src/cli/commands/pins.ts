import { sum } from "../../base/arithmetic.ts";
import { InputError } from "../../base/errors.ts";
import { groupsOf } from "../../base/maps.ts";
import { byteSize, counted } from "../../base/text.ts";
import { roleNames } from "../../engines/registry.ts";
import type { PinStatus } from "../../upkeep/pins.ts";
import { defineCommand, LOCK, OFFLINE, REQUIRED, TEXT, TEXTS, TOOLCHAIN } from "../command.ts";
import { columns, style } from "../style.ts";
import type { Context, Terminal } from "../terminal.ts";

const library = (): Promise<typeof import("../../upkeep/pins.ts")> => import("../../upkeep/pins.ts");

const fetchCommand = defineCommand({
  command: "fetch [scenarios..]",
  describe: "Get and check pinned engines and data, for work offline",
  examples: [
    ["fetch sumo-duaiterate-ref", "After this, it builds with --offline"],
    ["fetch", "Every pin for this platform"],
  ],
  positionals: { scenarios: { type: "string", array: true, describe: "Built-in names or files" } },
  options: { offline: OFFLINE, toolchain: TOOLCHAIN, lock: LOCK },
  async run(args, terminal) {
    const { fetchPins } = await import("../../pipeline/prefetch.ts");
    const fetched = await fetchPins(args.scenarios, args);
    await terminal.print(fetched, () => {
      const { toolchains, files } = fetched;
      const rows = toolchains.map(({ role, pin, folder }) => [role, pin ?? "unpinned toolchain", folder]);
      const size = sum(files.map((file) => file.size));
      if (files.length > 0) rows.push(["data", `${counted(files.length, "file")}, ${byteSize(size)}`]);
      return `Checked, and ready to use offline:\n${columns(rows, "  ")}`;
    });
  },
});

/** One row for a pin, or for a folder of data pins. */
function row(label: string, group: PinStatus[]): string[] {
  const shared = (field: (pin: PinStatus) => string): string => [...new Set(group.map(field))].join(", ");
  const extras = group[0].toolchain?.extras ?? [];
  const size = sum([...group, ...extras].map((file) => file.size ?? NaN));
  const here = group.filter(({ state }) => state !== "absent").length;
  return [
    label,
    shared(({ version }) => version.slice(0, 12)),
    shared(({ platform }) => platform),
    Number.isNaN(size) ? "-" : byteSize(size),
    group.length > 1
      ? counted(group.length, "file")
      : shared(({ checksum }) => checksum.replace(/(:.{12}).*/, "$1")) +
        (extras.length > 0 ? ` +${extras.length}` : ""),
    (group.length > 1 ? `${here} stored` : group[0].state) + (group[0].superseded ? ", superseded" : ""),
    shared(({ licence }) => licence),
  ];
}

function table(pins: PinStatus[], all: boolean): string {
  const groups = groupsOf(pins, (pin) =>
    pin.superseded ? pin : `${all ? pin.name : pin.name.split("/")[0]} ${pin.platform}`,
  );
  const rows = [...groups.values()].map((group) =>
    row(group.length > 1 ? `${group[0].name.split("/")[0]}/*` : group[0].name, group),
  );
  const heading = ["NAME", "VERSION", "PLATFORM", "SIZE", "CHECKSUM", "STATE", "LICENCE"];
  const notes = pins.filter(({ weak }) => weak).map(({ name, arrived }) => weakNote(name, arrived));
  return [columns([heading, ...rows]), ...notes].join("\n");
}

function weakNote(name: string, arrived?: string | null): string {
  const remedy = `\`tabench pins strengthen ${name}\` writes its SHA-256 into the lock`;
  const next = arrived ? `It arrived as ${arrived}; ${remedy}` : `Once it is fetched, ${remedy}`;
  return `${style("yellow", "weak:")} ${name} is pinned by MD5 alone. ${next}.`;
}

const allOption = { type: "boolean", default: false, describe: "A row for each data file" } as const;

async function list(args: Context & { all?: boolean }, terminal: Terminal): Promise<void> {
  const pins = await (await library()).listPins(args);
  await terminal.print({ pins }, () => table(pins, args.all ?? false));
}

const listed = defineCommand({
  command: "list",
  describe: "List the pins, and which are here (the default)",
  examples: [["pins list --all", "Every file on its own row"]],
  options: { lock: LOCK, all: allOption },
  run: list,
});

const check = defineCommand({
  command: "check",
  describe: "Check each pin's fields, and hash its copy in the store",
  examples: [["pins check", "Exit 1 if a pin is incomplete or its copy damaged"]],
  options: { lock: LOCK },
  async run(args, terminal) {
    const result = await (await library()).checkPins(args);
    const ok = result.problems.length === 0;
    await terminal.print({ ok, ...result }, () =>
      [
        ...result.problems.map(({ pin, problem }) => `${style("red", "failed:")} ${pin}: ${problem}`),
        ...result.weak.map((name) => weakNote(name)),
        `${result.lock}: ${counted(result.problems.length, "problem")}; ${counted(result.checked, "stored file")} hashed.`,
      ].join("\n"),
    );
    return ok ? 0 : 1;
  },
});

const add = defineCommand({
  command: "add <name> <source> [more..]",
  describe: "Fetch a file and write its pin into the lock",
  examples: [
    [
      "pins add jdk URL --pin-version 21.0.5 --licence GPL-2.0-only --role jdk --root jdk-21.0.5 --lock my.json",
      "Pin another JDK, in a lock of your own",
    ],
  ],
  positionals: {
    name: { ...REQUIRED, describe: "The pin's name" },
    source: { ...REQUIRED, describe: "An http(s) URL, or pkg:pypi/NAME@VERSION?file_name=FILE.whl" },
    more: { type: "string", array: true, describe: "A toolchain's further archives" },
  },
  options: {
    "pin-version": { ...TEXT, describe: "The version of what is pinned", demandOption: true },
    licence: {
      ...TEXT,
      describe: "Its licence, as an SPDX expression",
      alias: "license",
      demandOption: true,
    },
    checksum: {
      ...TEXTS,
      describe:
        "What the publisher states, as sha256:HEX or md5:HEX, once for each source. Default: trust what arrives",
    },
    role: { ...TEXT, describe: "Makes it the toolchain for this role", choices: roleNames() },
    root: { ...TEXT, describe: "The folder inside the archive that is the toolchain", implies: "role" },
    platform: {
      ...TEXT,
      describe: "Such as linux-x64, or any. Default: this machine's for a toolchain, else any",
    },
    offline: OFFLINE,
    lock: LOCK,
  },
  async run(args, terminal) {
    const { pinVersion: version, more = [], checksum: stated = [] } = args;
    if (stated.length > 1 + more.length)
      throw new InputError(
        "There are more checksums than sources. Give one --checksum for each source, in order.",
      );
    const extras = more.map((extra, i) => ({ source: extra, checksum: stated.at(i + 1) }));
    const pin = await (await library()).addPin({ ...args, version, checksum: stated.at(0), extras }, args);
    const lines = [pin, ...(pin.toolchain?.extras ?? [])].map(
      (file, i) =>
        `Pinned ${file.name} ${file.version} (${pin.platform}) at ${file.checksum}.` +
        (i < stated.length
          ? ""
          : "\nThat is what arrived just now. Compare it with the publisher's checksum."),
    );
    await terminal.print(pin, () => lines.join("\n"));
  },
});

const strengthen = defineCommand({
  command: "strengthen <name>",
  describe: "Write the SHA-256 of what arrived into an MD5-only pin",
  examples: [["pins strengthen matsim", "No certificate's digest moves"]],
  positionals: { name: { ...REQUIRED, describe: "The pin's name" } },
  options: { lock: LOCK },
  async run(args, terminal) {
    const pin = await (await library()).strengthenPin(args.name, args);
    await terminal.print(pin, () => `${pin.name} is now also pinned at sha256:${pin.sha256}.`);
  },
});

const pinsCommand = defineCommand({
  command: "pins",
  describe: "List, add or check the pinned engines and data",
  examples: [
    ["pins", "What a build may use, and what is here"],
    ["pins check", "Check the lock and the stored files"],
  ],
  subcommands: [listed, add, check, strengthen],
  options: { lock: LOCK, all: { ...allOption, global: false } },
  run: list,
});

export const pinsCommands = [fetchCommand, pinsCommand];
