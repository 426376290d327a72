import type * as z from "zod";
import type { Engine } from "../../engines/engine.ts";
import type { ImportedTrips } from "../../engines/matsim/plans-reader.ts";
import type { Sources } from "../../formats/sources.ts";
import type { Place } from "../../substrate/instance-error.ts";
import type { InstanceData, Settings } from "../../substrate/types.ts";
import type { TableKeys } from "./keys.ts";
import type { ImportReport } from "./report.ts";
import type { Quantity } from "./units.ts";

/** The speed of an edge that has none of its own, unless the scenario sets `canon_speed_mps`. */
export const CANON_SPEED_MPS = 13.89;

/** The options of `tabench new`, under the names of their keys. One that a format has no key for is refused. */
export type ImportFlags = Partial<
  Pick<TableKeys, `${Quantity}_unit` | "default_speed" | "lane_capacity" | "scale" | "period" | "unroutable">
>;

/** SUMO's two traffic models. */
export type Model = "micro" | "meso";

/** The top-level keys of a scenario file. */
type SettingKeys = Partial<Omit<Settings, "model">> & { model?: Model };

export interface RecogniseContext {
  sources: Sources;
  /** Whether the user named this file itself, rather than its folder. */
  named: (path: string) => boolean;
  /** A file's path as the scenario file will hold it. */
  relative: (path: string) => string;
}

export interface Recognised<Keys> {
  /** What to write under `import:`. The flags that the user gave are laid over it. */
  keys: Keys;
  /** Top-level keys to write too, for the user to see and change. */
  settings?: SettingKeys;
}

export interface LoadContext {
  sources: Sources;
  report: ImportReport;
  /** The top-level keys that the scenario sets. */
  settings: SettingKeys & Pick<Settings, "engine" | "profile">;
  /** A path from the scenario file, ready for `sources`. */
  resolve: (path: string) => string;
  /** `file:line` of a key under `import:`. */
  whereKey: (key: string) => string;
}

/** One file's demand: the cells of a matrix, or trips with their departures. */
export interface Demand {
  path: string;
  origin: string[];
  dest: string[];
  count: number[];
  /** The seconds that each count is for, if the file gives rates. `readDemand` turns them into trips. */
  ratePer?: number;
  /** Each row's own departure, if the file lists trips. */
  depart?: number[];
  /** The trips' ids, if it names them. */
  id?: string[];
  /** The window of each cell, NaN where the file gives none. */
  begin?: number[];
  end?: number[];
  /** The vehicle type of each cell, if the file gives any. Only a SUMO network has types. */
  type?: string[];
  /** Whether its headings speak of zones. */
  zonal: boolean;
  /** The line of the file that each row is on. */
  lines: number[];
}

export interface Imported extends Omit<InstanceData, "settings" | "toolchains" | "unscored"> {
  /** These replace the profile's defaults. What the scenario sets still wins. */
  defaults?: Partial<Settings>;
  /** How to read the plans that a run of the imported MATSim model writes. */
  importedTrips?: ImportedTrips;
  /** `file:line` of the row that an edge, an agent or a turn came from. */
  where: (place: Place) => string | undefined;
}

/**
 * A format of networks and demand. Its files stay where they are and are read at each build. A scenario
 * names them under `import:`, which `tabench new` writes. A file that `load` never reads is reported as unused.
 */
export interface Importer<Keys extends { format: string } = { format: string }> {
  readonly format: Keys["format"];
  /** What it takes, for the message when no format fits. */
  readonly takes: string;
  /** The format of the `native` files that it gives, if it gives any. Only an engine that has it can run them. */
  readonly nativeFormat?: string;
  /** The engine that its models are made for, where that is not the default one. `new` chooses it unless told otherwise. */
  readonly engine?: Engine;
  /** A strict object with a literal `format`. */
  readonly keys: z.ZodObject & z.ZodType<Keys>;
  /** `undefined` if the files are not of this format. Throws if they are, but more must be known. */
  recognise(files: readonly string[], context: RecogniseContext): Promise<Recognised<Keys> | undefined>;
  load(keys: Keys, context: LoadContext): Promise<Imported>;
}
