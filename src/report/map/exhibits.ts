import { grouped } from "../../base/text.ts";
import type { Exhibits } from "../exhibits.ts";
import { clock } from "../format.ts";
import { jsonScript, markup, type Markup } from "../markup.ts";
import { delaysOf, type TravelTimes } from "./delays.ts";
import type { MapData } from "./frames.ts";
import { geometryOf, type Network } from "./geometry.ts";
import { mapPicture } from "./picture.ts";

const LISTED_EDGES = 12;

/** The map with its slider, and the most delayed edges as a table, which says in words what the map shows. */
export function delayExhibits(exhibits: Exhibits, network: Network, times: TravelTimes): Markup {
  const { edges } = network;
  const geometry = geometryOf(network);
  const { frames, worst, span, peaks } = delaysOf(times);
  const data: MapData = { edges: edges.id, segments: geometry.segments, frames };

  const caption = [
    `Each step is the mean over ${grouped(span)}\u00a0s. The map opens at the time of most delay. `,
    !geometry.real && "The scenario has no coordinates, so the layout is schematic.",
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
