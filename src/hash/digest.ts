import { createSha256 } from "#sha256";

declare const brand: unique symbol;

/** `sha256:` and 64 hex digits: the name of some bytes. */
export type Digest = `sha256:${string}` & { readonly [brand]: true };

const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

export function isDigest(value: unknown): value is Digest {
  return typeof value === "string" && /^sha256:[0-9a-f]{64}$/.test(value);
}

export function digestFromHex(hex: string): Digest {
  const digest = `sha256:${hex}`;
  if (!isDigest(digest)) throw new TypeError(`not a SHA-256: ${hex}`);
  return digest;
}

export function hexOf(digest: Digest): string {
  return digest.slice("sha256:".length);
}

/** The first 12 hex digits: enough for a person, and accepted wherever a REF is. */
export function shortDigest(digest: Digest): string {
  return hexOf(digest).slice(0, 12);
}

/** SHA-256 of parts laid end to end. Text counts as UTF-8. */
export class Hasher {
  readonly #hash = createSha256();

  update(part: Uint8Array | string): this {
    this.#hash.update(typeof part === "string" ? utf8(part) : part);
    return this;
  }

  digest(): Digest {
    return digestFromHex(this.#hash.hex());
  }
}

export function digestOf(bytes: Uint8Array | string): Digest {
  return new Hasher().update(bytes).digest();
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Passes the chunks on, and shows each to `see` first. */
export async function* tapped(
  chunks: Chunks,
  see: (chunk: Uint8Array) => void,
): AsyncGenerator<Uint8Array, void> {
  for await (const chunk of chunks) {
    see(chunk);
    yield chunk;
  }
}

/** Bytes with a known digest, which may be too large to hold in memory. */
export interface Content {
  readonly digest: Digest;
  readonly size: number;
  /** Reads from the start. Throws, at the latest in place of ending, if the bytes do not match the digest. */
  chunks(): Chunks;
}

export function contentOf(data: Uint8Array | string): Content {
  const bytes = typeof data === "string" ? utf8(data) : data;
  return { digest: digestOf(bytes), size: bytes.length, chunks: () => [bytes] };
}

export async function collect(chunks: Chunks): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  if (parts.length === 1) return parts[0];
  const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/** For UTF-8 that tabench or an engine wrote. A user's file goes through `Sources`, which checks its encoding. */
export async function collectText(chunks: Chunks): Promise<string> {
  return new TextDecoder().decode(await collect(chunks));
}
