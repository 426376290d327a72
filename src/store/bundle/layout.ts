// A bundle is an OCI image layout with one manifest. The certificate is its config and every other object
// is a layer, so that a tool which copies images carries all of them. No Node imports: a page checks with this too.
import { sum } from "../../base/arithmetic.ts";
import { CheckError, InputError } from "../../base/errors.ts";
import { byteSize, grouped } from "../../base/text.ts";
import { collect, contentOf, hexOf, isDigest, type Content, type Digest } from "../../hash/digest.ts";
import { canonicalJson, parseJson } from "../../hash/json.ts";
import {
  checkedContent,
  checkObject,
  closure,
  DamagedObject,
  MAX_NODE_BYTES,
  type ObjectSource,
  type Reached,
} from "../objects.ts";
import { indexTar, isTarOf, type LayoutFile, type RandomAccess } from "./tar.ts";

/** Finds a file of the layout by its path. A `Map` is one. */
export interface Layout {
  get(path: string): LayoutFile | undefined;
}

/** What a manifest lists. Nothing but the manifest has been checked yet. */
export interface Bundle extends ObjectSource {
  certificate: Digest;
  /** The part that each object plays, the certificate included. */
  listed: ReadonlyMap<Digest, Part>;
  /** Absent for a folder. */
  tar?: RandomAccess;
}

const MEDIA_TYPES = {
  certificate: "application/vnd.tabench.certificate.v1+json",
  node: "application/vnd.tabench.node.v1+json",
  blob: "application/vnd.tabench.blob.v1",
  pin: "application/vnd.tabench.pin.v1",
} as const;

export type Part = keyof typeof MEDIA_TYPES;

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const LAYOUT_VERSION = "1.0.0";

/** What registries and skopeo accept. */
const MAX_MANIFEST_BYTES = 4_000_000;

interface Descriptor {
  mediaType: string;
  digest: Digest;
  size: number;
}

/** The files of a certificate's bundle, in their fixed order. `pins` are the pinned bytes to carry along. */
export async function layOut(
  source: ObjectSource,
  certificate: Digest,
  pins: readonly Content[] = [],
): Promise<Map<string, LayoutFile>> {
  const parts = new Map<Digest, { part: Part; content: Content }>();
  for (const content of pins) parts.set(content.digest, { part: "pin", content });
  for (const { digest, node } of await closure(source, certificate)) {
    parts.set(digest, { part: node ? "node" : "blob", content: await source.open(digest) });
  }
  const config = parts.get(certificate)!.content;
  parts.delete(certificate);
  const layers = [...parts.keys()].sort().map((digest) => parts.get(digest)!);
  const manifest = contentOf(
    canonicalJson({
      schemaVersion: 2,
      mediaType: MANIFEST,
      config: describe(MEDIA_TYPES.certificate, config),
      layers: layers.map(({ part, content }) => describe(MEDIA_TYPES[part], content)),
    }),
  );
  const nodeBytes =
    config.size + sum(layers.map(({ part, content }) => (part === "node" ? content.size : 0)));
  if (manifest.size > MAX_MANIFEST_BYTES || nodeBytes > MAX_NODE_BYTES)
    throw new InputError("it has more evidence than one bundle can hold. Split the study into smaller ones.");
  // No digest covers these two files, so they hold only keys that a reader insists on.
  return new Map([
    ["oci-layout", contentOf(canonicalJson({ imageLayoutVersion: LAYOUT_VERSION }))],
    ["index.json", contentOf(canonicalJson({ schemaVersion: 2, manifests: [describe(MANIFEST, manifest)] }))],
    ...[manifest, config, ...layers.map(({ content }) => content)].map(
      (content) => [blobPath(content.digest), content] as const,
    ),
  ]);
}

/** Reads the index and the manifest. Objects are read when asked for, and checked as they are. */
export async function readLayout(layout: Layout): Promise<Bundle> {
  if ((await readJson("oci-layout", layout.get("oci-layout"))).imageLayoutVersion !== LAYOUT_VERSION) {
    throw new CheckError(`oci-layout is damaged: it does not give version ${LAYOUT_VERSION}`);
  }
  const { schemaVersion, manifests } = await readJson("index.json", layout.get("index.json"));
  if (Array.isArray(manifests) && manifests.length > 1) {
    throw new InputError(`it holds ${manifests.length} images. Copy one of them to a layout of its own`);
  }
  const named: unknown = Array.isArray(manifests) && manifests[0];
  if (schemaVersion !== 2 || !isDescriptor(named) || named.mediaType !== MANIFEST) {
    throw new CheckError("index.json is damaged: it does not name a manifest");
  }
  const manifest = `the manifest ${named.digest}`;
  const { config, layers } = await readJson(manifest, openBlob(layout, named, "index.json"));
  if (!isDescriptor(config) || !Array.isArray(layers) || !layers.every(isDescriptor)) {
    throw new CheckError(`${manifest} does not list a config and layers`);
  }
  if (config.mediaType !== MEDIA_TYPES.certificate) {
    throw new InputError("it is an image of something else. A bundle is what `tabench export` writes");
  }

  const contents = new Map<Digest, Content>();
  const listed = new Map<Digest, Part>();
  let nodeBytes = 0;
  for (const descriptor of [config, ...layers]) {
    const { digest, mediaType, size } = descriptor;
    const part = (Object.keys(MEDIA_TYPES) as Part[]).find((key) => MEDIA_TYPES[key] === mediaType);
    if (!part) throw new DamagedObject(digest, "has a media type that bundles do not use");
    if (listed.has(digest)) throw new DamagedObject(digest, "is listed twice in the manifest");
    // All nodes are held in memory at once.
    if (isNodePart(part) && (nodeBytes += size) > MAX_NODE_BYTES) {
      throw new DamagedObject(digest, `takes the nodes past their limit of ${byteSize(MAX_NODE_BYTES)}`);
    }
    listed.set(digest, part);
    contents.set(digest, openBlob(layout, descriptor, "the manifest"));
  }
  return {
    certificate: config.digest,
    listed,
    open(digest) {
      const content = contents.get(digest);
      return content ? Promise.resolve(content) : Promise.reject(new DamagedObject(digest, "is missing"));
    },
  };
}

export async function readTar(tar: RandomAccess): Promise<Bundle> {
  return { ...(await readLayout(await indexTar(tar))), tar };
}

/** No digest covers a tar's headers, its padding or what follows it, so they are held against a fresh export. */
export async function differsFromExport(bundle: Bundle): Promise<boolean> {
  if (!bundle.tar) return false;
  const pins = await Promise.all(pinsIn(bundle).map((digest) => bundle.open(digest)));
  return !(await isTarOf(bundle.tar, await layOut(bundle, bundle.certificate, pins)));
}

export function pinsIn(bundle: Bundle | undefined): Digest[] {
  return [...(bundle?.listed ?? [])].flatMap(([digest, part]) => (part === "pin" ? digest : []));
}

function isNodePart(part: Part | undefined): boolean {
  return part === "node" || part === "certificate";
}

function openBlob(layout: Layout, { digest, size }: Descriptor, lister: string): Content {
  const file = layout.get(blobPath(digest));
  if (!file) throw new DamagedObject(digest, `is missing, though ${lister} names it`);
  if (file.size !== size) {
    throw new DamagedObject(digest, `has ${grouped(file.size)} bytes, and ${lister} says ${grouped(size)}`);
  }
  return checkedContent(digest, size, () => file.chunks());
}

async function readJson(name: string, file: LayoutFile | undefined): Promise<Record<string, unknown>> {
  if (!file) throw new CheckError(`${name} is missing`);
  if (file.size > MAX_MANIFEST_BYTES) {
    throw new CheckError(`${name} is over the limit of ${byteSize(MAX_MANIFEST_BYTES)}`);
  }
  const bytes = await collect(file.chunks());
  try {
    return { ...(parseJson(bytes) as object) };
  } catch {
    throw new CheckError(`${name} is damaged: it is not JSON, or is nested too deeply`);
  }
}

function isDescriptor(value: unknown): value is Descriptor {
  const { mediaType, digest, size } = (value ?? {}) as Partial<Descriptor>;
  return typeof mediaType === "string" && isDigest(digest) && Number.isSafeInteger(size);
}

function describe(mediaType: string, { digest, size }: Content): Descriptor {
  return { mediaType, digest, size };
}

function blobPath(digest: Digest): string {
  return `blobs/sha256/${hexOf(digest)}`;
}

interface CheckedBundle {
  bundle: Bundle;
  /** The certificate's closure, itself last. */
  reached: Reached[];
}

/** Checks every digest and link of a bundle's tar. A `TabenchError` names the first thing that is wrong. */
export async function checkTar(tar: RandomAccess): Promise<CheckedBundle> {
  const bundle = await readTar(tar);
  const reached = await bundleClosure(bundle);
  await checkListed(bundle);
  return { bundle, reached };
}

/** Reads every blob and pin against its digest. */
export async function checkListed(bundle: Bundle): Promise<void> {
  for (const [digest, part] of bundle.listed) {
    if (!isNodePart(part)) await checkObject(bundle, digest);
  }
}

/** The certificate's closure, which must be all that the manifest lists, pins apart. Only nodes are read. */
export async function bundleClosure(bundle: Bundle): Promise<Reached[]> {
  // Only what is listed as a node counts towards the limit on nodes, so nothing else may be parsed as one.
  const nodes: ObjectSource = {
    async open(digest) {
      const content = await bundle.open(digest);
      if (!isNodePart(bundle.listed.get(digest))) throw new DamagedObject(digest, "is not listed as a node");
      return content;
    },
  };
  const reached = await closure(nodes, bundle.certificate);
  if (reached.at(-1)!.node!.kind !== "certificate") {
    throw new DamagedObject(bundle.certificate, "is not a certificate");
  }
  const strays = new Set<Digest>([...bundle.listed.keys()].filter((key) => bundle.listed.get(key) !== "pin"));
  for (const { digest, node } of reached) {
    if (!node && bundle.listed.get(digest) !== "blob") {
      throw new DamagedObject(digest, bundle.listed.has(digest) ? "is not listed as a blob" : "is missing");
    }
    strays.delete(digest);
  }
  for (const digest of strays) throw new DamagedObject(digest, "is listed, but no link leads to it");
  return reached;
}
