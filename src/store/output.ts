// The files and folders that a user names for our output. A slip in a name must not cost them a file of their own.
import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, InputError, tolerantly } from "../base/errors.ts";
import { digestOf, Hasher, tapped, utf8, type Chunks, type Digest } from "../hash/digest.ts";
import { randomName, readSmall, writeChunks } from "./files.ts";

/** What stands near the start of each kind of file that we write. */
const SIGNATURES = {
  bundle: "oci-layout",
  attestation: '"payloadType"',
  "bill of materials": '"bomFormat"',
  report: '<meta name="generator" content="tabench">',
  "JUnit report": "<testsuites",
};

type FileKind = keyof typeof SIGNATURES;

export function isFileOfKind(path: string, kind: FileKind): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const start = Buffer.alloc(512);
  const file = openSync(path, "r");
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  return start.includes(SIGNATURES[kind]);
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

/** Holds the digest of each file that we wrote in its folder. A CSV file has no room for a signature. */
const WRITTEN = ".tabench-files.json";

/** A folder for files with fixed names. A file there is replaced only if it is as we left it. */
export class OutputFolder {
  /** `inputs` are the paths that the files are made from, which are never replaced. */
  constructor(
    private readonly folder: string,
    private readonly inputs: readonly string[] = [],
  ) {}

  /** Makes the folder. Call it before long work. */
  check(names: readonly string[]): void {
    try {
      mkdirSync(this.folder, { recursive: true });
    } catch (error) {
      throw new InputError(`${this.folder} cannot be made a folder (${errorCode(error)}). Name another.`);
    }
    const written = this.#written();
    const inputs = new Set(this.inputs.map(identityOf));
    for (const name of names) {
      const path = join(this.folder, name);
      checkOutput(path);
      const identity = identityOf(path);
      if (identity === undefined) continue;
      if (inputs.has(identity))
        throw new InputError(`${path} is one of the scenario's own files. Name another folder.`);
      if (digestOf(readFileSync(path)) === written[name]) continue;
      throw new InputError(
        `${path} exists, and ${name in written ? "has changed since tabench wrote it" : "tabench did not write it"}. ` +
          "Name another folder, or remove it first.",
      );
    }
  }

  /** Our earlier files that are `outdated` by these are removed, on the same terms as a file is replaced. */
  async write(
    files: Readonly<Record<string, Chunks>>,
    outdated: (name: string) => boolean = () => false,
  ): Promise<void> {
    const written = this.#written();
    const stale = Object.keys(written).filter((name) => !Object.hasOwn(files, name) && outdated(name));
    this.check([...Object.keys(files), ...stale]);
    for (const name of stale) {
      rmSync(join(this.folder, name), { force: true });
      delete written[name];
    }
    for (const [name, chunks] of Object.entries(files)) {
      const hasher = new Hasher();
      await writeOutput(
        join(this.folder, name),
        tapped(chunks, (chunk) => hasher.update(chunk)),
      );
      written[name] = hasher.digest();
      await writeOutput(join(this.folder, WRITTEN), [utf8(JSON.stringify(written))]);
    }
  }

  #written(): Record<string, Digest> {
    return { ...tolerantly(() => JSON.parse(readSmall(join(this.folder, WRITTEN))!) as object) };
  }
}

/** The same for every path that leads to one file. */
function identityOf(path: string): string | undefined {
  const info = tolerantly(() => statSync(path, { bigint: true }));
  return info && `${info.dev}:${info.ino}`;
}
