import type { Standing } from "../results/view.ts";
import type { Exhibits } from "./exhibits.ts";
import { digestButton, markup, prose, type Markup } from "./markup.ts";
import type { Result } from "./result.ts";

const FLOOR_TIES = "Gaps below the floor cannot be told apart, so they tie.";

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
  const data = rows.map(({ rank, entrant, result: { summary, digest, checked }, values }) => ({
    rank,
    entrant,
    status: checked ? summary.status : "unchecked",
    ...values,
    certificate: digest,
  }));
  const shared = result.summary.caveats.filter((caveat) =>
    entries.every(({ result }) => result.summary.caveats.includes(caveat)),
  );
  const notes = [...(rows.some(({ atFloor, tied }) => atFloor && tied) ? [FLOOR_TIES] : []), ...shared];
  const caption = markup`<p>${standing.engine} · instance ${digestButton(result.summary.instance_hash)}</p>${notes.length > 0 && markup`<p>${prose(notes.join(" "))}</p>`}`;
  const table = exhibits.table({ name: "leaderboard", title: result.summary.scenario, caption, data }, rows, [
    {
      label: "Rank",
      show: ({ rank, tied }) =>
        rank === null ? markup`<span class="quiet">unranked</span>` : `${tied ? "=" : ""}${rank}`,
    },
    {
      label: "Result",
      show: ({ anchor, entrant, result }) =>
        markup`<a href="#${anchor}">${entrant}</a>${result.imported && markup` <span class="quiet">imported</span>`}`,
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

type Entrant = Pick<Standing, "score" | "atFloor">;

/** Best first, the unranked last. Equals share a rank, and the next rank skips past them: 1, 1, 3. */
export function ranked<E extends Entrant>(
  entrants: readonly E[],
): (E & { rank: number | null; tied: boolean })[] {
  const key = ({ score, atFloor }: Entrant): number =>
    score === null ? Infinity : atFloor ? -Infinity : score;
  const sorted = [...entrants].sort((a, b) =>
    key(a) === key(b) ? (a.score ?? 0) - (b.score ?? 0) : key(a) - key(b),
  );
  const keys = sorted.map(key);
  return sorted.map((entrant, i) => {
    const first = keys.indexOf(keys[i]);
    const rank = entrant.score === null ? null : first + 1;
    return { ...entrant, rank, tied: rank !== null && keys[first + 1] === keys[i] };
  });
}
