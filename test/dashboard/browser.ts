import type { Locator, Page } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { launchChromium } from "../support/chromium.js";
import type { Service } from "../support/service.js";

/**
 * Gives a function that opens the dashboard in a fresh profile. Each test also fails if its pages throw, break the
 * content security policy, ask another host for anything, or put their key in an address.
 */
export async function startBrowser(service: Service) {
  const browser = await launchChromium();
  const faults: string[] = [];
  afterAll(() => browser.close());
  afterEach(async ({ task }) => {
    for (const context of browser.contexts()) {
      if (task.result?.state === "fail") console.error(await context.pages()[0]?.locator("body").ariaSnapshot());
      await context.close();
    }
    expect(faults.splice(0)).toEqual([]);
  });

  return async function open(path: string, key: string | null = service.adminKey): Promise<Page> {
    // Without a graphics card, an animation keeps a processor busy.
    const context = await browser.newContext({ baseURL: service.url, reducedMotion: "reduce" });
    context.setDefaultTimeout(20_000);
    context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
    context.on("console", (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()));
    context.on("request", (request) => {
      const [url] = request.url().split("#");
      if (!url!.startsWith(`${service.url}/`) || url!.includes(key ?? service.adminKey))
        faults.push(`Asked for ${url}`);
    });
    const page = await context.newPage();
    await page.goto(key === null ? path : `${path}#key=${encodeURIComponent(key)}`);
    return page;
  };
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });
export const region = (within: Page | Locator, name: string) => within.getByRole("region", { name, exact: true });
export const choice = (within: Page | Locator, name: string) => within.getByRole("combobox", { name, exact: true });

/** Waits until the job whose page is open has this status. */
export function status(page: Page, name: string | RegExp): Promise<void> {
  return page.locator(".page-header .badge").getByText(name).waitFor();
}

/** Waits for a tally, such as "3 loaded, 1 rejected, 0 filtered". */
export function tally(within: Page | Locator, text: string): Promise<void> {
  return within.getByRole("img", { name: text, exact: true }).waitFor();
}

/** Presses a button, fills in the dialog that it opens, and goes ahead. */
export async function confirm(page: Page, opener: string, confirmation = opener, fill?: (dialog: Locator) => unknown) {
  await button(page, opener).click();
  const dialog = page.getByRole("dialog");
  await fill?.(dialog);
  await button(dialog, confirmation).click();
  await dialog.waitFor({ state: "detached" });
}

export async function dropFile(page: Page, name: string, content: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.content], file.name));
      return transfer;
    },
    { name, content },
  );
  await region(page, "Drop files").dispatchEvent("drop", { dataTransfer });
}

/** The text of each cell of a query's result, once there is one. */
export async function resultRows(page: Page): Promise<string[][]> {
  await region(page, "Result").waitFor();
  return region(page, "Result")
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
}
