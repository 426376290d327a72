import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { FaultError, tolerantly } from "../base/errors.ts";
import { startGroup } from "../base/process-group.ts";
import { MAX_UNSIZED_BYTES, Mismatch, tooLong } from "./checksum.ts";
import { proxyVariables, withoutCredentials, type Wheel } from "./locations.ts";

/** pip did not bring the wheel. The message says why. */
export class PipError extends FaultError {}

interface PipOptions {
  /** An unused path, for the wheel and for pip's temporary files. */
  folder: string;
  size: number | undefined;
  signal: AbortSignal | undefined;
  onBytes: (received: number) => void;
}

const INSTALL = "install Python 3 and pip (Debian, Ubuntu: apt install python3-pip)";

/** Has pip bring a wheel, so that the site's index, proxy and certificates apply. The file is not yet checked. */
export async function pipDownload(
  wheel: Wheel,
  { folder, size, signal, onBytes }: PipOptions,
): Promise<string> {
  mkdirSync(folder);
  // No wheel's code is run.
  const choice = ["--no-deps", "--only-binary", ":all:", `${wheel.name}==${wheel.version}`];
  const manner = ["--no-input", "--no-cache-dir", "--disable-pip-version-check", "--retries", "1"];
  const command = ["python3", "-m", "pip", "download", "-d", ".", ...manner, ...choice];
  // `python3 -m` imports from the current folder first, so pip starts in an empty one.
  // It gets a process group, because `python3` is often a wrapper that forks.
  const overrun = new AbortController();
  const { child, exit } = startGroup(command, {
    folder,
    env: { ...process.env, ...proxyVariables(), ...overrides(wheel), TMPDIR: folder },
    stdio: ["ignore", "ignore", "pipe"],
    signal: AbortSignal.any([overrun.signal, ...(signal ? [signal] : [])]),
  });
  let log = "";
  const stderr = child
    .stderr!.setEncoding("utf8")
    .on("data", (text: string) => (log = (log + text).slice(-20_000)));
  const watch = setInterval(() => {
    const received = largestWheel(folder);
    if (received > (size ?? MAX_UNSIZED_BYTES)) overrun.abort(tooLong(size));
    else if (!signal?.aborted) onBytes(received);
  }, 100);
  const [end] = await Promise.all([exit.finally(() => clearInterval(watch)), once(stderr, "close")]);
  const exitCode = end.reason === "exit" ? end.code : null;
  if (exitCode !== 0) throw explain(exitCode, log);
  const path = join(folder, wheel.file);
  if (!existsSync(path)) throw new PipError(`pip's index offers another file in place of ${wheel.file}`);
  return path;
}

/**
 * The user's settings say how to reach an index. Those that choose or forbid packages are meant for the user's own
 * installs, and the pin does their work here. These variables win over pip.conf. An empty one would not count.
 */
function overrides({ file }: Wheel): Record<string, string> {
  // Asking for the file's own tags makes pip take this very file, where it would otherwise prefer a newer build.
  const [python, abi, platform] = file
    .replace(/\.whl$/, "")
    .split("-")
    .slice(-3);
  const [, implementation = "py", version = "3"] = /([a-z]+)(\d+)$/.exec(python) ?? [];
  return {
    PIP_PLATFORM: platform.split(".")[0],
    PIP_ABI: abi.split(".")[0],
    PIP_IMPLEMENTATION: implementation,
    PIP_PYTHON_VERSION: version,
    PIP_IGNORE_REQUIRES_PYTHON: "1",
    PIP_REQUIRE_VIRTUALENV: "0",
    PIP_REQUIRE_VENV: "0",
    PIP_REQUIRE_HASHES: "0",
    PIP_CONSTRAINT: devNull,
    PIP_REQUIREMENT: devNull,
    // Build scripts set this to the version of pip that they want, and pip takes it for --version.
    PIP_VERSION: "0",
    // `explain` reads pip's warnings and errors.
    PIP_QUIET: "1",
    PIP_VERBOSE: "0",
  };
}

function largestWheel(folder: string): number {
  const isWheel = (name: string): boolean => name.endsWith(".whl");
  const wheels = (): string[] => readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(isWheel);
  // pip may move a file as we look.
  return tolerantly(() => Math.max(0, ...wheels().map((name) => statSync(join(folder, name)).size))) ?? 0;
}

function explain(exitCode: number | null, log: string): Error {
  if (exitCode === 127) return new PipError(`python3 is not on PATH: ${INSTALL}`);
  if (/No module named pip/.test(log)) return new PipError(`python3 has no pip: ${INSTALL}`);
  if (/DO NOT MATCH THE HASHES|Wheel .* is invalid|BadZipFile|Bad CRC/.test(log)) {
    return new Mismatch("is damaged: pip itself refused it");
  }
  if (/No space left on device/.test(log)) return new PipError("the disk filled while pip wrote the wheel");
  if (/CERTIFICATE_VERIFY_FAILED/.test(log)) {
    return new PipError(
      "pip does not trust its index's certificate. If your site signs its own, set PIP_CERT to its authority's " +
        "PEM file, and NODE_EXTRA_CA_CERTS too for downloads that are not wheels",
    );
  }
  if (/Retrying \(Retry/.test(log)) return new PipError("pip cannot reach its index");
  return new PipError(`pip failed: ${withoutCredentials(log.trim().split("\n").at(-1)!)}`);
}
