import { InputError } from "../base/errors.ts";
import { grouped } from "../base/text.ts";
import type { Draft } from "../engines/engine.ts";
import { engineNamed, unsupported } from "../engines/registry.ts";
import { pinOf, type Sources } from "../formats/sources.ts";
import type { Place } from "../substrate/instance-error.ts";
import { LIMITS } from "../substrate/limits.ts";
import { methodOf } from "../substrate/method.ts";
import type { InstanceData } from "../substrate/types.ts";
import { withDefaults } from "./defaults.ts";
import type { ScenarioDocument } from "./document.ts";
import { NO_CAPACITY } from "./import/capacity.ts";
import type { Imported } from "./import/importer.ts";
import { importers } from "./import/registry.ts";
import { ImportReport } from "./import/report.ts";
import type { KeyPath } from "./issues.ts";
import { equilibriumKeys, settingKeys, type EquilibriumKeys, type WrittenSettings } from "./schema.ts";

interface EquilibriumScenario extends Pick<Imported, "importedTrips"> {
  draft: Draft;
  description?: string;
  /** What was assumed, changed and left out. */
  report: ImportReport;
  /** `file:line` of what an `InstanceError` is about. */
  where: (place: Place) => string;
}

type Agents = InstanceData["agents"];

/** The pinned files that a scenario imports. */
export function importedPins(keys: EquilibriumKeys): string[] {
  const values: unknown[] = Object.values(keys.import ?? {}).flat();
  return [...new Set(values.flatMap((value) => (typeof value === "string" && pinOf(value)) || []))];
}

/** Reads a scenario and the files that it imports, whose pins `sources` must have. The instance's own checks are still to come. */
export async function loadEquilibrium(
  document: ScenarioDocument,
  sources: Sources,
): Promise<EquilibriumScenario> {
  const keys = document.parse(equilibriumKeys);
  const written = Object.fromEntries(
    Object.entries(keys).filter(([key]) => key in settingKeys.shape),
  ) as WrittenSettings;
  checkParts(keys, document);

  const report = new ImportReport();
  const importer = importers.find(({ format }) => format === keys.import?.format);
  // This is asked before the files are read, which can take long.
  const refusal = unsupported(engineNamed(keys.engine), keys.profile, importer?.nativeFormat);
  if (refusal) throw new InputError(`${document.where(refusal.key)}: ${refusal.message}`);
  const open = withoutClosedEdges(keys, document, report);
  const {
    defaults = {},
    where: whereImported,
    importedTrips,
    ...data
  } = importer
    ? await importer.load(keys.import!, {
        sources,
        report,
        settings: written,
        resolve: (path) => (pinOf(path) === undefined ? document.resolve(path) : path),
        whereKey: (key) => document.where("import", key),
      })
    : listedNetwork(open.edges ?? []);

  const importedAgents = data.agents.id.length;
  addListedAgents(data.agents, keys, document);
  if (data.native && data.agents.id.length > importedAgents) {
    throw new InputError(
      `${document.where(...listedAgentKeys(0, keys))}: a SUMO network takes its trips from its own files. ` +
        "Write these as trips in a route file, and list it under import.",
    );
  }
  for (const part of ["turns", "centroids"] as const) {
    if (!keys[part] || !(data[part] || data.native)) continue;
    throw new InputError(
      `${document.where(part)}: the imported network has ${part} of its own. Remove these.`,
    );
  }
  if (open.turns) data.turns = { from: open.turns.map(([from]) => from), to: open.turns.map(([, to]) => to) };
  if (keys.centroids) data.centroids = keys.centroids;

  const settings = withDefaults(written, defaults, data, document);
  if (open.edges?.some(({ speed }) => speed !== undefined)) {
    data.edges.speed = open.edges.map(({ speed }) => speed ?? settings.canon_speed_mps);
  }
  const countsTrips = methodOf(settings).version >= 2;
  if (countsTrips && keys.import && !("unroutable" in keys.import)) {
    report.refuseManyUnroutable(importedAgents, document.where("import"));
  }
  const draft = { ...data, settings, ...(countsTrips && { unscored: report.unscored() }) };

  function where(place: Place): string {
    if (place.part === "settings") return document.where(place.key);
    const { part, index, key } = place;
    const tail = key === undefined ? [] : [key];
    if (part === "agents" && index !== undefined && index >= importedAgents) {
      return document.where(...listedAgentKeys(index - importedAgents, keys), ...tail);
    }
    const written: unknown[] | undefined = keys[part];
    if (written && index === undefined) return document.where(part);
    if (written) {
      const at = part === "edges" || part === "turns" ? written.indexOf(open[part]![index!]) : index!;
      return document.where(part, at, ...tail);
    }
    return whereImported(place) ?? document.where("import");
  }
  return { draft, description: keys.description, report, where, importedTrips };
}

function checkParts(
  { edges, agents, flows, import: imported }: EquilibriumKeys,
  document: ScenarioDocument,
): void {
  if (edges && imported) {
    throw new InputError(
      `${document.where("edges")}: the network is both listed and imported. Remove "edges" or "import".`,
    );
  }
  if (!edges && !imported) {
    throw new InputError(
      `${document.where()}: there is no network. List its "edges", or let \`tabench new\` write an "import" of your files.`,
    );
  }
  if (!imported && !agents && !flows) {
    throw new InputError(`${document.where()}: there are no trips. Add "flows" or "agents".`);
  }
}

/** The listed edges and turns, but for the edges of capacity 0 and the turns that use them. */
function withoutClosedEdges(
  { edges, turns, profile }: EquilibriumKeys,
  document: ScenarioDocument,
  report: ImportReport,
): Pick<EquilibriumKeys, "edges" | "turns"> {
  // The published profile has no capacities, and its instance refuses them.
  if (!edges || profile === "published") return { edges, turns };
  const closed = new Set<string>();
  edges.forEach(({ id, capacity }, index) => {
    if (capacity !== 0) return;
    report.drop("links", NO_CAPACITY, document.where("edges", index));
    closed.add(id);
  });
  return {
    edges: edges.filter(({ capacity }) => capacity !== 0),
    turns: turns?.filter((turn) => !turn.some((id) => closed.has(id))),
  };
}

function listedNetwork(edges: NonNullable<EquilibriumKeys["edges"]>): Imported {
  const capacity = edges.map(({ capacity }) => capacity ?? null);
  return {
    edges: {
      id: edges.map(({ id }) => id),
      tail: edges.map(({ tail }) => tail),
      head: edges.map(({ head }) => head),
      fftt: edges.map(({ fftt }) => fftt),
      lanes: edges.map(({ lanes }) => lanes),
      ...(capacity.some((value) => value !== null) && { capacity }),
    },
    agents: { id: [], origin: [], dest: [], depart: [] },
    where: () => undefined,
  };
}

/** Appends `agents`, then `flows`. */
function addListedAgents(
  agents: Agents,
  { agents: listed = [], flows = [] }: EquilibriumKeys,
  document: ScenarioDocument,
): void {
  const add = (id: string, origin: string, dest: string, depart: number): void => {
    agents.id.push(id);
    agents.origin.push(origin);
    agents.dest.push(dest);
    agents.depart.push(depart);
    for (const column of [agents.first_edge, agents.last_edge, agents.class]) column?.push("");
  };
  const total = flows.reduce((sum, { count }) => sum + count, agents.id.length + listed.length);
  if (flows.length > 0 && total > LIMITS.agents) {
    throw new InputError(
      `${document.where("flows")}: these make ${grouped(total)} agents, over the limit of ${grouped(LIMITS.agents)}. Lower the counts.`,
    );
  }
  // An imported matrix has used the first names.
  let serial = agents.id.length;
  for (const { id, origin, dest, depart } of listed) add(id, origin, dest, depart);
  for (const { origin, dest, count, start, every, together } of flows) {
    // Rounding takes off float noise, so that 3 x 0.1 is the 0.3 of an agent listed by hand.
    for (let i = 0; i < count; i++)
      add(`v${serial++}`, origin, dest, Math.round((start + Math.floor(i / together) * every) * 1e9) / 1e9);
  }
}

function listedAgentKeys(index: number, { agents = [], flows = [] }: EquilibriumKeys): KeyPath {
  if (index < agents.length) return ["agents", index];
  let end = agents.length;
  return ["flows", flows.findIndex(({ count }) => (end += count) > index)];
}
