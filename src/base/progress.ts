/** What a long call tells its caller as it goes. None of it reaches a digest. */
export type ProgressEvent =
  /** About this many more engine runs are coming; for an estimate of the time left. */
  | { type: "expect"; runs: number }
  | { type: "start"; id: string; label: string }
  | { type: "finish"; id: string; label: string; outcome: "ran" | "cached" | "failed"; seconds: number }
  | { type: "download"; name: string; received: number; total: number | null; done: boolean }
  | { type: "note"; message: string }
  | { type: "warning"; message: string };

export type Progress = (event: ProgressEvent) => void;

/** Passes events on, and counts the engine processes that they say have started. */
export function countRuns(next: Progress | undefined): { progress: Progress; runs: () => number } {
  let runs = 0;
  const progress: Progress = (event) => {
    if (event.type === "start") runs++;
    next?.(event);
  };
  return { progress, runs: () => runs };
}
