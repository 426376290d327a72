import type { Command } from "../command.ts";
import {
  attestCommand,
  exportCommand,
  gateCommand,
  importCommand,
  sbomCommand,
  verifyCommand,
} from "./audit.ts";
import { buildCommand, fetchCommand, newCommand } from "./build.ts";
import { pinsCommand } from "./pins.ts";
import { diffCommand, listCommand, logCommand, reportCommand, showCommand } from "./results.ts";
import { checkCommand, gcCommand } from "./store.ts";
import { toolchainCommand } from "./toolchain.ts";

/** In the order of `--help`. */
export const commands: Command[] = [
  buildCommand,
  newCommand,
  listCommand,
  showCommand,
  logCommand,
  reportCommand,
  verifyCommand,
  exportCommand,
  importCommand,
  diffCommand,
  attestCommand,
  sbomCommand,
  gateCommand,
  fetchCommand,
  pinsCommand,
  toolchainCommand,
  gcCommand,
  checkCommand,
];
