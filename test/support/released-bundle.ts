import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { folder, REPO } from "./harness.ts";

/** The path of one of the first release's bundles, unzipped. It gives a real result with no engine run. */
export function releasedBundle(name) {
  const zipped = readFileSync(join(REPO, "test/released/1751f18/bundles", `${name}.tar.gz`));
  return join(folder({ [`${name}.tar`]: gunzipSync(zipped) }), `${name}.tar`);
}
