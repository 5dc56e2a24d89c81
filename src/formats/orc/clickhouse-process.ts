// Runs in a process of its own: chdb blocks its thread, is not made for several, and holds hundreds of megabytes.

export type Reply = { error?: string; missing?: boolean };

const chdb = import("chdb").catch(() => undefined);

async function answer(sql: string): Promise<Reply> {
  const loaded = await chdb;
  if (!loaded) return { missing: true };
  try {
    loaded.query(sql, "CSV");
    return {};
  } catch (error) {
    return { error: (error as Error).message };
  }
}

process.on("message", (sql: string) => void answer(sql).then((reply) => process.send!(reply)));
process.on("disconnect", () => process.exit());
