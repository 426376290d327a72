import { ranked } from "../results/ranking.ts";
import { censorCells, type Standing } from "../results/view.ts";
import type { Exhibits } from "./exhibits.ts";
import { digestButton, markup, prose, type Markup, type Part } from "./markup.ts";
import type { Result } from "./result.ts";

const FLOOR_TIES = "Gaps below the floor cannot be told apart, so they tie.";
const CLOSE = "≈ marks a result that the draws cannot tell from the one above it.";

interface Entry {
  result: Result;
  standing: Standing;
  /** The id of its part of the page. */
  anchor: string;
}

/** One table for entries that share an instance hash. The hash takes in the engine, so engines never meet. */
export function leaderboard(entries: readonly Entry[], exhibits: Exhibits): Markup {
  const [{ result, standing }] = entries;
  const rows = ranked(entries.map((entry) => ({ ...entry, ...entry.standing })));
  const data = rows.map(({ rank, closeToPrevious, entrant, result: { summary, digest }, values }) => ({
    rank,
    entrant,
    status: summary.status,
    ...values,
    ...(rows.some(({ margin }) => margin !== undefined) && { close_to_previous: Number(closeToPrevious) }),
    certificate: digest,
    marks: summary.marks.join(", "),
    ...censorCells(summary),
  }));
  const shared = result.summary.caveats.filter((caveat) =>
    entries.every(({ result }) => result.summary.caveats.includes(caveat)),
  );
  const notes = [
    ...(rows.some(({ atFloor, tied }) => atFloor && tied) ? [FLOOR_TIES] : []),
    ...(rows.some((row) => row.closeToPrevious) ? [CLOSE] : []),
    ...shared,
  ];
  const caption = markup`<p>${standing.engine} · instance ${digestButton(result.summary.instance_hash)}</p>${notes.length > 0 && markup`<p>${prose(notes.join(" "))}</p>`}`;
  const table = exhibits.table({ name: "leaderboard", title: result.summary.scenario, caption, data }, rows, [
    {
      label: "Rank",
      show: ({ rank, tied, closeToPrevious }) =>
        rank === null
          ? markup`<span class="quiet">unranked</span>`
          : `${tied ? "=" : ""}${rank}${closeToPrevious ? " ≈" : ""}`,
    },
    {
      label: "Result",
      show: ({ anchor, entrant, result }) =>
        markup`<a href="#${anchor}">${entrant}</a>${result.summary.marks.map((mark) => markup` <span class="quiet">${mark}</span>`)}${censorNote(result.summary)}`,
    },
    {
      label: standing.measure,
      style: "number",
      show: ({ shown, remark }) => markup`${shown}${remark && markup`<small>${remark}</small>`}`,
    },
    { label: "Certificate", style: "number extra", show: ({ result }) => digestButton(result.digest) },
  ]);
  return markup`<div class="leaderboard">${table}</div>`;
}

/** Why a row has no score, under its entrant's name. */
export function censorNote({ censor }: Pick<Result["summary"], "censor">): Part {
  return censor && markup`<small class="reason">${censor.message}</small>`;
}
