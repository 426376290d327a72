import { grouped } from "../../base/text.ts";
import type { Exhibits } from "../exhibits.ts";
import { clock, jsonScript, markup, type Markup } from "../markup.ts";
import { DELAY_BREAKS, type MapData } from "./frames.ts";
import { geometryOf, type Network } from "./geometry.ts";
import { mapPicture } from "./picture.ts";

const LISTED_EDGES = 12;

/** The map with its slider, and the most delayed edges as a table, which says in words what the map shows. */
export function delayExhibits(exhibits: Exhibits, network: Network, times: TravelTimes): Markup {
  const { edges } = network;
  const geometry = geometryOf(network);
  const { frames, worst, span, peaks } = delaysOf(times);
  const listed = peaks.slice(0, LISTED_EDGES).map(({ edge, frame }) => ({ edge, frame }));
  const data: MapData = { edges: edges.id, lines: geometry.lines, frames, listed };

  const caption = [
    `Each step is the mean over ${grouped(span)}\u00a0s. The map opens at the time of most delay. `,
    !geometry.real && "The scenario has no usable coordinates, so the layout is schematic.",
  ];
  const controls = markup`<div class="scrubber" hidden><label>Time <input type="range" min="0" max="${frames.length - 1}" value="${worst}" autocomplete="off"></label><output></output></div>${jsonScript(data)}`;
  const map = exhibits.figure(
    mapPicture(geometry, data, worst),
    { name: "map", title: "Delay on each edge", caption, data: [] },
    controls,
  );

  const rows = peaks.map(({ edge, delay, start }) => ({
    edge: edges.id[edge],
    tail: edges.tail[edge],
    head: edges.head[edge],
    fftt_s: edges.fftt[edge],
    peak_delay_s: Math.round(delay * 100) / 100,
    peak_start_s: start,
  }));
  const table = exhibits.table(
    { name: "edges", title: "Most delayed edges", data: rows },
    rows.slice(0, LISTED_EDGES),
    [
      { label: "Edge", show: ({ edge }) => edge },
      { label: "Free flow", style: "number", show: ({ fftt_s }) => `${grouped(fftt_s)} s` },
      { label: "Peak delay", style: "number", show: ({ peak_delay_s }) => `${grouped(peak_delay_s)} s` },
      { label: "At", style: "number", show: ({ peak_start_s }) => clock(peak_start_s, times.dt) },
    ],
  );
  return markup`<div class="atlas">${map}${table}</div>`;
}

/** Keeps the page small. Past these, a frame is the mean of several intervals. */
const MOST_FRAMES = 240;
const MOST_CELLS = 600_000;

/** The measured travel times, in cell `edge * intervals + interval`; NaN where there is none. */
interface TravelTimes {
  seconds: Float32Array;
  freeFlow: readonly number[];
  intervals: number;
  dt: number;
}

interface Delays {
  frames: MapData["frames"];
  /** The frame with the most delay over all edges. */
  worst: number;
  /** The seconds that a frame spans. */
  span: number;
  /** Each used edge's highest delay in any interval, the highest first, with the frame that holds it. */
  peaks: { edge: number; delay: number; start: number; frame: number }[];
}

/** Cuts the time in which there was traffic into frames. */
export function delaysOf({ seconds, freeFlow, intervals, dt }: TravelTimes): Delays {
  const edges = freeFlow.length;
  const delayIn = (edge: number, interval: number): number =>
    Math.max(0, seconds[edge * intervals + interval] - freeFlow[edge]);

  const peaks: { edge: number; delay: number; interval: number }[] = [];
  let [first, last] = [intervals - 1, 0];
  for (let edge = 0; edge < edges; edge++) {
    const peak = { edge, delay: -1, interval: 0 };
    for (let interval = 0; interval < intervals; interval++) {
      const delay = delayIn(edge, interval);
      if (Number.isNaN(delay)) continue;
      first = Math.min(first, interval);
      last = Math.max(last, interval);
      if (delay > peak.delay) Object.assign(peak, { delay, interval });
    }
    if (peak.delay >= 0) peaks.push(peak);
  }
  first = Math.min(first, last);

  const room = Math.min(MOST_FRAMES, Math.max(6, Math.floor(MOST_CELLS / edges)));
  const stride = Math.ceil((last - first + 1) / room);
  const frames: Delays["frames"] = [];
  const totals: number[] = [];
  for (let from = first; from <= last; from += stride) {
    const to = Math.min(from + stride, last + 1);
    const digits = Buffer.alloc(edges, "0");
    let total = 0;
    for (let edge = 0; edge < edges; edge++) {
      let sum = 0;
      let measured = 0;
      for (let interval = from; interval < to; interval++) {
        const delay = delayIn(edge, interval);
        if (Number.isNaN(delay)) continue;
        sum += delay;
        measured++;
      }
      if (measured === 0) continue;
      total += sum / measured;
      digits[edge] += 2 + DELAY_BREAKS.findLastIndex((limit) => sum / measured >= limit);
    }
    frames.push({
      time: `${clock(from * dt, dt)}–${clock(to * dt, dt)}`,
      classes: digits.toString("latin1"),
    });
    totals.push(total);
  }
  return {
    frames,
    worst: totals.indexOf(Math.max(...totals)),
    span: stride * dt,
    peaks: peaks
      .sort((a, b) => b.delay - a.delay)
      .map(({ interval, ...peak }) => ({
        ...peak,
        start: interval * dt,
        frame: Math.floor((interval - first) / stride),
      })),
  };
}
