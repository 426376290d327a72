import { grouped } from "../base/text.ts";
import { csvText, type Cell } from "../formats/table-writer.ts";
import { markup, type Markup, type Part } from "./markup.ts";

interface Column<Row> {
  label: string;
  show: (row: Row, index: number) => Part;
  /** `number` aligns right; `extra` is left out on a narrow screen. */
  style?: "number" | "number extra" | "extra";
}

interface Exhibit {
  /** Ends the names of its files. */
  name: string;
  title: string;
  caption?: Part;
  /** The exact values behind it. The first row's keys are the CSV's header. */
  data: readonly Record<string, Cell>[];
}

/** The page carries this many rows of a CSV; `--figures` writes them all. */
const CARRIED_ROWS = 2000;

/** Draws the figures and tables of one part of a page, and files each one's SVG and CSV under `prefix`. */
export class Exhibits {
  constructor(
    private readonly prefix: string,
    private readonly files: Map<string, string>,
  ) {}

  figure(picture: Markup, exhibit: Exhibit, controls?: Part): Markup {
    const file = `${this.prefix}-${exhibit.name}.svg`;
    this.files.set(file, `<?xml version="1.0" encoding="UTF-8"?>\n${picture.text}\n`);
    const save = markup`<button class="save" type="button" value="${file}" aria-label="Save as SVG: ${exhibit.title}" hidden>SVG</button>`;
    return this.#frame(exhibit, markup`${picture}${controls}`, save);
  }

  table<Row>(exhibit: Exhibit, rows: readonly Row[], columns: readonly Column<Row>[]): Markup {
    const classOf = ({ style }: Column<Row>): Part => style && markup` class="${style}"`;
    const head = columns.map((column) => markup`<th scope="col"${classOf(column)}>${column.label}</th>`);
    const body = rows.map(
      (row, i) =>
        markup`<tr>${columns.map((column) => markup`<td${classOf(column)}>${column.show(row, i)}</td>`)}</tr>\n`,
    );
    return this.#frame(exhibit, markup`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`);
  }

  /** A saved figure has no caption, so a text file beside it says what it is of, and gives any credit. */
  about(lines: readonly string[]): void {
    this.files.set(`${this.prefix}-about.txt`, `${lines.join("\n")}\n`);
  }

  #frame(exhibit: Exhibit, body: Markup, save?: Markup): Markup {
    const { name, title, caption } = exhibit;
    return markup`<figure data-name="${name}"><header><h4>${title}</h4>${save}${this.#csvLink(exhibit)}</header>
${body}${caption && markup`<figcaption>${caption}</figcaption>`}</figure>\n`;
  }

  #csvLink({ name, title, data }: Exhibit): Part {
    if (data.length === 0) return null;
    const file = `${this.prefix}-${name}.csv`;
    const keys = Object.keys(data[0]);
    const rows = [keys, ...data.map((row) => keys.map((key) => row[key]))];
    this.files.set(file, csvText(rows));
    const carried = Buffer.from(csvText(rows.slice(0, CARRIED_ROWS + 1))).toString("base64");
    const label = data.length > CARRIED_ROWS ? `CSV, first ${grouped(CARRIED_ROWS)} rows` : "CSV";
    return markup`<a class="save" download="${file}" aria-label="Save as ${label}: ${title}" href="data:text/csv;charset=utf-8;base64,${carried}">${label}</a>`;
  }
}

/** Its parts flow into two columns on a wide screen. */
export function section(title: string, ...parts: Part[]): Part {
  const present = parts.filter(Boolean);
  return (
    present.length > 0 && markup`<section><h3>${title}</h3><div class="pair">${present}</div></section>\n`
  );
}
