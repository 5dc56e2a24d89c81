import type { Field, ValueType } from "../../src/contract/values.js";
import { orders } from "./orders.js";
import { below, pick, type Random, type Workload } from "./workload.js";

// Records of other shapes than "orders". None of them is bad, so every loader has the same work to do.

const START = Date.UTC(2015, 0, 1);
const TEN_YEARS_MS = 3652 * 86_400_000;
const KEYS: Field[] = [
  { name: "id", type: "long" },
  { name: "at", type: "timestamp" },
];
const WORDS = [
  "naïve",
  "Größe",
  "東京都",
  "данные",
  "γράμμα",
  "😀",
  'say "so"',
  "a\\b",
  "line\nbreak",
  "tab\there",
  "plain",
  "words,",
  "and",
];

function keysOf(id: number): Record<string, unknown> {
  return { id, at: new Date(START + id * 1000).toISOString() };
}

function valueOf(type: ValueType, random: Random): unknown {
  if (type === "long") return below(100_000, random);
  return type === "double" ? below(1_000_000, random) / 100 : `code-${below(500, random)}`;
}

function mixedFields(count: number): Field[] {
  const types = ["long", "double", "string"] as const;
  return Array.from({ length: count }, (_, index) => ({ name: `measure_${index}`, type: types[index % 3]! }));
}

const WIDE_FIELDS = mixedFields(198);
export const WIDE: Workload = {
  name: "200-columns",
  formats: ["ndjson", "csv"],
  records: 100_000,
  fields: [...KEYS, ...WIDE_FIELDS],
  make(id, random) {
    // With no prototype it starts as a hash table, which takes 200 keys far quicker.
    const values = Object.assign(Object.create(null) as Record<string, unknown>, keysOf(id));
    for (const { name, type } of WIDE_FIELDS) values[name] = valueOf(type, random);
    return { values };
  },
};

const SPARSE_FIELDS = mixedFields(24);
export const SPARSE: Workload = {
  name: "varying-keys",
  formats: ["ndjson"],
  records: 1_000_000,
  fields: [...KEYS, ...SPARSE_FIELDS],
  make(id, random) {
    const present = SPARSE_FIELDS.filter(() => random() < 0.4).map(
      ({ name, type }) => [name, valueOf(type, random)] as const,
    );
    const entries = [...Object.entries(keysOf(id)), ...present].map((entry) => ({ entry, place: random() }));
    return { values: Object.fromEntries(entries.sort((a, b) => a.place - b.place).map(({ entry }) => entry)) };
  },
};

export const LONG_TEXT: Workload = {
  name: "long-text",
  formats: ["ndjson", "csv"],
  records: 300_000,
  fields: [...KEYS, { name: "title", type: "string" }, { name: "body", type: "string" }],
  make(id, random) {
    const text = (words: number): string =>
      Array.from({ length: words }, () => `${pick(WORDS, random)}${below(50, random)}`).join(" ");
    return { values: { ...keysOf(id), title: text(4), body: text(20 + below(120, random)) } };
  },
};

export const NESTED: Workload = {
  name: "nested",
  formats: ["ndjson"],
  records: 1_000_000,
  fields: [...KEYS, { name: "user", type: "json" }, { name: "items", type: "json" }],
  make(id, random) {
    const user = {
      id: below(1e6, random),
      address: { zone: valueOf("string", random), position: [valueOf("double", random), valueOf("double", random)] },
    };
    const items = Array.from({ length: 1 + below(4, random) }, () => ({
      sku: valueOf("string", random),
      price: valueOf("double", random),
      gift: random() < 0.1,
    }));
    return { values: { ...keysOf(id), user, items } };
  },
};

export const QUOTED: Workload = { ...orders("quoted", 0), records: 2_000_000, formats: ["csv"], quoteEveryField: true };

export const INFERRED: Workload = { ...orders("inferred", 0), records: 2_000_000, inferred: true };

export const SMALL_FILES: Workload = { ...orders("2000-files", 0), records: 1_000_000, files: 2000 };

const CLEAN = orders("shuffled-dates", 0);
export const SHUFFLED: Workload = {
  ...CLEAN,
  records: 2_000_000,
  make: (id, random) => ({
    values: {
      ...CLEAN.make(id, random).values,
      created_at: new Date(START + below(TEN_YEARS_MS, random)).toISOString(),
    },
  }),
};
