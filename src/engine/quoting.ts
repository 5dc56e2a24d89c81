/** A DuckDB string literal. SQL text cannot hold a NUL, so one is spliced in. */
export function literal(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes("\0") ? `(${quoted.replaceAll("\0", "' || chr(0) || '")})` : quoted;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A local path for one of DuckDB's readers, which would otherwise take it for a pattern. */
export function exactPath(path: string): string {
  return literal(path.replace(/[*?[]/g, "[$&]"));
}

/** Reads exactly these local files: their paths are neither patterns nor Hive partitions. */
export function parquetScan(paths: string[], options = ""): string {
  return `read_parquet([${paths.map(exactPath).join(", ")}], hive_partitioning = false${options && `, ${options}`})`;
}
