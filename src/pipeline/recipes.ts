import type { Sources } from "../formats/sources.ts";
import { readDocument } from "../scenario/document.ts";
import type { Recipe } from "./recipe.ts";

export async function loadRecipe(path: string, sources: Sources): Promise<Recipe> {
  const document = await readDocument(sources, path);
  // Each kind loads only its own code.
  return document.task === "counts"
    ? (await import("./counts.ts")).countRecipe(document, sources)
    : (await import("./equilibrium.ts")).equilibriumRecipe(document, sources);
}
