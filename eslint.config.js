import { readdirSync } from "node:fs";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

/** The layers of docs/architecture.md, lowest first. A folder imports only from those before it. */
const LAYERS = [
  "base",
  "hash",
  "formats",
  "canon",
  "store",
  "fetch",
  "exec",
  "substrate",
  "engines",
  "scenario",
  "estimators",
  "certify",
  "solvers",
  "results",
  "pipeline",
  "audit",
  "report",
  "upkeep",
  "cli",
];

for (const entry of readdirSync(new URL("src", import.meta.url), { withFileTypes: true })) {
  if (entry.isDirectory() && !LAYERS.includes(entry.name)) {
    throw new Error(`src/${entry.name} is in no layer. Add it to LAYERS and to docs/architecture.md.`);
  }
}

/** Covers `import()` too, which no-restricted-imports does not see. src/index.ts would lead to every layer. */
function forbid(folder, others, { builtIns = true } = {}) {
  // A selector's pattern cannot hold a bare slash.
  const paths = `^(\\.\\./)+((${others.join("|")})/|index\\.ts$)${builtIns ? "" : "|^node:"}`;
  const pattern = `/${paths.replaceAll("/", "\\x2f")}/`;
  const importers =
    "ImportDeclaration, ImportExpression, TSImportType, ExportNamedDeclaration, ExportAllDeclaration";
  const rule = {
    selector: `:matches(${importers})[source.value=${pattern}]`,
    message: `src/${folder} may not depend on that: see docs/architecture.md.`,
  };
  return { files: [`src/${folder}/**`], rules: { "no-restricted-syntax": ["error", rule] } };
}

const ENGINES = readdirSync(new URL("src/engines", import.meta.url)).filter((name) => !name.includes("."));

const after = (layer) => LAYERS.slice(LAYERS.indexOf(layer) + 1);

export default defineConfig(
  { ignores: ["dist", ".cache", "test/fixtures"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { eqeqeq: "error", "no-undef": "off" } },
  {
    files: ["src/**/*.ts", "scripts/**/*.ts", "bench/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  LAYERS.slice(0, -1).map((layer) => forbid(layer, after(layer))),
  forbid("substrate", [...after("substrate"), "formats", "canon", "store", "fetch", "exec"], {
    builtIns: false,
  }),
  // A scenario holds the held-out counts.
  forbid("estimators", [...after("estimators"), "scenario"]),
  ENGINES.map((engine) =>
    forbid(`engines/${engine}`, [...after("engines"), ...ENGINES.filter((other) => other !== engine)]),
  ),
);
