import * as z from "zod";
import type { Metrics } from "../substrate/metrics.ts";

/** It takes any name. An audit works the metrics out again, and so reports one that does not belong. */
export const metricsSchema: z.ZodType<Metrics> = z.record(z.string(), z.number().nullable());
