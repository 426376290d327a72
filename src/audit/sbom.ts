import { readFile } from "node:fs/promises";
import { packagePath, packageVersion } from "../base/package.ts";
import { readLock, withExtras, type Pin } from "../fetch/lock.ts";
import { digestOf, hexOf } from "../hash/digest.ts";
import { checksumsOf, publicSources } from "./context.ts";

/** One of tabench's runtime packages. The build writes them to dist/, as an install has no package lock. */
export interface RuntimePackage {
  name: string;
  version: string;
  licence?: string;
  /** npm's form: `sha512-BASE64`. */
  integrity?: string;
  optional: boolean;
}

interface Component {
  type: "application" | "library" | "data";
  "bom-ref": string;
  name: string;
  version: string;
  [field: string]: unknown;
}

export interface Sbom {
  bomFormat: "CycloneDX";
  specVersion: "1.6";
  serialNumber: string;
  version: 1;
  metadata: { component: Component };
  components: Component[];
  dependencies: { ref: string; dependsOn: string[] }[];
}

const ALGORITHMS: Record<string, string> = {
  md5: "MD5",
  sha1: "SHA-1",
  sha256: "SHA-256",
  sha512: "SHA-512",
};

/** A CycloneDX bill of the lock's pins and tabench's runtime packages. The same inputs give the same bytes. */
export async function sbom(options: { lock?: string } = {}): Promise<Sbom> {
  const { pins } = await readLock(options.lock);
  const packages = JSON.parse(
    await readFile(packagePath("dist", "packages.json"), "utf8"),
  ) as RuntimePackage[];
  const own = packageComponent({
    name: "tabench",
    version: packageVersion(),
    licence: "MIT",
    optional: false,
  });
  const components = [...pins.flatMap(pinComponents), ...packages.map(packageComponent)];
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    serialNumber: `urn:uuid:${uuidOf(JSON.stringify([own, components]))}`,
    version: 1,
    metadata: { component: { ...own, type: "application" } },
    components,
    dependencies: [{ ref: own["bom-ref"], dependsOn: components.map((component) => component["bom-ref"]) }],
  };
}

function pinComponents(pin: Pin): Component[] {
  const { name, version, platform, checksum, toolchain, superseded } = pin;
  const ref = `pin:${toolchain?.role ?? "data"}:${platform}:${name}`;
  const own = superseded ? `${ref}:${version}:${toolchain?.tree ?? checksum}` : ref;
  return withExtras(pin).map((file, i) =>
    i === 0
      ? fileComponent(file, toolchain ? "application" : "data", own)
      : fileComponent(file, "library", `${own}:${i}`),
  );
}

function fileComponent(pin: Pin, type: Component["type"], ref: string): Component {
  const { name, version, licence, platform, superseded } = pin;
  const sources = publicSources(pin);
  const isPackage = (source: string): boolean => source.startsWith("pkg:");
  return {
    type,
    "bom-ref": ref,
    name,
    version,
    purl: sources.find(isPackage),
    scope: superseded && "excluded",
    licenses: [{ expression: licence }],
    hashes: Object.entries(checksumsOf(pin)).map(([algorithm, content]) => ({
      alg: ALGORITHMS[algorithm],
      content,
    })),
    externalReferences: sources
      .filter((url) => !isPackage(url))
      .map((url) => ({ type: "distribution", url })),
    properties: [{ name: "tabench:platform", value: platform }],
  };
}

function packageComponent({ name, version, licence, integrity, optional }: RuntimePackage): Component {
  const purl = `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;
  const [algorithm, base64] = integrity?.split("-") ?? [];
  return {
    type: "library",
    "bom-ref": purl,
    name,
    version,
    purl,
    scope: optional ? "optional" : "required",
    licenses: licence && [{ expression: licence }],
    hashes: base64 && [
      { alg: ALGORITHMS[algorithm], content: Buffer.from(base64, "base64").toString("hex") },
    ],
  };
}

/** A version 8 UUID, which is the kind for one derived from a SHA-256. */
function uuidOf(text: string): string {
  return hexOf(digestOf(text)).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}
