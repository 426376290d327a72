// The two formats made of CSV tables: GMNS, and plain edges and trips.
import * as z from "zod";
import { quoted } from "../../base/text.ts";
import { hasColumns, readTable } from "../../formats/table.ts";
import { assemble } from "./assemble.ts";
import { wantsCapacities } from "./capacity.ts";
import type { Importer, LoadContext, RecogniseContext } from "./importer.ts";
import { commonKeys, file } from "./keys.ts";
import type { Links } from "./links.ts";
import { candidates, companions, onlyOne, type Role } from "./roles.ts";
import { looksLikeLinks, readTableLinks } from "./table-links.ts";
import { unitNamed } from "./units.ts";
import { readUses, USE_GROUP_COLUMNS, type AdmitsCars } from "./uses.ts";

const LINKS: Role = {
  what: "links",
  name: /(^|[^a-z])(links?|edges?|net|network|roads?)$/i,
  fits: looksLikeLinks,
};

const CONFIG_COLUMNS = {
  long_length: { optional: true, nanIsBlank: true },
  speed: { optional: true, nanIsBlank: true },
} as const;
const CONFIG: Role = {
  what: "units",
  name: /(^|[^a-z])config$/i,
  fits: (text) => hasColumns(text, { long_length: {} }),
};

const USE_GROUPS: Role = {
  what: "groups of uses",
  name: /(^|[^a-z])use_?groups?$/i,
  fits: (text) => hasColumns(text, USE_GROUP_COLUMNS),
  byName: true,
};
const USE_DEFINITIONS: Role = {
  what: "definitions of uses",
  name: /(^|[^a-z])use_?definitions?$/i,
  fits: (text) => hasColumns(text, { use: {}, pce: {} }),
  byName: true,
};

const tableKeys = commonKeys.extend({
  default_speed: z
    .number()
    .positive()
    .optional()
    .describe("For links with no speed or time, in the unit of speed"),
  use_groups: file.optional().describe("The uses that each group in allowed_uses stands for"),
  use_definitions: file.optional().describe("Tells which uses are cars"),
});

type TableKeys = z.infer<typeof tableKeys>;

const gmnsKeys = tableKeys.extend({
  format: z.literal("gmns"),
  config: file.optional().describe("The units, unless they are set here"),
});

/** The one file of a role, as the scenario will name it. */
async function fileOf(
  role: Role,
  files: readonly string[],
  context: RecogniseContext,
): Promise<string | undefined> {
  const path = onlyOne(role, await candidates(role, files, context));
  return path && context.relative(path);
}

async function keysFor(
  network: string,
  files: readonly string[],
  context: RecogniseContext,
): Promise<TableKeys> {
  return {
    ...(await companions(network, files, context)),
    use_groups: await fileOf(USE_GROUPS, files, context),
    use_definitions: await fileOf(USE_DEFINITIONS, files, context),
  };
}

async function readLinks(
  keys: TableKeys,
  gmns: boolean,
  { sources, resolve, settings, report }: LoadContext,
): Promise<{ links: Links; admitsCars: AdmitsCars }> {
  const admitsCars = await readUses(sources, {
    groups: keys.use_groups && resolve(keys.use_groups),
    definitions: keys.use_definitions && resolve(keys.use_definitions),
  });
  const options = {
    gmns,
    capacities: wantsCapacities(keys, settings),
    defaultSpeed: keys.default_speed,
    admitsCars,
  };
  return { links: await readTableLinks(sources, resolve(keys.network), options, report), admitsCars };
}

/** The General Modeling Network Specification. */
export const gmns: Importer<z.infer<typeof gmnsKeys>> = {
  format: "gmns",
  takes: "GMNS: link.csv, node.csv and a demand table, with config.csv and movement.csv if there are any",
  keys: gmnsKeys,

  async recognise(files, context) {
    const network = onlyOne(LINKS, await candidates(LINKS, files, context));
    if (network === undefined) return undefined;
    const columns = { from_node_id: { aliases: ["to_node_id"] }, link_id: {} };
    if (!hasColumns(await context.sources.text(network), columns)) return undefined;
    const config = await fileOf(CONFIG, files, context);
    return { keys: { format: "gmns", ...(await keysFor(network, files, context)), config } };
  },

  async load(keys, context) {
    const { sources, resolve } = context;
    const { links, admitsCars } = await readLinks(keys, true, context);
    if (keys.config !== undefined) {
      const { values } = await readTable(sources, resolve(keys.config), CONFIG_COLUMNS);
      const by = (column: string): string => `${quoted(column)} in ${resolve(keys.config!)}`;
      links.stated.length ??= unitNamed("length", values.long_length[0] ?? "", by("long_length"));
      links.stated.speed ??= unitNamed("speed", values.speed[0] ?? "", by("speed"));
    }
    return assemble(links, { admitsCars, nodesComplete: true, findsCentroids: true }, keys, context);
  },
};

const csvKeys = tableKeys.extend({ format: z.literal("csv") });

export const csv: Importer<z.infer<typeof csvKeys>> = {
  format: "csv",
  takes:
    "CSV: edges (id,tail,head,fftt,lanes) and trips (id,origin,dest,depart) or a matrix (origin,dest,count)",
  keys: csvKeys,

  async recognise(files, context) {
    const network = onlyOne(LINKS, await candidates(LINKS, files, context));
    return network === undefined
      ? undefined
      : { keys: { format: "csv", ...(await keysFor(network, files, context)) } };
  },

  async load(keys, context) {
    const { links, admitsCars } = await readLinks(keys, false, context);
    return assemble(links, { admitsCars, nodesComplete: true }, keys, context);
  },
};
