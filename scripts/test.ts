// Runs the test files whose paths hold any of the arguments. With none, it runs all but the slow ones, which are
// named *.slow.test.ts. Node 20's runner has no globs.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

const filters = process.argv.slice(2);
const files = readdirSync("test", { recursive: true, encoding: "utf8" })
  .map((path) => join("test", path))
  .filter((path) => path.endsWith(".test.ts"))
  .filter((path) =>
    filters.length === 0 ? !path.includes(".slow.") : filters.some((filter) => path.includes(filter)),
  )
  .sort();
if (files.length === 0) throw new Error(`no test file matches ${filters.join(" or ")}`);

mkdirSync(".cache", { recursive: true });
const options = [
  "--import=tsx",
  "--test",
  ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
  // CI reads this one, to see what was skipped.
  ...["--test-reporter=tap", "--test-reporter-destination=.cache/test.tap"],
  `--test-concurrency=${availableParallelism()}`,
];
process.exitCode = spawnSync(process.execPath, [...options, ...files], { stdio: "inherit" }).status ?? 1;
