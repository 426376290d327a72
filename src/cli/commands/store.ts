// The commands that look after the store: gc and check.
import { AUDIT_OPTIONS, CACHE_OPTIONS, defineCommand, LOCK, TEXT, TEXTS } from "../command.ts";

const gcCommand = defineCommand({
  command: "gc",
  describe: "Free space in the store; results stay until you remove them",
  examples: [
    ["gc --dry-run", "See what takes the space, and what would go"],
    ["gc --max-size 20GB", "Also evict cached steps, the least recently used first"],
    ["gc --remove city", "Give up every result of the scenario `city`"],
  ],
  options: {
    "dry-run": { type: "boolean", describe: "Say what would go, and change nothing" },
    "max-size": {
      ...TEXT,
      describe: "Evict cached steps, then downloads, until the store fits; 0 keeps only results",
    },
    remove: {
      ...TEXTS,
      describe: "A result to give up: its digest, or its scenario's name for all; once for each",
    },
    lock: LOCK,
  },
  async run(args, terminal) {
    const { gc } = await import("../../upkeep/gc.ts");
    const report = await gc(args);
    await terminal.print(report, async () => (await import("../text/store.ts")).gcText(report));
  },
});

const checkCommand = defineCommand({
  command: "check",
  describe: "Find damage in the store, and mend it with --repair",
  examples: [
    ["check", "Hash everything; exit 1 if anything is damaged"],
    ["check --repair", "Restore it from pins, caches, a replay or a rebuild"],
  ],
  options: {
    repair: { type: "boolean", describe: "Mend what can be; may download pins and run engines" },
    ...AUDIT_OPTIONS,
    ...CACHE_OPTIONS,
  },
  async run(args, terminal) {
    const { checkStore } = await import("../../upkeep/check.ts");
    const report = await checkStore(args);
    await terminal.print(report, async () => (await import("../text/store.ts")).checkText(report));
    return report.ok ? 0 : 1;
  },
});

export const storeCommands = [gcCommand, checkCommand];
