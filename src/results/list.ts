import * as z from "zod";
import { Sources } from "../formats/sources.ts";
import type { Digest } from "../hash/digest.ts";
import { readDocument } from "../scenario/document.ts";
import { builtinNames, locateScenario } from "../scenario/locate.ts";
import { DamagedObject, getAnyNode } from "../store/objects.ts";
import { listRoots, type Root } from "../store/roots.ts";
import { withStore, type Store, type StoreOptions } from "../store/store.ts";
import type { Metrics } from "../substrate/metrics.ts";
import { qualifiersOf, type Qualifiers } from "./qualifiers.ts";

export interface ListedResult extends Qualifiers {
  scenario: string;
  certificate: Digest;
  origin: Root["origin"];
  status: "certified" | "censored" | "damaged";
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
    for (const root of await listRoots(store)) listing.results.push(await resultOf(store, root));
    return listing;
  });
}

async function resultOf(store: Store, { name, certificate, origin }: Root): Promise<ListedResult> {
  const known = { scenario: name, certificate, origin };
  try {
    const node = await getAnyNode(store, certificate);
    const { status = "damaged", metrics = {} } = node as Partial<ListedResult>;
    return { ...known, status, metrics, ...(await qualifiersOf(store, certificate)) };
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    return { ...known, status: "damaged", metrics: {}, outdated: false, trips: null };
  }
}
