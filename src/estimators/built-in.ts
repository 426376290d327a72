import { sum } from "../base/arithmetic.ts";
import { digestOf, hexOf } from "../hash/digest.ts";
import { LinearModel, wholeFlows, withinBounds } from "./linear-model.ts";
import { sameFlows, type Estimator, type Session } from "./session.ts";

/** Each is a function of the training task and its simulations alone, so an audit can run it again. */
export const BUILT_IN: ReadonlyMap<string, Estimator> = new Map<string, Estimator>([
  ["prior", ({ task }) => Promise.resolve(task.prior)],
  ["least-squares", leastSquares],
  ["refine", refine],
  ["spsa", spsa],
]);

/** A prior that must be scaled below this fills the roads with queues, which take minutes to simulate. */
const LEAST_PLAUSIBLE_SCALE = 0.5;

/**
 * Simulates an estimator's first vector, and beside it the prior, unless that is far too heavy. An estimator
 * that returns the session's best trial is then no worse than either.
 */
async function simulateStart(session: Session, model: LinearModel, start: Float64Array): Promise<void> {
  const { prior } = session.task;
  const rival = model.priorScale() >= LEAST_PLAUSIBLE_SCALE && !sameFlows(prior, start);
  await session.simulate(rival && session.remaining > 1 ? [start, prior] : [start]);
}

/** Weak enough to fit the counts, and it settles the many flows that they leave open. */
const PRIOR_PENALTY = 0.01;

/** The weight of a refining step's distance from the best vector. It doubles after each step that fails. */
const FIRST_WEIGHT = 0.5;

/** Fits the linear model, near the scaled prior. Its simulations only check that fit against the prior's. */
async function leastSquares(session: Session): Promise<Float64Array> {
  const model = await LinearModel.of(session);
  const fitted = fitCounts(session, model);
  if (session.remaining === 0) return fitted;
  await simulateStart(session, model, fitted);
  return session.best.flows;
}

/** Starts from least squares, then corrects the linear model by what the simulator says of the best vector. */
async function refine(session: Session): Promise<Float64Array> {
  const model = await LinearModel.of(session);
  const fitted = fitCounts(session, model);
  if (session.remaining === 0) return fitted;
  await simulateStart(session, model, fitted);
  // Past this weight, no step is as much as one vehicle.
  for (let weight = FIRST_WEIGHT; session.remaining > 0 && weight < 1e4;) {
    const { best } = session;
    const predicted = model.counts(best.flows);
    const target = session.observed.counts.map((count, i) => count - best.counts[i] + predicted[i]);
    const step = model.fit(target, best.flows, weight ** 2);
    if (!session.tried(step)) await session.simulate([step]);
    if (session.best === best) weight *= 2;
  }
  return session.best.flows;
}

function fitCounts({ observed, task }: Session, model: LinearModel): Float64Array {
  const fitted = model.fit(observed.counts, model.scaledPrior(), PRIOR_PENALTY);
  // Rounding and the bounds can spoil a prior that fits already.
  return model.nrmse(fitted) <= model.nrmse(task.prior) ? fitted : task.prior;
}

/** The first perturbation and step, as shares of the mean flow. Chosen on BO4Mob's training day, by the linear model. */
const PERTURBATION = 0.2;
const STEP = 0.4;

/** Spall's exponents for the decay of the two. */
const PERTURBATION_DECAY = 0.101;
const STEP_DECAY = 0.602;

/**
 * Simultaneous perturbation stochastic approximation, from the scaled prior. Each iteration moves every flow
 * up or down at random, simulates that and its mirror image side by side, and steps towards the better one.
 */
async function spsa(session: Session): Promise<Float64Array> {
  const { settings } = session.task;
  const model = await LinearModel.of(session);
  let flows = wholeFlows(model.scaledPrior(), settings);
  if (session.remaining === 0) return flows;
  await simulateStart(session, model, flows);

  // An empty prior has no size of its own, so the counts lend it one.
  const { counts } = session.observed;
  const unit = sum(session.task.prior) > 0 ? sum(flows) / flows.length : sum(counts) / counts.length;
  // One simulation is kept for the last iterate.
  const iterations = Math.floor((session.remaining - 1) / 2);
  const stability = 1 + iterations / 10;
  const slopes: number[] = [];
  for (let k = 0; k < iterations; k++) {
    const signs = randomSigns(settings.seed, k, flows.length);
    const moved = (distance: number): Float64Array => flows.map((flow, i) => flow + distance * signs[i]);
    const reach = Math.max(1, (PERTURBATION * unit) / (k + 1) ** PERTURBATION_DECAY);
    const [up, down] = await session.simulate([reach, -reach].map((by) => wholeFlows(moved(by), settings)));
    const slope = (up.nrmse - down.nrmse) / (2 * reach);
    // The gain is set by the slopes so far, as one slope alone may be near zero by chance.
    slopes.push(slope ** 2);
    const typical = Math.sqrt(sum(slopes) / slopes.length);
    const gain = STEP * unit * (stability / (k + stability)) ** STEP_DECAY;
    if (typical > 0) flows = withinBounds(moved((-gain * slope) / typical), settings);
  }
  const last = wholeFlows(flows, settings);
  if (session.remaining > 0 && !session.tried(last)) await session.simulate([last]);
  return session.best.flows;
}

/** Signs from the bits of SHA-256, so a seed gives the same ones everywhere. */
function randomSigns(seed: number, iteration: number, length: number): Int8Array {
  const signs = new Int8Array(length);
  let hex = "";
  for (let i = 0; i < length; i++) {
    if (i % 64 === 0) hex = hexOf(digestOf(`spsa;${seed};${iteration};${i}`));
    signs[i] = hex[i % 64] < "8" ? -1 : 1;
  }
  return signs;
}
