// `write FOLDER` makes a large events file; `read FOLDER` canonicalises and reads it, in a process of its own.
import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { canonicalBytes } from "../src/canon/form.ts";
import { matsimForm } from "../src/canon/matsim.ts";
import { readEvents, traceOf } from "../src/engines/matsim/events.ts";
import { START_SECONDS } from "../src/engines/matsim/notation.ts";
import { Sources } from "../src/formats/sources.ts";
import { parseDocument } from "../src/scenario/document.ts";
import { loadEquilibrium } from "../src/scenario/equilibrium.ts";
import { fileChunks } from "../src/store/files.ts";
import { withStore } from "../src/store/store.ts";
import { buildInstance } from "../src/substrate/instance.ts";

export interface EventsUsage {
  megabytes: number;
  canonSeconds: number;
  readSeconds: number;
  peakMb: number;
}

// Traffic on a ring road.
const [EDGES, AGENTS, HOPS, HOP_SECONDS, PERIOD] = [2000, 120_000, 28, 20, 3600];
const edgeOf = (agent: number, hop: number): number => (agent * 7 + hop) % EDGES;

function* events(): Generator<string, void> {
  yield '<?xml version="1.0" encoding="utf-8"?>\n<events version="1.0">\n';
  for (let time = 0; time < PERIOD + HOPS * HOP_SECONDS; time++) {
    let text = "";
    const event = (type: string, rest: string): string =>
      (text += `\t<event time="${START_SECONDS + time}.0" type="${type}" ${rest}  />\n`);
    for (let hop = 0; hop <= HOPS; hop++) {
      const depart = time - hop * HOP_SECONDS;
      for (let agent = depart; depart >= 0 && depart < PERIOD && agent < AGENTS; agent += PERIOD) {
        const [left, entered] = [hop - 1, hop].map((at) => `link="e${edgeOf(agent, at)}"`);
        const [person, vehicle] = [`person="v${agent}"`, `vehicle="v${agent}"`];
        if (hop === 0) event("departure", `${person} ${entered} legMode="car"`);
        else event(hop < HOPS ? "left link" : "vehicle leaves traffic", `${left} ${vehicle}`);
        if (hop === HOPS) event("arrival", `${person} ${left} legMode="car"`);
        else event(hop > 0 ? "entered link" : "vehicle enters traffic", `${entered} ${vehicle}`);
      }
    }
    yield text;
  }
  yield "</events>";
}

async function measure(folder: string, file: string): Promise<EventsUsage> {
  const edges = Array.from({ length: EDGES }, (_, i) => ({
    id: `e${i}`,
    tail: `n${i}`,
    head: `n${(i + 1) % EDGES}`,
    fftt: HOP_SECONDS,
    lanes: 1,
  }));
  const flows = [{ origin: "n0", dest: "n1", count: AGENTS, start: 0, every: 0 }];
  const document = parseDocument(JSON.stringify({ engine: "matsim", edges, flows }), "ring.json");
  const { draft } = await loadEquilibrium(document, new Sources());
  const settings = { ...draft.settings, engine_version: "none", semantic_config: "none" };
  const instance = buildInstance({ ...draft, settings });

  return withStore({ store: join(folder, "store") }, async (store) => {
    const started = performance.now();
    const stored = await store.put(canonicalBytes(matsimForm, file, fileChunks(file, statSync(file).size)));
    const canonicalised = performance.now();
    const trace = traceOf(instance, await readEvents(stored.chunks(), instance));
    if (!trace.visitTime!.every((time) => time === HOPS * HOP_SECONDS)) throw new Error("visits were lost");
    return {
      megabytes: stored.size / 1e6,
      canonSeconds: (canonicalised - started) / 1000,
      readSeconds: (performance.now() - canonicalised) / 1000,
      peakMb: process.resourceUsage().maxRSS * 0.001024,
    };
  });
}

const [mode, folder] = process.argv.slice(2);
const file = join(folder, "output_events.xml.gz");
if (mode === "write") await pipeline(events, createGzip({ level: 1 }), createWriteStream(file));
else console.log(JSON.stringify(await measure(folder, file)));
