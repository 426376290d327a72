import * as z from "zod";
import { REQUEST_OPTIONS } from "./request.ts";

/** The request's keys as a file holds them. A file never names a program to run. */
export function requestShape(spelling: "name" | "key"): Record<string, z.ZodOptional> {
  return Object.fromEntries(
    REQUEST_OPTIONS.map((option) => {
      const program = z.string().regex(/^[\w-]+$/, `must be a built-in ${option.name}`);
      const schema = { path: z.string(), text: z.string(), integer: z.int(), number: z.number(), program }[
        option.type
      ];
      return [option[spelling], schema.optional()];
    }),
  );
}
