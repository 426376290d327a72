import { InputError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import type { PlansOrigin } from "../certify/equilibrium/nodes.ts";
import { isOutdated } from "../substrate/method.ts";
import type { Settings } from "../substrate/types.ts";
import type { Solver } from "./solver.ts";

const USUAL = { least: 1, default: 20 };
const SUMO = "eclipse-sumo";

/** With no `--solver`, an instance gets the first that fits it. */
const SOLVERS: readonly Solver[] = [
  { name: "swap", revision: 1, profile: "standard", iterations: USUAL, load: () => import("./swap.ts") },
  {
    name: "msa",
    revision: 1,
    profile: "standard",
    iterations: USUAL,
    load: async () => (await import("./baselines.ts")).msa,
  },
  {
    name: "all-or-nothing",
    revision: 1,
    profile: "standard",
    iterations: { least: 0, default: 0 },
    load: async () => (await import("./baselines.ts")).allOrNothing,
  },
  {
    name: "gawron",
    revision: 1,
    profile: "standard",
    engine: SUMO,
    iterations: USUAL,
    load: async () => (await import("./dua-iterate.ts")).gawron,
  },
  {
    name: "logit",
    revision: 1,
    profile: "standard",
    engine: SUMO,
    iterations: USUAL,
    load: async () => (await import("./dua-iterate.ts")).logit,
  },
  {
    name: "matsim",
    revision: 1,
    profile: "standard",
    engine: "matsim",
    iterations: USUAL,
    load: async () => (await import("./matsim.ts")).standard,
  },
  {
    name: "gawron",
    profile: "published",
    engine: SUMO,
    iterations: USUAL,
    load: async () => (await import("./dua-iterate.ts")).published,
  },
  {
    name: "matsim",
    profile: "published",
    engine: "matsim",
    iterations: { least: 0, default: 10 },
    load: async () => (await import("./matsim.ts")).published,
  },
  {
    name: "msa",
    profile: "published",
    engine: "DTALite",
    iterations: { least: 0, default: 16 },
    load: async () => (await import("./dtalite.ts")).published,
  },
];

/** A user's program, as a certificate names it. It has no revision, because no audit can run it again. */
export const USER_PROGRAM = "exec";

export function programSolver({ profile }: Pick<Settings, "profile">, command: string): Solver {
  if (profile !== "standard")
    throw new InputError(
      "Your own solver runs only in the standard profile. Here, hand in its routes with --plans.",
    );
  return {
    name: USER_PROGRAM,
    profile,
    iterations: { ...USUAL, least: 0 },
    async load() {
      const { solveByProgram } = await import("./program.ts");
      return { solve: (trial, brief) => solveByProgram(command, trial, brief) };
    },
  };
}

/** Those that can run on an instance, its default first. */
export function solversFor({ profile, engine }: Pick<Settings, "profile" | "engine">): Solver[] {
  return SOLVERS.filter((solver) => solver.profile === profile && (solver.engine ?? engine) === engine);
}

export function solverFor(settings: Pick<Settings, "profile" | "engine">, name?: string): Solver {
  const able = solversFor(settings);
  const solver = name === undefined ? able[0] : able.find((candidate) => candidate.name === name);
  if (solver) return solver;
  const names = able.map((candidate) => candidate.name);
  const problem = SOLVERS.some((other) => other.name === name)
    ? `The solver ${name} does not run in the ${settings.profile} profile on ${settings.engine}.`
    : `There is no solver ${quoted(name!)}.${didYouMean(name!, names)}`;
  const own = settings.profile === "standard" ? ` or ${USER_PROGRAM}:COMMAND` : "";
  throw new InputError(`${problem} Use ${names.join(", ")}${own}.`);
}

/** The solver that a certificate's plans are said to come from. One that names none had its profile's default. */
export function solverName(settings: Settings, origin: PlansOrigin): string | null {
  return origin.source === "solver" ? (origin.solver ?? solversFor(settings).at(0)?.name ?? null) : null;
}

/** Whether this release can give a certificate's plans again, by the solver that they are said to come from. */
export function canSolveAgain(settings: Settings, origin: PlansOrigin): boolean {
  const { solver, revision, start } = origin.source === "solver" ? origin : {};
  if (start !== undefined || isOutdated(settings)) return false;
  if (settings.profile === "published") return solver === undefined;
  return solversFor(settings).some((known) => known.name === solver && known.revision === revision);
}
