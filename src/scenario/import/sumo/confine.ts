// Reads a user's SUMO files, and keeps of them only what a replay may be given.
import { readElements, refuse, text, whereIs, type Element } from "../../../engines/sumo/files/elements.ts";
import { readNetwork, type Network } from "../../../engines/sumo/files/network.ts";
import { PERMITTED_ELEMENTS, reachesOutside } from "../../../engines/sumo/native/files.ts";
import type { Sources } from "../../../formats/sources.ts";
import { escapeXml, xmlFile } from "../../../formats/xml-writer.ts";
import type { Content } from "../../../hash/digest.ts";
import type { ImportReport } from "../report.ts";
import type { Closures } from "./closures.ts";
import { isFlow } from "./departures.ts";

export function refuseInclude(element: Element): void {
  if (element.name !== "include") return;
  refuse(element, "is not followed. List that file with the others, under routes or additional.");
}

/** The elements that define traffic or its surroundings. SUMO finds them inside any other, and as a file's root. */
const DEFINING = new RegExp(
  "^(vehicle|trip|flow|(person|container)(Flow)?|(route|vType)(Distribution)?|taz|tlLogic|WAUT|wautJunction|" +
    "(bus|train|container)Stop|parkingArea|chargingStation|variableSpeedSign|rerouter|calibrator)$",
);

function holdsDefinitions({ children }: Element): boolean {
  return children.some((child) => DEFINING.test(child.name) || holdsDefinitions(child));
}

/** Streams the elements of a route file or an additional file through `each`, out of any that only wrap them. */
export async function readUserFile(
  sources: Sources,
  file: string,
  each: (element: Element) => void,
): Promise<void> {
  const unwrap = (element: Element, around: Element): void => {
    // A flow takes its default times from the interval around it, even if other elements lie between them.
    const inherits = around.name === "interval" && (isFlow(element) || !DEFINING.test(element.name));
    const { begin, end } = around.attributes;
    if (inherits) element = { ...element, attributes: { begin, end, ...element.attributes } };
    if (DEFINING.test(element.name) || !holdsDefinitions(element)) return each(element);
    for (const child of element.children)
      unwrap(child, inherits ? { ...element, name: "interval" } : element);
  };
  const root = await readElements(file, [await sources.bytes(file)], {
    opened: refuseInclude,
    each: (element, root) =>
      DEFINING.test(root.name) ? void root.children.push(element) : unwrap(element, root),
  });
  if (DEFINING.test(root.name)) each(root);
}

/** A user's network, and its file as SUMO will be given it. A network converted from Visum also holds zones. */
export async function readUserNetwork(
  sources: Sources,
  file: string,
  closing: readonly string[] | undefined,
  closures: Closures,
  report: ImportReport,
): Promise<{ network: Network; content: Content; zones: Element[] }> {
  const lines = [""];
  const zones: Element[] = [];
  const network = await readNetwork(file, [await sources.bytes(file)], {
    closing,
    opened(element) {
      refuseInclude(element);
      closures.apply(element);
    },
    each: (element) => (element.name === "taz" ? zones.push(element) : confine(element, lines, report)),
  });
  closures.finish(report);
  lines[0] = `${openingOf(network.root, report)}>`;
  lines.push("</net>");
  return { network, content: xmlFile(lines), zones };
}

const REASONS: [RegExp, string][] = [
  [
    /Detector$|InductionLoop$|^inductionLoop$|Probe$|^(edge|lane)Data$|^timedEvent$/,
    "they only write output",
  ],
  [/^(poly|poi|location|access)$/, "they do not bear on vehicles"],
  [/^(calibrator|vaporizer)$/, "they change demand during a run, and a replay may not"],
  [
    /^rerouter$/,
    "they do other than close edges or lanes for all vehicles and the whole run, and a replay may not",
  ],
];

const OUTSIDE = "they name a file, an emission model or a device, and a replay uses none";

export function dropElement(report: ImportReport, element: Element): void {
  const reason = REASONS.find(([names]) => names.test(element.name))?.[1] ?? "a replay does not support them";
  report.drop(`<${element.name}> elements`, reason, whereIs(element));
}

/** An element's opening tag without its closing bracket, less the attributes that could reach outside. */
function openingOf(element: Element, report: ImportReport): string {
  const parts = [`<${element.name}`];
  for (const key in element.attributes) {
    // Namespace and schema attributes, such as xmlns:xsi, are left out without a report.
    if (!/^(?!xmlns)[\w.-]+$/.test(key)) continue;
    if (reachesOutside(key)) report.drop("attributes", OUTSIDE, `${whereIs(element)} (${key})`);
    else parts.push(`${key}="${escapeXml(element.attributes[key]!.replace(/[\t\r\n]/g, " ").trim())}"`);
  }
  // A string built with + would keep each of its parts, and a network holds all its lines.
  return parts.join(" ");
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
