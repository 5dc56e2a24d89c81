// Loaded into each process and thread of the service, where it puts their file operations to the test's gate.
const files = require("node:fs/promises");
const { get } = require("node:http");
const { syncBuiltinESMExports } = require("node:module");

const { FAULT_DOOR, FAULT_FOLDER } = process.env;
const CODES = { away: "EIO", full: "ENOSPC" };

async function pass(access) {
  const verdict = await new Promise((resolve, reject) => {
    const url = `${FAULT_DOOR}/?${new URLSearchParams(access)}`;
    get(url, { headers: { "x-file-access": "1" } }, (reply) => resolve(reply.resume().headers["x-verdict"])).on(
      "error",
      reject,
    );
  });
  if (verdict === "die") process.kill(process.pid, "SIGKILL");
  if (verdict !== "go") throw Object.assign(new Error(`${CODES[verdict]}: injected`), { code: CODES[verdict] });
}

/** `describe` gives the action and the path of a call. */
function guard(name, describe) {
  const original = files[name];
  files[name] = async (...args) => {
    const [action, path] = describe(...args);
    const key = String(path).startsWith(`${FAULT_FOLDER}/`) ? path.slice(FAULT_FOLDER.length + 1) : "";
    if (action === "scratch") await pass({ action, key: "", moment: "before" });
    if (action === "scratch" || !key.startsWith("projects/")) return original(...args);
    await pass({ action, key, moment: "before" });
    const result = await original(...args);
    if (action !== "read") await pass({ action, key, moment: "after" });
    return result;
  };
}

guard("link", (_, to) => ["create", to]);
guard("rename", (_, to) => ["write", to]);
guard("rm", (path) => ["remove", path]);
guard("readFile", (path) => ["read", path]);
guard("writeFile", (path) => ["scratch", path]);
guard("open", (path, flags = "r") => (flags === "r" ? ["read", /\.\w+$|\/files\/./.test(path) && path] : ["scratch"]));
syncBuiltinESMExports();
