/** Names a blank by its position, and numbers a repeat. Names that differ only in case count as repeats. */
export function distinctNames(names: string[], reserved: string[] = []): string[] {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  const given = new Set(names.map((name) => name.toLowerCase()));
  return names.map((name, index) => {
    const base = name || `column_${index + 1}`;
    let candidate = base;
    const isFree = (): boolean =>
      !taken.has(candidate.toLowerCase()) && (candidate === name || !given.has(candidate.toLowerCase()));
    for (let number = 2; !isFree(); number++) candidate = `${base}_${number}`;
    taken.add(candidate.toLowerCase());
    return candidate;
  });
}

/** What two spellings of one name share: `Order ID` and `order_id` are the same field. */
export function looseName(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/(?<=[^\s_-])[\s_-]+(?=[^\s_-])/g, "")
    .trim();
}
