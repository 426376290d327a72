/** Rows of integers: row `i` is `items[start[i]]` up to, but not including, `items[start[i + 1]]`. */
export interface Rows {
  start: Int32Array;
  items: Int32Array;
}

/** A view of one row. */
export function rowOf(rows: Rows, row: number): Int32Array {
  return rows.items.subarray(rows.start[row], rows.start[row + 1]);
}

/** Row `k` lists, in rising order, the indices at which `keys` holds `k`. */
export function groupBy(keys: Int32Array, count: number): Rows {
  const start = new Int32Array(count + 1);
  for (let i = 0; i < keys.length; i++) start[keys[i] + 1]++;
  for (let k = 0; k < count; k++) start[k + 1] += start[k];
  const next = start.slice(0, count);
  const items = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) items[next[keys[i]]++] = i;
  return { start, items };
}

/** For rows whose items are under `count`: row `k` lists the rows that hold `k`. */
export function transposed(rows: Rows, count = rows.start.length - 1): Rows {
  const owner = new Int32Array(rows.items.length);
  for (let row = 0; row + 1 < rows.start.length; row++) owner.fill(row, rows.start[row], rows.start[row + 1]);
  const { start, items } = groupBy(rows.items, count);
  return { start, items: pick(owner, items) };
}

export function rowsFrom(lists: readonly ArrayLike<number>[]): Rows {
  const start = new Int32Array(lists.length + 1);
  lists.forEach((list, row) => (start[row + 1] = start[row] + list.length));
  const items = new Int32Array(start[lists.length]);
  lists.forEach((list, row) => items.set(list, start[row]));
  return { start, items };
}

export function rowHas(rows: Rows, row: number, item: number): boolean {
  for (let at = rows.start[row]; at < rows.start[row + 1]; at++) if (rows.items[at] === item) return true;
  return false;
}

/** `items` in rising order of `keys[item]`, which is under `count`. Ties keep their order. */
export function sortedBy(items: Int32Array, keys: Int32Array, count: number): Int32Array {
  return pick(items, groupBy(pick(keys, items), count).items);
}

/** `values` at each of `indices`. A typed array's own `map` takes several times as long. */
function pick(values: Int32Array, indices: Int32Array): Int32Array {
  const picked = new Int32Array(indices.length);
  for (let i = 0; i < indices.length; i++) picked[i] = values[indices[i]];
  return picked;
}
