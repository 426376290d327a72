import { InputError } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { escapeXml } from "../../../formats/xml-writer.ts";
import { collectText, type Content } from "../../../hash/digest.ts";
import { methodOf } from "../../../substrate/method.ts";
import type { Instance } from "../../../substrate/types.ts";
import type { Surroundings } from "../standard/surroundings.ts";
import {
  KEPT_ATTRIBUTE,
  KEPT_OPTION,
  NATIVE,
  OPTION_VALUE,
  PERMITTED_ELEMENTS,
  reachesOutside,
} from "./files.ts";

/**
 * The parts of a native scenario. They are checked here as well as made safe by the importer, because an
 * audit replays instances that came from someone else.
 */
export async function nativeSurroundings({ data, settings }: Instance): Promise<Surroundings> {
  const native = data.native ?? {};
  const file = (name: string): Content => native[name] ?? refuse(name, "is missing");
  const text = (name: string): Promise<string> => collectText(file(name).chunks());
  const background = NATIVE.background in native;

  const network = await text(NATIVE.network);
  checkConfined(NATIVE.network, network);
  checkConfined(NATIVE.definitions, await text(NATIVE.definitions));
  if (background) checkConfined(NATIVE.background, await text(NATIVE.background));
  const byAgent = async (name: string): Promise<string[]> => {
    const lines = escapeXml(await text(name)).split("\n");
    return lines.length === data.agents.id.length
      ? lines
      : refuse(name, "does not have a line for each agent");
  };
  const types = await byAgent(NATIVE.agentTypes);
  const attributes =
    settings.model &&
    (await byAgent(NATIVE.agentAttributes)).map((line) =>
      Object.fromEntries(
        checkedPairs(NATIVE.agentAttributes, line.split(";").filter(Boolean), KEPT_ATTRIBUTE),
      ),
    );
  const options = (await text(NATIVE.options)).split("\n").filter(Boolean);
  checkedPairs(NATIVE.options, options, KEPT_OPTION[settings.model ?? "meso"]);

  const signals = / tl="/.test(network);
  const signalsIgnored = !settings.junction_control && network.includes("<tlLogic ");
  return {
    definitions: { [NATIVE.definitions]: file(NATIVE.definitions) },
    traffic: background ? { [NATIVE.background]: file(NATIVE.background) } : {},
    options: options.map((option) => `--${option}`),
    typeOf: (agent) => types[agent],
    ...(attributes && { attributesOf: (agent) => attributes[agent] }),
    ...(methodOf(settings).pricesDrivers && { driving: { signals } }),
    caveats: [...(signalsIgnored ? ["signals ignored"] : []), ...(background ? ["background traffic"] : [])],
  };
}

/** Splits each `NAME=VALUE` of a file. */
function checkedPairs(file: string, pairs: readonly string[], names: RegExp): [string, string][] {
  return pairs.map((pair) => {
    const [name, ...value] = pair.split("=");
    if (names.test(name) && OPTION_VALUE.test(value.join("="))) return [name, value[0]];
    return refuse(file, `has the option ${quoted(pair)}`);
  });
}

const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';
const TAG = /^<\/?(\w+)((?: [\w.-]+="[^"<]*")*)\/?>$/;

/** The importer writes one tag a line, in one style. Anything else is refused, so nothing can hide. */
function checkConfined(name: string, text: string): void {
  if (!text.startsWith(DECLARATION)) refuse(name, "has another XML declaration");
  for (const line of text.slice(DECLARATION.length).trimEnd().split("\n")) {
    const [, element, attributes] = TAG.exec(line) ?? refuse(name, `holds ${quoted(line)}`);
    let outside = !PERMITTED_ELEMENTS.has(element);
    for (const [, key, value] of attributes.matchAll(/ ([\w.-]+)="([^"]*)"/g)) {
      outside ||= reachesOutside(key);
      if (element === "param" && key === "key") outside ||= reachesOutside(value) || value.includes("&#");
    }
    if (outside) refuse(name, `holds ${quoted(line)}`);
  }
}

function refuse(name: string, fault: string): never {
  throw new InputError(
    `The instance's native file ${name} ${fault}, so SUMO is not run on it. Import the network with tabench new.`,
  );
}
