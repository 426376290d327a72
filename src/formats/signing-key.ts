import { createPrivateKey, createPublicKey, sign, verify, type KeyObject } from "node:crypto";
import { InputError, tolerantly } from "../base/errors.ts";
import { digestOf, hexOf } from "../hash/digest.ts";
import { Sources } from "./sources.ts";

const MAKE_ONE = "`openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key.pem` makes one";

/** A PEM file. If it is encrypted, its password is in `TABENCH_KEY_PASSWORD`. */
export async function readPrivateKey(path: string): Promise<KeyObject> {
  const pem = await new Sources().text(path);
  if (/ENCRYPTED (SIGSTORE|COSIGN)/.test(pem)) {
    throw new InputError(`${path} is in cosign's own format. Use a standard PEM key: ${MAKE_ONE}.`);
  }
  // With no password at all, OpenSSL would prompt for one.
  const key = tolerantly(() =>
    createPrivateKey({ key: pem, passphrase: process.env.TABENCH_KEY_PASSWORD ?? "" }),
  );
  if (key) return supported(path, key);
  throw new InputError(
    pem.includes("ENCRYPTED")
      ? `${path} is encrypted. Put its password in TABENCH_KEY_PASSWORD.`
      : `${path} is not a private key in PEM form. ${MAKE_ONE}.`,
  );
}

export async function readPublicKey(path: string): Promise<KeyObject> {
  const pem = await new Sources().text(path);
  const key = !pem.includes("ENCRYPTED") && tolerantly(() => createPublicKey(pem));
  if (key) return supported(path, key);
  throw new InputError(
    `${path} is not a public key in PEM form. \`openssl pkey -in key.pem -pubout\` gives one.`,
  );
}

/** The SHA-256 of the public key's DER form, in hex. */
export function keyId(key: KeyObject): string {
  const open = key.type === "public" ? key : createPublicKey(key);
  return hexOf(digestOf(open.export({ type: "spki", format: "der" })));
}

export function signBytes(key: KeyObject, bytes: Uint8Array): Buffer {
  return sign(hashFor(key), bytes, key);
}

export function signedBy(key: KeyObject, bytes: Uint8Array, signature: Uint8Array): boolean {
  return verify(hashFor(key), bytes, key, signature);
}

function hashFor(key: KeyObject): string | null {
  return key.asymmetricKeyType === "ed25519" ? null : "sha256";
}

/** The kinds that cosign checks with its default settings. */
function supported(path: string, key: KeyObject): KeyObject {
  const { namedCurve, modulusLength = 0 } = key.asymmetricKeyDetails ?? {};
  const type = key.asymmetricKeyType;
  if (type === "ed25519" || namedCurve === "prime256v1" || (type === "rsa" && modulusLength >= 2048))
    return key;
  throw new InputError(`${path} must be a P-256, Ed25519 or RSA key (2,048 bits or more). ${MAKE_ONE}.`);
}
