import { markup, type Markup, type Part } from "./markup.ts";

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
