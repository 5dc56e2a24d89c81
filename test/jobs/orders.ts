export const FAULTS = [
  { change: { qty: "many" }, code: "InvalidValue", column: "qty" },
  { change: { qty: 55.11 }, code: "InvalidValue", column: "qty" },
  { change: { at: "2019-08-22T:30:42Z" }, code: "InvalidValue", column: "__time" },
  { change: { user: undefined }, code: "NullNotAllowed", column: "user" },
];
export const order = (id: number, change = {}) =>
  JSON.stringify({ id, at: "2025-01-02T03:04:05Z", user: 7, qty: 2, ...change });
/** A hundred orders, of which every fifth is bad. */
export const ORDERS = Array.from({ length: 100 }, (_, index) =>
  order(index + 1, index % 5 === 4 ? FAULTS[((index - 4) / 5) % 4]!.change : {}),
).join("\n");
export const THREE_BAD = order(2, { qty: "many", at: "never", user: undefined });

/** Gives the function that loads some orders into a new table: `orders1`, `orders2` and so on. */
export function orderLoader(service: any) {
  let tables = 0;
  return async function load(content: string, { mappings = [], ...spec }: any = {}) {
    const table = `orders${++tables}`;
    const schema = ["id", "user", "qty"].map((name) => ({ name, dataType: "long", nullable: name !== "user" }));
    await service.post("/tables", { name: table, schema });
    const inputSchema = [...schema.map(({ name }) => ({ name, dataType: "long" })), { name: "at", dataType: "string" }];
    const plain = [
      { columnName: "__time", expression: 'TIME_PARSE("at")' },
      ...schema.map(({ name }) => ({ columnName: name, expression: `"${name}"` })),
    ];
    const merged = plain.map((mapping) => ({
      ...mapping,
      ...mappings.find(({ columnName }: any) => columnName === mapping.columnName),
    }));
    const job = await service.load(table, `${table}.ndjson`, content, {
      source: { inputSchema },
      mappings: merged,
      ...spec,
    });
    const ids = async () => (await service.query(`SELECT id FROM ${table} ORDER BY id`)).map(({ id }) => id);
    return { job, table, ids };
  };
}
