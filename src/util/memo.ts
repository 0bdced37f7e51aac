/** Defers `create` to the first call, and returns its result from then on. */
export function lazy<Value>(create: () => Value): () => Value {
  let cached: { value: Value } | undefined;
  return () => {
    cached ??= { value: create() };
    return cached.value;
  };
}

export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new Map<Key, Value>();
  return (key) => cache.getOrInsertComputed(key, compute);
}

/** A map of at most `capacity` entries, which evicts the oldest entry first. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: Key, value: Value): this {
    if (this.size >= this.capacity && !this.has(key)) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }

  // The native methods insert without calling `set`, so they would never evict.
  override getOrInsert(key: Key, value: Value): Value {
    return this.getOrInsertComputed(key, () => value);
  }

  override getOrInsertComputed(key: Key, compute: (key: Key) => Value): Value {
    if (!this.has(key)) this.set(key, compute(key));
    return this.get(key) as Value;
  }
}
