import * as z from "zod";
import { InputError, messageOf } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { Sources } from "../formats/sources.ts";
import { digestFromHex, isDigest, type Digest } from "../hash/digest.ts";
import { digestSchema } from "../store/schema.ts";
import { lockPath, SHIPPED_LOCK } from "./lock-path.ts";
import { isWebUrl, wheelOf } from "./locations.ts";

export const THIS_PLATFORM = `${process.platform}-${process.arch}`;

const text = z.string().regex(/\S/, "is empty");
const checksum = z
  .string()
  .regex(/^(sha256:[0-9a-f]{64}|md5:[0-9a-f]{32})$/, "must be sha256:HEX or md5:HEX, in lower case");

const pinSchema = z
  .strictObject({
    name: text,
    version: text,
    /** An SPDX expression. */
    licence: text,
    platform: z.string().regex(/^(any|[a-z0-9]+-[a-z0-9]+)$/, 'must be "any" or such as "linux-x64"'),
    sources: z.array(
      z
        .string()
        .refine(
          (source) => isWebUrl(source) || wheelOf(source),
          "must be an http(s) URL, or pkg:pypi/NAME@VERSION?file_name=FILE.whl",
        )
        .refine(
          (source) => !URL.parse(source)?.username && !URL.parse(source)?.password,
          "holds credentials, which belong in TABENCH_MIRROR",
        ),
    ),
    /** Names the pin in certificates. */
    checksum,
    /** Strengthens an MD5 `checksum`. It is checked too, but no certificate holds it, so no digest moves. */
    sha256: z
      .string()
      .regex(/^[0-9a-f]{64}$/, "must be 64 lower-case hex digits")
      .optional(),
    size: z.int().nonnegative().optional(),
    toolchain: z
      .strictObject({
        role: text,
        archive: z.enum(["zip", "tar.gz"]),
        /** The folder inside the archive that becomes the toolchain. Default: all of it. */
        root: text.optional(),
        /** Files under `root`, with the checksums that they must have. */
        contains: z.record(z.string(), checksum).optional(),
        /** The unpacked tree, by which an offline audit ties a certificate's toolchain to this pin. */
        tree: digestSchema.optional(),
      })
      .optional(),
  })
  .refine((pin) => pin.toolchain !== undefined || pin.sha256 !== undefined || isDigest(pin.checksum), {
    path: ["checksum"],
    error: "must be a SHA-256 for a data file",
  })
  .refine((pin) => pin.toolchain !== undefined || pin.size !== undefined, {
    path: ["size"],
    error: "is missing",
  });

const envelope = z.strictObject({ version: z.literal(1), pins: z.array(z.unknown()) });

export type Pin = z.infer<typeof pinSchema>;
export type ToolchainPin = Pin & { toolchain: NonNullable<Pin["toolchain"]> };

export interface Lock {
  path: string;
  pins: Pin[];
}

export interface PinProblem {
  /** The pin's name, or its place in the list if it has none. */
  pin: string;
  /** Such as "licence is missing". */
  problem: string;
}

/**
 * The sound pins, and what is wrong with each of the others. Throws only if the file is no lock at all.
 * Whatever builds from a lock or edits it gives the engines' `roles`, so that a misspelt one is a problem.
 */
export async function inspectLock(
  option?: string,
  roles?: readonly string[],
): Promise<Lock & { problems: PinProblem[] }> {
  const path = lockPath(option);
  const source = await new Sources().text(path);
  let json: unknown;
  try {
    json = JSON.parse(source);
  } catch (error) {
    throw new InputError(`${path} is not JSON (${messageOf(error)}). Mend it, or restore it.`);
  }
  const lock = envelope.safeParse(json, { jitless: true });
  if (!lock.success)
    throw new InputError(`${path} is not a lock file. It needs {"version": 1, "pins": […]}.`);
  return { path, ...sortOut(lock.data.pins, roles) };
}

export async function readLock(option?: string, roles?: readonly string[]): Promise<Lock> {
  return refuseProblems(await inspectLock(option, roles));
}

/** A lock of these pins, held to the same rules as a file's. */
export function lockOf(path: string, entries: readonly unknown[], roles?: readonly string[]): Lock {
  return refuseProblems({ path, ...sortOut(entries, roles) });
}

function refuseProblems({ problems, ...lock }: Lock & { problems: PinProblem[] }): Lock {
  if (problems.length === 0) return lock;
  const { pin, problem } = problems[0];
  throw new InputError(`${lock.path}: pin ${quoted(pin)}: ${problem}. See docs/pins.md for a pin's fields.`);
}

function sortOut(
  entries: readonly unknown[],
  roles?: readonly string[],
): { pins: Pin[]; problems: PinProblem[] } {
  const pins: Pin[] = [];
  const problems: PinProblem[] = [];
  const places = new Set<string>();
  entries.forEach((entry, index) => {
    const parsed = pinSchema.safeParse(entry, { jitless: true, error: describeIssue });
    const name = (entry as Partial<Pin> | null)?.name;
    const pin = typeof name === "string" && name ? name : `number ${index + 1}`;
    if (!parsed.success) {
      for (const { path, message } of parsed.error.issues) {
        problems.push({ pin, problem: `${path.join(".")} ${message}`.trim() });
      }
      return;
    }
    const place = placeOf(parsed.data);
    const role = parsed.data.toolchain?.role;
    if (role && roles && !roles.includes(role)) {
      problems.push({ pin, problem: `toolchain.role must be one of ${roles.join(", ")}` });
    } else if (places.has(place)) problems.push({ pin, problem: `an earlier pin already has ${place}` });
    else pins.push(parsed.data);
    places.add(place);
  });
  return { pins, problems };
}

/** What a pin fills, in words. No two pins fill the same. */
export function placeOf({ name, toolchain, platform }: Pin): string {
  return `${toolchain ? `the role ${toolchain.role}` : `the name ${name}`} on ${platform}`;
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is missing";
  if (issue.code === "unrecognized_keys") return `has the unknown key ${quoted(issue.keys[0])}`;
  return issue.code === "invalid_type" ? `must be of type ${issue.expected}` : undefined;
}

/** The pin's SHA-256. A pin with none is weak. */
export function strongDigest(pin: Pin): Digest | undefined {
  if (isDigest(pin.checksum)) return pin.checksum;
  return pin.sha256 === undefined ? undefined : digestFromHex(pin.sha256);
}

export function isToolchainPin(pin: Pin): pin is ToolchainPin {
  return pin.toolchain !== undefined;
}

/** Of pins for one purpose, the one that this machine uses. */
export function forThisPlatform<P extends Pin>(pins: readonly P[]): P | undefined {
  return pins.find((pin) => pin.platform === THIS_PLATFORM) ?? pins.find((pin) => pin.platform === "any");
}

export function pinsOfRole({ pins }: Lock, role: string): ToolchainPin[] {
  return pins.filter(isToolchainPin).filter(({ toolchain }) => toolchain.role === role);
}

/**
 * The pins that name an instance's engine. A scenario can be checked and hashed where it cannot be built, so a
 * role with no pin for this platform takes another platform's, and one with none at all takes the shipped lock's.
 */
export async function namingPins(
  lock: Lock,
  roles: readonly string[],
): Promise<Record<string, { pin: ToolchainPin }>> {
  const named: Record<string, { pin: ToolchainPin }> = {};
  for (const role of roles) {
    let pins = pinsOfRole(lock, role);
    if (pins.length === 0) pins = pinsOfRole(await readLock(SHIPPED_LOCK), role);
    named[role] = { pin: forThisPlatform(pins) ?? pins[0] };
  }
  return named;
}
