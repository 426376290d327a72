// `npm run stress [-- --seed N --kills N TRIAL...]` interrupts real commands, and checks the store after each. The
// store must be sound and keep its results, a second run must give the same digest, and no process or temporary file
// may be left. The seed fixes the choices, but not the timing.
import { parseArgs } from "node:util";
import "./no-lab.ts";
import { canMount, Rig } from "./stress/rig.ts";
import { Trials } from "./stress/trials.ts";

const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: "1" }, kills: { type: "string", default: "200" } },
  allowPositionals: true,
});
const ALL: Record<string, (trials: Trials) => Promise<string> | string> = {
  // Kills fetch, unpack, build, import and gc with SIGKILL.
  kill: (trials) => trials.kills(Number(values.kills)),
  // Runs several builds beside loops of `gc --max-size 0`.
  crowd: (trials) => trials.crowd(4, 2),
  interrupt: (trials) => trials.interrupts(24),
  full: (trials) => trials.fullDisk(),
  tmpfs: (trials) =>
    canMount() ? trials.smallDisks(4) : "a real full disk: NOT RUN, as `unshare -rm` cannot mount here",
};
const names = positionals.length > 0 ? positionals : Object.keys(ALL);
if (!names.every((name) => Object.hasOwn(ALL, name)))
  throw new Error(`the trials are ${Object.keys(ALL).join(", ")}`);

// After a failure the folder stays, for a look at the store that the message names.
const rig = new Rig();
const trials = await Trials.start(rig, Number(values.seed), { realWheel: names.includes("kill") });
for (const name of names) console.log(`ok  ${await ALL[name](trials)}`);
rig.remove();
