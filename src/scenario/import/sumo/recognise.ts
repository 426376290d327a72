import { InputError } from "../../../base/errors.ts";
import type { Sources } from "../../../formats/sources.ts";
import { MalformedXml, readXml } from "../../../formats/xml-reader.ts";
import type { RecogniseContext, Recognised } from "../importer.ts";
import { ImportReport } from "../report.ts";
import { readConfig, resolveVariables, type SumoKeys } from "./config.ts";

type Kind = "config" | "network" | "routes" | "additional";

/** A file is told by how it starts, so that a large one is parsed only once. */
const GLANCE_BYTES = 1 << 18;

export async function recogniseSumo(
  files: readonly string[],
  { sources, named, relative }: RecogniseContext,
): Promise<Recognised<SumoKeys> | undefined> {
  const found: Record<Kind, string[]> = { config: [], network: [], routes: [], additional: [] };
  for (const file of files) {
    // duarouter leaves a second copy of the demand beside its routes.
    if (/\.alt\.xml(\.gz)?$/i.test(file) && !named(file)) continue;
    const kind = await kindOf(sources, file);
    if (kind) found[kind].push(file);
  }
  const one = (kind: Kind): string | undefined => {
    const choices = found[kind].some(named) ? found[kind].filter(named) : found[kind];
    if (choices.length <= 1) return choices[0];
    throw new InputError(`There are several SUMO ${kind} files: ${choices.join(", ")}. Name the one to use.`);
  };

  const config = one("config");
  if (config) {
    const resolved = await resolveVariables(sources, config, process.env);
    const { junctionControl = true, routes } = await readConfig(
      sources,
      config,
      resolved,
      new ImportReport(),
    );
    const added = resolved.routes ?? (routes ? [] : found.routes.filter(named));
    return {
      keys: {
        format: "sumo",
        config: relative(config),
        ...(resolved.network && { network: relative(resolved.network) }),
        ...((resolved.routes || added.length > 0) && { routes: added.map(relative) }),
        ...(resolved.additional && { additional: resolved.additional.map(relative) }),
        ...(resolved.scale !== undefined && { scale: resolved.scale }),
      },
      settings: { junction_control: junctionControl },
    };
  }
  const network = one("network");
  if (!network) return undefined;
  if (found.routes.length + found.additional.length === 0) {
    throw new InputError(`${network} has no demand beside it. Also give a file of trips, flows or routes.`);
  }
  return {
    keys: {
      format: "sumo",
      network: relative(network),
      ...(found.routes.length > 0 && { routes: found.routes.map(relative) }),
      ...(found.additional.length > 0 && { additional: found.additional.map(relative) }),
    },
    settings: { junction_control: true },
  };
}

async function kindOf(sources: Sources, file: string): Promise<Kind | undefined> {
  if (/cfg(\.gz)?$/i.test(file)) return "config";
  const names = new Set<string>();
  try {
    await readXml([(await sources.bytes(file)).subarray(0, GLANCE_BYTES)], {
      open: (name) => names.add(name),
    });
  } catch (error) {
    // The glance ends anywhere. A real fault is reported when the file is read in full.
    if (!(error instanceof MalformedXml)) throw error;
  }
  const [root = ""] = names;
  if (root === "net" || /\.net\.xml(\.gz)?$/i.test(file)) return "network";
  if (["vehicle", "trip", "flow"].some((name) => names.has(name)) && !/-export$|^population$/.test(root))
    return "routes";
  return /^(routes|add|additionals?|tazs|vTypes|tlLogics?)$/.test(root) ||
    /\.(rou|trips|add)\.xml(\.gz)?$/i.test(file)
    ? "additional"
    : undefined;
}
