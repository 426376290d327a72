// Tells MATSim's files apart by their root elements, and reads one of a known kind.
import { InputError } from "../../../base/errors.ts";
import { groupsOf } from "../../../base/maps.ts";
import { quoted } from "../../../base/text.ts";
import type { Sources } from "../../../formats/sources.ts";
import {
  blameUserXml,
  MalformedXml,
  readXml,
  type Attributes,
  type XmlHandlers,
} from "../../../formats/xml-reader.ts";
import type { RecogniseContext, Recognised } from "../importer.ts";
import type { MatsimKeys } from "../keys.ts";

const KINDS = ["config", "network", "plans", "facilities", "vehicles"] as const;
export type Kind = (typeof KINDS)[number];

const ROOTS = new Map<string, Kind>([
  ["config", "config"],
  ["network", "network"],
  ["plans", "plans"],
  ["population", "plans"],
  ["facilities", "facilities"],
  ["vehicleDefinitions", "vehicles"],
]);

/** A file's root element and its own attributes come within this many bytes. */
const HEAD_BYTES = 1 << 16;

/** What the start of a file says: its kind, and the coordinate system that it states. */
export async function headOf(bytes: Uint8Array): Promise<{ kind?: Kind; system?: string }> {
  const names = new Set<string>();
  let [current, system] = ["", ""];
  await readXml([bytes.subarray(0, HEAD_BYTES)], {
    open(name, attributes) {
      names.add(name);
      current = name === "attribute" ? (attributes.name ?? "") : "";
    },
    text(text) {
      if (current === "coordinateReferenceSystem") system ||= text.trim();
    },
  }).catch((error: unknown) => {
    // Only the start was read, so the XML may be cut off. A real fault is reported when the file is read in full.
    if (!(error instanceof MalformedXml)) throw error;
  });
  const [root] = names;
  // Other programs have a <config> too.
  return {
    kind: root === "config" && !names.has("module") ? undefined : ROOTS.get(root),
    system: system || undefined,
  };
}

export async function recogniseMatsim(
  files: readonly string[],
  { sources, named, relative }: RecogniseContext,
): Promise<Recognised<MatsimKeys> | undefined> {
  const kinds = new Map<string, Kind | undefined>();
  for (const path of files) kinds.set(path, (await headOf(await sources.bytes(path))).kind);
  const found = groupsOf(files, (path) => kinds.get(path));
  if (!found.has("config") && !found.has("network")) return undefined;

  const keys: MatsimKeys = { format: "matsim" };
  for (const kind of KINDS) {
    const all = found.get(kind) ?? [];
    // A configuration chooses among a folder's files, and says which vehicles are used.
    const choices = all.some(named) || keys.config || kind === "vehicles" ? all.filter(named) : all;
    if (choices.length > 1)
      throw new InputError(
        `There are several MATSim ${kind} files: ${choices.join(", ")}. Name the one to use.`,
      );
    if (choices.length > 0) keys[kind] = relative(choices[0]);
  }
  if (!keys.config && !keys.plans) {
    throw new InputError(
      `${found.get("network")![0]} is a MATSim network with no plans beside it. Also give its plans file, or give its config.xml.`,
    );
  }
  return { keys };
}

/** A user's MATSim file, which must be of this kind. */
export async function readMatsimFile(
  sources: Sources,
  path: string,
  kind: Kind,
  handlers: XmlHandlers,
): Promise<void> {
  let root: string | undefined;
  await readXml([await sources.bytes(path)], {
    ...handlers,
    open(name, attributes, line) {
      if (ROOTS.get((root ??= name)) !== kind)
        throw new MalformedXml(line, `it starts with <${root}>`, `Name a MATSim ${kind} file.`);
      handlers.open?.(name, attributes, line);
    },
  }).catch((error: unknown) => blameUserXml(path, error));
}

export function textIn(attributes: Attributes, key: string, line: number): string {
  const text = attributes[key];
  if (text?.trim()) return text;
  throw new MalformedXml(line, `an element has no ${key}`, "Add it.");
}

/** As in MATSim, `Infinity` is a number. */
export function numberIn(attributes: Attributes, key: string, line: number, least = 0): number {
  const text = textIn(attributes, key, line);
  const value = Number(text.replace(/^INF$/, "Infinity"));
  if (value >= least) return value;
  const remedy = `Make it a number${least === 0 ? ", 0 or more" : ""}, with a decimal point and no unit.`;
  throw new MalformedXml(line, `${key} is ${quoted(text)}`, remedy);
}
