/** A failure whose message says what was wrong, where, and what to do next. It is shown with no stack. */
export abstract class TabenchError extends Error {
  abstract readonly exitCode: 1 | 2 | 4;
  /** What a program may want beside the message. `--json` prints it. */
  readonly fields?: Record<string, unknown>;
}

/** A checksum, an audit or a comparison did not hold. */
export class CheckError extends TabenchError {
  override readonly name: string = "CheckError";
  readonly exitCode = 1;
}

/** Bad usage, bad input or a refused instance. */
export class InputError extends TabenchError {
  override readonly name: string = "InputError";
  readonly exitCode = 2;
}

/** The engine, the network or the disk failed. It says nothing about the plans, so it is never a censor. */
export class FaultError extends TabenchError {
  override readonly name: string = "FaultError";
  readonly exitCode = 4;
}

/** Of several exit codes, that of a fault, then of bad input, a failed check and a censor. */
export function gravest<Code extends number>(codes: readonly Code[]): Code | undefined {
  return ([4, 2, 1, 3, 0] as Code[]).find((code) => codes.includes(code));
}

/** The `code` of a system error, such as "ENOENT". */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** A system call failed, so the machine is at fault, and not what was being read. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For `.catch`: a missing file gives `undefined`, and anything else is thrown on. */
export function ifMissing(error: unknown): undefined {
  if (errorCode(error) !== "ENOENT") throw error;
  return undefined;
}

/** Gives `undefined` where `act` throws, for work whose failure the caller has no use for. */
export function tolerantly<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
