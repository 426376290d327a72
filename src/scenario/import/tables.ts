// The two formats made of CSV tables: GMNS, and plain edges and trips.
import type * as z from "zod";
import { quoted } from "../../base/text.ts";
import { hasColumns, readTable } from "../../formats/table.ts";
import { assemble } from "./assemble.ts";
import type { Importer, RecogniseContext } from "./importer.ts";
import { csvKeys, gmnsKeys, type TableKeys } from "./keys.ts";
import { candidates, companions, onlyOne, type Role } from "./roles.ts";
import { looksLikeLinks, readTableLinks } from "./table-links.ts";
import { unitNamed } from "./units.ts";
import { USE_GROUP_COLUMNS } from "./uses.ts";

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
    const { admitsCars, ...links } = await readTableLinks(keys, context);
    if (keys.config !== undefined) {
      const { values } = await readTable(sources, resolve(keys.config), CONFIG_COLUMNS);
      const by = (column: string): string => `${quoted(column)} in ${resolve(keys.config!)}`;
      links.stated.length ??= unitNamed("length", values.long_length[0] ?? "", by("long_length"));
      links.stated.speed ??= unitNamed("speed", values.speed[0] ?? "", by("speed"));
    }
    return assemble(links, { admitsCars, nodesComplete: true, findsCentroids: true }, keys, context);
  },
};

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
    const { admitsCars, ...links } = await readTableLinks(keys, context);
    return assemble(links, { admitsCars, nodesComplete: true }, keys, context);
  },
};
