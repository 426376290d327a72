export const CI_LEVEL = 0.95;
const RESAMPLES = 10_000;
/** The `spawn_key` of the reference's random stream, whose seed is the first of `seed_list`. */
const STREAM = [0, 1_000_002, 0];

/** Which of `size` values each resample takes, one resample after another. */
export function resamplingIndices(seed: number, size: number): Int32Array {
  return numpyIntegers(seed, STREAM, size, RESAMPLES * size);
}

/** The percentile bootstrap interval of the mean of two or more values. */
export function bootstrapInterval(values: readonly number[], seed: number): { lo: number; hi: number } {
  const indices = resamplingIndices(seed, values.length);
  const sums = new Float64Array(RESAMPLES);
  indices.forEach((index, draw) => (sums[Math.floor(draw / values.length)] += values[index]));
  const means = sums.map((total) => total / values.length).sort();
  const quantile = (share: number): number => {
    const rank = share * (RESAMPLES - 1);
    const below = Math.floor(rank);
    return means[below] + (means[below + 1] - means[below]) * (rank - below);
  };
  return { lo: quantile((1 - CI_LEVEL) / 2), hi: quantile((1 + CI_LEVEL) / 2) };
}

const WORD = 0xffffffffn;

/** NumPy's `SeedSequence(entropy, spawn_key).generate_state(4)`. */
function seedSequence(entropy: number, spawnKey: readonly number[]): number[] {
  const words = [entropy >>> 0, Math.floor(entropy / 2 ** 32), 0, 0, ...spawnKey];
  const hasher = (initial: number, multiplier: number): ((value: number) => number) => {
    let constant = initial;
    return (value) => {
      const hashed = Math.imul(value ^ constant, (constant = Math.imul(constant, multiplier)));
      return (hashed ^ (hashed >>> 16)) >>> 0;
    };
  };
  const hash = hasher(0x43b0d7e5, 0x931e8875);
  const pool = words.slice(0, 4).map(hash);
  const mixInto = (slot: number, value: number): void => {
    const mixed = (Math.imul(0xca01f9dd, pool[slot]) - Math.imul(0x4973f715, hash(value))) | 0;
    pool[slot] = mixed ^ (mixed >>> 16);
  };
  for (let from = 0; from < 4; from++)
    for (let to = 0; to < 4; to++) if (from !== to) mixInto(to, pool[from]);
  for (const word of words.slice(4)) for (let to = 0; to < 4; to++) mixInto(to, word);
  return pool.map(hasher(0x8b51f9dd, 0x58f38ded));
}

/** One block of Philox 4x64 with 10 rounds. */
function philoxBlock(counter: bigint, key: readonly [bigint, bigint]): bigint[] {
  let [a, b, c, d] = [counter, 0n, 0n, 0n];
  let [k0, k1] = key;
  for (let round = 0; round < 10; round++) {
    const first = 0xd2e7470ee14c6c93n * a;
    const second = 0xca5a826395121157n * c;
    a = (second >> 64n) ^ b ^ k0;
    b = BigInt.asUintN(64, second);
    c = (first >> 64n) ^ d ^ k1;
    d = BigInt.asUintN(64, first);
    k0 = BigInt.asUintN(64, k0 + 0x9e3779b97f4a7c15n);
    k1 = BigInt.asUintN(64, k1 + 0xbb67ae8584caa73bn);
  }
  return [a, b, c, d];
}

/**
 * NumPy's `Generator(Philox(SeedSequence(seed, spawn_key))).integers(0, bound, count)`, for a bound
 * from 2 to 2^21. Published intervals were drawn from this stream.
 */
function numpyIntegers(seed: number, spawnKey: readonly number[], bound: number, count: number): Int32Array {
  const state = seedSequence(seed, spawnKey).map(BigInt);
  const key = [state[0] | (state[1] << 32n), state[2] | (state[3] << 32n)] as const;
  const drawn = new Int32Array(count);
  // Lemire's method: scale a 32-bit word, and draw again if it falls in the uneven remainder.
  const uneven = 2 ** 32 % bound;
  for (let counter = 1n, size = 0; size < count; counter++) {
    for (const long of philoxBlock(counter, key)) {
      for (const word of [long & WORD, long >> 32n]) {
        const scaled = Number(word) * bound;
        if (size < count && scaled >>> 0 >= uneven) drawn[size++] = Math.floor(scaled / 2 ** 32);
      }
    }
  }
  return drawn;
}
