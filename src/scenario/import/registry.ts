import type { Importer } from "./importer.ts";
import { importMatsim } from "./matsim/importer.ts";
import { importSumo } from "./sumo/importer.ts";
import { csv, gmns } from "./tables.ts";
import { tntp } from "./tntp.ts";

/** The formats, in the order in which `tabench new` tries them. */
export const importers: readonly Importer[] = [importSumo, importMatsim, tntp, gmns, csv];
