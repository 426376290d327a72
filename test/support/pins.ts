import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { after } from "node:test";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import tar from "tar-stream";
import { roleNames } from "../../src/engines/registry.ts";
import { Dependencies } from "../../src/fetch/dependencies.ts";
import { collect } from "../../src/hash/digest.ts";
import { withStore } from "../../src/store/store.ts";
import { folder } from "./harness.ts";

/** Cuts this test file off from the machine's mirrors, proxies and shared toolchains. */
export function isolate() {
  for (const name of Object.keys(process.env)) {
    if (/^(TABENCH_(MIRROR|TOOLCHAINS|LOCK)|(https?|no)_proxy)$/i.test(name)) delete process.env[name];
  }
}

export function checksumOf(bytes, algorithm = "sha256") {
  return `${algorithm}:${createHash(algorithm).update(bytes).digest("hex")}`;
}

export function pinOf(name, bytes, fields = {}) {
  const size = Buffer.byteLength(bytes);
  const plain = { name, version: "1", licence: "MIT", platform: "any", sources: [] };
  return { ...plain, checksum: checksumOf(bytes), size, ...fields };
}

export function lockFile(...pins) {
  return join(folder({ "lock.json": JSON.stringify({ version: 1, pins }) }), "lock.json");
}

/** A mirror folder that holds `bytes` under the checksum. */
export function mirrorOf(bytes, checksum = checksumOf(bytes)) {
  return folder({ [checksum.replace(":", "/")]: bytes });
}

/** A loopback https server, whose certificate is signed by no one else. */
export async function serveUntrusted(handler) {
  const path = join(folder(), "server.pem");
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", `${path}.key`, "-out", path], {
    stdio: "ignore",
  });
  const server = createSecureServer({ cert: readFileSync(path), key: readFileSync(`${path}.key`) }, handler);
  servers.push(server.listen(0, "127.0.0.1"));
  await once(server, "listening");
  return { url: `https://127.0.0.1:${server.address().port}`, certificate: path };
}

/** Entries are `{ name, data?, mode? }`. */
export function zipOf(entries, level = 6) {
  const files = entries.map(({ name, data = "", mode = 0o100644 }) => [
    name,
    [Buffer.from(data), { level, os: 3, attrs: (mode << 16) >>> 0 }],
  ]);
  return Buffer.from(zipSync(Object.fromEntries(files)));
}

/** Entries are tar headers, with `data`. */
export async function tarOf(entries) {
  const pack = tar.pack();
  for (const { data, ...header } of entries) pack.entry(header, data ?? "");
  pack.finalize();
  return gzipSync(await collect(pack));
}

const servers = [];
after(() => servers.forEach((server) => server.close().closeAllConnections()));

/** A loopback server. `handle` also gets how many requests came before. */
export async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => handle(request, response, requests.push(request) - 1));
  servers.push(server);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

/** A loopback URL whose server has gone. */
export async function closedUrl() {
  const { url, server } = await serve(() => {});
  await new Promise((resolve) => server.close(resolve));
  return url;
}

/** Calls `use` with the supplies of a store, as one build would. */
export function supplied({ store = folder(), events = [], ...options }, use) {
  return withStore({ store, onProgress: (event) => events.push(event) }, (opened) =>
    use(new Dependencies(opened, options, roleNames()), opened),
  );
}

/** Every file under a folder, which need not exist. */
export function filesIn(...parts) {
  const path = join(...parts);
  const entries = existsSync(path) ? readdirSync(path, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
}

/** Runs `use` with some variables set. */
export async function withEnv(variables, use) {
  const before = Object.keys(variables).map((name) => [name, process.env[name]]);
  Object.assign(process.env, variables);
  try {
    return await use();
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}
