// Runs one load by one peer, and prints the outcome. A process of its own keeps its memory and threads apart.
import type { Load, Peer, PeerTask } from "./loader.js";

const [module, taskText] = process.argv.slice(2) as [string, string];
const task = JSON.parse(taskText) as PeerTask;
const { start } = (await import(module)) as { start(task: PeerTask): Promise<Peer> };
const peer = await start(task);

const began = performance.now();
await peer.load();
const load: Load = {
  seconds: (performance.now() - began) / 1000,
  peakBytes: process.resourceUsage().maxRSS * 1024,
  parquet: [`${task.folder}/rows/*.parquet`],
  kept: await peer.countKept(),
};
console.log(JSON.stringify(load));
