import { createReadStream } from "node:fs";
import { mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, FaultError, ifMissing } from "../../base/errors.ts";
import { Http, HttpError, type HttpRequest, type ResponseReader } from "../../fetch/http.ts";
import type { Content } from "../../hash/digest.ts";
import { randomName } from "../../store/files.ts";

export type Upload = Pick<Content, "size" | "chunks">;

/**
 * Where a shared cache keeps its files. They all lie side by side, so no server has to make a folder.
 * Nothing that it gives is trusted. Its own failures are `CacheFault`s; those of a callback pass through.
 */
export interface CacheBackend {
  /** What `read` makes of the file, or `undefined` if there is none. `read` may be called again from the start. */
  get<T>(name: string, read: (chunks: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T | undefined>;
  /** Whether the file is there and, as far as can be told, of this size. */
  has(name: string, size: number): Promise<boolean>;
  /** Replaces any file of that name. */
  put(name: string, upload: Upload): Promise<void>;
  close(): Promise<void>;
}

/** The message is a reason, with no credentials in it. */
export class CacheFault extends FaultError {}

/** Every call is asynchronous, so that a mount that hangs cannot stop the build. */
export function folderBackend(folder: string, signal?: AbortSignal): CacheBackend {
  async function sizeOf(name: string): Promise<number | undefined> {
    const info = await stat(join(folder, name)).catch(ifMissing).catch(blameCache);
    return info?.isFile() ? info.size : undefined;
  }
  async function* chunksOf(name: string): AsyncGenerator<Uint8Array, void> {
    try {
      yield* createReadStream(join(folder, name), { highWaterMark: 1 << 19, signal });
    } catch (error) {
      blameCache(error);
    }
  }
  return {
    async get(name, read) {
      if ((await sizeOf(name)) !== undefined) return read(chunksOf(name));
      await stat(folder).catch(blameCache);
      return undefined;
    },
    has: async (name, size) => (await sizeOf(name)) === size,
    async put(name, upload) {
      // Not synced: a reader checks every byte, and a writer replaces a file that was cut short.
      const staged = join(folder, `.${randomName()}.part`);
      try {
        await mkdir(folder, { recursive: true });
        await writeFile(staged, upload.chunks(), { flag: "wx", signal });
        await rename(staged, join(folder, name));
      } catch (error) {
        await rm(staged, { force: true }).catch(() => {});
        blameCache(error);
      }
    },
    close: () => Promise.resolve(),
  };
}

const REASONS: Record<string, string> = {
  ENOENT: "there is no such folder",
  ENOTDIR: "it is not a folder",
  EEXIST: "it is not a folder",
  EACCES: "permission is denied",
  EROFS: "it is read-only",
  ENOSPC: "its disk is full",
  EDQUOT: "its disk quota is used up",
};

function blameCache(error: unknown): never {
  const code = errorCode(error);
  throw code === undefined ? error : new CacheFault(REASONS[code] ?? `its file system gave ${code}`);
}

const HINTS: Record<number, string> = {
  401: "it wants a user and password in the URL, or other ones",
  403: "access is denied",
  404: "make that folder on the server",
  405: "the server does not allow it",
  409: "make that folder on the server",
  413: "raise the server's limit on the size of an upload",
  507: "its disk is full",
};

/** Plain GET, HEAD and PUT under `base`, whose path ends in a slash. */
export function webBackend(base: string, signal?: AbortSignal): CacheBackend {
  const http = new Http({ signal, attempts: 3 });
  async function send<T>(
    name: string,
    request: HttpRequest,
    read: ResponseReader<T>,
  ): Promise<T | undefined> {
    const url = new URL(base);
    url.pathname += name;
    try {
      return await http.request(url.href, request, (response) => {
        const { status } = response;
        if (status >= 200 && status < 300) return read(response);
        if ((status === 404 || status === 410) && !request.body) return undefined;
        throw new CacheFault(`HTTP ${status}${status in HINTS ? `: ${HINTS[status]}` : ""}`);
      });
    } catch (error) {
      throw error instanceof HttpError ? new CacheFault(error.reason) : error;
    }
  }
  return {
    get: (name, read) => send(name, {}, ({ chunks }) => read(chunks)),
    has: async (name, size) =>
      (await send(name, { method: "HEAD" }, (response) => (response.size ?? size) === size)) ?? false,
    put: (name, body) => send(name, { method: "PUT", body }, () => {}),
    close: () => http.close(),
  };
}
