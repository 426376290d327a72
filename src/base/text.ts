/** Orders strings by code point. `<` orders by UTF-16 unit, which differs outside the basic plane. */
export function byCodePoint(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return a.codePointAt(i)! - b.codePointAt(i)!;
  }
  return a.length - b.length;
}

/** A number for people to read, the same in every locale: 52,347 or 0.25. */
export function grouped(value: number, decimals = 0): string {
  const [whole, fraction] = value.toFixed(decimals).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction === undefined ? "" : `.${fraction}`);
}

/** Rounded to that many significant digits, with no trailing zeros. */
export function significant(value: number, digits: number): string {
  return String(Number(value.toPrecision(digits)));
}

/** "1 agent", "1,200 agents". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** A share as a percentage: 0.02147 gives "2.15%". */
export function percent(share: number, decimals = 2): string {
  return `${(share * 100).toFixed(decimals)}%`;
}

/** Seconds, to about three digits: "0.42 s", "12.3 s", "1,529 s". */
export function duration(seconds: number): string {
  return `${grouped(seconds, seconds < 10 ? 2 : seconds < 100 ? 1 : 0)} s`;
}

/** "512 B", "89.0 MB". */
export function byteSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${"kMGT"[power - 1]}B`;
}

/** A user's text inside a message: quoted, escaped, and cut if long. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

/** Replaces control characters, line breaks, lone surrogates, and the marks that would reverse the text that follows. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** A finite float as Python's `repr` prints it: 300.0, 13.89, 1e-05, 1e+16. Published hashes hold this text. */
export function pythonFloat(value: number): string {
  if (Object.is(value, -0)) return "-0.0";
  const [digits, exponent] = value.toExponential().split("e");
  const power = Number(exponent);
  if (power < -4 || power >= 16) return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Writes each match of a global pattern as its UTF-8 bytes, in the manner of a URL: a space becomes `%20`. */
export function percentEncoded(text: string, unsafe: RegExp): string {
  const hex = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(unsafe, (match) => Array.from(new TextEncoder().encode(match), hex).join(""));
}
