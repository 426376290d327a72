import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { errorCode, messageOf } from "../base/errors.ts";

/** A reader that stops early, such as `head`, is no failure of ours. Some parents give us a socket for a pipe. */
const CLOSED_PIPE = ["EPIPE", "ECONNRESET"];

/** Makes the process end with exit code 4 if any of its output was lost, whoever printed it. */
export function guardStdout(): void {
  let lost: unknown;
  const note = (error: unknown): void => {
    if (!CLOSED_PIPE.includes(errorCode(error) ?? "")) lost ??= error;
  };
  process.stdout.on("error", note);
  if (!((process.stdout as object) instanceof Socket)) {
    // To a file, Node writes once and does not look at how much was taken.
    process.stdout._write = (chunk: Uint8Array, _encoding, done) => {
      try {
        if (!lost) writeFileSync(process.stdout.fd, chunk);
      } catch (error) {
        note(error);
      }
      done();
    };
  }
  process.on("exit", () => {
    if (!lost) return;
    process.stderr.write(
      `error: the output is incomplete (${messageOf(lost)}). Free some space or send it elsewhere, and run this again.\n`,
    );
    process.exitCode = 4;
  });
}
