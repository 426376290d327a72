import { InputError } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { escapeXml } from "../../../formats/xml-writer.ts";
import { collect, type Content } from "../../../hash/digest.ts";
import { methodOf } from "../../../substrate/method.ts";
import type { Instance } from "../../../substrate/types.ts";
import type { Surroundings } from "../standard/surroundings.ts";
import { KEPT_OPTION, NATIVE, OPTION_VALUE, PERMITTED_ELEMENTS, reachesOutside } from "./files.ts";

/**
 * The parts of a native scenario. They are checked here as well as made safe by the importer, because an
 * audit replays instances that came from someone else.
 */
export async function nativeSurroundings({ data, settings }: Instance): Promise<Surroundings> {
  const native = data.native ?? {};
  const file = (name: string): Content => native[name] ?? refuse(name, "is missing");
  const text = async (name: string): Promise<string> =>
    new TextDecoder().decode(await collect(file(name).chunks()));
  const background = NATIVE.background in native;

  const network = await text(NATIVE.network);
  checkConfined(NATIVE.network, network);
  checkConfined(NATIVE.definitions, await text(NATIVE.definitions));
  if (background) checkConfined(NATIVE.background, await text(NATIVE.background));
  const types = escapeXml(await text(NATIVE.agentTypes)).split("\n");
  if (types.length !== data.agents.id.length)
    refuse(NATIVE.agentTypes, "does not have a line for each agent");
  const options = (await text(NATIVE.options)).split("\n").filter(Boolean);
  for (const option of options) {
    const [name, ...value] = option.split("=");
    if (KEPT_OPTION.test(name) && OPTION_VALUE.test(value.join("="))) continue;
    refuse(NATIVE.options, `has the option ${quoted(option)}`);
  }

  const signals = / tl="/.test(network);
  const signalsIgnored = !settings.junction_control && network.includes("<tlLogic ");
  return {
    definitions: { [NATIVE.definitions]: file(NATIVE.definitions) },
    traffic: background ? { [NATIVE.background]: file(NATIVE.background) } : {},
    options: options.map((option) => `--${option}`),
    typeOf: (agent) => types[agent],
    ...(methodOf(settings).pricesDrivers && { driving: { signals } }),
    caveats: [...(signalsIgnored ? ["signals ignored"] : []), ...(background ? ["background traffic"] : [])],
  };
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
