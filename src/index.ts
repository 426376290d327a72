export { CheckError, FaultError, InputError, TabenchError } from "./base/errors.ts";
export type { ProgressEvent } from "./base/progress.ts";
export type { Digest } from "./hash/digest.ts";
export type { StoreOptions } from "./store/store.ts";
export { fetchPins, type Fetched, type FetchOptions } from "./pipeline/prefetch.ts";
export {
  addPin,
  checkPins,
  listPins,
  strengthenPin,
  type NewPin,
  type PinCheck,
  type PinOptions,
  type PinStatus,
} from "./upkeep/pins.ts";
export type { Pin } from "./fetch/lock.ts";
export {
  addToolchain,
  checkToolchains,
  listToolchains,
  removeToolchain,
  type CheckedToolchain,
  type InstalledToolchain,
  type ToolchainOptions,
} from "./upkeep/toolchains.ts";
export {
  build,
  buildAll,
  dryRun,
  type BuildResult,
  type DryRun,
  type SweepResult,
} from "./pipeline/build.ts";
export {
  inputs,
  simulate,
  type Inputs,
  type InputsOptions,
  type Simulated,
  type SimulateOptions,
} from "./pipeline/by-hand.ts";
export { list, type Listing } from "./results/list.ts";
export type { BuildOptions } from "./pipeline/options.ts";
export {
  logs,
  show,
  showGraph,
  showPlans,
  showTable,
  type ActionLog,
  type ShownObject,
} from "./results/show.ts";
export type { StudyRow, StudySummary } from "./results/study/summary.ts";
export type { TableFormat } from "./results/study/table.ts";
export type { Summary } from "./results/summary.ts";
export type { Metrics } from "./substrate/metrics.ts";
export type { Submission } from "./substrate/types.ts";
export { newScenario, type NewScenarioOptions, type NewScenarioResult } from "./pipeline/new-scenario.ts";
export { attest, type Attested, type AttestOptions } from "./audit/attest.ts";
export { diff, type Difference } from "./audit/diff/diff.ts";
export { gate, type GateOptions, type GateReport } from "./audit/gate/gate.ts";
export { sbom, type Sbom } from "./audit/sbom.ts";
export {
  exportBundle,
  importBundle,
  type ExportOptions,
  type ImportOptions,
  type Transfer,
} from "./audit/transfer.ts";
export { verify, verifyPublished, type Audit, type VerifyOptions } from "./audit/verify.ts";
export { report, type Report, type ReportOptions } from "./report/report.ts";
export { checkStore, type CheckOptions, type CheckReport } from "./upkeep/check.ts";
export { gc, type GcOptions, type GcReport } from "./upkeep/gc.ts";
