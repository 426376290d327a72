import { FaultError } from "../../base/errors.ts";
import { STDOUT, type RunDigest, type Runner, type Step } from "../../exec/step.ts";
import type { ChosenToolchain, Toolchain } from "../../fetch/toolchain.ts";
import { collectText } from "../../hash/digest.ts";
import type { Draft, EngineIdentity } from "../engine.ts";
import { semanticConfig } from "./options.ts";
import type { SumoPrograms } from "./program.ts";

/** Stands for the version of an added folder whose listing shows none. Its tree, in the instance hash, identifies it. */
const UNSTATED = "unpinned";

export async function identify({ settings, native }: Draft, sumo: ChosenToolchain): Promise<EngineIdentity> {
  return {
    engine_version: await versionOf(sumo),
    semantic_config: semanticConfig(settings, native !== undefined),
  };
}

/** The version that an instance records. It is the pin's or the listing's, since an instance is hashed with no engine. */
export async function versionOf(sumo: ChosenToolchain): Promise<string> {
  if (sumo.pin) return sumo.pin.version;
  for (const { path } of (await sumo.tree()).entries) {
    const version = /^eclipse_sumo-([\w.]+)\.dist-info\//.exec(path)?.[1];
    if (version) return version;
  }
  return UNSTATED;
}

/** G0. A pin's checksum vouches for its version; an added SUMO is asked. Gives the runs that it made. */
export async function checkVersion(
  wanted: string,
  { node: { pin } }: Toolchain,
  programs: SumoPrograms,
  runner: Runner,
): Promise<RunDigest[]> {
  const asked = pin ? undefined : await runner.run(versionStep(programs));
  const version = pin?.version ?? asked?.value;
  if (version !== wanted && (pin || wanted !== UNSTATED)) {
    throw new FaultError(
      `G0: the instance is for SUMO ${wanted}, and the toolchain is SUMO ${version}. Use a whole SUMO ${wanted}.`,
    );
  }
  return asked ? [asked.run] : [];
}

function versionStep(programs: SumoPrograms): Step<string> {
  return programs("sumo", {
    label: "read SUMO's version",
    arguments: ["--version"],
    inputs: {},
    outputs: [STDOUT],
    async read(outputs) {
      const banner = await collectText(outputs[STDOUT].chunks());
      const version = /^Eclipse SUMO sumo (?:Version )?([\w.+-]+)/m.exec(banner)?.[1];
      if (version === undefined) throw new Error("sumo --version names no version");
      return version;
    },
  });
}
