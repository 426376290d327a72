import { CheckError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import { certifyCounts } from "../certify/counts/certify.ts";
import { countCertificateSchema, type CountCertificateNode } from "../certify/counts/nodes.ts";
import type { Dependencies } from "../fetch/dependencies.ts";
import { strongDigest, type Pin } from "../fetch/lock.ts";
import { allSupplied, MissingPins } from "../fetch/missing.ts";
import { getNode } from "../store/schema.ts";
import type { AuditContext, Remade, Remaking } from "./context.ts";
import { abridged, fieldLines } from "./diff/fields.ts";
import { PUBLISHED_EXPECTATIONS, readExpectations } from "./expectations.ts";
import { SUPPLY_DATA, usedData } from "./pins.ts";
import { checkWithoutPins, estimateAgain, recordedClaim } from "./recheck-counts.ts";

export async function remakeCounts(remaking: Remaking): Promise<Remade> {
  const { evidence, workspace, toolchains, replay } = remaking;
  const { source, certificate } = evidence;
  const node = await getNode(source, certificate, countCertificateSchema);
  const { sumo } = toolchains;
  if (!sumo) throw new CheckError("it names no sumo toolchain.");
  const data = await usedData(remaking);
  const pinned = data.length > 0 ? [`The lock pins its ${counted(data.length, "data file")}.`] : [];
  const dependencies = dataOf(remaking, data);

  const claim = await recordedClaim(source, node, sumo, dependencies).catch((error: unknown) => {
    if (error instanceof MissingPins && !replay) return error;
    throw error;
  });
  if (claim instanceof MissingPins) {
    const { checked, unchecked } = await checkWithoutPins(source, node, sumo, dependencies);
    const absent = `${counted(claim.missing.length, "pinned file")}, such as ${claim.missing[0].name}`;
    return {
      certificate,
      notes: null,
      rescored: false,
      proved: [
        ...pinned,
        `What needs no pinned data holds: ${checked.join("; ")}.`,
        ...(await holdToPublished(node, remaking)),
      ],
      notProved: [`The scores. Not re-scored for want of ${absent}: ${unchecked.join("; ")}. ${SUPPLY_DATA}`],
    };
  }

  const { origin } = claim;
  const again = replay ? await estimateAgain(workspace, claim) : undefined;
  const differs = again?.findIndex((flow, pair) => flow !== claim.vector[pair]) ?? -1;
  if (differs >= 0) {
    throw new CheckError(
      `its vector is not what its estimator gives: pair ${differs + 1} has ${claim.vector[differs]}, not ${again![differs]}.`,
    );
  }
  const builtIn = origin.source === "estimator" && origin.estimator !== "exec";
  if (replay && builtIn && !again) throw new CheckError("it names an estimator that tabench does not have.");
  const unseen = builtIn
    ? `That the estimator ${origin.estimator} gave the vector. --replay estimates again.`
    : "That the vector was made without sight of the held-out counts.";
  return {
    certificate: await certifyCounts(workspace, claim),
    notes: null,
    rescored: true,
    proved: [
      ...pinned,
      "Each engine run has the inputs that the task and the vector give.",
      "The task hash and the scores follow from the task's files and the engine's recorded output.",
      ...(again ? ["The built-in estimator gives the vector as recorded."] : []),
    ],
    notProved: again ? [] : [unseen],
  };
}

/** With no data to score against, a claim to be a published task's prior can still be held to its published scores. */
async function holdToPublished(node: CountCertificateNode, { used }: AuditContext): Promise<string[]> {
  if (node.origin.source !== "estimator" || node.origin.estimator !== "prior") return [];
  const results = (await readExpectations(PUBLISHED_EXPECTATIONS))?.scenarios.values() ?? [];
  const published = [...results].find(
    ({ instance_hash, platform }) =>
      instance_hash === node.instance_hash && platform === used[0].pin?.platform,
  );
  if (!published) return [];
  const changes = abridged(fieldLines(node.metrics, published.metrics));
  if (changes.length === 0)
    return [`Its scores are those that tabench publishes for the prior of ${published.name}.`];
  const heading = `it claims to score the prior of ${published.name}, but not as published (recorded -> published):`;
  throw new CheckError([heading, ...changes].join("\n  "));
}

/** `data` has a pin for each name that the task records, and no other is asked for. */
function dataOf({ dependencies }: AuditContext, data: Pin[]): Pick<Dependencies, "describe" | "files"> {
  const named = (name: string): Pin => data.find((pin) => pin.name === name)!;
  return {
    describe(name) {
      const pin = named(name);
      // The lock's schema holds every data file to both.
      return Promise.resolve({ digest: strongDigest(pin)!, size: pin.size! });
    },
    files: (names) => allSupplied(names.map((name) => dependencies.bytes(named(name)))),
  };
}
