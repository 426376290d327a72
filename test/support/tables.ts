import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";

/** A CSV file's rows by heading, as any program would read them. */
export function csvRows(path) {
  return parse(readFileSync(path), { columns: true });
}
