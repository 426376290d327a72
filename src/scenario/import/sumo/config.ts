import { dirname, isAbsolute, join } from "node:path";
import { unescape } from "node:querystring";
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
import type { ImportReport } from "../report.ts";
import { readUserFile } from "./confine.ts";

/** What a scenario file says under `import`. It overrides the configuration. */
export interface SumoKeys extends Pick<Config, "network" | "routes" | "additional" | "scale"> {
  format: "sumo";
  config?: string;
  via?: "keep" | "ignore";
  unroutable?: "drop";
}

/** What a `.sumocfg` says, or SUMO's defaults. Times are in milliseconds. */
export interface Config {
  network?: string;
  routes?: string[];
  additional?: string[];
  begin?: number;
  end?: number;
  scale?: number;
  seed?: number;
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
]);

export async function readConfig(sources: Sources, path: string, report: ImportReport): Promise<Config> {
  const given = new Map<string, Element>();
  const collect = (element: Element): void => {
    const value = text(element, "value") ?? text(element, "v");
    if (value) given.set(SYNONYMS.get(element.name) ?? element.name, { ...element, attributes: { value } });
    element.children.forEach(collect);
  };
  await readUserFile(sources, path, collect);

  const take = <T>(name: string, read: (element: Element, key: "value") => T): T | undefined => {
    const element = given.get(name);
    given.delete(name);
    return element && read(element, "value");
  };
  const files = async (name: string): Promise<string[] | undefined> => {
    const element = given.get(name);
    const names = take(name, text)?.split(",") ?? [];
    const found: string[] = [];
    for (const file of names.map((part) => part.trim())) {
      if (file) found.push(await locate(sources, element!, file));
    }
    return element && found;
  };
  const config: Config = {
    network: (await files("net-file"))?.[0],
    routes: await files("route-files"),
    additional: await files("additional-files"),
    begin: take("begin", milliseconds),
    end: take("end", (element, key) =>
      Number(text(element, key)) < 0 ? undefined : milliseconds(element, key),
    ),
    scale: take("scale", amount),
    seed: take("seed", amount),
    junctionControl: take("meso-junction-control", flag),
    options: [],
  };
  given.delete("mesosim");
  const ignored: string[] = [];
  for (const [name, element] of given) {
    const value = text(element, "value")!;
    if (!KEPT_OPTION.test(name)) ignored.push(name);
    else if (OPTION_VALUE.test(value)) config.options.push(`${name}=${value}`);
    else refuse(element, "has a value that SUMO would not take. Correct it.");
  }
  if (ignored.length > 0) {
    report.note("options", `Not used, as a replay has its own outputs and options: ${ignored.join(", ")}.`);
  }
  config.options.sort();
  return config;
}

/** A file that a configuration names. It may have been gzipped since, or written on Windows. */
async function locate(sources: Sources, option: Element, name: string): Promise<string> {
  for (const spelling of [name, unescape(name).replaceAll("\\", "/")]) {
    const path = isAbsolute(spelling) ? spelling : join(dirname(option.file), spelling);
    for (const candidate of [path, `${path}.gz`, path.replace(/\.gz$/, "")]) {
      if (await sources.exists(candidate)) return candidate;
    }
  }
  return refuse(
    option,
    `names ${name}, which is not there. Put it beside the configuration, or correct the name.`,
  );
}
