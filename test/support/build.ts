import { execFileSync } from "node:child_process";

/** Tests run the service from dist/, as its users do. */
export function setup(): void {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
}
