import { statSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../base/arithmetic.ts";
import { CheckError, isSystemError, messageOf } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { digestOf } from "../hash/digest.ts";
import { canonicalJson } from "../hash/json.ts";
import { fileChunks } from "../store/files.ts";
import { checked, Mismatch } from "./checksum.ts";
import type { ToolchainPin } from "./lock.ts";
import type { Tree } from "./toolchain.ts";
import { MAX_TREE_BYTES, TreeWriter, UnsafeEntry } from "./tree-writer.ts";

/** Real toolchains grow about threefold. */
const MAX_GROWTH = 100;
const ALWAYS_ALLOWED_BYTES = 10_000_000;

/** Unpacks a pin's checked archives into one new folder, and holds the result to all that the pin says of it. */
export async function unpack(
  { name, toolchain }: Pick<ToolchainPin, "name" | "toolchain">,
  paths: readonly string[],
  folder: string,
  signal?: AbortSignal,
): Promise<Tree> {
  const packedBytes = sum(paths.map((path) => statSync(path).size));
  const maxBytes = Math.min(MAX_TREE_BYTES, Math.max(ALWAYS_ALLOWED_BYTES, MAX_GROWTH * packedBytes));
  const writer = new TreeWriter(folder, { root: toolchain.root, maxBytes, signal });
  const archives = [{ name, archive: toolchain.archive }, ...(toolchain.extras ?? [])];
  let [blamed] = archives;
  try {
    for (const [i, path] of paths.entries()) {
      blamed = archives[i];
      const before = writer.count;
      if (blamed.archive === "zip") await (await import("./unzip.ts")).unzip(path, writer);
      else await (await import("./untar.ts")).untar(path, writer);
      if (writer.count === before)
        throw new UnsafeEntry(`has no file under ${quoted(toolchain.root ?? ".")}`);
    }
    [blamed] = archives;
    const tree = writer.finish();
    await holdToPin(toolchain, tree, folder);
    return tree;
  } catch (error) {
    signal?.throwIfAborted();
    if (isSystemError(error)) throw error;
    const problem =
      error instanceof UnsafeEntry ? error.message : `is no sound ${blamed.archive} (${messageOf(error)})`;
    throw new CheckError(
      `the archive of ${blamed.name} ${problem}. Nothing was installed. Check its pin in the lock.`,
    );
  }
}

async function holdToPin(pinned: ToolchainPin["toolchain"], tree: Tree, folder: string): Promise<void> {
  for (const [path, checksum] of Object.entries(pinned.contains ?? {})) {
    if (!tree.entries.some((entry) => entry.path === path && "digest" in entry)) {
      throw new UnsafeEntry(`lacks ${quoted(path)}`);
    }
    try {
      const chunks = fileChunks(join(folder, path), Infinity);
      for await (const chunk of checked(chunks, { checksums: [checksum] })) void chunk;
    } catch (error) {
      throw error instanceof Mismatch
        ? new UnsafeEntry(`holds ${quoted(path)}, which ${error.message}`)
        : error;
    }
  }
  const digest = digestOf(canonicalJson(tree));
  if (pinned.tree !== undefined && digest !== pinned.tree) {
    throw new UnsafeEntry(`unpacks to the tree ${digest}, not the pinned ${pinned.tree}`);
  }
}
