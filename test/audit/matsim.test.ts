import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlans, storePlans } from "../../src/certify/equilibrium/plans-node.ts";
import { gate, verify } from "../../src/index.ts";
import { getAnyNode } from "../../src/store/objects.ts";
import { Store } from "../../src/store/store.ts";
import { assertEachDamageIsNamed, assertFails, forged, invented, savedAs } from "../support/forgery.ts";
import { tabench, tabenchJson } from "../support/harness.ts";
import { recordedMatsim } from "../support/recorded-matsim.ts";

const { env, args } = await recordedMatsim();
const store = env.TABENCH_STORE;
const { certificate, metrics } = await tabenchJson(["build", "matsim-ref", ...args], { env });
const forgery = (edit) => forged(store, certificate, edit);
const node = (digest) => getAnyNode(new Store(store), digest);

test("a row verifies, with its unpinned toolchains named", async () => {
  const audit = await verify(certificate, { store });
  assert.deepEqual(audit.unpinned, ["jdk", "matsim"]);
  assert.match(audit.proved.join("\n"), /on each of 5 seeds/);
  assert.match(audit.not_proved.join("\n"), /jdk toolchain is: it is unpinned/);
});

test("gate fails for an unpinned toolchain, unless the policy tolerates its role", async () => {
  const policy = savedAs(
    "policy.yaml",
    "weak_pins: [matsim]\nunpinned_toolchains: [jdk]\nverify: [matsim-ref]",
  );
  const { status, checks } = await gate({ store, policy });
  assert.equal(status, "failed");
  const [jdk, matsim] = checks.slice(-2).map(({ outcome, reason }) => `${outcome}: ${reason}`);
  assert.equal(jdk, "tolerated: unpinned toolchain: jdk");
  assert.match(matsim, /^failed: unpinned toolchain: matsim/);
});

test("each damaged object is named", async () => {
  assert.ok((await assertEachDamageIsNamed(store, certificate)) > 80);
});

test("a narrower interval", async () => {
  const narrow = await forgery(
    (found) => found.metrics?.rg_d1_ci_hi && (found.metrics.rg_d1_ci_hi = metrics.rg_d1_mean),
  );
  await assertFails(verify(narrow), /rg_d1_ci_hi: /);
});

test("a dropped seed", async () => {
  const dropped = await forgery((found) => found.kind === "row" && found.links.evaluations.pop());
  await assertFails(verify(dropped), /runs seed \d+, which the scored plans leave out/);
  const unlisted = await forgery((found) => {
    if (found.kind === "row") found.links.evaluations.pop();
    if (found.kind === "instance") found.settings.seed_list.pop();
  });
  await assertFails(verify(unlisted), /does not verify/);
});

test("one seed's plans for another, a control that is the scored row, one replay twice", async () => {
  const { scored } = (await node(certificate)).links;
  const { plans } = (await node((await node(scored)).links.evaluations[0])).links;
  const edits = [
    (found, path) => path === "scored/evaluations.1" && (found.links.plans = plans),
    (found) => found.kind === "control" && (found.links.control = scored),
    ({ kind, links }) => kind === "evaluation" && (links.replays[1] = links.replays[0]),
  ];
  const reasons = [/differs in: input plans.xml/, /refused by the negative control/, /must be separate runs/];
  for (const [i, edit] of edits.entries()) await assertFails(verify(await forgery(edit)), reasons[i]);
});

test("the same plans in another order are not other plans", async () => {
  const reordered = await forgery(async (found, path, objects) => {
    if (path !== "scored/evaluations.1") return;
    const plans = await loadPlans(objects, found.links.plans);
    const agentIndex = new Map(plans.agent.map((id, i) => [id, -i]));
    found.links.plans = await storePlans(objects, { agentIndex }, plans);
  });
  await assertFails(verify(reordered), /agents are in another order/);
});

test("another toolchain", async () => {
  const swapped = await forgery((found) => found.kind === "tree" && found.entries.pop());
  await assertFails(verify(swapped), /does not verify/);
});

test("invented output is caught by --replay, which needs the same unpinned files", async () => {
  const edit = (name, text) =>
    name.endsWith("output_config.xml") ? text.replace("<config>", "<config> ") : text;
  const fake = await invented(store, certificate, ["matsim-ref", ...args], edit, env);
  await verify(fake);
  await assertFails(verify(fake, { replay: true }), /unpinned (jdk|matsim).*toolchain add/s, 4);
  const { code, stderr } = await tabench(["verify", fake, "--replay"], { env });
  assert.equal(code, 1);
  assert.match(
    stderr,
    /does not give the recorded output for "replay, seed \d+": out\/output_config.xml, line/,
  );
});
