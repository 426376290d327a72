// The first fetch and unpack of the SUMO wheel from a folder, against sha256sum and unzip.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { forThisPlatform, readLock, strongDigest } from "../../src/fetch/lock.ts";
import { PinFetcher } from "../../src/fetch/pinned.ts";
import { ToolchainFolder } from "../../src/fetch/toolchain-folder.ts";
import { hexOf } from "../../src/hash/digest.ts";
import { withStore } from "../../src/store/store.ts";
import { median, ratio, scratch, Skip, tabenchUsage, timed, type Figure } from "../support.ts";

export default async function run(): Promise<Figure[]> {
  const pin = forThisPlatform((await readLock()).pins.filter(({ toolchain }) => toolchain?.role === "sumo"));
  if (!pin) throw new Skip("no SUMO is pinned for this platform");
  const mirror = scratch();
  mkdirSync(join(mirror, "sha256"));
  const wheel = join(mirror, "sha256", hexOf(strongDigest(pin)!));
  await withStore({ store: scratch() }, async (store) => {
    const { digest } = await new PinFetcher(store, new ToolchainFolder(store), {}).bytes(pin);
    copyFileSync(store.pathOf("objects", digest), wheel);
  });

  const out = join(scratch(), "out");
  const afresh = (measure: () => number): number =>
    median(3, () => {
      rmSync(out, { recursive: true, force: true });
      return measure();
    });
  const bare = afresh(
    () => timed(["sha256sum", wheel]).seconds + timed(["unzip", "-q", wheel, "-d", out]).seconds,
  );
  const env = { TABENCH_MIRROR: mirror, TABENCH_STORE: out, TABENCH_TOOLCHAINS: "" };
  let peakMb = 0;
  const ours = afresh(() => {
    const usage = tabenchUsage(["fetch", "sumo-duaiterate-ref", "--offline"], { env });
    peakMb = Math.max(peakMb, usage.peakMb);
    return usage.seconds;
  });
  return [
    ratio("first fetch and unpack / sha256sum + unzip", ours, bare, { atMost: 1 }),
    { what: "first fetch, peak MB", value: peakMb, atMost: 200 },
  ];
}
