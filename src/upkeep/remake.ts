// The two ways to make a damaged result's objects again. Neither adds or changes a root.
import * as z from "zod";
import type { Head } from "../audit/evidence.ts";
import { withAuditContext } from "../audit/context.ts";
import { remake, type Remade } from "../audit/remake.ts";
import { CheckError } from "../base/errors.ts";
import type { RunOptions } from "../pipeline/options.ts";
import { runRecipe } from "../pipeline/run-recipe.ts";
import { sourceOf, type BuildSource } from "../pipeline/source.ts";
import { Workshop } from "../pipeline/workshop.ts";
import { roleNames } from "../engines/registry.ts";
import { CachingRunner } from "../exec/runner.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import { Sources } from "../formats/sources.ts";
import { shortDigest, type Digest } from "../hash/digest.ts";
import type { Reached } from "../store/closure.ts";
import { asNodes, type Graph } from "../store/graph.ts";
import { getAnyNode } from "../store/node.ts";
import type { ObjectSource } from "../store/objects.ts";
import type { Root } from "../store/roots.ts";
import type { Store } from "../store/store.ts";

/** From the certificate's own instance and plans. Engine runs go into the store; the rest is in `objects`. */
export async function replay(
  store: Store,
  certificate: Digest,
  graph: Graph,
  options: RunOptions,
): Promise<Remade & { objects: ObjectSource }> {
  // A root is made only for a certificate, and `remake` holds it to its schema.
  const head = (await getAnyNode(store, certificate)) as Head;
  for (const [role, digest] of Object.entries(head.links.toolchains)) {
    if (!(await store.has(digest))) await new Dependencies(store, options, roleNames()).toolchains([role]);
  }
  // Only the toolchains are looked up here. All else is read as it is needed, or made anew.
  const reached: Reached[] = [];
  for (const digest of (await graph.reach(asNodes(Object.values(head.links.toolchains)))).digests) {
    reached.push({ digest, path: [], node: await getAnyNode(store, digest) });
  }
  const workshop = new Workshop(store, options);
  const runner = new CachingRunner(workshop.site, workshop.cache);
  const evidence = { source: store, certificate, head, reached };
  return withAuditContext(store, evidence, options, (context) => remake(context, runner, false)).finally(() =>
    workshop.close(),
  );
}

const sourceSchema: z.ZodType<BuildSource> = z.object({
  path: z.string(),
  plans: z.string().optional(),
  od: z.string().optional(),
  iterations: z.number().optional(),
  maxGap: z.number().optional(),
  estimator: z.string().optional(),
  budget: z.number().optional(),
  toolchains: z.array(z.string()).optional(),
});

/** From the files and options that built it, if they are still what they were. */
export async function rebuild(store: Store, root: Root, options: RunOptions): Promise<void> {
  const recorded = sourceSchema.safeParse(root.source).data;
  const source = recorded && sourceOf(recorded.path, recorded);
  if (!source) throw new CheckError("it was not built here from files and a built-in solver or estimator");
  const { path, ...request } = source;
  const given = { ...options, ...request };
  const workshop = new Workshop(store, given);
  const { links } = await runRecipe(workshop, path, new Sources(), given).finally(() => workshop.close());
  if (links?.certificate !== root.certificate) {
    throw new CheckError(`${path} now gives ${links ? shortDigest(links.certificate) : "no certificate"}`);
  }
}
