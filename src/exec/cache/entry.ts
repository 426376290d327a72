// An entry leads from an action to its run. No hash can check that, so it holds signed claims.
import type { KeyObject } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { InputError, tolerantly } from "../../base/errors.ts";
import { keyId, readPrivateKey, readPublicKey, signBytes, signedBy } from "../../formats/signing-key.ts";
import { Sources } from "../../formats/sources.ts";
import { canonicalJson, parseJson } from "../../hash/json.ts";
import { digestSchema, linkSchema } from "../../store/schema.ts";
import type { ActionDigest } from "../step.ts";
import type { CacheSettings } from "./settings.ts";

/** Keeps a signature that the same key made for anything else from counting here. */
const PURPOSE = "tabench shared cache entry, version 1";

export const MAX_ENTRY_BYTES = 1 << 20;
const MAX_CLAIMS = 16;

const claimSchema = z.object({
  run: linkSchema<"run">(),
  /** The run and all that it links to. The signed sizes cap each download. */
  objects: z.array(z.object({ digest: digestSchema, size: z.int().nonnegative() })),
  key: z.string().regex(/^[0-9a-f]{64}$/),
  signature: z.string(),
});
const entrySchema = z.object({ claims: z.array(claimSchema).max(MAX_CLAIMS) });

export type SignedRun = z.infer<typeof claimSchema>;
type Statement = Pick<SignedRun, "run" | "objects">;

export function parseEntry(bytes: Uint8Array): SignedRun[] | undefined {
  return tolerantly(() => entrySchema.parse(parseJson(bytes), { jitless: true }).claims);
}

/** The entry with `claim` in place of its key's earlier one. Other keys' claims stay, for those who trust them. */
export function entryWith(claim: SignedRun, earlier: readonly SignedRun[]): Uint8Array {
  const claims = [claim, ...earlier.filter(({ key }) => key !== claim.key)].slice(0, MAX_CLAIMS);
  const entry = canonicalJson({ claims });
  return entry.length <= MAX_ENTRY_BYTES ? entry : canonicalJson({ claims: [claim] });
}

export class Keyring {
  private constructor(
    private readonly own: KeyObject | undefined,
    private readonly trusted: ReadonlyMap<string, KeyObject>,
  ) {}

  static async read({ key, trust }: Pick<CacheSettings, "key" | "trust">): Promise<Keyring> {
    const own = key === undefined ? undefined : await readPrivateKey(key);
    const keys = own ? [own] : [];
    for (const path of trust) for (const file of await keyFiles(path)) keys.push(await readPublicKey(file));
    return new Keyring(own, new Map(keys.map((each) => [keyId(each), each])));
  }

  sign(action: ActionDigest, statement: Statement): SignedRun {
    const signature = signBytes(this.own!, signedForm(action, statement)).toString("base64");
    return { ...statement, key: keyId(this.own!), signature };
  }

  judge(action: ActionDigest, claim: SignedRun): "trusted" | "forged" | "stranger" {
    const key = this.trusted.get(claim.key);
    if (!key) return "stranger";
    return signedBy(key, signedForm(action, claim), Buffer.from(claim.signature, "base64"))
      ? "trusted"
      : "forged";
  }
}

function signedForm(action: ActionDigest, { run, objects }: Statement): Uint8Array {
  return canonicalJson({ purpose: PURPOSE, action, run, objects });
}

async function keyFiles(path: string): Promise<string[]> {
  const names = (await new Sources().list(path))?.filter((name) => /^[^.].*\.(pem|pub)$/i.test(name));
  if (names?.length === 0)
    throw new InputError(`${path} holds no .pem or .pub file. Put the public keys there.`);
  return names?.map((name) => join(path, name)) ?? [path];
}
