// Bundles src/ into dist/. Each command's code is a chunk that loads only when the command runs.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { runtimePackages } from "./runtime-packages.ts";

const sources = readdirSync("src", { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .sort();

/** `src/…/NAME.SUFFIX.ts` becomes `dist/NAME.SUFFIX.js`. */
function entriesNamed(suffix: string): Record<string, string> {
  const matching = sources.filter((path) => path.endsWith(`.${suffix}.ts`));
  return Object.fromEntries(matching.map((path) => [basename(path, ".ts"), path]));
}

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) {
  if (name !== "types") rmSync(join("dist", name), { recursive: true });
}

/** Loading string-width takes 20 ms, for its Unicode tables, and yargs needs it only to lay out help. */
const lazyStringWidth: Plugin = {
  name: "lazy-string-width",
  setup(bundler) {
    bundler.onResolve({ filter: /^string-width$/ }, ({ kind, resolveDir }) =>
      kind === "import-statement" ? { namespace: "lazy", path: relative(".", resolveDir) } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: 'export default (...args) => require("string-width").default(...args);',
      resolveDir: resolve(path),
    }));
  },
};

/** All that a repeat build loads. Nearly every other command needs most of it too. */
const CORE = ["src/cli/terminal.ts", "src/pipeline/build.ts", "src/cli/text/result.ts"];

/**
 * esbuild makes a chunk for each set of importers, which would cut the core into forty files at half a
 * millisecond each. If everything that we load on demand imports the whole core, it stays in one piece.
 */
const wholeCore: Plugin = {
  name: "whole-core",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import"
        ? { namespace: "core", path: relative(".", join(resolveDir, path)) }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "core" }, ({ path }) => ({
      contents: [...CORE.map((file) => `import "./${file}";`), `export * from "./${path}";`].join("\n"),
      resolveDir: resolve("."),
    }));
  },
};

const common = { bundle: true, outdir: "dist", minifyWhitespace: true, minifySyntax: true } as const;
await Promise.all([
  build({
    ...common,
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", ...entriesNamed("worker") },
    platform: "node",
    target: "node20",
    format: "esm",
    splitting: true,
    plugins: [lazyStringWidth, wholeCore],
    // piscina starts its threads from its own files.
    external: ["piscina"],
    // CommonJS dependencies call `require` for Node's own modules.
    banner: {
      js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
    },
  }),
  build({ ...common, entryPoints: entriesNamed("browser"), platform: "browser", minify: true }),
  // Node starts CommonJS sooner than a module. koffi finds its native code from its own files.
  build({
    ...common,
    entryPoints: entriesNamed("child"),
    platform: "node",
    outExtension: { ".js": ".cjs" },
    external: ["koffi"],
  }),
]);

writeFileSync("dist/packages.json", JSON.stringify(runtimePackages()));

// Pure steps are cached under this fingerprint, so any change to our code or its libraries re-scores.
const fingerprint = createHash("sha256");
for (const name of readdirSync("dist").filter((file) => file.endsWith(".js"))) {
  fingerprint.update(readFileSync(join("dist", name)));
}
writeFileSync("dist/fingerprint", fingerprint.digest("hex"));
