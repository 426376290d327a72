import { escapeXml } from "../formats/xml-writer.ts";
import { shortDigest, type Digest } from "../hash/digest.ts";
import type { Text } from "../results/view.ts";

/** HTML or SVG that we wrote. Anything else that is put into a template is text. */
export class Markup {
  constructor(readonly text: string) {}
}

/** `false`, `null` and `undefined` give nothing, so a part can be conditional. */
export type Part = Markup | string | number | false | null | undefined | readonly Part[];

/** XML cannot hold these at all, and a stranger's bundle can. */
// eslint-disable-next-line no-control-regex
const ILLEGAL = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

/** A template tag that escapes every value. Attributes must be in double quotes. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((text, next, i) => text + render(parts[i - 1]) + next));
}

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (part === false || part === null || part === undefined) return "";
  if (typeof part === "object") return part.map(render).join("");
  return escapeXml(String(part).replace(ILLEGAL, "\ufffd"));
}

/** Data for the page's script. With no `<` in it, no text can close the element. */
export function jsonScript(value: object): Markup {
  const json = JSON.stringify(value).replaceAll("<", "\\u003c");
  return markup`<script type="application/json">${new Markup(json)}</script>`;
}

/** Scenario time as h:mm, or as h:mm:ss if times come in steps that are not whole minutes. */
export function clock(seconds: number, step = 60): string {
  const whole = Math.round(seconds);
  const two = (value: number): string => String(value).padStart(2, "0");
  const minutes = `${Math.floor(whole / 3600)}:${two(Math.floor(whole / 60) % 60)}`;
  return step % 60 === 0 ? minutes : `${minutes}:${two(whole % 60)}`;
}

/** A view's text. `words` sets its strings: `prose` for sentences, and not for cells, which hold users' ids. */
export function rich(text: Text, words: (text: string) => Part = String): Part {
  if (!text || typeof text === "string") return text && words(text);
  if (Array.isArray(text)) return text.map((part) => rich(part, words));
  if ("shown" in text)
    return markup`<data value="${text.value}" data-path="${text.path}">${text.shown}</data>`;
  if ("outcome" in text)
    return markup`<span class="outcome ${text.outcome.replace(" ", "-")}">${text.outcome}</span>`;
  const inner = rich(text.text, words);
  return text.tone === "strong" ? markup`<strong>${inner}</strong>` : markup`<small>${inner}</small>`;
}

/** A digest's first digits, as a button that copies all of it. */
export function digestButton(digest: string): Markup {
  const short = digest.startsWith("sha") ? shortDigest(digest as Digest) : digest.slice(0, 12);
  return markup`<button class="digest" type="button" value="${digest}" title="Copy ${digest}">${short}</button>`;
}

/** Sets what a sentence has in backticks as code. */
export function prose(sentence: string): Markup {
  const parts = sentence.replaceAll('"<= floor"', "“≤ floor”").split(/`([^`]+)`/);
  return markup`${parts.map((part, i) => (i % 2 ? markup`<code>${part}</code>` : part))}`;
}

/** Cuts the middle out of an id that would not fit beside an axis. */
export function shortened(id: string, most: number): string {
  const letters = [...id];
  if (letters.length <= most) return id;
  const half = (most - 1) >> 1;
  return `${letters.slice(0, most - 1 - half).join("")}…${letters.slice(-half).join("")}`;
}

/**
 * Each colour on paper, then on a dark screen. An SVG holds the first, so it stands alone, and the page's
 * style swaps it. Blue against orange survives colour blindness, and delay runs one way in lightness.
 */
export const PALETTE = {
  paper: ["#ffffff", "#14171b"],
  ink: ["#1b2026", "#e7e9ec"],
  muted: ["#5b6470", "#a0a8b3"],
  faint: ["#a9b0b9", "#5f6874"],
  rule: ["#e1e4e8", "#2d333b"],
  wash: ["#f1f3f5", "#1f242a"],
  accent: ["#1c5fa8", "#79b2f2"],
  tint: ["#dce9f7", "#1d3149"],
  alert: ["#b04a00", "#f5a25d"],
  idle: ["#e2e5e9", "#30363f"],
  delay0: ["#9bb4cc", "#5a6675"],
  delay1: ["#dd9522", "#b07ae0"],
  delay2: ["#d4602a", "#ee7f7a"],
  delay3: ["#9c2456", "#fdb462"],
  delay4: ["#35104f", "#fdf0a8"],
} as const;

export const COLOUR = Object.fromEntries(
  Object.entries(PALETTE).map(([name, [onPaper]]) => [name, onPaper]),
) as Record<keyof typeof PALETTE, string>;

interface Canvas {
  width: number;
  height: number;
  /** What a screen reader says, and the title of the saved file. */
  title: string;
}

/** An SVG that needs no style sheet, so the page and a saved file hold the same element. */
export function svg({ width, height, title }: Canvas, body: Part): Markup {
  return markup`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${title}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" color="${COLOUR.ink}" fill="currentColor" font-family="Helvetica, Arial, sans-serif" font-size="13" text-anchor="middle"><desc>${title}</desc>${body}</svg>`;
}
