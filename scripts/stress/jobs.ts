// The commands that get interrupted, each with the store that it starts from and the result that it must give.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { packagePath } from "../../src/base/package.ts";
import { forThisPlatform, readLock } from "../../src/fetch/lock.ts";
import { PinFetcher } from "../../src/fetch/pinned.ts";
import { ToolchainFolder } from "../../src/fetch/toolchain-folder.ts";
import { collect, digestOf, hexOf, utf8, type Digest } from "../../src/hash/digest.ts";
import type { Fetched } from "../../src/pipeline/prefetch.ts";
import { withStore } from "../../src/store/store.ts";
import { withFault, type Command, type Rig } from "./rig.ts";

export interface Job {
  name: string;
  /** Each round works on a copy. It holds `World.precious`. */
  store: string;
  command: Command;
  /** The part of a result that must never vary. */
  essence(result: unknown): unknown;
  expected: unknown;
  /** Of an undisturbed run. */
  milliseconds: number;
  writes: number;
}

export interface World {
  /** A certificate that no round may lose. */
  precious: Digest;
  /** A store that holds it. */
  base: string;
  jobs: Job[];
}

/** The diamond with a few cars: a handful of real SUMO runs of a moment each. */
export function tinyBuild(rig: Rig, cars: number): Command {
  const edge = (id: string, tail: string, head: string): object => ({ id, tail, head, fftt: 20, lanes: 1 });
  const scenario = {
    name: `tiny-${cars}`,
    engine: "eclipse-sumo",
    dt: 60,
    n_intervals: 6,
    edges: [edge("a1", "O", "A"), edge("a2", "A", "D"), edge("b1", "O", "B"), edge("b2", "B", "D")],
    flows: [{ origin: "O", dest: "D", count: cars, start: 0, every: 3 }],
  };
  const path = join(rig.root, `tiny-${cars}.json`);
  writeFileSync(path, JSON.stringify(scenario));
  // SUMO is unpacked once. Rounds that unpack have a folder of their own.
  const env = { TABENCH_TOOLCHAINS: TOOLCHAINS };
  return { args: ["build", path, "--iterations", "1"], env };
}

const TOOLCHAINS = process.env.TABENCH_TOOLCHAINS || packagePath(".cache/toolchains");

export function certificateOf(result: unknown): Digest {
  return (result as { certificate: Digest }).certificate;
}

/** With `realWheel`, there is also a job that fetches and unpacks SUMO itself. */
export async function makeWorld(rig: Rig, realWheel: boolean): Promise<World> {
  const base = rig.folder();
  const precious = certificateOf(await rig.run(base, tinyBuild(rig, 8)));
  // Drops the wheel, if that build fetched it: the rounds copy this store.
  await rig.run(base, { args: ["gc", "--max-size", "0"] });
  const jobs: Job[] = [];
  /** Gives the store as the job leaves it. */
  async function add(
    name: string,
    store: string,
    command: Command,
    essence: Job["essence"],
  ): Promise<string> {
    const [after, file, started] = [rig.copyOf(store), join(rig.folder(), "count"), performance.now()];
    const expected = essence(await rig.run(after, withFault(command, "kill", { file })));
    const [milliseconds, writes] = [performance.now() - started, Number(readFileSync(file, "utf8"))];
    assert.ok(writes > 0, `${name} wrote nothing`);
    jobs.push({ name, store, command, essence, expected, milliseconds, writes });
    return after;
  }

  const built = await add("build", base, tinyBuild(rig, 9), certificateOf);
  const bundle = join(rig.root, "bundle.tar");
  await rig.run(built, { args: ["export", "tiny-9", "-o", bundle] });
  await add("import", base, { args: ["import", bundle] }, certificateOf);

  const fetched = (result: unknown): unknown => {
    const { toolchains, files } = result as Fetched;
    return [toolchains.map(({ tree }) => tree), files];
  };
  const supplied = await add("fetch", base, madeUpFetch(rig), fetched);
  rmSync(join(supplied, "toolchains"), { recursive: true });
  await add("unpack", supplied, jobs.at(-1)!.command, fetched);
  if (realWheel) await add("fetch and unpack SUMO", base, await wheelFetch(rig), fetched);

  await rig.run(built, { args: ["gc", "--remove", "tiny-9"] });
  await withStore({ store: built }, async (store) => {
    for (let i = 0; i < 40; i++) await store.put(utf8(`garbage ${i}`));
  });
  await add("gc", built, { args: ["gc", "--max-size", "0"] }, (result) => (result as { kept: unknown }).kept);
  return { precious, base, jobs };
}

function mirrorOf(rig: Rig, files: Uint8Array[]): Record<string, string> {
  const mirror = rig.folder();
  mkdirSync(join(mirror, "sha256"));
  for (const bytes of files) writeFileSync(join(mirror, "sha256", hexOf(digestOf(bytes))), bytes);
  return { TABENCH_MIRROR: mirror, TABENCH_TOOLCHAINS: "" };
}

/** A data file and an archive, small enough to fetch hundreds of times, and large enough to be streamed. */
function madeUpFetch(rig: Rig): Command {
  const noise = (seed: string, size: number): Uint8Array =>
    createHash("shake128", { outputLength: size }).update(seed).digest();
  const data = noise("data", 3_000_000);
  const files = Array.from(
    { length: 12 },
    (_, i) => [`d${i % 3}/f${i}`, noise(`${i}`, 2 ** (i + 10))] as const,
  );
  const archive = zipSync(Object.fromEntries(files), { level: 0 });
  const pin = (name: string, bytes: Uint8Array): object => {
    const about = { name, version: "1", licence: "MIT", platform: "any", sources: [] };
    return { ...about, checksum: digestOf(bytes), size: bytes.length };
  };
  const pins = [pin("data", data), { ...pin("tool", archive), toolchain: { role: "sumo", archive: "zip" } }];
  const lock = join(rig.root, "lock.json");
  writeFileSync(lock, JSON.stringify({ version: 1, pins }));
  return { args: ["fetch", "--offline", "--lock", lock], env: mirrorOf(rig, [data, archive]) };
}

async function wheelFetch(rig: Rig): Promise<Command> {
  const pin = forThisPlatform((await readLock()).pins.filter(({ toolchain }) => toolchain?.role === "sumo"))!;
  const wheel = await withStore({ store: rig.folder() }, async (store) =>
    collect((await new PinFetcher(store, new ToolchainFolder(store), {}).bytes(pin)).chunks()),
  );
  return { args: ["fetch", "sumo-duaiterate-ref", "--offline"], env: mirrorOf(rig, [wheel]) };
}
