import { Sources } from "../formats/sources.ts";
import { locateScenario } from "../scenario/locate.ts";
import type { Recipe } from "./recipe.ts";
import { loadRecipe } from "./recipes.ts";

/** The toolchains and pinned files that building a scenario takes. */
export async function pinsOf(scenario: string): Promise<Recipe["needs"]> {
  return (await loadRecipe(locateScenario(scenario).path, new Sources())).needs;
}
