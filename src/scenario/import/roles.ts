// Tells which of a user's files holds the links, the demand, the nodes and the turns.
import { basename } from "node:path";
import { InputError } from "../../base/errors.ts";
import { looksLikeDemand } from "./demand.ts";
import type { RecogniseContext } from "./importer.ts";
import { IMPORT_DEFAULTS, type CommonKeys } from "./keys.ts";
import { looksLikeNodes } from "./nodes.ts";
import { looksLikeTurns } from "./turns.ts";

export interface Role {
  what: string;
  /** Matches the end of a usual name, without its extension. */
  name: RegExp;
  fits: (text: string) => boolean;
  /** Whether a file in a folder must have the usual name, as when its columns could pass for another role's. */
  byName?: boolean;
}

const EXTENSION = /\.(csv|tsv|txt|dat|tntp|fma|mtx|geojson|json)(\.gz)?$/i;

export const DEMAND: Role = {
  what: "demand",
  name: /(^|[^a-z])(demand|trips?|od|agents?|matrix)$/i,
  fits: looksLikeDemand,
};
const NODES: Role = { what: "nodes", name: /(^|[^a-z])nodes?([\d_-]*)$/i, fits: looksLikeNodes };
const TURNS: Role = {
  what: "turns",
  name: /(^|[^a-z])(movements?|turns?)$/i,
  fits: looksLikeTurns,
  byName: true,
};

/**
 * The likeliest files for a role: those with both its name and its content, or else with one of them. A name
 * alone is enough so that a damaged file reaches its reader, which says what is wrong with it. But a file that
 * is named as the demand and plainly holds this role has had its name swapped, and its content wins.
 */
export async function candidates(
  role: Role,
  files: readonly string[],
  { sources, named }: RecogniseContext,
): Promise<string[]> {
  const ranked = [];
  for (const path of files.filter((file) => EXTENSION.test(file) || named(file))) {
    const stem = basename(path).replace(EXTENSION, "");
    const hasName = role.name.test(stem);
    if (role.byName && !hasName && !named(path)) continue;
    const text = await sources.text(path).catch((error: unknown) => {
      // Only a file that nothing points to may be passed over for being unreadable.
      if (EXTENSION.test(path) && (hasName || named(path))) throw error;
      return "";
    });
    const fits = role.fits(text);
    const swapped = fits && !role.byName && DEMAND.name.test(stem) && !DEMAND.fits(text);
    const rank =
      fits && (hasName || named(path)) ? 4 : swapped ? 3 : hasName ? 2 : fits && !role.byName ? 1 : 0;
    if (rank > 0) ranked.push({ path, rank });
  }
  const best = Math.max(...ranked.map(({ rank }) => rank));
  return ranked.filter(({ rank }) => rank === best).map(({ path }) => path);
}

export function onlyOne(role: Role, found: string[]): string | undefined {
  if (found.length <= 1) return found[0];
  throw new InputError(
    `Several files could hold the ${role.what}: ${found.join(", ")}. Give --from only the files to use.`,
  );
}

/** The keys for a network file and whatever goes with it among `files`. */
export async function companions(
  network: string,
  files: readonly string[],
  context: RecogniseContext,
): Promise<CommonKeys> {
  const { relative, named } = context;
  let rest = files.filter((path) => path !== network);
  const take = async (role: Role): Promise<string[]> => {
    const found = await candidates(role, rest, context);
    rest = rest.filter((path) => !found.includes(path));
    return found;
  };
  const demand = await take(DEMAND);
  if (demand.length === 0) {
    throw new InputError(
      `No demand goes with ${network}. Add to --from a TNTP trips file, an O-format or V-format matrix, or a CSV with origin,dest,count or id,origin,dest,depart.`,
    );
  }
  // Files that the user named one by one add up. Those in a folder may as well be alternatives.
  if (!demand.every(named)) onlyOne(DEMAND, demand);
  const [nodes] = await take(NODES);
  const turns = onlyOne(TURNS, await take(TURNS));
  return {
    network: relative(network),
    demand: demand.length === 1 ? relative(demand[0]) : demand.map(relative),
    nodes: nodes && relative(nodes),
    turns: turns && relative(turns),
    ...IMPORT_DEFAULTS,
  };
}
