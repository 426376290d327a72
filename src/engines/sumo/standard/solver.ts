import type { Step } from "../../../exec/step.ts";
import { submissionOf } from "../../../substrate/demand-gate.ts";
import { frozenField } from "../../../substrate/field.ts";
import type { Routes, Trace } from "../../../substrate/types.ts";
import type { Iterate } from "../../simulator.ts";
import type { Context } from "../context.ts";
import { freeFlowRoutes, reroute } from "./reroute.ts";

/**
 * Simulates with the replay's own options, then moves some agents to their best responses on the field.
 * The more an agent would save, the likelier it moves, so the steps shrink as the gap does.
 */
export async function* swapRoutes(
  { instance, runner }: Context,
  replay: (routes: Routes) => Step<Trace>,
  iterations: number,
): AsyncGenerator<Iterate, void> {
  let next = await freeFlowRoutes(instance);
  for (let iteration = 1; ; iteration++) {
    const routes = next;
    const plans: Iterate["plans"] = () => Promise.resolve(submissionOf(instance, routes));
    // With one iteration there is nothing to choose between, and so nothing to simulate.
    if (iterations === 1) {
      yield { iteration, plans };
      return;
    }
    const label = `simulate ${iteration}/${iterations}`;
    const { value: trace } = await runner.run({ ...replay(routes), label });
    const iterate = { iteration, plans, trace: () => Promise.resolve(trace) };
    if (iteration >= iterations) return void (yield iterate);

    const lot = (agent: number): number => draw(instance.settings.seed, iteration, agent);
    const share = Math.min(0.5, 2 / (iteration + 2));
    next = await reroute(instance, routes, frozenField(instance, routes, trace), trace.measurements, {
      looks: (agent) => lot(agent) < share,
      takes: (agent, saving) => lot(agent) < saving * 2 * share,
    });
    // Only now, so that the next simulation is ready to start while this one is scored.
    yield iterate;
  }
}

/** A number in [0, 1) that depends on its arguments alone. */
function draw(seed: number, iteration: number, agent: number): number {
  return mix(mix(mix(seed) + iteration) + agent) / 2 ** 32;
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
