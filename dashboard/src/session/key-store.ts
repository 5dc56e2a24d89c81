import { useSyncExternalStore } from "react";

// The key lasts only as long as a tab does. Open tabs hand it to a new one, so a link opened in a new tab works.

const STORED_AS = "tallyhouse.key";
const otherTabs = new BroadcastChannel(STORED_AS);
const changes = new EventTarget();

type Message = { type: "ask" } | { type: "offer"; key: string } | { type: "signOut" };

const readKey = (): string | null => sessionStorage.getItem(STORED_AS);
const tell = (message: Message): void => otherTabs.postMessage(message);

export function setKey(key: string | null): void {
  if (key === null) sessionStorage.clear();
  else sessionStorage.setItem(STORED_AS, key);
  changes.dispatchEvent(new Event("change"));
}

export function signOut(): void {
  setKey(null);
  tell({ type: "signOut" });
}

export function startKeyStore(): void {
  takeKeyFromLink();
  addEventListener("hashchange", takeKeyFromLink);
  otherTabs.addEventListener("message", ({ data }: MessageEvent<Message>) => {
    const key = readKey();
    if (data.type === "signOut") setKey(null);
    if (data.type === "offer" && key === null) setKey(data.key);
    if (data.type === "ask" && key !== null) tell({ type: "offer", key });
  });
  if (readKey() === null) tell({ type: "ask" });
}

/** `serve` prints a link that ends in `#key=…`. A browser sends no fragment to the server. */
function takeKeyFromLink(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  setKey(key);
}

function subscribe(onChange: () => void): () => void {
  changes.addEventListener("change", onChange);
  return () => changes.removeEventListener("change", onChange);
}

export function useKey(): string | null {
  return useSyncExternalStore(subscribe, readKey);
}
