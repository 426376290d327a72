import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chmodSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Http } from "../../src/fetch/http.ts";
import { collect } from "../../src/hash/digest.ts";
import { folder, tabenchJson } from "../support/harness.ts";
import {
  checksumOf,
  closedUrl,
  filesIn,
  isolate,
  lockFile,
  mirrorOf,
  pinOf,
  serve,
  serveUntrusted,
  supplied,
  withEnv,
} from "../support/pins.ts";

isolate();
const BYTES = randomBytes(200_000);
const flipped = Buffer.from(BYTES).fill(BYTES[777] ^ 1, 777, 778);

function fetchFrom(sources, options = {}) {
  const lock = lockFile(pinOf("data", BYTES, { sources }));
  return supplied({ lock, ...options }, async (dependencies) => {
    const [content] = await dependencies.files(["data"]);
    assert.ok(BYTES.equals(await collect(content.chunks())));
  });
}

async function refused(sources, exitCode, message, options = {}) {
  const store = folder();
  await assert.rejects(fetchFrom(sources, { store, ...options }), { exitCode, message });
  assert.deepEqual([...filesIn(store, "objects"), ...filesIn(store, "tmp")], []);
}

test("a file is downloaded once, and again only if the store's copy is damaged", async () => {
  const { url, requests } = await serve((_, response) => response.end(BYTES));
  const [store, events] = [folder(), []];
  await fetchFrom([url], { store });
  await fetchFrom([url], { store });
  assert.equal(requests.length, 1);
  const path = await supplied({ store }, (_, opened) => opened.pathOf("objects", checksumOf(BYTES)));
  chmodSync(path, 0o644);
  writeFileSync(path, flipped);
  await fetchFrom([url], { store, events });
  assert.equal(requests.length, 2);
  assert.match(events[0].message, /data is damaged in the store/);
});

test("a 404 is not retried, and the next source is asked", async () => {
  const gone = await serve((_, response) => response.writeHead(404).end("no"));
  const good = await serve((_, response) => response.end(BYTES));
  await refused([gone.url], 4, /HTTP 404[^]*TABENCH_MIRROR/);
  await fetchFrom([gone.url, await closedUrl(), good.url]);
  assert.equal(gone.requests.length, 2);
});

test("429 and 503 are retried, no sooner than Retry-After", async () => {
  const times = [];
  const { url } = await serve((_, response, n) => {
    times.push(Date.now());
    if (n === 0) response.writeHead(429, { "retry-after": "1" }).end();
    else if (n === 1) response.writeHead(503).end();
    else response.end(BYTES);
  });
  await fetchFrom([url]);
  assert.equal(times.length, 3);
  assert.ok(times[1] - times[0] >= 990);
});

test("retries end, and a long Retry-After is reported in place of waited for", async () => {
  const busy = await serve((_, response) => response.writeHead(503).end());
  const http = new Http({ attempts: 2 });
  await assert.rejects(http.request(busy.url, {}, assert.fail), {
    exitCode: 4,
    message: /503 \(try 2 of 2\)/,
  });
  await http.close();
  const later = new Date(Date.now() + 3_600_000).toUTCString();
  const { url } = await serve((_, response) => response.writeHead(429, { "retry-after": later }).end());
  await refused([url], 4, /HTTP 429; try again in 3\d{3} s/);
});

test("a connection dropped before or during the body is retried from the start", async () => {
  const { url, requests } = await serve((request, response, n) => {
    if (n === 0) return request.socket.destroy();
    response.writeHead(200, { "content-length": BYTES.length });
    if (n === 1) response.write(BYTES.subarray(0, 5000), () => request.socket.destroy());
    else response.end(BYTES);
  });
  await fetchFrom([url]);
  assert.equal(requests.length, 3);
});

test("a server that goes silent is given up on", async () => {
  const { url } = await serve((request, response) => request.url === "/body" && response.write("x"));
  const http = new Http({ attempts: 1, stallSeconds: 0.05 });
  const get = (path) => http.request(url + path, {}, ({ chunks }) => collect(chunks));
  await Promise.all([
    assert.rejects(get("/head"), /did not answer in time/),
    assert.rejects(get("/body"), /stalled/),
  ]);
  await http.close();
});

test("a wrong, short, long or endless body fails the check, and nothing is stored", async () => {
  const { url } = await serve((request, response) => {
    const bodies = { "/wrong": flipped, "/short": BYTES.subarray(1), "/long": Buffer.concat([BYTES, BYTES]) };
    if (request.url in bodies) return response.end(bodies[request.url]);
    const pour = () => response.write(BYTES, (error) => error || setImmediate(pour));
    pour();
  });
  await refused([`${url}/wrong`], 1, new RegExp(`has the checksum ${checksumOf(flipped)}, not the pinned`));
  await refused([`${url}/short`], 1, /cut short, at 199,999 bytes/);
  await refused([`${url}/long`], 1, /longer than the pinned 200,000 bytes/);
  await refused([`${url}/endless`], 1, /longer than the pinned 200,000 bytes/);
});

test("mirrors are asked in order, before the pin's own source; offline, only folders are", async () => {
  const mirror = await serve((_, response) => response.end(BYTES));
  const own = await serve((_, response) => response.end(BYTES));
  await withEnv({ TABENCH_MIRROR: `${folder()}, ${mirror.url}/pins/,${mirrorOf(BYTES)}` }, async () => {
    await fetchFrom([own.url]);
    await fetchFrom([own.url], { offline: true });
  });
  assert.deepEqual(
    mirror.requests.map(({ url }) => url),
    [`/pins/${checksumOf(BYTES).replace(":", "/")}`],
  );
  await refused([own.url], 4, /because of --offline/, { offline: true });
  assert.equal(own.requests.length, 0);
});

test("a mirror with wrong bytes stops the search, though a later source is good", async () => {
  const own = await serve((_, response) => response.end(BYTES));
  const bad = mirrorOf(flipped, checksumOf(BYTES));
  await withEnv({ TABENCH_MIRROR: bad }, () =>
    refused([own.url], 1, new RegExp(`${bad}.*out of TABENCH_MIRROR`)),
  );
  assert.equal(own.requests.length, 0);
});

test("credentials go to their own origin alone, and into no message", async () => {
  const other = await serve((_, response) => response.writeHead(403).end());
  const home = await serve((request, response) => {
    response
      .writeHead(302, { location: request.url === "/moved" ? `${other.url}/x?sig=hidden` : "/moved" })
      .end();
  });
  const TABENCH_MIRROR = `${home.url.replace("//", "//me:hid%40den@")}/?token=hidden`;
  const error = await withEnv({ TABENCH_MIRROR }, () => fetchFrom([]).catch((error) => error));
  assert.match(error.message, /HTTP 403/);
  assert.doesNotMatch(error.message, /hid|me:/);
  const basic = `Basic ${btoa("me:hid@den")}`;
  assert.deepEqual(
    home.requests.map(({ headers }) => headers.authorization),
    [basic, basic],
  );
  assert.equal(other.requests[0].headers.authorization, undefined);
});

test("redirects that loop or leave http are not followed", async () => {
  const { url } = await serve((request, response) => {
    response.writeHead(307, { location: request.url === "/loop" ? "/loop" : `file://${folder()}` }).end();
  });
  await refused([`${url}/loop`], 4, /redirects more than 10 times/);
  await refused([`${url}/file`], 4, /redirects to no http\(s\) URL/);
});

test("the environment's proxy is used, unless NO_PROXY names the host", async () => {
  const origin = await serve((_, response) => response.end(BYTES));
  const proxy = await serve((_, response) => response.end(BYTES));
  const HTTP_PROXY = proxy.url.replace("//", "//me:secret@");
  await withEnv({ HTTP_PROXY }, () => fetchFrom([`${origin.url}/a`]));
  assert.deepEqual([proxy.requests[0].url, origin.requests.length], [`${origin.url}/a`, 0]);
  assert.equal(proxy.requests[0].headers["proxy-authorization"], `Basic ${btoa("me:secret")}`);
  await withEnv({ HTTP_PROXY, NO_PROXY: "127.0.0.1" }, () => fetchFrom([origin.url]));
  assert.deepEqual([proxy.requests.length, origin.requests.length], [1, 1]);
  await withEnv({ HTTP_PROXY: "not a url" }, () =>
    refused([origin.url], 2, /HTTP_PROXY .*http:\/\/HOST:PORT/),
  );
});

test("a proxy with no scheme is an http one, as for curl", async () => {
  const proxy = await serve((_, response) => response.end(BYTES));
  const { host, port } = new URL(proxy.url);
  const origin = await closedUrl();
  for (const http_proxy of [host, `localhost:${port}`, `me:secret@${host}/`])
    await withEnv({ http_proxy }, () => fetchFrom([origin]));
  assert.equal(proxy.requests[2].headers["proxy-authorization"], `Basic ${btoa("me:secret")}`);
  proxy.server.on("connect", (_, socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  for (const name of ["https_proxy", "HTTPS_PROXY"])
    await withEnv({ [name]: host }, () => refused([origin.replace("http", "https")], 4, /403/));
});

test("a certificate that is not trusted names NODE_EXTRA_CA_CERTS, which then mends it", async () => {
  const { url, certificate } = await serveUntrusted((_, response) => response.end(BYTES));
  await refused([url], 4, /self-signed certificate.*NODE_EXTRA_CA_CERTS/);
  const lock = lockFile(pinOf("data", BYTES, { sources: [url] }));
  await tabenchJson(["fetch", "--lock", lock, "--store", folder()], {
    env: { NODE_EXTRA_CA_CERTS: certificate },
  });
});

test("https is tunnelled through the proxy, whose refusal is reported", async () => {
  const proxy = await serve(assert.fail);
  const asked = [];
  proxy.server.on("connect", (request, socket) => {
    asked.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const { host } = new URL(await closedUrl());
  await withEnv({ HTTPS_PROXY: proxy.url }, () => refused([`https://${host}/a`], 4, /403/));
  assert.deepEqual(asked, [host]);
});

test("a PUT's body is sent whole at each try and after a redirect", async () => {
  const bodies = [];
  const { url } = await serve(async (request, response, n) => {
    bodies.push(checksumOf(await collect(request)));
    response.writeHead([503, 307, 201][n], { location: "/there" }).end();
  });
  const http = new Http();
  const body = { size: BYTES.length, chunks: () => [BYTES] };
  assert.equal(await http.request(url, { method: "PUT", body }, ({ status }) => status), 201);
  await http.close();
  assert.deepEqual(bodies, Array(3).fill(checksumOf(BYTES)));
});

test("an abort ends a download and leaves nothing", async () => {
  const stop = new AbortController();
  const { url } = await serve((_, response) => response.write("x", () => setTimeout(() => stop.abort(), 20)));
  const store = folder();
  await assert.rejects(fetchFrom([url], { store, signal: stop.signal }), { name: "AbortError" });
  assert.deepEqual([...filesIn(store, "objects"), ...filesIn(store, "tmp")], []);
});

test("files come side by side, and all that are missing are named in one error", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const waiting = [];
  const { url } = await serve((request, response) => {
    if (waiting.push(() => response.end(request.url.slice(1))) === names.length)
      waiting.forEach((go) => go());
  });
  const fetchAll = (origin) => {
    const lock = lockFile(...names.map((name) => pinOf(name, name, { sources: [`${origin}/${name}`] })));
    return supplied({ lock }, (dependencies) => dependencies.files(names));
  };
  assert.deepEqual(
    (await fetchAll(url)).map(({ digest }) => digest),
    names.map((name) => checksumOf(name)),
  );
  const { exitCode, message } = await fetchAll(await closedUrl()).catch((error) => error);
  assert.equal(exitCode, 4);
  for (const name of names) assert.ok(message.includes(`${name}  ${checksumOf(name)}`));
});
