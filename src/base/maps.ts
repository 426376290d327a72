interface Table<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The key's value in a `Map` or a `WeakMap`, made on first use. A promise is kept too, even if it fails. */
export function getOrInsert<K, V>(map: Table<K, V>, key: K, make: () => NoInfer<V>): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupsOf<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrInsert(groups, keyOf(item), () => []).push(item);
  return groups;
}
