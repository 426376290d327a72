import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { CheckError, errorCode } from "../base/errors.ts";
import type { Chunks, Content } from "../hash/digest.ts";
import { passingChunks } from "../store/files.ts";
import type { Store } from "../store/store.ts";
import { checked, MAX_UNSIZED_BYTES, Mismatch, requireChecksum, tooLong, type Expected } from "./checksum.ts";
import { Http, HttpError } from "./http.ts";
import { isWebUrl, mirrors, wheelOf, withoutCredentials } from "./locations.ts";
import { MissingPins, type Attempt } from "./missing.ts";
import { pipDownload, PipError } from "./pip.ts";

interface Wanted extends Expected {
  name: string;
  sources: readonly string[];
  /** A toolchain's role, so that the message for a missing pin can offer a local folder in its place. */
  role?: string;
}

/** Brings files from mirrors and their own sources into the store. Close it after use. */
export class Downloads {
  readonly #http: Http;
  readonly #limit = pLimit(8);

  constructor(
    private readonly store: Store,
    private readonly options: { offline?: boolean; signal?: AbortSignal },
  ) {
    this.#http = new Http({ signal: options.signal });
  }

  /** A source that lacks the file is passed over. One that has the wrong bytes ends the search. */
  fetch(wanted: Wanted): Promise<Content> {
    return this.#limit(async () => {
      const mirrored = mirrors().flatMap((mirror) => wanted.checksums.map((sum) => placeIn(mirror, sum)));
      const attempts: Attempt[] = [];
      for (const place of [...mirrored, ...wanted.sources]) {
        this.options.signal?.throwIfAborted();
        const result = await this.#from(place, wanted).catch((error: unknown) => {
          if (error instanceof HttpError) return error.reason;
          if (error instanceof PipError) return error.message;
          throw error instanceof Mismatch ? refusal(wanted, place, mirrored.includes(place), error) : error;
        });
        if (typeof result !== "string") return result;
        attempts.push({ place: withoutCredentials(place), reason: result });
      }
      throw new MissingPins([
        { name: wanted.name, role: wanted.role, checksum: wanted.checksums[0], attempts },
      ]);
    });
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  /** The stored file, or why this place did not give it. */
  async #from(place: string, wanted: Wanted): Promise<Content | string> {
    const wheel = wheelOf(place);
    if (!wheel && !isWebUrl(place)) return this.#fromFile(place, wanted);
    if (this.options.offline) return "not tried, because of --offline";
    if (!wheel) {
      return this.#http.request<Content | string>(place, {}, ({ status, size, chunks }) => {
        if (status !== 200) return `HTTP ${status}`;
        if ((size ?? 0) > (wanted.size ?? MAX_UNSIZED_BYTES)) throw tooLong(wanted.size);
        return this.#keep(chunks, wanted, size);
      });
    }
    const folder = this.store.scratchPath();
    const { signal } = this.options;
    this.store.progress({ type: "note", message: `fetching ${wanted.name} with pip` });
    try {
      const onBytes = this.#meter(wanted.name, wanted.size);
      return await this.#fromFile(
        await pipDownload(wheel, { folder, size: wanted.size, signal, onBytes }),
        wanted,
      );
    } finally {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async #fromFile(path: string, wanted: Wanted): Promise<Content | string> {
    try {
      const info = statSync(path);
      return info.isFile()
        ? await this.#keep(passingChunks(path, info.size), wanted, info.size)
        : "not a file";
    } catch (error) {
      // A fault of the store's own disk is no reason to try the next source.
      if ((error as NodeJS.ErrnoException).path !== path) throw error;
      return errorCode(error) === "ENOENT" ? "no such file" : `cannot be read (${errorCode(error)})`;
    }
  }

  async #keep(chunks: Chunks, wanted: Wanted, declared: number | undefined): Promise<Content> {
    const { name } = wanted;
    // The store works out the SHA-256 anyway, and hashing is most of the cost.
    const strong = wanted.checksums.filter((checksum) => checksum.startsWith("sha256:"));
    const checksums = wanted.checksums.filter((checksum) => !strong.includes(checksum));
    const content = await this.store.put(
      checked(chunks, { checksums, size: wanted.size }, this.#meter(name, wanted.size ?? declared)),
      (digest) => strong.forEach((pinned) => requireChecksum(digest, pinned)),
    );
    // Whichever lock it is from, gc then keeps it for offline work.
    await this.store.record("downloads", content.digest, content.digest);
    this.store.progress({ type: "download", name, received: content.size, total: content.size, done: true });
    return content;
  }

  #meter(name: string, total: number | undefined): (received: number) => void {
    let shown = performance.now();
    return (received) => {
      this.options.signal?.throwIfAborted();
      if (performance.now() - shown < 90) return;
      shown = performance.now();
      this.store.progress({ type: "download", name, received, total: total ?? null, done: false });
    };
  }
}

function placeIn(mirror: string, checksum: string): string {
  const file = checksum.replace(":", "/");
  if (!isWebUrl(mirror)) return join(mirror, file);
  const url = new URL(mirror);
  url.pathname = url.pathname.replace(/\/*$/, `/${file}`);
  return url.href;
}

function refusal(wanted: Wanted, place: string, mirrored: boolean, mismatch: Mismatch): CheckError {
  const remedy = mirrored
    ? "Replace or delete that file, or take its mirror out of TABENCH_MIRROR."
    : "The source, or a proxy on the way, serves other bytes than were pinned. Supply a true copy through TABENCH_MIRROR.";
  return new CheckError(
    `${wanted.name} from ${withoutCredentials(place)} ${mismatch.message}. Nothing was kept or unpacked. ${remedy}`,
  );
}
