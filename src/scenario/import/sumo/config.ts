import { getOrInsert } from "../../../base/maps.ts";
import {
  amount,
  flag,
  milliseconds,
  refuse,
  text,
  type Element,
} from "../../../engines/sumo/files/elements.ts";
import { KEPT_OPTION, OPTION_VALUE } from "../../../engines/sumo/native/files.ts";
import type { Sources } from "../../../formats/sources.ts";
import { blameUserXml, readXml } from "../../../formats/xml-reader.ts";
import type { Model } from "../importer.ts";
import type { ImportReport } from "../report.ts";
import { refuseInclude } from "./confine.ts";
import type { Span } from "./departures.ts";

/** The parts of a configuration that a scenario's keys can replace. */
type Replaced = Pick<Config, "network" | "routes" | "additional" | "scale">;

/** What a `.sumocfg` says, or SUMO's defaults. Times are in milliseconds. */
export interface Config extends Span {
  network?: string;
  routes?: string[];
  additional?: string[];
  lookAhead?: number;
  scale?: number;
  scaleSuffix?: string;
  seed?: number;
  mesosim?: boolean;
  junctionControl?: boolean;
  /** `NAME=VALUE`, sorted. */
  options: string[];
}

const SYNONYMS = new Map([
  ["n", "net-file"],
  ["net", "net-file"],
  ["r", "route-files"],
  ["routes", "route-files"],
  ["a", "additional-files"],
  ["additional", "additional-files"],
  ["b", "begin"],
  ["e", "end"],
  ["srand", "seed"],
  ["carfollow.model", "default.carfollowmodel"],
]);

/** The options that name input files, by the scenario's key that replaces each. */
const FILE_OPTIONS = { network: "net-file", routes: "route-files", additional: "additional-files" } as const;

/** Options with which SUMO would move, remove, add or reroute vehicles. A replay drives each whole route as planned. */
const OVERRULED =
  /^(time-to-teleport|collision\.(action|stoptime)|max-depart-delay|random|load-state|ignore-route-errors|device\.(rerouting|routing|driverstate|glosa|toc|bluelight))/;

/** What SUMO fills in from the environment: `${NAME}`, and `~` at the start of a name. */
const VARIABLE = /\$\{(.+?)\}|(?<=^|,)~/g;

/** The files and scale that a configuration takes from environment variables. `new` writes them into the scenario. */
export async function resolveVariables(
  sources: Sources,
  path: string,
  environment: Readonly<Record<string, string | undefined>>,
): Promise<Replaced> {
  const given = await readOptions(sources, path);
  const filled = (name: string): Element | undefined => {
    const option = given.get(name);
    if (!option || !variableIn(option)) return undefined;
    const value = text(option, "value")!.replace(
      VARIABLE,
      (_, variable: string = "HOME") =>
        environment[variable] ?? refuse(option, `uses the variable ${variable}, which is not set. Set it.`),
    );
    return { ...option, attributes: { value } };
  };
  const scale = filled("scale");
  return { ...(await inputFiles(sources, filled)), scale: scale && amount(scale, "value") };
}

/**
 * The options that `replaced` has a key for are not read. The environment never is, so that a scenario
 * means the same wherever it is built.
 */
export async function readConfig(
  sources: Sources,
  path: string,
  replaced: Replaced,
  report: ImportReport,
  model: Model = "meso",
): Promise<Config> {
  const given = await readOptions(sources, path);
  const keyed = Object.entries({ ...FILE_OPTIONS, scale: "scale" }) as [keyof Replaced, string][];
  for (const [key, name] of keyed) if (replaced[key] !== undefined) given.delete(name);
  const option = (name: string): Element | undefined => {
    const element = given.get(name);
    given.delete(name);
    const variable = element && variableIn(element);
    if (!variable) return element;
    const key = keyed.find(([, other]) => other === name)?.[0];
    return refuse(
      element,
      `uses ${variable}, and a build does not read the environment. ` +
        (key ? `Give ${key} under import, as tabench new does.` : "Write its value there."),
    );
  };
  const take = <T>(name: string, read: (element: Element, key: "value") => T): T | undefined => {
    const element = option(name);
    return element && read(element, "value");
  };
  const unlessNegative = (element: Element, key: string): number | undefined =>
    Number(text(element, key)) < 0 ? undefined : milliseconds(element, key);
  const config: Config = {
    ...(await inputFiles(sources, option)),
    begin: take("begin", milliseconds),
    end: take("end", unlessNegative),
    lookAhead: take("route-steps", (element, key) => unlessNegative(element, key) ?? 0),
    scale: take("scale", amount),
    scaleSuffix: take("scale-suffix", text),
    seed: take("seed", amount),
    mesosim: take("mesosim", flag),
    junctionControl: model === "meso" ? take("meso-junction-control", flag) : undefined,
    options: [],
  };
  const ignored = new Map<string, string[]>();
  for (const [name, element] of given) {
    if (!KEPT_OPTION[model].test(name)) {
      getOrInsert(ignored, whyNotKept(name), () => []).push(name);
      continue;
    }
    const value = take(name, text)!;
    if (name === "step-length") config.step = milliseconds(element, "value");
    if (OPTION_VALUE.test(value) && config.step !== 0) config.options.push(`${name}=${value}`);
    else refuse(element, "has a value that SUMO would not take. Correct it.");
  }
  for (const [reason, names] of ignored) report.note("options", `Not used, ${reason}: ${names.join(", ")}.`);
  config.options.sort();
  return config;
}

function whyNotKept(option: string): string {
  if (KEPT_OPTION.micro.test(option)) return "as only the microscopic model takes them";
  if (option.startsWith("meso-")) return "as this model does not take them";
  if (OVERRULED.test(option))
    return "so traffic may differ from your run's, where they move or change vehicles";
  return "as a replay has its own outputs and options";
}

/** Each option under its long name. SUMO takes its value from `value`, `v` or the element's text. */
async function readOptions(sources: Sources, file: string): Promise<Map<string, Element>> {
  const given = new Map<string, Element>();
  let latest: Element | undefined;
  const set = (value: string | undefined): void => {
    if (!latest || !value?.trim()) return;
    given.set(SYNONYMS.get(latest.name) ?? latest.name, { ...latest, attributes: { value } });
  };
  await readXml([await sources.bytes(file)], {
    open(name, attributes, line) {
      latest = { name, attributes, children: [], file, line };
      refuseInclude(latest);
      set(text(latest, "value") ?? text(latest, "v"));
    },
    text: set,
    close: () => (latest = undefined),
  }).catch((error: unknown) => blameUserXml(file, error));
  return given;
}

function variableIn(option: Element): string | undefined {
  return text(option, "value")!.match(VARIABLE)?.[0];
}

async function inputFiles(
  sources: Sources,
  option: (name: string) => Element | undefined,
): Promise<Pick<Config, keyof typeof FILE_OPTIONS>> {
  const files = async (name: string): Promise<string[] | undefined> => {
    const element = option(name);
    if (!element) return undefined;
    const found: string[] = [];
    for (const listed of element.attributes.value!.split(",")) {
      const file = listed.trim();
      const absent = `names ${file}, which is not there. Put it beside the configuration, or correct the name.`;
      if (file) found.push((await sources.find(file, element.file)) ?? refuse(element, absent));
    }
    if (name === FILE_OPTIONS.network && found.length > 1)
      refuse(
        element,
        `names ${found.length} networks, and only one can be read. Merge them with netconvert.`,
      );
    return found;
  };
  return {
    network: (await files(FILE_OPTIONS.network))?.[0],
    routes: await files(FILE_OPTIONS.routes),
    additional: await files(FILE_OPTIONS.additional),
  };
}
