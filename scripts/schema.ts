// The JSON Schema of scenario files, for editors. `npm run schema` writes it, and a test keeps it current.
import { writeFileSync } from "node:fs";
import * as z from "zod";
import { studyKeys } from "../src/pipeline/request-schema.ts";
import { countKeys, unavailableKeys } from "../src/scenario/counts/schema.ts";
import { equilibriumKeys } from "../src/scenario/schema.ts";

export function scenarioSchemaText(): string {
  const schema = z.toJSONSchema(z.union([equilibriumKeys, countKeys, unavailableKeys, studyKeys]), {
    // The draft that editors support best.
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      // Where text is wanted, a plain 007 is read as typed.
      const text = jsonSchema.type === "string" && !jsonSchema.enum && jsonSchema.const === undefined;
      if (text) Object.assign(jsonSchema, { type: ["string", "number"] });
    },
  });
  return `${JSON.stringify({ title: "tabench scenario", ...schema }, null, 2)}\n`;
}

if (process.argv[1] === import.meta.filename)
  writeFileSync("scenarios/scenario.schema.json", scenarioSchemaText());
