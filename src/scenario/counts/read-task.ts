import { allDone } from "../../base/async.ts";
import { InputError } from "../../base/errors.ts";
import { groupsOf } from "../../base/maps.ts";
import { quoted } from "../../base/text.ts";
import type { CountModel, Route, Zone } from "../../engines/sumo/counts/model.ts";
import { classView, refuseStoppedLanes, type Network } from "../../engines/sumo/files/network.ts";
import { pairKey, pairName, type Day, type TrainingTask } from "../../substrate/counts/task.ts";
import { hopsFrom, UNREACHABLE } from "../../substrate/reach.ts";
import { transposed } from "../../substrate/rows.ts";
import { bo4mobInstance } from "./bo4mob.ts";
import { readDays } from "./days.ts";
import { completeSettings, readConfig } from "./schema.ts";
import { anyId, lookupIn, type Lookup, type TaskSpec } from "./spec.ts";
import { readAdditional, readPairs, readTaskNetwork, readZones, zonesOfRoutes } from "./sumo-files.ts";
import { flowVector, readFlowRows, readRouteRows, sortedPairs, zoneLookup, type PairRow } from "./tables.ts";

/** A task with every file read, and checked against the others. */
export interface CountTask {
  spec: TaskSpec;
  /** The part that an estimator gets. */
  visible: TrainingTask;
  heldout: Day[];
  model: CountModel;
}

/**
 * To `vet` a task is to refuse one that SUMO would not simulate as its author means. An audit does not, as a
 * certificate must verify whatever later releases learn to refuse. It does not change the task that is read.
 */
export async function readCountTask(spec: TaskSpec, { vet = true } = {}): Promise<CountTask> {
  const [networkFile, zoneFile, routeFile, additionalFile] = ["network", "zones", "routes", "additional"].map(
    (key) => spec.files.get(key),
  );
  const { additional, vehicleClass } = await readAdditional(additionalFile, vet);
  // BO4Mob's own files agree with each other, so its network need not be parsed.
  const roads = bo4mobInstance(spec) ? undefined : await readTaskNetwork(networkFile!, vet);
  const edge = roads ? lookupIn(roads.edgeIds, "edge", networkFile!.label) : anyId;
  const zones = zoneFile && (await readZones(zoneFile, edge));
  const zone = zones ? lookupIn(zones.keys(), "zone", zoneFile.label) : anyId;
  const routeRows = await readRoutes(spec, zone, edge);
  const { visible, pairRows } = await readVisible(spec, { edge, zone, routeRows, vet });
  const heldout = await readDays(spec, spec.heldout, edge, vet ? visible.settings : undefined);

  const { settings, pairs } = visible;
  const routes = routeRows && routesOf(pairRows, routeRows, routeFile!.label);
  checkZoneIds(pairRows);
  if (zones) checkZones(pairRows, zones, zoneFile.label);
  const zoning = zones ? { zones, zoneFile: await zoneFile.open() } : zonesOfRoutes(pairs, routes!);
  const model = { settings, pairs, network: await networkFile!.open(), ...zoning, routes, additional };
  if (roads?.network) checkReachable(roads.network, vehicleClass, model, pairRows);
  return { spec, visible, heldout, model };
}

/** Needs only the small files. The pairs are those of `pairs`, or else of the routes, or else of the prior. */
export async function readVisible(
  spec: TaskSpec,
  {
    edge = anyId,
    zone = anyId,
    routeRows,
    vet = false,
  }: { edge?: Lookup; zone?: Lookup; routeRows?: PairRow<Route>[]; vet?: boolean } = {},
): Promise<{ visible: TrainingTask; pairRows: PairRow<unknown>[] }> {
  const [pairFile, priorFile] = [spec.files.get("pairs"), spec.files.get("prior")!];
  const settings = completeSettings(spec, await readConfig(spec));
  const [listed, priorText, training] = await allDone([
    pairFile ? readPairs(pairFile, zone) : (routeRows ?? readRoutes(spec, zone, edge)),
    priorFile.text(),
    readDays(spec, spec.training, edge, vet ? settings : undefined),
  ]);
  const priorZone = listed?.length ? zoneLookup(listed.map(({ pair }) => pair)) : zone;
  const priorRows = await readFlowRows(priorText, priorFile.label, priorZone);
  const pairRows: PairRow<unknown>[] = listed ?? sortedPairs(priorRows);
  if (pairRows.length === 0) {
    const { label } = pairFile ?? spec.files.get("routes") ?? priorFile;
    throw new InputError(`${label} lists no pair of zones, so there is nothing to estimate. Add some.`);
  }
  const bad = priorRows.find(({ value }) => !(value >= 0 && value < Infinity));
  if (bad) throw new InputError(`${bad.where}: a prior flow cannot be ${bad.value}. Write 0 or more.`);

  const pairs = pairRows.map(({ pair }) => pair);
  return { visible: { settings, pairs, prior: flowVector(priorRows, pairs), training }, pairRows };
}

async function readRoutes(spec: TaskSpec, zone: Lookup, edge: Lookup): Promise<PairRow<Route>[] | undefined> {
  const file = spec.files.get("routes");
  return file && sortedPairs(await readRouteRows(await file.text(), file.label, zone, edge));
}

/** A pair with no route would lose its vehicles unseen. */
function routesOf(pairs: PairRow<unknown>[], routes: PairRow<Route>[], label: string): Route[] {
  const byPair = new Map(routes.map(({ pair, value }) => [pairKey(pair), value]));
  return pairs.map(({ pair, where }) => {
    const route = byPair.get(pairKey(pair));
    if (route) return route;
    throw new InputError(`${where}: the pair ${pairName(pair)} has no route in ${label}. Add one there.`);
  });
}

/** od2trips writes zone ids into its XML with no escaping. */
function checkZoneIds(pairs: PairRow<unknown>[]): void {
  for (const { pair, where } of pairs) {
    const id = pair.find((zone) => /[&<>"\p{Cc}]/u.test(zone));
    if (id === undefined) continue;
    throw new InputError(
      `${where}: SUMO cannot write the zone id ${quoted(id)}. Rename it without & < > or ".`,
    );
  }
}

function checkZones(pairs: PairRow<unknown>[], zones: Map<string, Zone>, label: string): void {
  for (const { pair, where } of pairs) {
    const [from, to] = pair;
    const lack =
      zones.get(from)!.sources.length === 0
        ? `${quoted(from)} has no <tazSource>`
        : zones.get(to)!.sinks.length === 0 && `${quoted(to)} has no <tazSink>`;
    if (lack) throw new InputError(`${where}: zone ${lack} in ${label}. Add one, or remove the pair.`);
  }
}

/**
 * SUMO lets in a trip that has no way through. It stands at the end of its first edge for minutes, and holds
 * up all behind it. So every source of a pair must lead to every one of its sinks.
 */
function checkReachable(
  network: Network,
  vehicleClass: string,
  { routes, zones }: Pick<CountModel, "routes" | "zones">,
  rows: readonly PairRow<unknown>[],
): void {
  const view = classView(network, vehicleClass);
  refuseStoppedLanes(network, vehicleClass, view);
  const predecessors = transposed(view.successors);
  // A crossing or a walking area has no number, and no way leads to or from it.
  const numberOf = (edge: string): number => network.edgeIndex.get(edge) ?? -1;
  const endsOf = (i: number, side: "sources" | "sinks"): string[] =>
    routes
      ? [side === "sources" ? routes[i].first : routes[i].last]
      : zones.get(rows[i].pair[side === "sources" ? 0 : 1])![side].map(({ edge }) => edge);
  const byOrigin = groupsOf(rows.keys(), (i) => routes?.[i].first ?? rows[i].pair[0]);
  for (const group of byOrigin.values()) {
    // An edge that leads to a sound source is sound too, so a large zone needs few searches.
    const sound: number[] = [];
    let toSound: Int32Array | undefined;
    for (const source of endsOf(group[0], "sources")) {
      const start = numberOf(source);
      if (sound.length > 0 && (toSound ??= hopsFrom(predecessors, sound))[start] < UNREACHABLE) continue;
      const hops = hopsFrom(view.successors, view.open[start] ? [start] : []);
      for (const i of group) {
        const sink = endsOf(i, "sinks").find((edge) => !(hops[numberOf(edge)] < UNREACHABLE));
        if (sink === undefined) continue;
        throw new InputError(
          `${rows[i].where}: the network has no way from ${pairName(rows[i].pair)}, by edge ${quoted(source)} to ` +
            `edge ${quoted(sink)}, for the vehicle class ${quoted(vehicleClass)}. Such trips would block the road. ` +
            `Connect the two, ${routes ? "correct the route" : "take one out of its zone"}, or remove the pair.`,
        );
      }
      sound.push(start);
      toSound = undefined;
    }
  }
}
