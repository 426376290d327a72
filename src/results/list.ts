import * as z from "zod";
import { countCertificateSchema } from "../certify/counts/nodes.ts";
import { instanceSchema } from "../certify/equilibrium/instance-node.ts";
import { certificateSchema } from "../certify/equilibrium/nodes.ts";
import { Sources } from "../formats/sources.ts";
import type { Digest } from "../hash/digest.ts";
import { readDocument } from "../scenario/document.ts";
import { builtinNames, locateScenario } from "../scenario/locate.ts";
import { solverName } from "../solvers/registry.ts";
import { DamagedObject, getAnyNode, type GraphNode } from "../store/objects.ts";
import { listRoots, type Root } from "../store/roots.ts";
import { getNode } from "../store/schema.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";
import type { Metrics } from "../substrate/metrics.ts";
import { statusOf, type Mark } from "./marks.ts";
import { marksIn, qualifiersOf, type Qualifiers } from "./qualifiers.ts";
import { makerName } from "./summary-base.ts";
import { labelled, type Summary } from "./summary.ts";

export interface ListedResult extends Qualifiers {
  scenario: string;
  label: Summary["label"];
  certificate: Digest;
  origin: Root["origin"];
  status: "certified" | "censored" | "unchecked" | "damaged";
  marks: Mark[];
  metrics: Metrics;
}

export interface Listing {
  scenarios: { name: string; description: string }[];
  /** The latest first. */
  results: ListedResult[];
}

/** The built-in scenarios, and the certificates in the working store. */
export function list(options: StoreOptions = {}): Promise<Listing> {
  return withStore(options, async (store) => {
    const listing: Listing = { scenarios: [], results: [] };
    for (const name of builtinNames()) {
      const document = await readDocument(new Sources(), locateScenario(name));
      listing.scenarios.push({ name, ...document.parse(z.object({ description: z.string() })) });
    }
    for (const root of await listRoots(store))
      listing.results.push(labelled(await resultOf(store, root), root));
    return listing;
  });
}

async function resultOf(store: Store, root: Root): Promise<ListedResult> {
  const { name, certificate, origin } = root;
  const known = { scenario: name, certificate, origin };
  try {
    const node = await getAnyNode(store, certificate);
    const { status = "damaged", metrics = {} } = node as Partial<ListedResult>;
    const label = await makerOf(store, node);
    const marks = await marksIn(store, certificate, root);
    const qualifiers = await qualifiersOf(store, certificate);
    return { ...known, label, status: statusOf(status, root), marks, metrics, ...qualifiers };
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    return { ...known, label: null, status: "damaged", marks: [], metrics: {}, outdated: false, trips: null };
  }
}

/** The solver or the estimator that a certificate names. */
async function makerOf(store: Store, node: GraphNode): Promise<string | null> {
  const solved = certificateSchema.safeParse(node).data;
  if (solved) {
    const { settings } = await getNode(store, solved.links.instance, instanceSchema);
    const solver = solverName(settings, solved.plans);
    return solver && makerName(solver, "solver");
  }
  const origin = countCertificateSchema.safeParse(node).data?.origin;
  return origin?.source === "estimator" ? makerName(origin.estimator, "estimator") : null;
}
