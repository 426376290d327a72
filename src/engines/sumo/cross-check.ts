import { xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/digest.ts";
import { routeCost } from "../../substrate/field.ts";
import type { FrozenField, Routes, Trace } from "../../substrate/types.ts";
import { intervalOf } from "../../substrate/visits.ts";
import type { CrossCheck } from "../simulator.ts";
import { NETWORK } from "./compile.ts";
import { planFile, PLANS, type Context } from "./context.ts";
import { indexIn, numberIn, readOutput } from "./output.ts";

const WEIGHTS = "weights.xml";
const VEHICLE_TYPE = "probe.add.xml";
const COSTED = "costed.rou.xml";
const FOR_EVER = 1e9;

/**
 * duarouter lets no edge cost less than its length over the vehicle's speed. This vehicle is too fast for
 * that to bind and may use any lane, so its costs are the field's alone.
 */
const PROBE =
  '<additional><vType id="DEFAULT_VEHTYPE" vClass="ignoring" maxSpeed="1e15" desiredMaxSpeed="1e15" ' +
  'speedFactor="1e12" speedDev="0"/></additional>';
const PROBE_OPTIONS = ["--additional-files", VEHICLE_TYPE, "--weights.minor-penalty", "0"];

/** R3: duarouter prices the driven routes on the same field, and must arrive at our costs. */
export async function crossCheck(
  context: Context,
  routes: Routes,
  trace: Trace,
  field: FrozenField,
): Promise<CrossCheck> {
  const { instance } = context;
  const published = instance.settings.profile === "published";
  const ours = Float64Array.from(instance.origin, (_, agent) =>
    routeCost(instance, field, routes, agent, { atLeastFreeFlow: published }),
  );
  const weights = published
    ? weightLines(context, [0, instance.settings.n_intervals - 1], (cell) => measured(trace, cell))
    : completedWeights(context, field, routes, ours);
  const { run, value: theirs } = await context.runner.run(
    context.programs("duarouter", {
      label: "cross-check",
      arguments: [
        ...["--net-file", NETWORK, "--route-files", PLANS, "--output-file", COSTED],
        ...["--weight-files", WEIGHTS, "--weight-attribute", "traveltime", "--alternatives-output", "NUL"],
        ...["--keep-all-routes", "true", "--skip-new-routes", "true", "--write-costs", "true"],
        ...["--seed", String(instance.settings.seed), "--no-internal-links"],
        ...(published ? ["--routing-threads", "1", "--junction-taz", "true"] : PROBE_OPTIONS),
      ],
      speedArguments: ["--no-step-log"],
      inputs: {
        [NETWORK]: context.network,
        [PLANS]: planFile(context, routes),
        [WEIGHTS]: xmlFile(weights),
        ...(published ? {} : { [VEHICLE_TYPE]: xmlFile([PROBE]) }),
      },
      outputs: [COSTED],
      read: (outputs) => readCosts(context, outputs[COSTED]),
    }),
  );
  return { runs: [run], errors: ours.map((cost, agent) => Math.abs(cost - theirs[agent])) };
}

function measured({ measurements }: Trace, cell: number): string | undefined {
  const time = measurements.travelTime[cell];
  return Number.isNaN(time) ? undefined : time.toFixed(6);
}

/**
 * The completed field, on the edges that are driven from the first departure to the last arrival. It is written in full
 * precision: a rounded time could fall on the other side of an interval's boundary.
 */
function completedWeights(
  context: Context,
  field: FrozenField,
  routes: Routes,
  costs: Float64Array,
): Iterable<string> {
  const { data, settings } = context.instance;
  const driven = new Uint8Array(data.edges.id.length);
  for (const edge of routes.items) driven[edge] = 1;
  const end = costs.reduce((last, cost, agent) => Math.max(last, data.agents.depart[agent] + cost), 0);
  const start = data.agents.depart[context.order[0]];
  return weightLines(context, [intervalOf(settings, start), intervalOf(settings, end)], (cell, edge) =>
    driven[edge] ? String(field.cost[cell]) : undefined,
  );
}

function* weightLines(
  { instance, names }: Context,
  [first, last]: [number, number],
  weight: (cell: number, edge: number) => string | undefined,
): Generator<string> {
  const { dt, n_intervals } = instance.settings;
  yield "<meandata>";
  for (let interval = first; interval <= last; interval++) {
    // The field's last interval stands for all later times.
    const end = interval === n_intervals - 1 ? FOR_EVER : (interval + 1) * dt;
    yield `<interval begin="${interval * dt}" end="${end}">`;
    for (let edge = 0; edge < instance.tail.length; edge++) {
      const time = weight(edge * n_intervals + interval, edge);
      if (time !== undefined) yield `<edge id="${names.edges.name(edge)}" traveltime="${time}"/>`;
    }
    yield "</interval>";
  }
  yield "</meandata>";
}

async function readCosts({ order, names }: Context, file: Content): Promise<Float64Array> {
  const costs = new Float64Array(order.length).fill(NaN);
  let agent = -1;
  await readOutput(file, (element, attributes) => {
    if (element === "vehicle") agent = indexIn(names.agents, attributes.id, "vehicle");
    else if (element === "route") costs[agent] = numberIn(attributes, "cost");
  });
  const missing = costs.findIndex(Number.isNaN);
  if (missing >= 0) throw new Error(`vehicle "${names.agents.name(missing)}" has no cost`);
  return costs;
}
