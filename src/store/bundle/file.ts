import { lstatSync, readSync } from "node:fs";
import { open, stat, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { CheckError, errorCode, InputError } from "../../base/errors.ts";
import { fileChunks } from "../files.ts";
import { readLayout, readTar, type Bundle, type Layout } from "./layout.ts";
import type { RandomAccess } from "./tar.ts";

/** Up to here a trip through the thread pool costs more than the read. */
const SMALL_READ = 1 << 18;

/** Opens a bundle, as a tar or a layout folder, for the length of `use`. */
export async function withBundle<T>(path: string, use: (bundle: Bundle) => Promise<T>): Promise<T> {
  const unreadable = (error: unknown): never => {
    const why = errorCode(error) === "ENOENT" ? "no such file" : `cannot be read (${errorCode(error)})`;
    throw new InputError(`${path}: ${why}. Check the path.`);
  };
  const info = await stat(path).catch(unreadable);
  if (!info.isFile() && !info.isDirectory()) {
    throw new InputError(
      `${path} is not a regular file, and a bundle is read in place. Save it to a file first.`,
    );
  }
  const file = info.isFile() ? await open(path).catch(unreadable) : undefined;
  try {
    const reading = file
      ? readTar(randomAccess(file, info.size))
      : Promise.resolve(path).then(folderLayout).then(readLayout);
    const bundle = await reading.catch((error: unknown) => {
      if (error instanceof InputError) throw new InputError(`${path}: ${error.message}.`);
      if (error instanceof CheckError) throw new CheckError(`${path}: ${error.message}. Get a fresh copy.`);
      throw error;
    });
    return await use(bundle);
  } finally {
    await file?.close();
  }
}

function randomAccess(file: FileHandle, size: number): RandomAccess {
  return {
    size,
    async read(offset, length) {
      const buffer = Buffer.allocUnsafeSlow(length);
      for (let filled = 0; filled < length;) {
        const range = [buffer, filled, length - filled, offset + filled] as const;
        const count =
          length > SMALL_READ ? (await file.read(...range)).bytesRead : readSync(file.fd, ...range);
        if (count === 0) throw new CheckError("the bundle was cut short while it was being read");
        filled += count;
      }
      return buffer;
    },
  };
}

function folderLayout(folder: string): Layout {
  const look = (path: string): ReturnType<typeof lstatSync> =>
    lstatSync(join(folder, path), { throwIfNoEntry: false });
  if (!["oci-layout", "index.json", "blobs"].some(look)) {
    throw new InputError("it is a folder, but not an OCI layout. Name a bundle, or use --store for a store");
  }
  // A link could lead out of the bundle, to a device or to a file that the user never meant to import.
  for (const path of ["blobs", "blobs/sha256"]) {
    if (look(path)?.isDirectory() === false) throw new CheckError(`${path} is not a folder`);
  }
  return {
    get(path) {
      const info = look(path);
      if (!info) return undefined;
      if (!info.isFile()) throw new CheckError(`${path} is not a regular file`);
      const size = Number(info.size);
      return { size, chunks: () => fileChunks(join(folder, path), size) };
    },
  };
}
