import { openStores, type StoreSettings } from "../src/catalog/stores.js";

export async function startWorker(settings: StoreSettings): Promise<{ close(): Promise<void> }> {
  const stores = openStores(settings);
  await stores.redis.ping();
  return { close: () => stores.close() };
}
