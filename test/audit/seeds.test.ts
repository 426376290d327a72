import assert from "node:assert/strict";
import { test } from "node:test";
import { remakeNotes } from "../../src/audit/remake.ts";
import { build } from "../../src/index.ts";
import { evaluationsOf } from "../../src/results/equilibrium/summary.ts";
import { getAnyNode } from "../../src/store/objects.ts";
import { Store } from "../../src/store/store.ts";
import { plansFile, smallDiamond } from "../support/diamond.ts";
import { folder } from "../support/harness.ts";
import { withoutSumo } from "../support/toolchain.ts";

test("an audit reads and stores plans that several seeds share once", { skip: withoutSumo }, async () => {
  const scenario = smallDiamond({
    seed: 1,
    seed_list: [1, 2, 3, 4, 5],
    draws: 2,
    flows: [{ origin: "O", dest: "D", count: 1, start: 0, every: 1 }],
  });
  const store = new Store(folder());
  const plans = plansFile({ agent: ["v0"], depart: [0], route: [["b1", "b2"]] });
  const { certificate } = await build(scenario, { store: store.folder, plans });
  const [{ links }] = await evaluationsOf(store, (await getAnyNode(store, certificate)).links.scored);
  const { routes } = (await getAnyNode(store, links.plans)).blobs;

  let reads = 0;
  async function open(digest) {
    const content = await store.open(digest);
    return digest === routes ? { ...content, chunks: () => (reads++, content.chunks()) } : content;
  }
  assert.equal((await remakeNotes({ open }, certificate)).certificate, certificate);
  assert.equal(reads, 1);
});
