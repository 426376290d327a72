import { resolve } from "node:path";
import { InputError } from "../../../base/errors.ts";
import { headText } from "../../../formats/sources.ts";
import { blameUserXml, looksLikeXml, MalformedXml, readXml } from "../../../formats/xml-reader.ts";
import type { RecogniseContext, Recognised } from "../importer.ts";
import type { SumoKeys } from "../keys.ts";
import { looksLikePtv } from "../ptv-matrix.ts";
import { ImportReport } from "../report.ts";
import { candidates, DEMAND, onlyOne } from "../roles.ts";
import { readConfig, resolveVariables } from "./config.ts";

type Kind = "config" | "network" | "routes" | "additional" | "zones" | "matrix";

const XML_NAME = /\.(xml|sumocfg|sumo\.cfg)(\.gz)?$/i;

/** A file's kind is told from this much of its start, so that a large one is parsed only once. */
const HEAD_BYTES = 1 << 18;

export async function recogniseSumo(
  files: readonly string[],
  context: RecogniseContext,
): Promise<Recognised<SumoKeys> | undefined> {
  const { sources, named, relative } = context;
  const kinds = new Map<string, Kind | undefined>();
  const found = (...wanted: Kind[]): string[] => files.filter((file) => wanted.includes(kinds.get(file)!));
  for (const file of files.filter((file) => XML_NAME.test(file))) {
    // duarouter leaves a second copy of the demand beside its routes.
    if (/\.alt\.xml(\.gz)?$/i.test(file) && !named(file)) continue;
    kinds.set(file, await kindOf(file, context));
  }
  const one = (kind: Kind): string | undefined => {
    const choices = found(kind).some(named) ? found(kind).filter(named) : found(kind);
    if (choices.length <= 1) return choices[0];
    throw new InputError(`There are several SUMO ${kind} files: ${choices.join(", ")}. Name the one to use.`);
  };

  const config = one("config");
  const network = config ? undefined : one("network");
  if (!config && !network) return undefined;
  const others = files.filter((file) => !XML_NAME.test(file));
  for (const file of others) kinds.set(file, await kindByContent(file, context));

  /** Beside routes, a folder's matrix is passed over: the routes were most likely made from it. */
  const matrices = async (hasRoutes: boolean): Promise<string[]> => {
    if (hasRoutes || found("matrix").some(named)) return found("matrix").filter(named);
    const unknown = others.filter((file) => !kinds.get(file));
    const tables = await candidates(DEMAND, unknown, context);
    const only = onlyOne(DEMAND, [...found("matrix"), ...tables]);
    return only ? [only] : [];
  };

  if (config) {
    const resolved = await resolveVariables(sources, config, process.env);
    const own = await readConfig(sources, config, resolved, new ImportReport());
    const { junctionControl = true, mesosim, routes } = own;
    const added = resolved.routes ?? (routes ? [] : found("routes").filter(named));
    const listed = resolved.additional ?? own.additional ?? [];
    const isNew = (file: string): boolean => !listed.some((other) => resolve(other) === resolve(file));
    const demand = await matrices(found("routes").length + (routes ?? added).length > 0);
    // A matrix needs zones that SUMO does not, so the configuration seldom lists them.
    const needsZones = demand.length > 0 && !found("zones").some((file) => named(file) || !isNew(file));
    const zones = found("zones").filter((file) => isNew(file) && (needsZones || named(file)));
    const additional = zones.length > 0 ? [...listed, ...zones] : resolved.additional;
    return {
      keys: {
        format: "sumo",
        config: relative(config),
        ...(resolved.network && { network: relative(resolved.network) }),
        ...((resolved.routes || added.length > 0) && { routes: added.map(relative) }),
        ...(additional && { additional: additional.map(relative) }),
        ...(demand.length > 0 && { demand: demand.map(relative) }),
        ...(resolved.scale !== undefined && { scale: resolved.scale }),
      },
      settings: mesosim ? { model: "meso", junction_control: junctionControl } : { model: "micro" },
    };
  }
  const demand = await matrices(found("routes").length > 0);
  const routes = found("routes").filter((file) => demand.length === 0 || named(file));
  const additional = found("additional", "zones");
  if (routes.length + additional.length + demand.length === 0) {
    throw new InputError(
      `${network} has no demand beside it. Also give trips, flows or routes, or zones and a matrix.`,
    );
  }
  return {
    keys: {
      format: "sumo",
      network: relative(network!),
      ...(routes.length > 0 && { routes: routes.map(relative) }),
      ...(additional.length > 0 && { additional: additional.map(relative) }),
      ...(demand.length > 0 && { demand: demand.map(relative) }),
    },
    settings: { model: "meso", junction_control: true },
  };
}

/** The kind of a file whose name does not say that it is XML. In a folder, that is often a backup of one that does. */
async function kindByContent(file: string, context: RecogniseContext): Promise<Kind | undefined> {
  const { sources, named } = context;
  // A file that cannot be read is refused later, if the user named it.
  const bytes = await sources.bytes(file).catch(() => new Uint8Array());
  if (!looksLikeXml(bytes))
    return named(file) || looksLikePtv(headText(bytes, HEAD_BYTES)) ? "matrix" : undefined;
  const kind = await kindOf(file, context);
  return named(file) || kind === "matrix" || /\.taz(\.gz)?$/i.test(file) ? kind : undefined;
}

async function kindOf(file: string, { sources, named }: RecogniseContext): Promise<Kind | undefined> {
  if (/cfg(\.gz)?$/i.test(file)) return "config";
  const names = new Set<string>();
  const bytes = await sources.bytes(file);
  try {
    await readXml([bytes.subarray(0, HEAD_BYTES)], { open: (name) => names.add(name) });
  } catch (error) {
    // Only the start was read, so the XML may be cut off. A real fault is reported when the file is read in full.
    if (!(error instanceof MalformedXml) || (named(file) && bytes.length <= HEAD_BYTES))
      blameUserXml(file, error);
  }
  const [root = ""] = names;
  if (root === "net" || /\.net\.xml(\.gz)?$/i.test(file)) return "network";
  if (["vehicle", "trip", "flow"].some((name) => names.has(name)) && !/-export$|^population$/.test(root))
    return "routes";
  if (names.has("taz")) return "zones";
  if (names.has("tazRelation")) return "matrix";
  return /^(routes|add|additionals?|tazs|vTypes|tlLogics?)$/.test(root) ||
    /\.(rou|trips|add)\.xml(\.gz)?$/i.test(file)
    ? "additional"
    : undefined;
}
