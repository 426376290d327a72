import { InputError } from "../../base/errors.ts";
import type { ChosenToolchain, ChosenToolchains, Toolchain, Tree } from "../../fetch/toolchain.ts";
import { hexOf } from "../../hash/digest.ts";
import type { Settings } from "../../substrate/types.ts";
import type { Draft, EngineIdentity } from "../engine.ts";
import { MODELS, semanticConfig } from "./model.ts";

/**
 * tabench 0.1.0 gave these names to any pinned MATSim and JDK, whatever their pins were called. An instance that
 * records them keeps them in an audit, and G0 holds the jar and the JDK to them as it did then.
 */
const FIRST_JAR = "matsim-2025.0;jar-md5=fd4217f965221d4c4f35fed107d73d2f";
const FIRST_JDK = { name: "Temurin-21.0.11+10", id: "jdk-major=21" };

export async function identify(draft: Draft, { matsim, jdk }: ChosenToolchains): Promise<EngineIdentity> {
  const recorded: Partial<Settings> = draft.settings;
  const jar =
    matsim.pin && recorded.engine_version?.startsWith(`${FIRST_JAR};`) ? FIRST_JAR : await nameJar(matsim);
  const { name, id } = jdk.pin && jdkNamedBy(recorded) === FIRST_JDK.name ? FIRST_JDK : await nameJdk(jdk);
  return {
    engine_version: `${jar};${id}`,
    semantic_config: semanticConfig(MODELS[draft.settings.profile], jar.split(";")[0], name),
  };
}

/** The release and the checksum of its jar. A pin that states none for the jar gives its archive's. */
async function nameJar(matsim: ChosenToolchain): Promise<string> {
  if (!matsim.pin) return findJar(matsim).then(({ release, sha256 }) => `${release};jar-sha256=${sha256}`);
  const { version, checksum, toolchain } = matsim.pin;
  const jar = toolchain.contains?.[`matsim-${version}.jar`];
  return `matsim-${version};${(jar ? `jar-${jar}` : `archive-${checksum}`).replace(":", "=")}`;
}

/**
 * A pinned JDK is `Temurin-VERSION` if its pin's name holds "temurin", and else `NAME-VERSION`. A file listing has
 * no version, so an added JDK is named only as unpinned. Its tree joins the instance hash.
 */
async function nameJdk(jdk: ChosenToolchain): Promise<{ name: string; id: string }> {
  if (!jdk.pin) return findJava(jdk).then(() => ({ name: "unpinned", id: "jdk=unpinned" }));
  const { name, version } = jdk.pin;
  const vendor = /temurin/i.test(name) ? "Temurin" : name;
  return { name: `${vendor}-${version}`, id: `jdk-major=${parseInt(version)}` };
}

export function jdkNamedBy({ semantic_config }: Partial<Settings>): string | undefined {
  return /;jdk=([^;]*)/.exec(semantic_config ?? "")?.[1];
}

export async function findJar(matsim: Toolchain): Promise<{ path: string; release: string; sha256: string }> {
  const pattern = /(?:^|\/)(matsim(?:-\d[\w.-]*?)?)(?<!-sources|-javadoc|-tests)\.jar$/;
  const [jar, other] = topmost(await matsim.tree(), pattern);
  if (!jar || other || !("digest" in jar)) {
    const found = other ? `both ${jar.path} and ${other.path}` : "no file matsim-VERSION.jar";
    throw new InputError(
      `The MATSim toolchain has ${found}. Add the folder of one unpacked release, with its libs folder.`,
    );
  }
  return { path: jar.path, release: pattern.exec(jar.path)![1], sha256: hexOf(jar.digest) };
}

export async function findJava(jdk: Toolchain): Promise<string> {
  const [java] = topmost(await jdk.tree(), /(^|\/)bin\/java$/);
  if (!java) throw new InputError("The JDK toolchain has no bin/java. Add a JDK's home folder.");
  return java.path;
}

/** The matching entries that are nearest to the root. */
function topmost(tree: Tree, pattern: RegExp): Tree["entries"] {
  const depth = ({ path }: { path: string }): number => path.split("/").length;
  const matches = tree.entries.filter(({ path }) => pattern.test(path));
  const least = Math.min(...matches.map(depth));
  return matches.filter((entry) => depth(entry) === least);
}
