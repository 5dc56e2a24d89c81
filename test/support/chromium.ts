import { chromium, type Browser } from "playwright-core";
import { findOnPath } from "../../src/cli/programs.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Chromium would otherwise call its maker's servers at every start. */
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium(): string {
  const path = process.env.TALLYHOUSE_TEST_CHROMIUM || NAMES.map((name) => findOnPath(name, process.env)).find(Boolean);
  if (path) return path;
  throw new Error(
    "The dashboard's tests and timings need Chromium. Run: sudo apt-get install chromium\n" +
      "Or set TALLYHOUSE_TEST_CHROMIUM to the path of Chrome or Chromium.",
  );
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}
