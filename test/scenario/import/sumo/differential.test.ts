// Our agents against the vehicles that the real SUMO inserts, on random route files and configurations.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import fc from "fast-check";
import { withoutSumo } from "../../../support/toolchain.ts";
import { ENDS, imported, insertedBySumo, plansOf, routes, sumocfg } from "./support.ts";

/** `TABENCH_DEMAND_CASES=2000` makes a longer search. */
const CASES = Number(process.env.TABENCH_DEMAND_CASES ?? 40);

const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, arbitrary);
const between = (min, max) => fc.noBias(fc.integer({ min, max }));
/** Round times meet each other and the steps. The others fall between. */
const seconds = (max) =>
  fc.oneof(
    between(0, max / 10).map((tens) => tens * 10),
    between(0, max),
    between(0, max * 1000).map((thousandths) => thousandths / 1000),
  );
const scale = fc.oneof(
  fc.constantFrom(0.5, 2, 3, 1.5, 0.1, 0),
  between(1, 3000).map((thousandths) => thousandths / 1000),
);

const rate = fc.oneof(
  fc.record({ period: seconds(60).map((time) => time + 3) }),
  fc.record({ vehsPerHour: between(20, 900) }),
  fc.record({ perHour: between(200, 9000).map((tenths) => tenths / 10) }),
);

const element = fc.record({
  kind: fc.constantFrom("flow", "flow", "flow", "trip", "trip", "vehicle", "vehicle", "person", "personFlow"),
  file: fc.constantFrom(0, 0, 0, 1, 1, 2),
  time: seconds(700),
  clock: fc.boolean(),
  atBegin: rarely(rarely(fc.constantFrom("begin", "unsaid"))),
  length: maybe(seconds(300), 4),
  number: between(0, 12),
  rate: maybe(rate, 3),
  interval: rarely(fc.constant(true)),
  wrapper: rarely(fc.constantFrom("flows", "routes", "group")),
  type: maybe(fc.constantFrom("a", "b", "mix", "heir")),
  route: fc.constantFrom("named", "inline", "drawn", "ends"),
  misplaced: rarely(rarely(seconds(700))),
});

const scenario = fc.record({
  elements: fc.array(element, { minLength: 1, maxLength: 30, size: "max" }),
  typeScales: fc.tuple(maybe(scale), maybe(scale), rarely(scale)),
  options: fc.record({
    begin: maybe(seconds(300)),
    end: maybe(seconds(700).map((time) => time + 310)),
    scale: maybe(scale.filter((value) => value > 0)),
    "scale-suffix": rarely(fc.constant("_")),
    "step-length": rarely(fc.constantFrom(0.5, 0.3, 2)),
    "route-steps": rarely(fc.constantFrom(0, 1, 50, 1000)),
  }),
});

const attributes = (values) =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${value}"`)
    .join("");

const onClock = (time) => new Date(Math.round(time * 1000)).toISOString().slice(11, 23);

/** One element as XML. It keeps to what SUMO accepts: a flow ends after it begins, and within a few minutes. */
function written(given, id, options) {
  const { kind, time, clock, atBegin, number, rate, wrapper, type, route } = given;
  const wrapped = (text) => (wrapper ? `<${wrapper}>${text}</${wrapper}>` : text);
  const show = (value) => (clock ? onClock(value) : value.toFixed(3));
  // SUMO waits for ever for a person if its begin is no multiple of its step.
  if (kind.startsWith("person") && (options.begin ?? 0) % (options["step-length"] ?? 1) !== 0) return "";
  if (kind === "person") return `<person id="${id}" depart="${time}"><walk edges="-in#0"/></person>`;
  if (kind === "personFlow") {
    return `<personFlow id="${id}" begin="${time}" number="2" end="${time + 80}"><walk edges="-in#0"/></personFlow>`;
  }
  const byEnds = kind === "trip" || (kind === "flow" && route === "ends");
  const way = byEnds
    ? ` ${ENDS}`
    : route === "inline"
      ? ""
      : ` route="${route === "drawn" ? "drawn" : "named"}"`;
  const tag = (times) =>
    `<${kind}${attributes({ id, type, ...times })}${way}>${way ? "" : '<route edges="road out[1]"/>'}</${kind}>`;
  // depart="begin" is left out. SUMO can hold such a vehicle back until another departs, and we do not copy that.
  if (kind !== "flow") return wrapped(tag({ depart: show(time) }));

  const start = atBegin && !given.interval ? (options.begin ?? 0) : time;
  const begin = atBegin ? { begin: "begin", unsaid: undefined }[atBegin] : show(time);
  const end = show(start + (given.length ?? 100));
  if (given.interval) {
    const flow = tag({ ...rate, number: !rate || given.length === undefined ? number : undefined });
    return wrapped(`<interval begin="${show(time)}" end="${end}">${wrapped(flow)}</interval>`);
  }
  const endsWithRun = given.length === undefined && options.end >= start;
  if (endsWithRun) return wrapped(tag({ begin, ...rate, number: !rate || clock ? number : undefined }));
  if (given.length === undefined && rate && options.end === undefined)
    return wrapped(tag({ begin, ...rate, number }));
  return wrapped(tag({ begin, end, ...(rate ?? { number }) }));
}

function filesOf({ elements, typeScales: [a, b, byDefault], options }) {
  const lines = [[], [], []];
  const place = ({ misplaced, atBegin, interval, time, kind }) =>
    misplaced ?? (atBegin && !interval && kind === "flow" ? 0 : time);
  for (const [i, given] of elements.toSorted((x, y) => place(x) - place(y)).entries()) {
    lines[given.file].push(written(given, `e${i}`, options));
  }
  // Vehicles are tiny, so that none is still waiting for room at the configuration's end.
  const type = (id, more) => `<vType${attributes({ id, length: 0.01, minGap: 0, ...more })}/>`;
  // With no end SUMO stops once nothing is pending, even if a scale has only thinned out what it has read so far.
  if (options.end === undefined) lines[2].push(`<trip id="last" type="kept" depart="900" ${ENDS}/>`);
  const definitions = [
    type("DEFAULT_VEHTYPE", { scale: byDefault }),
    type("a", { scale: a }),
    type("b", { scale: b }),
    type("heir", { refId: "a" }),
    type("kept", { scale: Math.ceil(1 / (options.scale ?? 1)) }),
    `<vTypeDistribution id="mix" vTypes="b">${type("c", { scale: b })}</vTypeDistribution>`,
    '<route id="named" edges="-in#0 road"/>',
    '<routeDistribution id="drawn" routes="named"><route edges="-in#0 road" probability="2"/></routeDistribution>',
  ];
  return {
    "run.sumocfg": sumocfg({
      "route-files": "0.rou.xml,1.rou.xml",
      "additional-files": "2.add.xml",
      ...options,
    }),
    "0.rou.xml": routes(...lines[0]),
    "1.rou.xml": routes(...lines[1]),
    "2.add.xml": `<additional>\n${[...definitions, ...lines[2]].join("\n")}\n</additional>`,
  };
}

const line = (id, depart, type, first, last) =>
  `${id} ${depart} ${type === "c" || type === "b" ? "b or c" : type} ${first} ${last}`;

describe("the demand that the real SUMO inserts", { skip: withoutSumo }, () => {
  test("is our agents, by id, time, type and ends, and its output is their plans", async () => {
    let compared = 0;
    const property = fc.asyncProperty(scenario.map(filesOf), async (files) => {
      const { vehicles, output } = await insertedBySumo(files);
      if (vehicles.length === 0) return assert.rejects(imported(files), /nothing to certify/);
      const data = await imported(files);
      const { id, depart, first_edge, last_edge } = data.agents;
      const types = (await data.native("agent-types.txt")).split("\n");
      assert.deepEqual(
        id.map((_, i) => line(id[i], depart[i], types[i], first_edge[i], last_edge[i])).sort(),
        vehicles.map(({ id, depart, type, edges }) => line(id, depart, type, edges[0], edges.at(-1))).sort(),
      );
      compared += id.length;
      // SUMO writes the word, and no time, for every vehicle of a flow that has begin="begin".
      if (output.includes('depart="begin"')) return;
      const plans = await plansOf(output, data);
      const timed = (ids, times) => ids.map((name, i) => `${name} ${times[i]}`).sort();
      assert.deepEqual(timed(plans.agent, plans.depart), timed(id, depart));
    });
    await fc.assert(property, { seed: 16, numRuns: CASES });
    assert.ok(compared > 20 * CASES, `only ${compared} vehicles were compared`);
  });

  // The types and routes are told apart by name and by last edge.
  const MEMBERS = [
    '<vType id="a" probability="9"/><vType id="b"/><vType id="c"/>',
    '<route id="x" edges="-in#0" probability="9"/><route id="y" edges="-in#0 road"/>',
  ];
  const flow = (more) => `<flow id="f" end="20000" number="2000" ${more}/>`;
  const drawn = flow('route="d"');
  const typed = flow('type="t" route="x"');
  const random = (more) => `<flow id="f" begin="0" route="x" ${more}/>`;
  const RANDOM = {
    "routes listed by id": [`<routeDistribution id="d" routes="x y"/>${drawn}`],
    "routes listed with probabilities, and inside": [
      `<routeDistribution id="d" routes="x y" probabilities="3"><route edges="road out[1]" probability="2"/></routeDistribution>${drawn}`,
    ],
    "routes by refId": [
      `<routeDistribution id="d"><route refId="x"/><route refId="y" probability="3"/></routeDistribution>${drawn}`,
    ],
    "types listed by id": [`<vTypeDistribution id="t" vTypes="a b c" probabilities="4"/>${typed}`],
    "a distribution of distributions": [
      `<vTypeDistribution id="u" vTypes="a b"/><vTypeDistribution id="t" vTypes="u c"/>${typed}`,
    ],
    "types and routes together": [
      `<vTypeDistribution id="t" vTypes="b c"/><routeDistribution id="d" routes="x y"/>${flow('type="t" route="d"')}`,
    ],
    "many flows of under one vehicle": [
      Array.from(
        { length: 1000 },
        (_, i) => `<flow id="f${i}" end="3000" probability="0.0001" route="x"/>`,
      ).join(""),
    ],
    "a scaled flow by probability": [random('end="20000" probability="0.1"'), { scale: 0.5, begin: 5000 }],
    "a scaled Poisson flow": [random('end="10000" period="exp(0.05)"'), { scale: 2.5, begin: 3000 }],
    "a number by probability": [random('number="2000" probability="0.2"'), { scale: 0.5, begin: 3000 }],
    "a number by Poisson": [random('number="1000" period="exp(0.1)"'), { scale: 1.5, begin: 3000 }],
  };
  for (const [name, [demand, options]] of Object.entries(RANDOM)) {
    test(`has our shares, within chance, for ${name}`, async () => {
      const files = {
        "run.sumocfg": sumocfg({ "route-files": "d.rou.xml", ...options }),
        "d.rou.xml": routes(...MEMBERS, demand),
      };
      const [{ vehicles }, { agents, native }] = [await insertedBySumo(files), await imported(files)];
      const types = (await native("agent-types.txt")).split("\n");
      const ours = agents.id.map((_, i) => `${types[i]} to ${agents.last_edge[i]}`);
      const theirs = vehicles.map(({ type, edges }) => `${type} to ${edges.at(-1)}`);
      for (const kind of new Set([...ours, ...theirs])) {
        const [mean, seen] = [ours, theirs].map((all) => all.filter((other) => other === kind).length);
        // Four standard deviations of a Poisson count.
        assert.ok(Math.abs(seen - mean) <= 4 * Math.sqrt(mean), `${kind}: ${mean} against SUMO's ${seen}`);
      }
    });
  }
});
