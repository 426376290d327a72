import { messageOf } from "../../base/errors.ts";
import { byteSize, counted } from "../../base/text.ts";
import { checkTar, differsFromExport } from "../../store/bundle/layout.ts";

const NOT_CHECKED =
  "Not checked: the pins, the gates, the scores, that an engine ever ran, and the figures on this page. " +
  "`tabench verify` recomputes gates and scores from the evidence, and with `--replay` runs the engine again.";

/** Checks each bundle that is chosen in `section`, or dropped anywhere on the page. */
export function acceptBundles(section: HTMLElement): void {
  const list = section.querySelector<HTMLElement>("#findings")!;
  const input = section.querySelector("input")!;

  /** Each file has its own entry, and the latest stand first. So a slow check cannot overwrite a later one. */
  async function check(files: File[]): Promise<void> {
    const entries = files.map(() => document.createElement("div"));
    list.prepend(...entries);
    files.forEach(({ name, size }, i) => tell(entries[i], "busy", `Checking ${name} (${byteSize(size)})…`));
    entries.at(0)?.scrollIntoView({ block: "nearest" });
    for (const [i, file] of files.entries()) {
      tell(entries[i], ...(await findings(file)));
      entries[i].scrollIntoView({ block: "nearest" });
    }
  }

  input.addEventListener("change", () => {
    void check([...(input.files ?? [])]);
    // Otherwise choosing the same file again, after a change to it, would do nothing.
    input.value = "";
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    void check([...(event.dataTransfer?.files ?? [])]);
  });
  section.querySelector<HTMLElement>(".drop")!.hidden = false;
}

type Line = string | HTMLElement;

function tell(entry: HTMLElement, outcome: string, ...lines: Line[]): void {
  entry.className = outcome;
  entry.replaceChildren(...lines.map((line) => (typeof line === "string" ? paragraph(line) : line)));
}

/** A link to a certificate's row of a leaderboard or a study, or else to its own part of the page. */
function linkTo(certificate: string): HTMLElement | undefined {
  const row = document.querySelector(`.leaderboard td [value="${certificate}"]`)?.closest("tr");
  const place = row ?? document.querySelector(`article[data-certificate="${certificate}"]`);
  if (!place) return undefined;
  place.id = certificate;
  const textContent = row ? "Go to its row" : "Go to its result";
  return Object.assign(document.createElement("a"), { href: `#${certificate}`, textContent });
}

async function findings(file: File): Promise<[outcome: "intact" | "elsewhere" | "broken", ...lines: Line[]]> {
  try {
    const read = async (offset: number, length: number): Promise<Uint8Array> =>
      new Uint8Array(await file.slice(offset, offset + length).arrayBuffer());
    const { bundle, reached } = await checkTar({ size: file.size, read });
    const here = linkTo(bundle.certificate);
    const differs = await differsFromExport(bundle);
    const subject = differs ? `${file.name} is not as exported. The evidence in it` : file.name;
    return [
      here && !differs ? "intact" : "elsewhere",
      here
        ? `${subject} is intact, and its certificate is on this page.`
        : `${subject} is intact, but its certificate is not on this page.`,
      ...(here ? [here] : []),
      `Every digest and link holds, in ${counted(reached.length, "object")} under \`${bundle.certificate}\`.`,
      NOT_CHECKED,
    ];
  } catch (error) {
    return [
      "broken",
      `${file.name} fails the check.`,
      messageOf(error)
        .replace(/^./, (first) => first.toUpperCase())
        .replace(/\.?$/, "."),
    ];
  }
}

/** As text, never as HTML: the file's name and its contents are a stranger's. */
function paragraph(line: string): HTMLElement {
  const element = document.createElement("p");
  const code = (textContent: string): HTMLElement =>
    Object.assign(document.createElement("code"), { textContent });
  element.append(...line.split("`").map((part, i) => (i % 2 ? code(part) : part)));
  return element;
}
