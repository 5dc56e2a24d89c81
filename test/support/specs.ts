/** A batch job that loads these values as the long field `n`, from inline data. Any that is no integer is a reject. */
export function numbersJob(tableName: string, values: unknown[], more: object = {}) {
  return {
    type: "batch" as const,
    target: { type: "table" as const, tableName },
    createTableIfNotExists: true,
    source: {
      type: "inline" as const,
      data: values.map((n) => JSON.stringify({ n })).join("\n"),
      formatSettings: { format: "nd-json" as const },
      inputSchema: [{ name: "n", dataType: "long" as const }],
    },
    ...more,
  };
}
