/** Records with consecutive ids, whose fate follows from the id alone. Every one starts with its id, however broken. */
export interface Input {
  from: number;
  count: number;
}

export type Fate = "loaded" | "filtered" | "mendable" | "broken";

export function fateOf(id: number): Fate {
  if (id % 11 === 3) return "mendable";
  if (id % 37 === 5) return "broken";
  return id % 7 === 0 ? "filtered" : "loaded";
}

/** The value that the record's row must have. */
export const quantityOf = (id: number) => (id * 7919) % 1000;

export function* idsOf({ from, count }: Input) {
  for (let id = from; id < from + count; id++) yield id;
}

export function csvOf(input: Input): string {
  const lines = Array.from(idsOf(input), (id) => {
    const fate = fateOf(id);
    // A note that spans lines makes some splits guess their start wrongly.
    const note = id % 5 === 0 ? `"first\n${id},1,keep,second"` : "plain";
    const cells = [id, `${quantityOf(id)}${fate === "mendable" ? " pcs" : ""}`, fate === "filtered" ? "omit" : "keep"];
    return `${(fate === "broken" ? cells : [...cells, note]).join()}\n`;
  });
  return `id,qty,kind,note\n${lines.join("")}`;
}

const quantity = (text: string) => ({ columnName: "qty", expression: `CAST(${text} AS BIGINT)` });

export function specFor(tableName: string, fileName: string) {
  const texts = ["qty", "kind", "note"].map((name) => ({ name, dataType: "string" }));
  return {
    type: "batch",
    target: { type: "table", tableName },
    createTableIfNotExists: true,
    source: { type: "uploaded", fileList: [fileName], inputSchema: [{ name: "id", dataType: "long" }, ...texts] },
    mappings: [{ columnName: "id", expression: '"id"' }, quantity('"qty"')],
    filterExpression: `"kind" = 'keep'`,
  };
}

/** The replay that loads the mendable records. */
export const MEND = { mappings: [quantity(`REPLACE("qty", ' pcs', '')`)] };
