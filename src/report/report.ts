import { checkOutput, OutputFolder, writeOutput } from "../store/output.ts";
import { utf8, type Digest } from "../hash/digest.ts";
import type { RunOptions } from "../pipeline/options.ts";
import { withStore, type StoreOptions } from "../store/store.ts";
import type { LeftOut } from "./result.ts";

export interface ReportOptions extends StoreOptions, Pick<RunOptions, "lock" | "signal"> {
  /** Where to write the page. */
  output?: string;
  /** A folder to write every plot to as SVG, and every table as CSV. */
  figures?: string;
}

export interface Report {
  certificates: Digest[];
  /** With no REF, the results that failed a check. The page names them too. */
  left_out: LeftOut[];
  html: string;
  /** The text of each SVG and CSV, by file name. */
  figures: Map<string, string>;
}

/** Makes one self-contained page about the certificates that `refs` name (REFs or bundles), or about all in the store. */
export function report(refs: readonly string[] = [], options: ReportOptions = {}): Promise<Report> {
  return withStore(options, async (store) => {
    if (options.output !== undefined) checkOutput(options.output, "report");
    const { withResults } = await import("./result.ts");
    const made = await withResults(store, refs, options, async (found) => ({
      certificates: found.results.map(({ digest }) => digest),
      left_out: found.leftOut,
      // The plotting code is large, so only a call that gets this far loads it.
      ...(await (await import("./compose.ts")).compose(found)),
    }));
    const { html, figures } = made;
    // The figures come first, so that a folder which is refused leaves the page as it was too.
    if (options.figures !== undefined) await saveFigures(options.figures, figures);
    if (options.output !== undefined) await writeOutput(options.output, [utf8(html)]);
    return made;
  });
}

/** A figure's file is `STEM-NAME.TYPE`, where NAME is one word, or a word and a number. */
function stemOf(file: string): string | undefined {
  return /^([\w-]+)-[a-z]+(-\d+)?\.[a-z]+$/.exec(file)?.[1];
}

/** `STEM-about.txt` speaks for every file of its stem, so those of an earlier certificate must go. */
async function saveFigures(folder: string, figures: Report["figures"]): Promise<void> {
  const files = Object.fromEntries([...figures].map(([name, text]) => [name, [utf8(text)]]));
  const described = new Set([...figures.keys()].filter((name) => name.endsWith("-about.txt")).map(stemOf));
  await new OutputFolder(folder).write(files, (name) => described.has(stemOf(name)));
}
