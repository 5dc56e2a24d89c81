import type { Locator } from "playwright-core";
import { launchChromium } from "../../test/support/chromium.js";
import { waitFor } from "../../test/support/wait.js";
import type { UserMaker } from "./user.js";

/** Chromium draws without a graphics card, on the service's own cores. */
export const dashboardUser: UserMaker = async ({ url, adminKey }) => {
  const browser = await launchChromium();
  const page = await browser.newPage({ baseURL: url, reducedMotion: "reduce" });
  const named = (role: "button" | "link" | "region", name: string): Locator =>
    page.getByRole(role, { name, exact: true });
  // Waiting on a locator looks ever less often, up to half a second apart.
  const shown = (selector: string, hasText?: string): Promise<unknown> =>
    waitFor(() => page.locator(selector, { hasText }).count());
  const completed = (): Promise<unknown> => shown(".page-header .badge", "completed");

  return {
    async visit({ path, sql }) {
      await page.goto(`/load#key=${adminKey}`);
      await named("region", "Drop files").waitFor();
      return {
        async "Upload and preview"() {
          await page.locator("input[type=file]").setInputFiles(path);
          await shown("[aria-label=Preview] [role=img]");
        },
        Load: () => named("button", "Start the job").click().then(completed),
        "A page of rejects": () =>
          named("link", "See the rejects")
            .click()
            .then(() => shown("main article")),
        async Replay() {
          await named("link", "Fix and replay").click();
          await named("button", "Run the replay").click();
          await page.waitForURL((address) => !address.pathname.endsWith("/replay"));
          await completed();
        },
        async Query() {
          await named("link", "SQL").click();
          await page.getByRole("textbox", { name: "SQL" }).fill(sql);
          await page.keyboard.press("Control+Enter");
          await shown("[aria-label=Result] tbody tr");
        },
      };
    },
    close: () => browser.close(),
  };
};
