import type { Digest } from "../../hash/digest.ts";
import { withStore, type StoreOptions } from "../../store/store.ts";
import type { MetricName, Metrics } from "../../substrate/metrics.ts";
import { withEvidence, type Evidence } from "../evidence.ts";
import { fieldChanges } from "./fields.ts";
import { compareGraphs, type Stage } from "./graphs.ts";

export interface MetricChange {
  metric: string;
  from: number | null;
  to: number | null;
  change: number | null;
}

export interface Difference {
  a: DiffSide;
  b: DiffSide;
  same: boolean;
  /** The first stage at which they part; `null` if they are one certificate. */
  stage: Stage | null;
  /** What differs there, such as "lanes of a2: 1 -> 2". */
  changes: string[];
  /** Only those that moved. */
  metrics: MetricChange[];
}

interface DiffSide {
  scenario: string;
  certificate: Digest;
  status: "certified" | "censored";
}

/** Explains why two certificates differ. Each is a REF or a bundle. Neither is audited. */
export function diff(first: string, second: string, options: StoreOptions = {}): Promise<Difference> {
  return withStore(options, (working) =>
    withEvidence(working, first, (a) =>
      withEvidence(working, second, async (b) => ({
        a: sideOf(a),
        b: sideOf(b),
        same: a.certificate === b.certificate,
        ...(await compareGraphs(a, b)),
        metrics: metricChanges(a.head.metrics, b.head.metrics),
      })),
    ),
  );
}

export function metricChanges(a: Metrics, b: Metrics): MetricChange[] {
  return fieldChanges(a, b).flatMap(({ key }) => {
    const [from, to] = [a, b].map((metrics) => metrics[key as MetricName] ?? null);
    return from === to
      ? []
      : [{ metric: key, from, to, change: from === null || to === null ? null : to - from }];
  });
}

function sideOf({ head, certificate }: Evidence): DiffSide {
  return { scenario: head.name, certificate, status: head.status };
}
