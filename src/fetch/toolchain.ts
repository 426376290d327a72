import * as z from "zod";
import type { Digest } from "../hash/digest.ts";
import { digestSchema, nodeSchema } from "../store/schema.ts";
import type { ToolchainPin } from "./lock.ts";

/**
 * A folder, as its sorted paths with their digests, executable bits and link targets. Times, owners and empty
 * folders play no part, and a store need not hold the files' bytes.
 */
export const treeSchema = nodeSchema("tree", {
  entries: z.array(
    z.union([
      z.strictObject({ path: z.string(), digest: digestSchema, executable: z.boolean() }),
      z.strictObject({ path: z.string(), target: z.string() }),
    ]),
  ),
});

export type Tree = z.infer<typeof treeSchema>;

/** What a certificate records of one tool: its files, and the pin that they came from, if any. */
export const toolchainSchema = nodeSchema("toolchain", {
  role: z.string(),
  /** `null` for a folder that the user added. The checksum is `ALGORITHM:<hex>`, as in the lock. */
  pin: z.strictObject({ name: z.string(), version: z.string(), checksum: z.string() }).nullable(),
  links: z.strictObject({ tree: digestSchema }),
});

export type ToolchainNode = z.infer<typeof toolchainSchema>;

export interface Toolchain {
  readonly digest: Digest;
  readonly node: ToolchainNode;
  /** The lock's entry for `node.pin`. Absent for a folder that the user added. */
  readonly pin: ToolchainPin | undefined;
  /** The listing is all that an offline audit has, so an engine's actions may depend on nothing else. */
  tree(): Promise<Tree>;
  /** The unpacked folder, checked against the tree. Called only when an engine is about to start. */
  locate(): Promise<string>;
}

/** By role. */
export type Toolchains = Readonly<Record<string, Toolchain>>;

/** What fills a role, as far as is known with no download: a pin, or the user's own toolchain. */
export type ChosenToolchain = { readonly pin: ToolchainPin } | (Toolchain & { readonly pin: undefined });
export type ChosenToolchains = Readonly<Record<string, ChosenToolchain>>;
