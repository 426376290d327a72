/** Steps by this share of a cycle fill it more evenly than any others. */
export const GOLDEN_STEP = (Math.sqrt(5) - 1) / 2;

/** Adds from first to last, so that the float is the same on every run. */
export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** The largest value, and at least 0. `Math.max(...values)` overflows the stack on a long list. */
export function largest(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}
