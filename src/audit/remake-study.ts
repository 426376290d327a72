import pLimit from "p-limit";
import { allDone } from "../base/async.ts";
import { CheckError } from "../base/errors.ts";
import { counted, quoted } from "../base/text.ts";
import { cellName, certifyStudy, type CertifiedCell } from "../certify/study.ts";
import { pooled } from "../results/summary-base.ts";
import type { Remade, Remaking } from "./context.ts";
import { cellEvidence, type Evidence } from "./evidence.ts";
import { borrowedName } from "./expectations.ts";

/** Makes each cell again as it would be made alone, and then the study from them. */
export async function remakeStudy({ evidence, workspace, remakePart }: Remaking): Promise<Remade> {
  const cells = await cellEvidence(evidence);
  const certificate = await certifyStudy(workspace.objects, evidence.head.name, cells);

  async function remakeCell(cell: CertifiedCell & { evidence: Evidence }): Promise<Omit<Remade, "notes">> {
    const { head } = cell.evidence;
    const { certificate, rescored, proved, notProved, simulations } = await remakePart(cell.evidence);
    if (simulations !== undefined && simulations !== cell.simulations)
      throw new CheckError(`it took ${counted(simulations, "simulation")}, not ${cell.simulations}.`);
    const unchecked = simulations === undefined && cell.simulations !== null;
    return {
      certificate,
      rescored,
      proved: [...proved, ...(simulations === undefined ? [] : ["The count of simulations is as recorded."])],
      notProved: [
        ...borrowedName({ ...cell, instance_hash: head.instance_hash }),
        ...notProved,
        ...(unchecked ? ["The count of simulations, beyond that it is within the budget."] : []),
      ],
    };
  }
  // The first failure settles the audit, and may stop the engines of other cells, which are not to blame.
  let failure: { error: unknown } | undefined;
  const admit = pLimit(workspace.jobs.count);
  const remade = await allDone(
    cells.map((cell) =>
      admit(async () => {
        if (failure) throw failure.error;
        return remakeCell(cell).catch((error: unknown) => {
          if (!failure && error instanceof CheckError)
            error.message = `in the cell ${quoted(cellName(cell))}, ${error.message}`;
          throw (failure ??= { error }).error;
        });
      }),
    ),
  );
  return {
    certificate,
    notes: null,
    rescored: remade.every(({ rescored }) => rescored),
    proved: [
      "Cells that are ranked together have one instance. Ranks are worked out from their certificates.",
      ...pooled(remade.map(({ proved }) => proved)),
    ],
    notProved: [
      "That the labels and the varied values are true of the cells, or that no cell was left out. " +
        "They are the maker's word, which the digest fixes.",
      ...pooled(remade.map(({ notProved }) => notProved)),
    ],
  };
}
