import { messageOf } from "../../base/errors.ts";
import { byteSize, counted } from "../../base/text.ts";
import { checkTar } from "../../store/bundle/layout.ts";

const NOT_CHECKED =
  "Not checked: the pins, the gates, the scores, that an engine ever ran, and the figures on this page. " +
  "`tabench verify` recomputes gates and scores from the evidence, and with `--replay` runs the engine again.";

/** Checks each bundle that is chosen in `section`, or dropped anywhere on the page. */
export function acceptBundles(section: HTMLElement): void {
  const finding = section.querySelector<HTMLElement>("#finding")!;
  const input = section.querySelector("input")!;
  let latest: File | undefined;

  async function check(file: File | undefined): Promise<void> {
    if (!file) return;
    latest = file;
    tell("busy", `Checking ${file.name} (${byteSize(file.size)})…`);
    const [outcome, ...lines] = await findings(file);
    // A large file may finish after a small one that was dropped later.
    if (latest === file) tell(outcome, ...lines);
  }

  function tell(outcome: string, ...lines: string[]): void {
    finding.className = outcome;
    finding.replaceChildren(...lines.map(paragraph));
    finding.scrollIntoView({ block: "nearest" });
  }

  input.addEventListener("change", () => {
    void check(input.files?.[0]);
    // Otherwise choosing the same file again, after a change to it, would do nothing.
    input.value = "";
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    void check(event.dataTransfer?.files[0]);
  });
  section.querySelector<HTMLElement>(".drop")!.hidden = false;
}

async function findings(
  file: File,
): Promise<[outcome: "intact" | "elsewhere" | "broken", ...lines: string[]]> {
  try {
    const read = async (offset: number, length: number): Promise<Uint8Array> =>
      new Uint8Array(await file.slice(offset, offset + length).arrayBuffer());
    const { bundle, reached } = await checkTar({ size: file.size, read });
    const here = [...document.querySelectorAll("article")].some(
      ({ dataset }) => dataset.certificate === bundle.certificate,
    );
    return [
      here ? "intact" : "elsewhere",
      here
        ? `${file.name} is intact, and its certificate is on this page.`
        : `${file.name} is intact, but its certificate is not on this page.`,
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
