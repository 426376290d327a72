import { FaultError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { STDERR, type RunDigest, type Runner, type Step } from "../../exec/step.ts";
import type { Toolchain, Toolchains } from "../../fetch/toolchain.ts";
import { collect, type Chunks } from "../../hash/content.ts";
import { utf8 } from "../../hash/digest.ts";
import type { Instance } from "../../substrate/types.ts";
import { diagnose } from "./diagnose.ts";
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
    read: (outputs) => textOf(outputs[STDERR].chunks()),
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
  const lines = (await textOf(chunks)).match(/^\S+ version ".*\n|^.* Runtime Environment .*\n/gm) ?? [];
  yield utf8(lines.join(""));
}

async function textOf(chunks: Chunks): Promise<string> {
  return new TextDecoder().decode(await collect(chunks));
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
    // Class-data sharing: loading classes is a third of a small run.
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
