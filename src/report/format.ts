import { shortDigest, type Digest } from "../hash/digest.ts";
import type { Text } from "../results/view.ts";
import { markup, type Markup, type Part } from "./markup.ts";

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
