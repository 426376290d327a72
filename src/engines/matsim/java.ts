import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { STDERR, type Diagnosis, type RunDigest, type Runner, type Step } from "../../exec/step.ts";
import type { Toolchain, Toolchains } from "../../fetch/toolchain.ts";
import { collectText, utf8, type Chunks } from "../../hash/digest.ts";
import type { Instance } from "../../substrate/types.ts";
import { MODELS } from "./model.ts";
import { findJar, findJava, jdkNamedBy } from "./toolchains.ts";

const OLDEST_JAVA = 21;

/** In any other locale, Java cannot open a jar whose path is not ASCII. */
const ENVIRONMENT = { LC_ALL: "C.UTF-8" };

/** Keeps the JVM from writing to /tmp/hsperfdata_USER. */
const NO_PERF_DATA = "-XX:-UsePerfData";

/** These keep MATSim in its sandbox and off the network, and leave its outputs unchanged. */
const CONFINEMENT = [
  "-Dmatsim.preferLocalDtds=true",
  // With a hosts file that does not exist no name resolves, so nothing can fall back to the network.
  "-Djdk.net.hosts.file=no-hosts",
  "-Duser.home=.",
  "-Djava.io.tmpdir=.",
  "-Djava.awt.headless=true",
  NO_PERF_DATA,
  // Otherwise lack of memory can look just like a bad plan.
  "-XX:+ExitOnOutOfMemoryError",
];

/** Below this many trips in all, the optimising compiler costs more than it saves. */
const QUICK_RUN_TRIPS = 100_000;

const MEND_PIN = "Pin it again with `tabench pins add`, and give its true version as --pin-version.";

/** G0 for the JDK. The step names nothing else, so all seeds and instances share one run of it. */
export async function checkJava({ settings }: Instance, jdk: Toolchain, runner: Runner): Promise<RunDigest> {
  const { run, value: banner } = await runner.run({
    label: "java -version",
    toolchains: { jdk },
    argv: [`{jdk}/${await findJava(jdk)}`, NO_PERF_DATA, "-Xmx64m", "-version"],
    env: ENVIRONMENT,
    inputs: {},
    outputs: [STDERR],
    canon: (_name, chunks) => buildLines(chunks),
    read: (outputs) => collectText(outputs[STDERR].chunks()),
    diagnose,
  });
  const found = quoted(banner.trim().split("\n").at(-1)!);
  if (jdk.pin) {
    const named = jdkNamedBy(settings)!;
    // Any JDK states its version, with its build number and without. Temurin puts its name before the former.
    const wanted = /^Temurin-.*\+/.test(named) ? named : jdk.pin.version;
    if (!banner.split(/[\s"()]|-LTS/).includes(wanted)) {
      throw new FaultError(`G0: the pinned JDK must be ${named}, and it says ${found}. ${MEND_PIN}`);
    }
  }
  if (!(Number(/ version "(\d+)/.exec(banner)?.[1]) >= OLDEST_JAVA)) {
    throw new FaultError(
      `G0: MATSim needs Java ${OLDEST_JAVA} or later, and this JDK says ${found}. Add a newer one.`,
    );
  }
  return run;
}

/** The banner's two lines that name the build. Its third, and any warning, can depend on the host. */
async function* buildLines(chunks: Chunks): AsyncGenerator<Uint8Array, void> {
  const lines = (await collectText(chunks)).match(/^\S+ version ".*\n|^.* Runtime Environment .*\n/gm) ?? [];
  yield utf8(lines.join(""));
}

type Command = Pick<
  Step<unknown>,
  "toolchains" | "argv" | "env" | "speedArguments" | "warmStart" | "diagnose"
>;

/** Gives the command that runs MATSim on `config.xml`, tuned for that many simulations of the instance. */
export async function matsimCommand(
  instance: Instance,
  { jdk, matsim }: Toolchains,
): Promise<(simulations: number) => Command> {
  const { profile, engine_version } = instance.settings;
  const [named] = engine_version.split(";");
  const jar = await findJar(matsim);
  if (matsim.pin && jar.release !== named) {
    throw new FaultError(`G0: the pinned MATSim must be ${named}, and it is ${jar.release}. ${MEND_PIN}`);
  }
  const argv = [
    `{jdk}/${await findJava(jdk)}`,
    ...MODELS[profile].jvmFlags,
    ...CONFINEMENT,
    "-cp",
    `{matsim}/${jar.path}`,
    "org.matsim.core.controler.Controler",
    "config.xml",
  ];
  const agents = instance.origin.length;
  // A ceiling, which the JVM reaches only if it must. The published profile's is among its hashed flags.
  const heapMegabytes = 1024 + Math.ceil((20 * agents + 40 * instance.tail.length) / 1000);
  return (simulations) => ({
    toolchains: { jdk, matsim },
    argv,
    env: ENVIRONMENT,
    diagnose,
    // Loading classes is a third of a small run, so the first JVM of a build saves them for the others.
    warmStart: { save: "-XX:ArchiveClassesAtExit=", load: "-XX:SharedArchiveFile=" },
    speedArguments: [
      ...(profile === "standard" ? [`-Xmx${heapMegabytes}m`] : []),
      ...(agents * simulations < QUICK_RUN_TRIPS ? ["-XX:TieredStopAtLevel=1"] : []),
      "-XX:+UseSerialGC",
      "-Dguice_bytecode_gen_option=DISABLED",
      "-Dguice_include_stack_traces=OFF",
      "-Dlog4j2.disableJmx=true",
    ],
  });
}

const OUT_OF_MEMORY = "Lower --jobs, or use a smaller instance or a machine with more memory";

/** Faults of the host or the toolchain, each with what to say of the line that shows it. */
const SETUP_FAULTS: [RegExp, (line: string) => string][] = [
  [
    /Fontconfig head is null|libfontmanager|libfreetype/,
    (line) =>
      `MATSim draws a chart as it solves, and Java found no fonts (${line}). ` +
      "On Debian or Ubuntu: apt-get install fontconfig fonts-dejavu-core",
  ],
  [
    /UnsupportedClassVersionError|NoClassDefFoundError|Could not find or load main class/,
    (line) =>
      `Java cannot load MATSim (${line}). It needs the libs folder beside its jar, and no colon in their path`,
  ],
  [
    /A fatal error has been detected by the Java/,
    () => "the Java runtime crashed. Check the JDK and the machine",
  ],
];

/** What MATSim says on reading a route with a link that the network lacks. */
const UNKNOWN_LINK = /SAXParseException.*NullPointerException.*\bLink\b/;

/**
 * We write every file that MATSim reads, so a missing or cut-off one is our fault or the disk's. Only a
 * cause known to lie in a route is blamed on the plans: lack of memory, too, can end in a silent exit 1.
 */
export function diagnose(exitCode: number, log: { stdout: string; stderr: string }): Diagnosis {
  const lines = `${log.stderr}\n${log.stdout}`.split("\n").map((line) => line.trim());
  for (const [pattern, explain] of SETUP_FAULTS) {
    const line = lines.find((line) => pattern.test(line));
    if (line) return { blame: "setup", cause: explain(line) };
  }
  const setup = (cause: string): Diagnosis => ({ blame: "setup", cause });
  const cause = causeIn(lines);
  if (cause && UNKNOWN_LINK.test(cause)) {
    return { blame: "inputs", cause: `a route has a link that is not in the network (${cause})` };
  }
  if (cause && /FileNotFoundException|SAXParseException/.test(cause)) {
    const remedy = "Check that nothing else writes to the store";
    return setup(`MATSim could not read a file that tabench wrote for it (${cause}). ${remedy}`);
  }
  if (cause) return setup(cause);
  return lines.some((line) => line.includes("This is an unexpected shutdown"))
    ? setup(`MATSim shut down and named no cause, as it does when it runs out of memory. ${OUT_OF_MEMORY}`)
    : setup(`MATSim exited with code ${exitCode}, and the end of its log names no cause`);
}

/** Good runs log ERROR lines too, and Guice follows its first error with hundreds of lines of context. */
function causeIn(lines: string[]): string | undefined {
  return (
    lines.find((line) => line.startsWith("1) [Guice/"))?.replace(/^1\) \[Guice\/\w+\]: /, "") ??
    lines.find((line) => /^(Exception in thread |Error[: ]|[\w.$]+(Exception|Error): )/.test(line)) ??
    lines.find((line) => line.includes("error while loading shared libraries"))
  );
}
