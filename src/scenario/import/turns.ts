import { InputError } from "../../base/errors.ts";
import { counted, grouped, quoted } from "../../base/text.ts";
import type { Sources } from "../../formats/sources.ts";
import { hasColumns, readTable } from "../../formats/table.ts";
import { nearestOr } from "../../substrate/ids.ts";
import type { Network } from "../../substrate/network.ts";
import { rowOf } from "../../substrate/rows.ts";
import type { TurnList } from "../../substrate/types.ts";
import type { ImportReport } from "./report.ts";
import { REVERSE } from "./table-links.ts";
import { ALLOWED_USES, type AdmitsCars } from "./uses.ts";

const COLUMNS = {
  from: { aliases: ["ib_link_id", "from_edge", "from_link", "from_link_id"] },
  to: { aliases: ["ob_link_id", "to_edge", "to_link", "to_link_id"] },
  node_id: { aliases: ["node"], wholeIds: true, optional: true, nanIsBlank: true },
  allowed_uses: ALLOWED_USES,
  penalty: { type: "number", optional: true },
} as const;

export function looksLikeTurns(text: string): boolean {
  return hasColumns(text, { ib_link_id: COLUMNS.from, ob_link_id: COLUMNS.to });
}

/**
 * At a node that the file names, only its movements are allowed. Other nodes allow every turn, since GMNS
 * lets a network detail some junctions only. `closed` holds the links that were left out of the network.
 */
export async function readTurns(
  sources: Sources,
  path: string,
  { edgeIndex, nodeIds, tail, head, outEdges }: Network,
  closed: ReadonlySet<string>,
  admitsCars: AdmitsCars,
  report: ImportReport,
): Promise<TurnList> {
  const { values, where, length } = await readTable(sources, path, COLUMNS);
  const edgeIds = [...edgeIndex.keys()];
  const listed = new Set<number>();
  const detailed = new Uint8Array(nodeIds.length);
  const directions = (id: string, row: number): number[] => {
    const edges = [edgeIndex.get(id), edgeIndex.get(id + REVERSE)].filter((edge) => edge !== undefined);
    if (edges.length > 0 || closed.has(id)) return edges;
    throw new InputError(
      `${where(row)}: there is no link ${quoted(id)} in the network.${nearestOr(id, edgeIndex, "Correct or remove the turn.")}`,
    );
  };

  for (let row = 0; row < length; row++) {
    const [inbound, outbound] = [directions(values.from[row], row), directions(values.to[row], row)];
    const node = values.node_id[row];
    if (inbound.length === 0 || outbound.length === 0) {
      report.drop("movements", "they use a link that was dropped", where(row));
      // The file still details the other link's junction. Otherwise, closing a link would lift the bans there.
      const ends = [...inbound.map((edge) => head[edge]), ...outbound.map((edge) => tail[edge])];
      const named = ends.filter((end) => node === "" || nodeIds[end] === node);
      if (named.length === 1) detailed[named[0]] = 1;
      continue;
    }
    const pairs = inbound
      .flatMap((from) => outbound.map((to) => [from, to]))
      .filter(([from, to]) => head[from] === tail[to] && (node === "" || nodeIds[head[from]] === node));
    if (pairs.length === 0) {
      throw new InputError(
        `${where(row)}: link ${quoted(values.from[row])} does not lead into ${quoted(values.to[row])}` +
          `${node && ` at node ${quoted(node)}`}. Correct or remove the turn.`,
      );
    }
    const open = admitsCars(values.allowed_uses[row], () => where(row));
    if (!open) report.drop("movements", "they are closed to cars", where(row));
    else if (values.penalty[row] > 0) report.drop("turn penalties", "only links take time", where(row));
    for (const [from, to] of pairs) {
      detailed[head[from]] = 1;
      const key = from * edgeIds.length + to;
      if (open && listed.has(key)) report.drop("movements", "they repeat a turn that is kept", where(row));
      if (open) listed.add(key);
    }
  }

  const turns: TurnList = { from: [], to: [] };
  let possible = 0;
  head.forEach((node, from) => {
    for (const to of rowOf(outEdges, node)) {
      possible++;
      if (detailed[node] && !listed.has(from * edgeIds.length + to)) continue;
      turns.from.push(edgeIds[from]);
      turns.to.push(edgeIds[to]);
    }
  });
  const free = detailed.filter((mark) => !mark).length;
  const rest =
    free > 0 ? `; every turn is allowed at the ${counted(free, "node")} with no movement listed` : "";
  report.note(
    "turns",
    `${grouped(turns.from.length)} of ${grouped(possible)} possible turns are allowed${rest}`,
  );
  return turns;
}
