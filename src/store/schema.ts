import * as z from "zod";
import { tolerantly } from "../base/errors.ts";
import { isDigest, type Digest } from "../hash/digest.ts";
import { canonicalJson, parseJson } from "../hash/json.ts";
import {
  DamagedObject,
  getAnyNode,
  readObject,
  type NodeDigest,
  type Objects,
  type ObjectSource,
} from "./objects.ts";

export const digestSchema: z.ZodType<Digest> = z.custom<Digest>(isDigest, "expected a sha256: digest");

/** A link to a node of one kind. The kind itself is checked when that node is read. */
export function linkSchema<Kind extends string>(): z.ZodType<NodeDigest<Kind>> {
  return digestSchema as z.ZodType<NodeDigest<Kind>>;
}

type Envelope<K extends string> = { kind: z.ZodLiteral<K>; version: z.ZodLiteral<1> };

/** The schema of one kind of node. Unknown keys are refused, so a node cannot carry what no check reads. */
export function nodeSchema<K extends string, S extends z.ZodRawShape>(
  kind: K,
  shape: S,
): z.ZodObject<Envelope<K> & S, z.core.$strict> {
  return z.strictObject({ kind: z.literal(kind), version: z.literal(1), ...shape });
}

export async function getNode<T>(source: ObjectSource, digest: Digest, schema: z.ZodType<T>): Promise<T> {
  return conform(digest, await getAnyNode(source, digest), schema);
}

/** Bulk data as canonical JSON. Unlike a node it has no links, and no limit on its size. */
export async function putJsonBlob(objects: Objects, value: object): Promise<Digest> {
  return (await objects.put(canonicalJson(value))).digest;
}

export async function getJsonBlob<T>(source: ObjectSource, digest: Digest, schema: z.ZodType<T>): Promise<T> {
  const bytes = await readObject(source, digest);
  const value = tolerantly(() => parseJson(bytes));
  if (value === undefined) throw new DamagedObject(digest, "is not JSON");
  return conform(digest, value, schema);
}

function conform<T>(digest: Digest, value: unknown, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(value, { jitless: true });
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0];
  throw new DamagedObject(digest, `is not what its place calls for (${path.join(".")}: ${message})`);
}
