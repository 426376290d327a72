import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { largest, sum } from "../base/arithmetic.ts";
import { COLOUR, markup, svg, type Markup } from "./markup.ts";

/** Two fit side by side on a screen, one is legible on a phone, and one fills a column of a paper. */
const PLOT_WIDTH = 440;
export const PLOT_HEIGHT = 250;

const { document } = parseHTML("<!doctype html><html><body></body></html>");

const GEOMETRY = new Set(["d", "transform", "x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "width", "height"]);

export function plot(title: string, options: Plot.PlotOptions): Markup {
  const { width = PLOT_WIDTH, height = PLOT_HEIGHT } = options;
  const margins = { marginTop: 30, marginRight: 16, marginBottom: 44, marginLeft: 44 };
  const root = Plot.plot({ document, ...margins, ...options, width, height });
  const marks = [...root.children].filter(({ localName }) => localName !== "style");
  return svg({ width, height, title }, marks.map(serialise));
}

/** Writes the node with our own escaping, and cuts its coordinates to a hundredth of a pixel. */
function serialise(node: Node): Markup {
  if (node.nodeType !== node.ELEMENT_NODE) return markup`${node.textContent}`;
  const { localName, attributes, childNodes } = node as Element;
  const written = [...attributes]
    .filter(({ name }) => !name.startsWith("aria-"))
    .map(({ name, value }) => {
      const text = GEOMETRY.has(name) ? value.replace(/(\.\d\d)\d+(?![\de])/g, "$1") : value;
      return markup` ${name}="${text}"`;
    });
  if (childNodes.length === 0) return markup`<${localName}${written}/>`;
  return markup`<${localName}${written}>${[...childNodes].map(serialise)}</${localName}>`;
}

const AXIS = { tickSize: 0, tickPadding: 8, labelArrow: "none", fill: COLOUR.muted } as const;

export function axisX(label: string, options: Plot.AxisXOptions = {}): Plot.Markish {
  return Plot.axisX({ ...AXIS, label, labelAnchor: "center", labelOffset: 40, ticks: 5, ...options });
}

/** The axis comes with its grid. Its label is horizontal, and lies above it. */
export function axisY(label: string, options: Plot.AxisYOptions = {}): Plot.Markish {
  const { ticks = 5 } = options;
  return [
    Plot.gridY({ ticks, stroke: COLOUR.rule, strokeOpacity: 1 }),
    Plot.axisY({ ...AXIS, label, labelAnchor: "top", ...options, ticks }),
  ];
}

export function gridX(): Plot.Markish {
  return Plot.gridX({ ticks: 5, stroke: COLOUR.rule, strokeOpacity: 1 });
}

/** The line at 0 on that axis. */
export function zeroLine(axis: "x" | "y"): Plot.Markish {
  return (axis === "x" ? Plot.ruleX : Plot.ruleY)([0], { stroke: COLOUR.faint });
}

export const DASHED = { stroke: COLOUR.muted, strokeDasharray: "3 3" };
/** Sets a label just above the frame, where no mark can cover it. */
export const ABOVE = { frameAnchor: "top", lineAnchor: "bottom", dy: -7, fill: COLOUR.muted } as const;

/** What the marks keep of a plot's width, however long its rows' names are. */
const LEAST_FRAME = 240;

/** The left margin that these row names need. Long ones widen the plot, and are never cut. */
export function nameRoom(names: string[]): { marginLeft: number; width: number } {
  const marginLeft = 16 + largest(names.map(textWidth));
  return { marginLeft, width: Math.max(PLOT_WIDTH, marginLeft + LEAST_FRAME) };
}

/** An estimate that errs on the wide side, since the reader's font is not known. */
export function textWidth(text: string): number {
  return sum(
    [...text].map((letter) => (/[^ -ɏ]|[mwMW@%]/u.test(letter) ? 14 : /[A-Z#]/.test(letter) ? 11 : 8.5)),
  );
}

export function rowNames(tickFormat: (row: number) => string = String): Plot.Markish {
  return Plot.axisY({ ...AXIS, fill: "currentColor", label: null, tickFormat });
}

/** At most six whole numbers from `first` to `last`. */
export function wholeTicks(
  first: number,
  last: number,
  steps = [1, 2, 5, 10, 20, 50, 100, 200, 500],
): number[] {
  const step = steps.find((step) => (last - first) / step <= 6) ?? Math.ceil((last - first) / 6);
  const start = Math.ceil(first / step);
  return Array.from({ length: Math.floor(last / step) - start + 1 }, (_, i) => (start + i) * step);
}

/** From 0 to a little past the largest value. */
export function fromZero(values: readonly number[], room = 1.05): [number, number] {
  return [0, largest(values) * room || 1];
}
