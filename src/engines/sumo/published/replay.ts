import type { Step } from "../../../exec/step.ts";
import type { Content } from "../../../hash/digest.ts";
import type { Routes, Trace } from "../../../substrate/types.ts";
import { NETWORK } from "../compile.ts";
import { planFile, PLANS, type Context } from "../context.ts";
import { replayArguments } from "../options.ts";
import { indexIn, numberIn, readOutput } from "../output.ts";
import { EDGE_DATA, edgeDataRequest, readEdgeData } from "./edge-data.ts";

// The canonical hash holds these names.
const TRIP_INFO = "tripinfo.xml";
const DUMP = "dump.xml.gz";

/** Trips come from `tripinfo`, and the field from SUMO's own edge means. */
export function publishedReplay(context: Context, routes: Routes): Step<Trace> {
  return context.programs("sumo", {
    label: "replay",
    arguments: [
      ...["--net-file", NETWORK, "--route-files", PLANS, "--additional-files", EDGE_DATA],
      ...["--tripinfo-output", TRIP_INFO, ...replayArguments(context.instance)],
    ],
    inputs: {
      [NETWORK]: context.network,
      [PLANS]: planFile(context, routes),
      [EDGE_DATA]: edgeDataRequest(context.instance.settings.dt, DUMP),
    },
    outputs: [TRIP_INFO, DUMP],
    deadlineSeconds: context.instance.settings.replay_deadline_s,
    read: async (outputs) => ({
      ...(await readTrips(context, outputs[TRIP_INFO])),
      measurements: await readEdgeData(context, outputs[DUMP]),
    }),
  });
}

async function readTrips({ order, names }: Context, file: Content): Promise<Omit<Trace, "measurements">> {
  const never = (): Float64Array => new Float64Array(order.length).fill(NaN);
  const trips = { depart: never(), delay: never(), arrival: never(), experienced: never() };
  await readOutput(file, (element, attributes) => {
    if (element !== "tripinfo") return;
    const agent = indexIn(names.agents, attributes.id, "vehicle");
    if (!Number.isNaN(trips.delay[agent])) throw new Error(`it lists vehicle "${attributes.id}" twice`);
    const delay = numberIn(attributes, "departDelay");
    trips.delay[agent] = delay;
    trips.depart[agent] = numberIn(attributes, "depart") - delay;
    trips.arrival[agent] = numberIn(attributes, "arrival");
    trips.experienced[agent] = numberIn(attributes, "duration") + delay;
  });
  return trips;
}
