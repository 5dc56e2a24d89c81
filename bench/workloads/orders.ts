import { below, pick, type MadeRecord, type Random, type Workload } from "./workload.js";

const START = Date.UTC(2025, 0, 1);
const COUNTRIES = ["US", "DE", "FR", "GB", "JP", "BR", "IN", "CA", "AU", "ES", "IT", "NL"];
const STATUSES = ["placed", "paid", "shipped", "delivered", "returned"];

const FAULTS: Record<string, Partial<MadeRecord>> = {
  "text in an integer": { values: { quantity: "many" } },
  "55.11 in an integer": { values: { quantity: 55.11 } },
  "a broken timestamp": { values: { created_at: "2025-08-22T:30:42Z" } },
  "a null": { values: { user_id: null } },
  "a line cut short": { cut: true },
};

/** Twelve fields, with this share of the records bad in one of five ways. */
export function orders(name: string, badShare: number): Workload {
  return {
    name,
    formats: ["ndjson", "csv"],
    records: 4_000_000,
    fields: [
      { name: "id", type: "long" },
      { name: "user_id", type: "long", nullable: false },
      { name: "product_id", type: "long" },
      { name: "quantity", type: "long" },
      { name: "price", type: "double" },
      { name: "discount", type: "double" },
      { name: "tax", type: "double" },
      { name: "total", type: "double" },
      { name: "created_at", type: "timestamp" },
      { name: "country", type: "string" },
      { name: "status", type: "string" },
      { name: "coupon", type: "string" },
    ],
    make(index, random) {
      const values = order(index, random);
      if (random() >= badShare) return { values };
      const [fault, change] = pick(Object.entries(FAULTS), random);
      return { ...change, fault, values: { ...values, ...change.values } };
    },
  };
}

function order(id: number, random: Random): Record<string, unknown> {
  const quantity = 1 + below(9, random);
  const cents = 100 + below(50_000, random);
  const discount = below(cents / 5, random);
  const tax = Math.round((cents * quantity - discount) * 0.08);
  return {
    id,
    user_id: 1 + below(1_000_000, random),
    product_id: 1 + below(50_000, random),
    quantity,
    price: cents / 100,
    discount: discount / 100,
    tax: tax / 100,
    total: (cents * quantity - discount + tax) / 100,
    created_at: new Date(START + id * 2000 + below(2000, random)).toISOString(),
    country: pick(COUNTRIES, random),
    status: pick(STATUSES, random),
    coupon: `SAVE-${below(36 ** 3, random)
      .toString(36)
      .toUpperCase()}`,
  };
}
