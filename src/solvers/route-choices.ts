// Each agent's few good routes, and the sweeps that move agents between them one at a time.
import { setImmediate as nextTurn } from "node:timers/promises";
import { getOrInsert } from "../base/maps.ts";
import { departureOrder } from "../engines/ordering.ts";
import { tripKey } from "../substrate/reach.ts";
import { rowOf, rowsFrom } from "../substrate/rows.ts";
import { TurnPrices } from "../substrate/search/turn-prices.ts";
import type { FrozenField, Instance, Routes } from "../substrate/types.ts";
import { intervalOf } from "../substrate/visits.ts";
import type { Forecast, Observation } from "./forecast.ts";

/** The routes that an agent keeps after a sweep, its own among them. */
const KEPT = 4;
/** However much an agent's trip varies from day to day, it moves to save this share of it. */
const SURE_SAVING = 0.2;
/** Agents between two chances for a signal to be heard. */
const TURN = 16_384;

interface Choice {
  /** Equal routes are one array. */
  route: Int32Array;
  /** In seconds, as it was last priced. */
  cost: number;
  /** Seconds that the route takes this agent beyond the forecast, which knows nothing of vehicles or turns. */
  bias: number;
  /** The days on which that was measured. */
  days: number;
}

export class RouteChoices {
  readonly #forecast: Forecast;
  readonly #depart: readonly number[];
  readonly #order: Int32Array;
  /** By agent, the one who makes the same trip just before it. The first has itself. */
  readonly #leader: Int32Array;
  /** By agent. The first is the route that it drives. */
  readonly #choices: Choice[][];
  /** By agent, the running mean of the seconds by which its trip differed from the forecast. */
  readonly #luck: Float64Array;
  readonly #known = new Map<string, Int32Array>();

  /** Puts every agent on its route in the forecast. */
  constructor(instance: Instance, routes: Routes, forecast: Forecast) {
    this.#forecast = forecast;
    this.#depart = instance.data.agents.depart;
    this.#order = departureOrder(instance);
    this.#leader = new Int32Array(this.#depart.length);
    this.#choices = this.#depart.map(() => []);
    this.#luck = new Float64Array(this.#depart.length);
    const latest = new Map<string, number>();
    for (const agent of this.#order) {
      const trip = tripKey(instance, agent);
      this.#leader[agent] = latest.get(trip) ?? agent;
      latest.set(trip, agent);
      const route = rowOf(routes, agent);
      this.offer(agent, route, route.length);
      forecast.add(route, this.#depart[agent], 1);
    }
  }

  routes(): Routes {
    return rowsFrom(this.#choices.map((choices) => choices[0].route));
  }

  /** Lets an agent consider the first `hops` edges of a walk in the next sweep. */
  offer(agent: number, walk: ArrayLike<number>, hops: number): void {
    for (const { route } of this.#choices[agent]) {
      if (route.length !== hops) continue;
      let hop = 0;
      while (hop < hops && route[hop] === walk[hop]) hop++;
      if (hop === hops) return;
    }
    const edges: number[] = [];
    for (let hop = 0; hop < hops; hop++) edges.push(walk[hop]);
    this.#append(
      agent,
      getOrInsert(this.#known, edges.join(), () => new Int32Array(edges)),
    );
  }

  /**
   * Blends days into the forecast, which together get `weight`. Where the method prices each driver's own speeds and
   * red lights, each choice's cost is blended with those prices too.
   */
  observe(days: readonly Observation[], weight: number): void {
    this.#choices.forEach(([own], agent) => {
      const expected = this.#price(agent, own, false);
      let missed = 0;
      // An agent that never arrived has no time, and no reason to stay on its route.
      for (const { trace } of days) missed += Math.abs(trace.experienced[agent] - expected) || 0;
      this.#luck[agent] += weight * (missed / days.length - this.#luck[agent]);
    });
    const pricers = days.flatMap(({ day, field }) => driverPricer(day, field) ?? []);
    if (pricers.length === 0) return this.#forecast.observe(days, weight);
    this.#choices.forEach((choices, agent) => {
      for (const choice of choices) choice.cost = this.#price(agent, choice, false);
    });
    this.#forecast.observe(days, weight);
    this.#choices.forEach((choices, agent) => {
      for (const choice of choices) {
        const forecast = this.#price(agent, choice, false);
        const expected = choice.days === 0 ? forecast : choice.cost;
        let measured = 0;
        for (const price of pricers) measured += price(agent, choice.route) / days.length;
        choice.days += days.length;
        // The forecast counts as one day's evidence on a new choice.
        const trust = Math.max(weight, days.length / (choice.days + 1));
        choice.bias += expected + trust * (measured - expected) - forecast;
      }
    });
  }

  /**
   * In order of departure, each agent takes its cheapest route if that saves more than `least` of its cost, and more
   * than its trip varies by luck: moves that chase luck only stir the traffic. The forecast hears of each move at once,
   * so those who follow see the queue that it made or eased.
   */
  async sweep(least: number): Promise<void> {
    for (let at = 0; at < this.#order.length; at++) {
      this.#choose(this.#order[at], least);
      if (at % TURN === TURN - 1) await nextTurn();
    }
  }

  /** The seconds that an agent could save on average, if it were not for the forecast's premium. */
  costOfCaution(): number {
    const saving = (agent: number, cautious: boolean): number => {
      const costs = this.#choices[agent].map((choice) => this.#price(agent, choice, cautious));
      return costs[0] - Math.min(...costs);
    };
    let total = 0;
    for (const agent of this.#order) total += saving(agent, false) - saving(agent, true);
    return total / this.#order.length;
  }

  #choose(agent: number, least: number): void {
    const ahead = this.#choices[this.#leader[agent]][0].route;
    if (!this.#choices[agent].some(({ route }) => route === ahead)) this.#append(agent, ahead);
    const choices = this.#choices[agent];
    if (choices.length === 1) return;

    const own = choices[0];
    let best = own;
    for (const choice of choices) {
      choice.cost = this.#price(agent, choice);
      if (choice.cost < best.cost) best = choice;
    }
    const saving = own.cost - best.cost;
    const needed = Math.max(least * own.cost, Math.min(this.#luck[agent], SURE_SAVING * own.cost));
    if (saving > needed) {
      this.#move(agent, best);
      // An agent's own vehicle makes any route that it is on look worse. The mean of both views cancels that.
      const savingAfter = this.#price(agent, own) - this.#price(agent, best);
      if ((saving + savingAfter) / 2 <= needed) this.#move(agent, own);
    }
    while (choices.length > KEPT) {
      let worst = 1;
      for (let at = 2; at < choices.length; at++) if (choices[at].cost > choices[worst].cost) worst = at;
      choices.splice(worst, 1);
    }
  }

  #append(agent: number, route: Int32Array): void {
    const choices = this.#choices[agent];
    // `push` would reserve room for sixteen more, for each of a million agents.
    this.#choices[agent] = choices.concat([{ route, cost: 0, bias: choices[0]?.bias ?? 0, days: 0 }]);
  }

  #price(agent: number, { route, bias }: Choice, cautious = true): number {
    return this.#forecast.price(route, this.#depart[agent], cautious) + bias;
  }

  #move(agent: number, choice: Choice): void {
    const choices = this.#choices[agent];
    const own = choices[0];
    this.#forecast.add(own.route, this.#depart[agent], -1);
    this.#forecast.add(choice.route, this.#depart[agent], 1);
    choices[choices.indexOf(choice)] = own;
    choices[0] = choice;
  }
}

/** What a route would have cost an agent on a day, if its field prices each driver. */
function driverPricer(
  { data, settings }: Instance,
  { driving, originWait }: FrozenField,
): ((agent: number, route: Int32Array) => number) | undefined {
  if (!driving) return undefined;
  const prices = new TurnPrices(driving);
  return (agent, route) => {
    const depart = data.agents.depart[agent];
    const wait = originWait[route[0] * settings.n_intervals + intervalOf(settings, depart)];
    prices.setAgent(agent);
    return prices.arrival(route, route.length, depart + wait) - depart;
  };
}
