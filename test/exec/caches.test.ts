// One suite for every kind of shared cache, and then what only a web server can do wrong.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { countRuns } from "../../src/base/progress.ts";
import { cacheSettings } from "../../src/exec/cache/settings.ts";
import { SharedCaches } from "../../src/exec/cache/shared.ts";
import { localExecutor } from "../../src/exec/executor.ts";
import { Jobs } from "../../src/exec/jobs.ts";
import { CachingRunner } from "../../src/exec/runner.ts";
import { actionOf } from "../../src/exec/step.ts";
import { contentOf, digestOf, hexOf } from "../../src/hash/digest.ts";
import { Store } from "../../src/store/store.ts";
import { gc } from "../../src/upkeep/gc.ts";
import { folder } from "../support/harness.ts";
import { closedUrl, isolate, serve } from "../support/pins.ts";
import { keyPair, WEBDAV, withoutWebdav } from "../support/services.ts";
import { shellStep } from "../support/shell-step.ts";

isolate();
const [ada, bob] = [keyPair(), keyPair()];

function newStep(rest) {
  const text = randomUUID();
  const step = shellStep(`echo ${text} > out`, rest);
  const output = digestOf(`${text}\n`);
  const entry = `${hexOf(actionOf(step, 0).digest)}.entry`;
  return { step, value: `${text}\n`, output, object: `${hexOf(output)}.object`, entry };
}

/** Runs steps as one call of tabench would, in an empty store unless `at` names one. */
async function machine(steps, options, at = folder()) {
  const warnings = [];
  const store = new Store(at, (event) => event.type === "warning" && warnings.push(event.message));
  const caches = new SharedCaches(store, options);
  const { progress, runs } = countRuns(undefined);
  const runner = new CachingRunner({ store, executor: localExecutor, jobs: new Jobs(2), progress }, caches);
  try {
    for (const { step, value } of steps) assert.equal((await runner.run(step)).value, value);
  } finally {
    await caches.close();
    store.close();
  }
  return { runs: runs(), warnings, at };
}

const writing = (location, { key } = ada) => ({ cacheWrite: location, cacheKey: key });
const reading = (location, { pub } = ada) => ({ cache: [location], cacheTrust: [pub] });

function assertCost({ runs, warnings }, expectedRuns, warning) {
  assert.equal(runs, expectedRuns);
  assert.equal(warnings.length, warning ? 1 : 0, warnings.join("\n"));
  if (warning) assert.match(warnings[0], warning);
}

function inFolder() {
  const location = folder();
  return {
    location,
    read: (name) => readFileSync(join(location, name), "utf8"),
    write: (name, body) => writeFileSync(join(location, name), body),
    remove: (name) => rmSync(join(location, name)),
  };
}

function onNginx(path) {
  const location = `${WEBDAV}/${path}`;
  const send = async (name, request) => {
    const response = await fetch(`${location}/${name}`, request);
    assert.ok(response.ok, `HTTP ${response.status}`);
    return response.text();
  };
  return {
    location,
    read: (name) => send(name),
    write: (name, body) => send(name, { method: "PUT", body }),
    remove: (name) => send(name, { method: "DELETE" }),
  };
}

const KINDS = [
  ["a folder", inFolder, false],
  ["nginx, making no folders", () => onNginx("plain"), withoutWebdav],
];

for (const [kind, open, skip] of KINDS) {
  describe(`a cache on ${kind}`, { skip }, () => {
    async function filled(count = 1) {
      const cache = open();
      const steps = Array.from({ length: count }, () => newStep());
      assertCost(await machine(steps, writing(cache.location)), count);
      return { ...cache, steps };
    }

    test("serves another store, which then needs it no more", async () => {
      const { location, steps } = await filled(2);
      const second = await machine(steps, reading(location));
      assertCost(second, 0);
      await gc({ store: second.at });
      assertCost(await machine(steps, {}, second.at), 0);
    });

    test("carries a large output", async () => {
      const { location } = open();
      const steps = [{ step: shellStep("head -c 3000000 /dev/zero > out"), value: "\0".repeat(3e6) }];
      await machine(steps, writing(location));
      assertCost(await machine(steps, reading(location)), 0);
    });

    test("reading writes nothing, and writing reads nothing", async () => {
      const [{ location }, steps] = [open(), [newStep()]];
      await machine(steps, { ...reading(location), cacheKey: ada.key });
      assertCost(await machine(steps, reading(location)), 1);
      await machine(steps, writing(location));
      assertCost(await machine(steps, writing(location)), 1);
    });

    test("gets what the store had already", async () => {
      const [{ location }, steps] = [open(), [newStep()]];
      const { at } = await machine(steps, {});
      assertCost(await machine(steps, writing(location), at), 0);
      assertCost(await machine(steps, reading(location)), 0);
    });

    test("another key's entries do not count, and two keys' claims stand together", async () => {
      const { location, steps } = await filled(2);
      assertCost(await machine(steps, reading(location, bob)), 2, /key that you do not trust/);
      await machine(steps, writing(location, bob));
      for (const signer of [ada, bob]) assertCost(await machine(steps, reading(location, signer)), 0);
    });

    test("a borrowed run is passed on under its own signature, not ours", async () => {
      const [{ location, steps }, next] = [await filled(), folder()];
      const { at } = await machine(steps, reading(location));
      await machine(steps, writing(next, bob), at);
      assertCost(await machine(steps, reading(next, ada)), 0);
      assertCost(await machine(steps, reading(next, bob)), 1, /do not trust/);
    });

    test("a borrowed run whose entry is lost is made again before we sign it", async () => {
      const { location, steps } = await filled();
      const { at } = await machine(steps, reading(location));
      rmSync(join(at, "memos"), { recursive: true });
      assertCost(await machine(steps, writing(folder(), bob), at), 1);
    });

    const FAULTS = {
      "a missing object": [({ remove }, { object }) => remove(object), /lacks an object/],
      "wrong bytes": [
        ({ write }, { object, value }) => write(object, "x".repeat(value.length)),
        /wrong bytes/,
      ],
      "an oversized object": [({ write }, { object }) => write(object, "x".repeat(1e5)), /wrong bytes/],
      "a garbled entry": [({ write }, { entry }) => write(entry, "<html>"), /not an entry/],
      "an edited entry": [
        async ({ read, write }, { entry }) =>
          write(entry, (await read(entry)).replace('"size":37', '"size":38')),
        /signature does not hold/,
      ],
      "another action's entry": [
        async ({ read, write, location }, { entry }) => {
          const other = newStep();
          await machine([other], writing(location));
          await write(entry, await read(other.entry));
        },
        /signature does not hold/,
      ],
    };
    for (const [fault, [cause, warning]] of Object.entries(FAULTS)) {
      test(`${fault} costs a run and one warning, and a writer mends it`, async () => {
        const cache = await filled(3);
        const { location, steps } = cache;
        for (const step of steps.slice(0, 2)) await cause(cache, step);
        assertCost(await machine(steps, { ...reading(location), ...writing(location) }), 2, warning);
        assertCost(await machine(steps, reading(location)), 0);
      });
    }

    test("gives one object by its digest, with no key, and never a wrong one", async () => {
      const { location, steps, write } = await filled(2);
      await write(steps[1].object, "other");
      const store = new Store(folder());
      const caches = new SharedCaches(store, { cache: [location] });
      for (const [digest, there] of [
        [steps[0].output, true],
        [steps[1].output, false],
        [digestOf("none"), false],
      ]) {
        assert.deepEqual([await caches.fetchObject(digest), await store.has(digest)], [there, there]);
      }
      await caches.close();
    });

    test("only a folder is read offline", async () => {
      const { location, steps } = await filled();
      assertCost(await machine(steps, { ...reading(location), offline: true }), open === inFolder ? 0 : 1);
    });
  });
}

test("a step's inputs stay at home", async () => {
  const cache = folder();
  await machine([newStep({ inputs: { pinned: contentOf("licensed data") } })], writing(cache));
  assert.equal(readdirSync(cache).length, 4);
  for (const name of readdirSync(cache))
    assert.doesNotMatch(readFileSync(join(cache, name), "utf8"), /licensed/);
});

test("a cache that is down or absent is passed over for the next", async () => {
  const [cache, steps] = [folder(), [newStep(), newStep()]];
  await machine(steps, writing(cache));
  for (const [first, warning] of [
    [await closedUrl(), /cannot reach/],
    [join(cache, "typo"), /no such folder/],
  ]) {
    assertCost(await machine(steps, { ...reading(cache), cache: [first, cache] }), 0, warning);
  }
});

test("silence, a trickle and steady slowness each set a cache aside", async () => {
  const trickle = (response) => {
    const timer = setInterval(() => response.write(" "), 20);
    response.on("close", () => clearInterval(timer));
  };
  const slow = (response) => setTimeout(() => response.writeHead(404).end(), 900);
  const steps = Array.from({ length: 6 }, () => newStep());
  await Promise.all(
    [() => {}, trickle, slow].map(async (answer) => {
      let asked = 0;
      const { url } = await serve((_request, response) => (asked++, answer(response)));
      assertCost(await machine(steps, { ...reading(url), ...writing(url), cacheTimeout: 1 }), 6, /too slow/);
      assert.ok(asked < 12, `${asked} requests`);
    }),
  );
});

test("objects go up before their entry, and a refused object keeps the entry back", async () => {
  for (const [status, expected] of [
    [201, ["object", "object", "object", "entry"]],
    [507, ["object"]],
  ]) {
    const sent = [];
    const { url } = await serve((request, response) => {
      if (request.method === "PUT") sent.push(request.url.split(".").at(-1));
      request.resume().on("end", () => response.writeHead(request.method === "PUT" ? status : 404).end());
    });
    assertCost(await machine([newStep()], writing(url)), 1, status === 507 && /disk is full/);
    assert.deepEqual(sent, expected);
  }
});

test("credentials reach neither a warning nor another host", async () => {
  const seen = [];
  const other = await serve((request, response) => {
    seen.push([request.headers.authorization, request.url]);
    response.writeHead(403).end();
  });
  const { url } = await serve((_request, response) =>
    response.writeHead(307, { location: `${other.url}/x` }).end(),
  );
  const result = await machine([newStep()], reading(`${url.replace("//", "//lab:sesame@")}/?token=sesame`));
  assertCost(result, 1, /HTTP 403/);
  assert.doesNotMatch(result.warnings[0], /sesame/);
  assert.deepEqual(seen, [[undefined, "/x"]]);
  for (const typo of ["htps://lab:sesame@host/", "https://lab:1/sesame@host/", "lab:sesame@host/cache"]) {
    assert.throws(
      () => cacheSettings({ cache: [typo] }),
      ({ name, message }) => name === "InputError" && !/sesame/.test(message),
    );
  }
});

test("nginx's password is sent, and a read-only server is still read", { skip: withoutWebdav }, async () => {
  const [steps, more] = [[newStep()], newStep()];
  const as = (password) => `${WEBDAV.replace("//", `//lab:${password}@`)}/private`;
  assertCost(await machine(steps, writing(as("wrong"))), 1, /HTTP 401/);
  assertCost(await machine(steps, writing(as("open%20sesame"))), 1);
  assertCost(await machine(steps, reading(as("open%20sesame"))), 0);

  await machine(steps, writing(`${WEBDAV}/auto/new`));
  const readOnly = `${WEBDAV}/read-only/new`;
  assertCost(
    await machine([more, ...steps], { ...reading(readOnly), ...writing(readOnly) }),
    1,
    /cannot be written \(HTTP 405/,
  );
});
