import { STDERR, type Step } from "../../../exec/step.ts";
import { collectText } from "../../../hash/digest.ts";
import type { Routes, Trace } from "../../../substrate/types.ts";
import { NETWORK } from "../compile.ts";
import { planFile, PLANS, type Context } from "../context.ts";
import { SIGNAL_RECORDER, SIGNAL_STATES } from "../native/signals.ts";
import { replayArguments } from "../options.ts";
import { readVisits } from "./read-visits.ts";
import type { Surroundings } from "./surroundings.ts";

const VISITS = "vehroute.xml";
/** Where each vehicle of a microscopic run started and ended on its edges, which SUMO may draw at random. */
const TRIP_INFO = "tripinfo.xml";

/** The field comes from each vehicle's exit times: SUMO's own edge means report 100,000 s in a jam. */
export function standardReplay(
  context: Context,
  around: Surroundings,
  routes: Routes,
  teleportAfter?: number,
): Step<Trace> {
  const { driving } = around;
  const { model } = context.instance.settings;
  const definitions = { ...around.definitions, ...(driving?.signals && SIGNAL_RECORDER) };
  const step = context.programs("sumo", {
    label: "replay",
    arguments: [
      ...["--net-file", NETWORK, "--route-files", [PLANS, ...Object.keys(around.traffic)].join(",")],
      ...["--additional-files", Object.keys(definitions).join(",")],
      ...["--vehroute-output", VISITS, "--vehroute-output.exit-times", "--vehroute-output.write-unfinished"],
      "--vehroute-output.last-route",
      ...(driving ? ["--vehroute-output.speedfactor"] : []),
      ...(model ? ["--tripinfo-output", TRIP_INFO] : []),
      ...replayArguments(context.instance, teleportAfter),
      ...around.options,
    ],
    inputs: {
      [NETWORK]: context.network,
      [PLANS]: planFile(context, routes, around),
      ...definitions,
      ...around.traffic,
    },
    outputs: [VISITS, ...(driving?.signals ? [SIGNAL_STATES] : []), ...(model ? [TRIP_INFO] : [])],
    deadlineSeconds: context.instance.settings.replay_deadline_s,
    async read(outputs) {
      if (!driving) return readVisits(context, routes, outputs[VISITS]);
      // Loaded late, with the XML parser.
      const { nativeRoads } = await import("../native/roads.ts");
      const roads = await nativeRoads(
        context.instance,
        around.options,
        outputs[SIGNAL_STATES],
        outputs[TRIP_INFO],
      );
      return readVisits(context, routes, outputs[VISITS], roads);
    },
  });
  const counted = teleportAfter === undefined ? step : countingTeleports(step);
  return context.instance.data.native ? blamingNativeFiles(counted) : counted;
}

/** SUMO warns of each teleport. Its file of statistics counts them too, but differs from run to run. */
function countingTeleports(step: Step<Trace>): Step<Trace> {
  return {
    ...step,
    outputs: [...step.outputs, STDERR],
    async read(outputs) {
      const warnings = await collectText(outputs[STDERR].chunks());
      return { ...(await step.read(outputs)), teleports: warnings.split("Teleporting vehicle").length - 1 };
    },
  };
}

/** Only an error about an agent, whose id is a number, is the plans' fault. Any plans would meet the others. */
function blamingNativeFiles(step: Step<Trace>): Step<Trace> {
  return {
    ...step,
    diagnose(exitCode, log) {
      const found = step.diagnose!(exitCode, log);
      if (found.blame === "setup" || /vehicle '\d+'/i.test(found.cause)) return found;
      return { blame: "setup", cause: `SUMO refuses the scenario's own files. ${found.cause} Mend them` };
    },
  };
}
