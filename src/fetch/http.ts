import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { errorCode, FaultError, InputError, messageOf } from "../base/errors.ts";
import { packageVersion } from "../base/package.ts";
import type { Chunks } from "../hash/digest.ts";
import { isWebUrl, proxyVariables, withoutCredentials } from "./locations.ts";

interface HttpOptions {
  signal?: AbortSignal;
  /** Tries for each request, the first included. Default: 4. */
  attempts?: number;
  /** The longest silence from a server that has been reached. Default: 30. */
  stallSeconds?: number;
}

export interface HttpRequest {
  method?: "GET" | "HEAD" | "PUT";
  /** Read again for each try. */
  body?: { size: number; chunks(): Chunks };
}

type Sent = HttpRequest & { credentials: object };

export interface HttpResponse {
  status: number;
  /** What the server declares; not to be trusted. */
  size: number | undefined;
  chunks: AsyncIterable<Uint8Array>;
}

export type ResponseReader<T> = (response: HttpResponse) => T | Promise<T>;

/** No usable answer came. The message is safe to show. */
export class HttpError extends FaultError {
  constructor(
    url: string,
    readonly reason: string,
  ) {
    super(`${withoutCredentials(url)}: ${reason}`);
  }
}

/** A failure that another try may cure. */
class RetryableError extends Error {
  constructor(
    reason: string,
    readonly waitSeconds = 0,
  ) {
    super(reason);
  }
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** A request that gets one of these statuses is tried again from the start. */
const BUSY = new Set([408, 429, 500, 502, 503, 504]);
const MAX_REDIRECTS = 10;
const CONNECT_SECONDS = 6;
/** A `Retry-After` up to this is obeyed, and a longer one is reported. */
const MAX_WAIT_SECONDS = 60;
/** The connection was made and then lost. No other failure is retried, so that being offline shows at once. */
const LOST: Record<string, string> = {
  ECONNRESET: "the connection was dropped",
  EPIPE: "the connection was dropped",
  UND_ERR_SOCKET: "the connection was dropped",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the connection was dropped",
  UND_ERR_HEADERS_TIMEOUT: "the server did not answer in time",
  UND_ERR_BODY_TIMEOUT: "the transfer stalled",
};

/** OpenSSL's codes for a certificate that no known authority has signed. */
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_GET_ISSUER|UNABLE_TO_VERIFY_LEAF|CERT_UNTRUSTED/;

/** An HTTP client with the environment's proxies, redirects, retries and time-outs. Close it after use. */
export class Http {
  #agent: Promise<Dispatcher> | undefined;
  /** Why each origin could not be reached, so that many files do not each wait for it. */
  readonly #unreachable = new Map<string, string>();

  constructor(private readonly options: HttpOptions = {}) {}

  /**
   * Gives what `read` makes of the final answer, whatever its status. If the body breaks off, `read` is
   * called again from the start. Its own errors pass through.
   */
  async request<T>(url: string, request: HttpRequest, read: ResponseReader<T>): Promise<T> {
    const { attempts = 4, signal } = this.options;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#follow(url, request, read);
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof RetryableError)) throw error;
        if (error.waitSeconds > MAX_WAIT_SECONDS) {
          throw new HttpError(url, `${error.message}; try again in ${Math.ceil(error.waitSeconds)} s`);
        }
        if (attempt >= attempts) throw new HttpError(url, `${error.message} (try ${attempt} of ${attempts})`);
        const backOff = 0.1 * 3 ** (attempt - 1) * (1 + Math.random());
        await sleep(1000 * Math.max(error.waitSeconds, backOff), undefined, { signal });
      }
    }
  }

  async close(): Promise<void> {
    await this.#agent?.then(
      (agent) => agent.destroy(),
      () => {},
    );
  }

  async #follow<T>(first: string, request: HttpRequest, read: ResponseReader<T>): Promise<T> {
    const home = new URL(first);
    let url = home;
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      // A URL's user and password go to its own origin alone.
      const credentials = url.origin === home.origin ? basicAuthorization(home) : {};
      const { statusCode: status, headers, body } = await this.#send(first, url, { ...request, credentials });
      try {
        if (BUSY.has(status))
          throw new RetryableError(`HTTP ${status}`, secondsUntil(headers["retry-after"]));
        if (!REDIRECTS.has(status)) {
          const size =
            headers["content-length"] === undefined ? undefined : Number(headers["content-length"]);
          return await read({ status, size, chunks: bodyChunks(body) });
        }
        const next = typeof headers.location === "string" ? URL.parse(headers.location, url.href) : null;
        if (!next || !isWebUrl(next.href)) throw new HttpError(first, "it redirects to no http(s) URL");
        url = next;
      } finally {
        body.on("error", () => {}).destroy();
      }
    }
    throw new HttpError(first, `it redirects more than ${MAX_REDIRECTS} times`);
  }

  async #send(first: string, url: URL, request: Sent): Promise<Dispatcher.ResponseData> {
    const { signal, stallSeconds = 30 } = this.options;
    const known = this.#unreachable.get(url.origin);
    if (known) throw new HttpError(first, known);
    const agent = await (this.#agent ??= createAgent());
    try {
      return await agent.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: request.method ?? "GET",
        headers: {
          "user-agent": `tabench/${packageVersion()}`,
          "accept-encoding": "identity",
          ...(request.body && { "content-length": String(request.body.size) }),
          ...request.credentials,
        },
        body: request.body && Readable.from(request.body.chunks(), { objectMode: false }),
        headersTimeout: stallSeconds * 1000,
        bodyTimeout: stallSeconds * 1000,
        signal,
      });
    } catch (error) {
      const code = errorCode(error);
      if (code === undefined && request.body) throw error;
      if (code && code in LOST) throw new RetryableError(LOST[code]);
      const remedy = UNTRUSTED.test(code ?? "")
        ? ". If your site signs its own certificates, set NODE_EXTRA_CA_CERTS to its authority's PEM file"
        : "";
      const reason = `cannot reach ${url.host} (${withoutCredentials(messageOf(error)) || code})${remedy}`;
      this.#unreachable.set(url.origin, reason);
      throw new HttpError(first, reason);
    }
  }
}

async function createAgent(): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  const connect = { timeout: CONNECT_SECONDS * 1000 };
  const variables = proxyVariables();
  const httpProxy = variables.http_proxy ?? variables.HTTP_PROXY;
  const httpsProxy = variables.https_proxy ?? variables.HTTPS_PROXY;
  try {
    // Plain http is forwarded, not tunnelled: most proxies allow CONNECT to port 443 alone.
    return new EnvHttpProxyAgent({
      httpProxy,
      httpsProxy,
      connect,
      proxyTls: connect,
      requestTls: connect,
      proxyTunnel: false,
    });
  } catch {
    throw new InputError("HTTP_PROXY or HTTPS_PROXY is not a URL. Write it as http://HOST:PORT.");
  }
}

async function* bodyChunks(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  try {
    yield* body;
  } catch (error) {
    throw new RetryableError(LOST[errorCode(error) ?? ""] ?? "the transfer broke off");
  }
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const { unescape } = process.getBuiltinModule("node:querystring");
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString("base64")}` };
}

/** Retry-After holds seconds or a date. */
function secondsUntil(retryAfter: string | string[] | undefined): number {
  const text = String(retryAfter);
  return /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000 || 0;
}
