import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../../base/errors.ts";
import { isWebUrl, listIn } from "../../fetch/locations.ts";

/**
 * Each has a variable for its default, such as `TABENCH_CACHE_WRITE`. There, commas separate a list. An empty
 * variable counts as unset.
 */
export interface CacheOptions {
  /** Shared caches to read, in order: folders or URLs. */
  cache?: string[];
  /** A shared cache to write to. It is read only if it is in `cache` too. */
  cacheWrite?: string;
  /** The private key (PEM) that signs what is written. Its own entries are trusted. */
  cacheKey?: string;
  /** Public keys (PEM) whose entries count, or folders of them. */
  cacheTrust?: string[];
  /** Seconds that a cache may stall before it is set aside. Default: 10. */
  cacheTimeout?: number;
  /** Leaves out the caches that are URLs. */
  offline?: boolean;
  signal?: AbortSignal;
}

/** Overrides every variable that names a cache or a key. */
export const NO_CACHES: CacheOptions = { cache: [], cacheWrite: "", cacheKey: "", cacheTrust: [] };

export interface CacheSettings {
  /** Absolute paths, and URLs that may hold credentials. */
  read: string[];
  write: string | undefined;
  key: string | undefined;
  trust: string[];
  timeoutSeconds: number;
}

export function cacheSettings(options: CacheOptions): CacheSettings {
  const { env } = process;
  const usable = (given: string[], flag: string): string[] =>
    given
      .filter(Boolean)
      .map((location) => normalised(location, flag))
      .filter((location) => !(options.offline && isWebUrl(location)));
  const timeoutSeconds = options.cacheTimeout ?? Number(env.TABENCH_CACHE_TIMEOUT || 10);
  if (!(timeoutSeconds > 0)) throw new InputError("--cache-timeout is a number of seconds above 0.");
  return {
    read: [...new Set(usable(options.cache ?? listIn(env.TABENCH_CACHE), "--cache"))],
    write: usable([options.cacheWrite ?? env.TABENCH_CACHE_WRITE ?? ""], "--cache-write").at(0),
    key: (options.cacheKey ?? env.TABENCH_CACHE_KEY) || undefined,
    trust: options.cacheTrust ?? listIn(env.TABENCH_CACHE_TRUST),
    timeoutSeconds,
  };
}

/** Refuses a cache whose entries could not be signed, or could never count. */
export function requireKeys({ read, write, key, trust }: CacheSettings): void {
  if (write !== undefined && key === undefined) {
    throw new InputError(
      "--cache-write needs a key to sign with: give --cache-key FILE or set TABENCH_CACHE_KEY. " +
        "`openssl genpkey -algorithm ed25519 -out key.pem` makes one.",
    );
  }
  if (read.length > 0 && key === undefined && trust.length === 0) {
    throw new InputError(
      "a shared cache's entries count only under a key that you trust, and none is given. " +
        "Name its writers' public keys with --cache-trust FILE or in TABENCH_CACHE_TRUST.",
    );
  }
}

function normalised(location: string, flag: string): string {
  if (location.startsWith("file:///")) return resolve(fileURLToPath(location));
  // A URL with a mistyped scheme must not become a folder named after its password.
  if (!/:\/\/|^https?:|^[^/]*:[^/]*@/i.test(location)) return resolve(location);
  // An unescaped / ? or # in a password would make a host of the user's name.
  if (!isWebUrl(location) || /^\w+:\/\/[^/?#@]*:[^/?#@]*[/?#].*@/.test(location)) {
    throw new InputError(
      `${flag} takes a folder or an http(s) URL. In a password, write / ? # and a comma as %2F %3F %23 and %2C.`,
    );
  }
  const url = new URL(location);
  url.pathname = url.pathname.replace(/\/*$/, "/");
  return url.href;
}
