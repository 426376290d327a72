// The two ways to make a damaged result's objects again. Neither adds or changes a root.
import * as z from "zod";
import { withAuditContext, type Remade } from "../audit/context.ts";
import type { Head } from "../audit/evidence.ts";
import { remake } from "../audit/remake.ts";
import { CheckError } from "../base/errors.ts";
import { roleNames } from "../engines/registry.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import { Sources } from "../formats/sources.ts";
import { shortDigest, type Digest } from "../hash/digest.ts";
import { Builder } from "../pipeline/builder.ts";
import type { RunOptions } from "../pipeline/options.ts";
import { requestShape } from "../pipeline/request-schema.ts";
import type { BuildSource } from "../pipeline/request.ts";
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
    if (!(await store.has(digest))) await new Dependencies(store, options, roleNames()).restore(role, digest);
  }
  // Only the toolchains are looked up here. All else is read as it is needed, or made anew.
  const reached: Reached[] = [];
  for (const digest of (await graph.reach(asNodes(Object.values(head.links.toolchains)))).digests) {
    reached.push({ digest, path: [], node: await getAnyNode(store, digest) });
  }
  const builder = new Builder(store, options);
  const evidence = { source: store, certificate, head, reached };
  return withAuditContext(store, evidence, options, (context) =>
    remake(context, builder.runner(), { jobs: builder.jobs, replay: false }),
  ).finally(() => builder.close());
}

const sourceSchema: z.ZodType<BuildSource> = z.object({
  path: z.string(),
  ...requestShape("name"),
  toolchains: z.array(z.string()).optional(),
});

/** From the files and options that built it, if they are still what they were. */
export async function rebuild(store: Store, root: Root, options: RunOptions): Promise<void> {
  const source = sourceSchema.safeParse(root.source).data;
  if (!source) throw new CheckError("it was not built here from files and a built-in solver or estimator");
  const { path, ...request } = source;
  const builder = new Builder(store, { ...options, ...request });
  const { links } = await builder.build(path, new Sources()).finally(() => builder.close());
  if (links?.certificate !== root.certificate) {
    throw new CheckError(`${path} now gives ${links ? shortDigest(links.certificate) : "no certificate"}`);
  }
}
