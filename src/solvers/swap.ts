// The default solver. Between simulations, agents swap routes one at a time on a forecast that allows for each move.
import { sum } from "../base/arithmetic.ts";
import { allDone, lazy } from "../base/async.ts";
import type { Trial } from "../certify/equilibrium/trial.ts";
import { freeFlowRoutes, lookForBetter } from "../certify/reroute.ts";
import { frozenField } from "../substrate/field.ts";
import { gridlockSeconds } from "../substrate/limits.ts";
import type { Instance } from "../substrate/types.ts";
import { Forecast } from "./forecast.ts";
import { RouteChoices } from "./route-choices.ts";
import { firstRoutes, Simulations, type Simulation } from "./simulations.ts";
import type { Brief, Solution } from "./solver.ts";
import { TrackRecord } from "./track-record.ts";

/** Rounds of searching and swapping on the queue model alone, before the first simulation. */
const DRY_ROUNDS = 5;
/** One agent in this many searches the forecast in a round. The others copy what it finds. */
const SCOUTS = 4;
/** The share of its cost that a move must save: before the first simulation, and in each of a round's two sweeps. */
const DRY_SAVING = 0.005;
const SAVINGS = [0.02, 0.002];
/**
 * Until this many days have been seen, the routes change fast and a round is one day. Then it is two, side by side.
 * That never follows `--jobs`, so the plans do not either.
 */
const SINGLE_DAYS = 4;
/** With n days seen, a day's weight in the running means is MEMORY / (n + MEMORY), but at least LEAST_WEIGHT. */
const MEMORY = 2;
const LEAST_WEIGHT = 0.1;
/**
 * If the forecast's premium alone leaves a gap of this much, the equilibrium has jams in it, and the premium is dropped.
 * The second round decides, so that the cautious routes have a rating and can still be handed in.
 */
const MOST_CAUTION = 0.01;
/** Blocked vehicles first teleport after this share of the time that makes a gridlock. */
const LEAST_PATIENCE = 1 / 8;
/** A day is jammed if it has this many teleports for each agent. */
const JAMMED = 0.01;

export async function solve(trial: Trial, brief: Brief): Promise<Solution> {
  const { instance, workspace } = trial;
  const { jobs } = workspace;
  const simulations = new Simulations(trial, brief.iterations);
  const forecast = new Forecast(instance);
  const choices = new RouteChoices(instance, await firstRoutes(trial, brief), forecast);
  const record = new TrackRecord();
  const allowed = brief.maxGap === null ? null : brief.maxGap * (await freeFlowTrip(trial));
  const draws = instance.settings.draws! * Math.max(1, instance.settings.seed_list.length);

  for (let round = 0; !brief.start && round < DRY_ROUNDS; round++) {
    await jobs.mainThread(async () => {
      await scout(instance, choices, forecast, round);
      await choices.sweep(DRY_SAVING);
    });
  }

  // Given routes may be good already, so they are first driven as a certificate would drive them.
  let patience = brief.start ? 1 : LEAST_PATIENCE;
  let scoreLast = (): Promise<void> => Promise.resolve();
  for (let round = 0; simulations.left > 0; round++) {
    const seen = brief.iterations - simulations.left;
    const early = seen < SINGLE_DAYS;
    const count = early && !brief.start ? 1 : Math.min(2, simulations.left);
    const routes = choices.routes();
    const teleportAfter = Math.ceil(patience * gridlockSeconds(instance.settings));
    const days = await allDone(
      Array.from({ length: count }, async () => {
        const simulation = await simulations.run(routes, { teleportAfter, meanwhile: scoreLast });
        return { ...simulation, field: frozenField(simulation.day, routes, simulation.trace) };
      }),
    );
    // A long red light makes an impatient vehicle teleport too, so only a jam at full patience is taken for one.
    patience = patience === 1 && days.some(isJammed) ? LEAST_PATIENCE : Math.min(1, 2 * patience);

    await jobs.mainThread(async () => {
      const weight = Math.max(count * LEAST_WEIGHT, (count * MEMORY) / (seen + count * MEMORY));
      choices.observe(days, weight);
      // A censored day gets no search, and so offers no routes.
      if (early || !record.isScored) await scout(instance, choices, forecast, round);
      const mayDrop = round === 1 && forecast.hasPremium;
      if (mayDrop && choices.costOfCaution() > MOST_CAUTION * meanTrip(days[0])) forecast.dropPremium();
      // Those with most to gain go first, so that fewer have to move.
      for (const least of SAVINGS) await choices.sweep(least);
    });

    // These days are scored while the next ones run, and their best responses join the round after.
    scoreLast = lazy(async () => {
      const verdicts = [];
      for (const { field, ...simulation } of days) {
        const { censor, metrics } = await simulations.score(simulation, {
          field,
          onWalk: (agent, { walk, hops }) => choices.offer(agent, walk, hops),
        });
        verdicts.push({ censor, metrics });
      }
      record.add(routes, verdicts);
    });
    if (allowed === null) continue;
    await scoreLast();
    if (record.excessBound(draws) <= allowed) return simulations.solution(routes);
  }
  await scoreLast();
  return simulations.solution(record.betterRoutes ?? choices.routes());
}

/** Offers some agents their best routes on the forecast. Each round has its own. */
async function scout(
  instance: Instance,
  choices: RouteChoices,
  forecast: Forecast,
  round: number,
): Promise<void> {
  const looks = (agent: number): boolean => agent % SCOUTS === round % SCOUTS;
  await lookForBetter(instance, choices.routes(), forecast.field(true), undefined, looks, (agent, walk) =>
    choices.offer(agent, walk, walk.length),
  );
}

function isJammed({ trace: { arrival, teleports = 0 } }: Simulation): boolean {
  return teleports >= JAMMED * arrival.length || arrival.some(Number.isNaN);
}

/** In seconds. It is NaN if an agent never arrived. */
function meanTrip({ trace: { experienced } }: Simulation): number {
  return sum(experienced) / experienced.length;
}

/** The mean trip on empty roads, in seconds. `--max-gap` is a share of a mean trip that traffic makes longer. */
async function freeFlowTrip({ instance, workspace }: Trial): Promise<number> {
  const { items } = await workspace.jobs.mainThread(() => freeFlowRoutes(instance));
  return items.reduce((total, edge) => total + instance.data.edges.fftt[edge], 0) / instance.origin.length;
}
