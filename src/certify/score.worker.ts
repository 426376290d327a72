import { batchCount, Responder, type Findings } from "../substrate/best-responses.ts";
import type { SharedSearch } from "./score.ts";

export default function searchBatches({ problem, brackets, nextBatch }: SharedSearch): Findings {
  const responder = new Responder(problem, brackets);
  for (let batch; (batch = Atomics.add(nextBatch, 0, 1)) < batchCount(problem);) responder.solve(batch);
  return responder.findings;
}
