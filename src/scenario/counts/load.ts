import { basename, resolve } from "node:path";
import * as z from "zod";
import { mapValues } from "../../base/async.ts";
import { InputError } from "../../base/errors.ts";
import { byCodePoint, quoted } from "../../base/text.ts";
import { pinOf, type Sources } from "../../formats/sources.ts";
import { contentOf } from "../../hash/digest.ts";
import type { ScenarioDocument } from "../document.ts";
import { countKeys, settingsSchema, unavailableKeys } from "./schema.ts";
import { dayKey, type TaskFile, type TaskSpec } from "./spec.ts";

interface CountScenario {
  name: string;
  /** The pinned files that it names. */
  pins: string[];
  /** In the file's order. The task has them sorted, so that no digest depends on it. */
  days: string[];
  /** Reads the user's own files, and refuses a task that is only listed. */
  spec(pinned: (name: string) => Promise<TaskFile>): Promise<TaskSpec>;
}

const FILE_KEYS = ["network", "zones", "routes", "additional", "pairs", "prior", "counts", "config"] as const;

export function loadCountScenario(document: ScenarioDocument, sources: Sources): CountScenario {
  const fileName = basename(document.path).replace(/\.[^.]*$/, "");
  if ("unavailable" in document.parse(z.looseObject({}))) {
    const { name = fileName, unavailable } = document.parse(unavailableKeys);
    const refusal = new InputError(`${name} cannot be built. ${unavailable}`);
    return { name, pins: [], days: [], spec: () => Promise.reject(refusal) };
  }
  const keys = document.parse(countKeys);
  const fail = (key: string, problem: string): InputError =>
    new InputError(`${document.where(key)}: ${problem}`);
  if (keys.zones === undefined && keys.routes === undefined) {
    throw fail("network", "nothing says where trips start and end. Add zones, routes or both.");
  }

  const written: Record<string, string> = {};
  for (const key of FILE_KEYS) if (keys[key] !== undefined) written[key] = keys[key];
  const named = new Set<string>();
  const dayInFile = new Map<string, string>();
  const [training, heldout] = (["training", "heldout"] as const).map((split) => {
    const given = keys[split];
    const days = Array.isArray(given)
      ? given
      : Object.keys(given).sort((a, b) => document.offset(split, a) - document.offset(split, b));
    if (days.length === 0) throw fail(split, `${split} has no day. Give it at least one.`);
    if (Array.isArray(given) && keys.counts === undefined) {
      throw fail(split, `these days have no file. Write each as "DAY: FILE", or add "counts: FILE".`);
    }
    for (const day of days) {
      if (named.has(day.toLowerCase())) {
        throw fail(split, `day ${quoted(day)} is given twice. Put it once, in training or in heldout.`);
      }
      named.add(day.toLowerCase());
      if (Array.isArray(given)) continue;
      written[dayKey(day)] = given[day];
      const file = resolve(document.resolve(given[day]));
      if (dayInFile.has(file)) {
        const both = `${quoted(dayInFile.get(file)!)} and ${quoted(day)}`;
        throw fail(split, `days ${both} have the same file. Give each day its own counts.`);
      }
      dayInFile.set(file, day);
    }
    return days;
  });
  if (keys.counts !== undefined && dayInFile.size === named.size) {
    throw fail("counts", "every day has a file of its own, so this one would be ignored. Remove it.");
  }

  return {
    name: keys.name ?? fileName,
    pins: Object.values(written).flatMap((path) => pinOf(path) ?? []),
    days: [...training, ...heldout],
    async spec(pinned) {
      const files = await mapValues(written, (path) => {
        const pin = pinOf(path);
        return pin === undefined ? ownFile(sources, document.resolve(path)) : pinned(pin);
      });
      const settings = z.object(settingsSchema.shape).partial().parse(keys);
      const where = (key: string): string => document.where(key);
      const otherDays = keys.other_days === "ignore";
      const days = { training: training.toSorted(byCodePoint), heldout: heldout.toSorted(byCodePoint) };
      return { settings, ...days, otherDays, files: new Map(Object.entries(files)), where };
    },
  };
}

async function ownFile(sources: Sources, path: string): Promise<TaskFile> {
  const content = contentOf(await sources.bytes(path));
  const { digest, size } = content;
  const open = (): Promise<typeof content> => Promise.resolve(content);
  return { label: path, pin: null, digest, size, open, text: () => sources.text(path) };
}
