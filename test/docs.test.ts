import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const docs = readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...docs];

const proseOf = (page: string) => readFileSync(page, "utf8").replace(/^ *```[^]*?^ *```/gm, "");
const matchesIn = (page: string, pattern: RegExp) => [...proseOf(page).matchAll(pattern)].map((match) => match[1]!);
const anchorsOf = (page: string) =>
  matchesIn(page, /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("every link in %s leads to a file, and to a heading if it names one", (page) => {
  const broken = matchesIn(page, /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
    const [path, anchor] = link.split("#");
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README's table lists every page", () => {
  expect(matchesIn("README.md", /^\| \[.*?\]\((docs\/.*?)\)/gm).sort()).toEqual(docs.toSorted());
});

test.each(["CONTRIBUTING.md", "docs/architecture.md"])("the files and folders that %s names exist", (page) => {
  const named = matchesIn(page, /`((?!dist\/)[\w-]+\/[\w./-]*)`/g);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((path) => !existsSync(path) && !existsSync(join("src", path)))).toEqual([]);
});
