import { closest, distance } from "fastest-levenshtein";
import { quoted } from "./text.ts";

/** ` Did you mean "lanes"?`, to end a message with; empty if no choice is near. */
export function didYouMean(word: string, among: Iterable<string | { name: string | null }>): string {
  const choices = [...among].flatMap((choice) => (typeof choice === "string" ? choice : (choice.name ?? [])));
  if (choices.length === 0) return "";
  const lower = word.toLowerCase();
  const nearest = choices.find((choice) => choice.toLowerCase() === lower) ?? closest(lower, choices);
  const near = distance(lower, nearest.toLowerCase()) <= Math.max(2, word.length / 2);
  return near ? ` Did you mean ${quoted(nearest)}?` : "";
}
