// The files that SUMO's own tools need to work on an instance, in the user's ids. No certificate rests on them.
import type { Runner } from "../../exec/step.ts";
import type { Toolchains } from "../../fetch/toolchain.ts";
import { xml, xmlFile } from "../../formats/xml-writer.ts";
import type { Content } from "../../hash/digest.ts";
import type { Instance } from "../../substrate/types.ts";
import { departureOrder } from "../ordering.ts";
import { compileStep, NETWORK } from "./compile.ts";
import { tripsFile } from "./context.ts";
import { userNames, type Names } from "./names.ts";
import { NATIVE } from "./native/files.ts";
import { nativeSurroundings } from "./native/surroundings.ts";
import { replayArguments } from "./options.ts";
import { sumoPrograms } from "./program.ts";
import { compiledSurroundings, type Surroundings } from "./standard/surroundings.ts";

const TRIPS = "trips.xml";
const ROUTES = "routes.rou.xml";

export async function userFiles(
  instance: Instance,
  toolchains: () => Promise<Toolchains>,
  runner: Runner,
): Promise<Record<string, Content>> {
  const { native } = instance.data;
  const names = userNames(instance);
  const around = await surroundingsOf(instance, names);
  const network =
    native?.[NATIVE.network] ??
    (await runner.run(compileStep(instance, names, await sumoPrograms((await toolchains()).sumo)))).value;
  const definitions = Object.keys(around.definitions).join(",");
  const common = ["--net-file", NETWORK, ...(definitions ? ["--additional-files", definitions] : [])];
  return {
    [NETWORK]: network,
    ...around.definitions,
    ...around.traffic,
    [TRIPS]: tripsFile({ instance, names, order: departureOrder(instance) }, around),
    "route.duarcfg": configuration([
      ...[...common, "--route-files", TRIPS, "--output-file", ROUTES, "--junction-taz"],
      // SUMO would refuse to define the types twice, so they stay out of the routes.
      ...["--vtype-output", "NUL", "--xml-validation", "never"],
    ]),
    "replay.sumocfg": configuration([
      ...[...common, "--route-files", [ROUTES, ...Object.keys(around.traffic)].join(","), "--junction-taz"],
      ...[...replayArguments(instance), ...around.options],
    ]),
  };
}

async function surroundingsOf(instance: Instance, names: Names): Promise<Surroundings> {
  if (instance.data.native) return nativeSurroundings(instance);
  if (instance.settings.profile === "standard") return compiledSurroundings(instance, names);
  return { definitions: {}, traffic: {}, options: [], caveats: [] };
}

/** A command line as a configuration file. An option is `--name value`, `--name=value`, or `--name` for true. */
function configuration(words: readonly string[]): Content {
  const options = words.flatMap((word, at) => {
    if (!word.startsWith("--")) return [];
    const [name, ...joined] = word.slice(2).split("=");
    const next = words[at + 1]?.startsWith("--") === false ? words[at + 1] : "true";
    return xml`\t<${name} value="${joined.length > 0 ? joined.join("=") : next}"/>`;
  });
  return xmlFile(["<configuration>", ...options, "</configuration>"]);
}
