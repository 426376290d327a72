import type { Command } from "../command.ts";
import { auditCommands } from "./audit.ts";
import { buildCommands } from "./build.ts";
import { byHandCommands } from "./by-hand.ts";
import { pinsCommands } from "./pins.ts";
import { resultsCommands } from "./results.ts";
import { storeCommands } from "./store.ts";
import { toolchainCommand } from "./toolchain.ts";

/** In the order of `--help`. */
export const commands: Command[] = [
  buildCommands,
  byHandCommands,
  resultsCommands,
  auditCommands,
  pinsCommands,
  toolchainCommand,
  storeCommands,
].flat();
