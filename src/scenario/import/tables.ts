// The two formats made of CSV tables: GMNS, and plain edges and trips.
import * as z from "zod";
import { quoted } from "../../base/text.ts";
import { hasColumns, readTable } from "../../formats/table.ts";
import { assemble } from "./assemble.ts";
import { wantsCapacities } from "./capacity.ts";
import type { Importer } from "./importer.ts";
import { commonKeys, file } from "./keys.ts";
import { candidates, companions, onlyOne, type Role } from "./roles.ts";
import { looksLikeLinks, readTableLinks } from "./table-links.ts";
import { unitNamed } from "./units.ts";

const LINKS: Role = {
  what: "links",
  name: /(^|[^a-z])(links?|edges?|net|network|roads?)$/i,
  fits: looksLikeLinks,
};

const CONFIG_COLUMNS = { long_length: { optional: true }, speed: { optional: true } } as const;
const CONFIG: Role = {
  what: "units",
  name: /(^|[^a-z])config$/i,
  fits: (text) => hasColumns(text, { long_length: {} }),
};

const tableKeys = commonKeys.extend({
  default_speed: z
    .number()
    .positive()
    .optional()
    .describe("For links with no speed or time, in the unit of speed"),
});

const gmnsKeys = tableKeys.extend({
  format: z.literal("gmns"),
  config: file.optional().describe("The units, unless they are set here"),
});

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
    const config = onlyOne(CONFIG, await candidates(CONFIG, files, context));
    const keys = await companions(network, files, context);
    return { keys: { format: "gmns", ...keys, config: config && context.relative(config) } };
  },

  async load(keys, context) {
    const { sources, resolve, report } = context;
    const links = await readTableLinks(
      sources,
      resolve(keys.network),
      { gmns: true, capacities: wantsCapacities(keys, context.settings), defaultSpeed: keys.default_speed },
      report,
    );
    if (keys.config !== undefined) {
      const { values } = await readTable(sources, resolve(keys.config), CONFIG_COLUMNS);
      const by = (column: string): string => `${quoted(column)} in ${resolve(keys.config!)}`;
      links.stated.length ??= unitNamed("length", values.long_length[0] ?? "", by("long_length"));
      links.stated.speed ??= unitNamed("speed", values.speed[0] ?? "", by("speed"));
    }
    return assemble(
      links,
      { closed: links.closed, nodesComplete: true, findsCentroids: true },
      keys,
      context,
    );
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
      : { keys: { format: "csv", ...(await companions(network, files, context)) } };
  },

  async load(keys, context) {
    const links = await readTableLinks(
      context.sources,
      context.resolve(keys.network),
      { gmns: false, capacities: wantsCapacities(keys, context.settings), defaultSpeed: keys.default_speed },
      context.report,
    );
    return assemble(links, { closed: links.closed, nodesComplete: true }, keys, context);
  },
};
