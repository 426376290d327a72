import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, InputError } from "../base/errors.ts";
import type { Chunks } from "../hash/digest.ts";
import { randomName, writeChunks } from "../store/files.ts";

/** What stands near the start of each kind of file that we write. */
const MARKS = {
  bundle: "oci-layout",
  attestation: '"payloadType"',
  "bill of materials": '"bomFormat"',
  report: '<meta name="generator" content="tabench">',
  "JUnit report": "<testsuites",
};

type FileKind = keyof typeof MARKS;

export function isFileOfKind(path: string, kind: FileKind): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const start = Buffer.alloc(512);
  const file = openSync(path, "r");
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  return start.includes(MARKS[kind]);
}

/** Call it before long work. With a `kind`, a slip cannot replace a scenario, a key or any other sort of file. */
export function checkOutput(path: string, kind?: FileKind): void {
  if (path.endsWith("/")) throw new InputError(`${path} names a folder. Name a file to write.`);
  const folder = dirname(path);
  try {
    statSync(`${folder}/`);
    accessSync(folder, constants.W_OK);
    const old = lstatSync(path, { throwIfNoEntry: false });
    if (!old) return;
    // The rename would replace a link, a device or a read-only file, not write through it.
    if (!old.isFile()) throw new InputError(`${path} is not a regular file. Name a file to write.`);
    accessSync(path, constants.W_OK);
    if (kind && old.size > 0 && !isFileOfKind(path, kind)) {
      throw new InputError(
        `${path} exists, and is no ${kind} from tabench. Name another file, or remove it first.`,
      );
    }
  } catch (error) {
    const code = errorCode(error);
    if (code === undefined) throw error;
    throw new InputError(
      code === "ENOENT" || code === "ENOTDIR"
        ? `${path}: there is no folder ${folder}. Make it first.`
        : `${path} cannot be written (${code}). Check its permissions and its folder's.`,
    );
  }
}

/** Writes a file that the user named, whole or not at all. */
export async function writeOutput(path: string, chunks: Chunks): Promise<void> {
  checkOutput(path);
  const staged = join(dirname(path), `.tabench-${randomName()}`);
  try {
    await writeChunks(staged, chunks);
    renameSync(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
}
