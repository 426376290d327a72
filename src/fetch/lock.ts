import * as z from "zod";
import { InputError, messageOf } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { Sources } from "../formats/sources.ts";
import { digestFromHex, isDigest, type Digest } from "../hash/digest.ts";
import { digestSchema } from "../store/schema.ts";
import { isWebUrl, lockPath, SHIPPED_LOCK, wheelOf } from "./locations.ts";

export const THIS_PLATFORM = `${process.platform}-${process.arch}`;

const text = z.string().regex(/\S/, "is empty");
const checksum = z
  .string()
  .regex(/^(sha256:[0-9a-f]{64}|md5:[0-9a-f]{32})$/, "must be sha256:HEX or md5:HEX, in lower case");

const sources = z.array(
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
);
const size = z.int().nonnegative();
const archive = z.enum(["zip", "tar.gz"]);

const pinSchema = z
  .strictObject({
    name: text,
    version: text,
    /** An SPDX expression. */
    licence: text,
    /** A data file's terms and who to cite. An equilibrium result that is built from the file shows it. */
    credit: text.optional(),
    platform: z.string().regex(/^(any|[a-z0-9]+-[a-z0-9]+)$/, 'must be "any" or such as "linux-x64"'),
    sources,
    /** Names the pin in certificates. */
    checksum,
    /** Strengthens an MD5 `checksum`. It is checked too, but no certificate holds it, so no digest moves. */
    sha256: z
      .string()
      .regex(/^[0-9a-f]{64}$/, "must be 64 lower-case hex digits")
      .optional(),
    size: size.optional(),
    toolchain: z
      .strictObject({
        role: text,
        archive,
        /** Further archives, unpacked into the same folder. A certificate is tied to them by the tree. */
        extras: z
          .array(
            z.strictObject({ name: text, version: text, sources, checksum: digestSchema, size, archive }),
          )
          .optional(),
        /** The folder inside each archive that becomes the toolchain. Default: all of it. */
        root: text.optional(),
        /** Files under `root`, with the checksums that they must have. */
        contains: z.record(z.string(), checksum).optional(),
        /** The unpacked tree, by which an offline audit ties a certificate's toolchain to this pin. */
        tree: digestSchema.optional(),
      })
      .optional(),
    /**
     * A newer pin took its place. No build uses it, but the certificates that name it still verify. `gate` and
     * `pins check` still check it, `gc` keeps its archive, and `sbom` lists it as excluded.
     */
    superseded: z.literal(true).optional(),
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

export type InspectedLock = Lock & { problems: PinProblem[] };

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
export async function inspectLock(option?: string, roles?: readonly string[]): Promise<InspectedLock> {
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
  return checkPins(path, lock.data.pins, roles);
}

export async function readLock(option?: string, roles?: readonly string[]): Promise<Lock> {
  return refuseProblems(await inspectLock(option, roles));
}

/** A lock of these pins, held to the same rules as a file's. */
export function lockOf(path: string, entries: readonly unknown[], roles?: readonly string[]): Lock {
  return refuseProblems(checkPins(path, entries, roles));
}

function refuseProblems({ problems, ...lock }: InspectedLock): Lock {
  if (problems.length === 0) return lock;
  const { pin, problem } = problems[0];
  throw new InputError(`${lock.path}: pin ${quoted(pin)}: ${problem}. See docs/pins.md for a pin's fields.`);
}

function checkPins(path: string, entries: readonly unknown[], roles?: readonly string[]): InspectedLock {
  const pins: Pin[] = [];
  const problems: PinProblem[] = [];
  const places = new Set<string>();
  entries.forEach((entry, index) => {
    const parsed = pinSchema.safeParse(entry, { jitless: true, error: describeIssue });
    const name = (entry as Partial<Pin> | null)?.name;
    const pin = typeof name === "string" && name ? name : `number ${index + 1}`;
    if (!parsed.success) {
      for (const issue of parsed.error.issues) {
        problems.push({ pin, problem: `${issue.path.join(".")} ${issue.message}`.trim() });
      }
      return;
    }
    const place = placeOf(parsed.data);
    const role = parsed.data.toolchain?.role;
    if (role && roles && !roles.includes(role)) {
      problems.push({ pin, problem: `toolchain.role must be one of ${roles.join(", ")}` });
    } else if (!parsed.data.superseded && places.has(place))
      problems.push({ pin, problem: `an earlier pin already has ${place}` });
    else pins.push(parsed.data);
    if (!parsed.data.superseded) places.add(place);
  });
  return { path, pins, problems };
}

/** The role or name, and the platform, that a pin is for. Only one pin for each may be in use. */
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

/** Each file that a pin stands for, as a pin: itself, then any further archives of its toolchain. */
export function withExtras(pin: Pin): Pin[] {
  const { licence, platform, superseded } = pin;
  return [
    pin,
    ...(pin.toolchain?.extras ?? []).map((extra) => ({ ...extra, licence, platform, superseded })),
  ];
}

export function isToolchainPin(pin: Pin): pin is ToolchainPin {
  return pin.toolchain !== undefined;
}

/** Of pins for one purpose, the one that a build on this machine uses. */
export function forThisPlatform<P extends Pin>(pins: readonly P[]): P | undefined {
  const on = (platform: string): P | undefined =>
    pins.find((pin) => pin.platform === platform && !pin.superseded);
  return on(THIS_PLATFORM) ?? on("any");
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
    const best = (pins: ToolchainPin[]): ToolchainPin | undefined =>
      forThisPlatform(pins) ?? pins.find((pin) => !pin.superseded);
    named[role] = {
      pin: best(pinsOfRole(lock, role)) ?? best(pinsOfRole(await readLock(SHIPPED_LOCK), role))!,
    };
  }
  return named;
}
