import { findKey, keyDigest } from "../catalog/keys.js";
import type { Stores } from "../catalog/stores.js";
import { apiDocument } from "../contract/document.js";
import { RequestError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";

export type Permission = Schemas["Permission"];

/** Whose key a request carries. */
export interface Caller {
  id: string;
  name: string;
  /** The one project that the key works in. Absent for the admin key, which works in all. */
  project?: string;
  /** With those that they include. */
  permissions: Permission[];
}

const INCLUDES: Partial<Record<Permission, Permission>> = {
  ManageIngestionJobs: "ViewJobs",
  ManageTables: "ViewTables",
};

/** Makes the function that finds the caller for an `Authorization` header, or throws a 401. */
export function authenticator(stores: Stores, adminKey: string): (header: string | undefined) => Promise<Caller> {
  const adminDigest = keyDigest(adminKey);
  const permissions = apiDocument().components.schemas.Permission!.enum as Permission[];
  const admin: Caller = { id: "admin", name: "admin", permissions };

  return async (header) => {
    for (const secret of secretsIn(header)) {
      // Comparing digests tells nothing of the key, however long it takes.
      const digest = keyDigest(secret);
      if (digest === adminDigest) return admin;
      const key = await findKey(stores, digest);
      if (!key) continue;
      const included = key.permissions.flatMap((permission) => INCLUDES[permission] ?? []);
      const all = [...new Set([...key.permissions, ...included])];
      return { id: key.id, name: key.name, project: key.project, permissions: all };
    }
    throw new RequestError("InvalidAuthentication", "The API key is not valid. It may be empty, mistyped or revoked.");
  };
}

/** What the header may mean: after `Basic` comes either the key itself, as in Polaris, or `KEY:` in base64. */
function secretsIn(header = ""): string[] {
  const [, scheme, value] = /^(bearer|basic) +(\S.*)$/i.exec(header) ?? [];
  if (!scheme || !value) {
    throw new RequestError("InvalidAuthentication", 'Send an API key in the header "Authorization: Bearer KEY".');
  }
  const decoded = scheme.toLowerCase() === "basic" ? Buffer.from(value, "base64").toString() : "";
  return decoded.endsWith(":") ? [decoded.slice(0, -1), value] : [value];
}

export function isAdmin(caller: Caller): boolean {
  return caller.project === undefined;
}

export function may(caller: Caller, permission: Permission): boolean {
  return caller.permissions.includes(permission);
}

/** Throws a 403 unless the caller has the permission. `purpose` completes "… is needed to". */
export function requirePermission(caller: Caller, permission: Permission | "Admin", purpose = "do this"): void {
  if (permission === "Admin" ? isAdmin(caller) : may(caller, permission)) return;
  const needed = permission === "Admin" ? "The admin key" : `A key with the permission ${permission}`;
  throw new RequestError("Forbidden", `${needed} is needed to ${purpose}.`);
}

/** The same 403 whether or not the other project exists. */
export function requireOwnProject(caller: Caller, project: string): void {
  if (!isAdmin(caller) && caller.project !== project) {
    throw new RequestError("Forbidden", `This key works only in the project "${caller.project}".`);
  }
}
