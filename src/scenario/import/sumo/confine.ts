// Reads a user's SUMO files, and keeps of them only what a replay may be given.
import { readElements, refuse, text, whereIs, type Element } from "../../../engines/sumo/files/elements.ts";
import { readNetwork, type Network } from "../../../engines/sumo/files/network.ts";
import { PERMITTED_ELEMENTS, reachesOutside } from "../../../engines/sumo/native/files.ts";
import type { Sources } from "../../../formats/sources.ts";
import { escapeXml, xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { ImportReport } from "../report.ts";

function refuseInclude(element: Element): void {
  if (element.name !== "include") return;
  refuse(element, "is not followed. List that file with the others, under routes or additional.");
}

/** Streams the top-level elements of a file through `each`. */
export async function readUserFile(
  sources: Sources,
  file: string,
  each: (element: Element) => void,
): Promise<void> {
  // A file may be one signal program, with no list around it.
  const root = await readElements(file, [await sources.bytes(file)], {
    opened: refuseInclude,
    each: (element, root) => (root.name === "tlLogic" ? void root.children.push(element) : each(element)),
  });
  if (root.name === "tlLogic") each(root);
}

/** A user's network, and its file as SUMO will be given it. */
export async function readUserNetwork(
  sources: Sources,
  file: string,
  closing: readonly string[] | undefined,
  report: ImportReport,
): Promise<{ network: Network; content: Content }> {
  const lines = [""];
  const network = await readNetwork(file, [await sources.bytes(file)], {
    closing,
    opened: refuseInclude,
    each: (element) => confine(element, lines, report),
  });
  lines[0] = `${openingOf(network.root, report)}>`;
  lines.push("</net>");
  return { network, content: xmlFile(lines) };
}

const REASONS: [RegExp, string][] = [
  [
    /Detector$|InductionLoop$|^inductionLoop$|Probe$|^(edge|lane)Data$|^timedEvent$/,
    "they only write output",
  ],
  [/^(poly|poi|location|access)$/, "they do not bear on vehicles"],
  [/^(rerouter|calibrator|vaporizer)$/, "they change routes or demand during a run, and a replay may not"],
];

const OUTSIDE = "they name a file, an emission model or a device, and a replay uses none";

export function dropElement(report: ImportReport, element: Element): void {
  const reason = REASONS.find(([names]) => names.test(element.name))?.[1] ?? "a replay does not support them";
  report.drop(`<${element.name}> elements`, reason, whereIs(element));
}

/** An element's opening tag without its closing bracket, less the attributes that could reach outside. */
function openingOf(element: Element, report: ImportReport): string {
  let tag = `<${element.name}`;
  for (const key in element.attributes) {
    // What is left out here names schemas.
    if (!/^(?!xmlns)[\w.-]+$/.test(key)) continue;
    if (reachesOutside(key)) report.drop("attributes", OUTSIDE, `${whereIs(element)} (${key})`);
    else tag += ` ${key}="${escapeXml(element.attributes[key]!.replace(/[\t\r\n]/g, " ").trim())}"`;
  }
  return tag;
}

/**
 * Adds an element to `lines` as SUMO will be given it: with nothing that reads or writes a file, and in one
 * style, so that comments, indentation and line ends do not reach the instance hash.
 */
export function confine(element: Element, lines: string[], report: ImportReport): void {
  if (!PERMITTED_ELEMENTS.has(element.name)) return dropElement(report, element);
  if (element.name === "param" && reachesOutside(text(element, "key") ?? "")) {
    return report.drop("parameters", OUTSIDE, `${whereIs(element)} (${text(element, "key")})`);
  }
  if (element.children.length === 0) return void lines.push(`${openingOf(element, report)}/>`);
  lines.push(`${openingOf(element, report)}>`);
  for (const child of element.children) confine(child, lines, report);
  lines.push(`</${element.name}>`);
}
