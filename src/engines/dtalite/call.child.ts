// `node call.child.cjs LIBRARY FUNCTION` calls one of DTALite's entry points in the current folder.
// This is a step's launcher. It is a process of its own, because the library keeps state between calls and may crash.
import { readFileSync, writeSync } from "node:fs";
import { load } from "koffi";

const given = process.argv.slice(2);
const [folder, library, name] =
  given.length > 0 ? [".", ...given] : (JSON.parse(readFileSync(0, "utf8")) as string[]);
// The library opens its logs as it is loaded.
process.chdir(folder);
const entryPoint = load(library).func(name, "void", []);
// A crash before this line is the host's fault, and not the plans'.
writeSync(2, `Calling ${name}\n`);
entryPoint();
// This flushes the library's files as a normal end does, and skips taking Node apart.
process.exit(0);
