import { createContext, use } from "react";
import type { Schemas, Tallyhouse } from "tallyhouse/client/client";

export type Permission = Schemas["Permission"];

export interface Session {
  apiKey: string;
  client: Tallyhouse;
  projects: string[];
  status: Schemas["ServiceStatus"];
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext)!;
}

/** Why the key may not do something that takes these permissions, or undefined if it may. */
export function useRefusal(needs: Permission[] = []): string | undefined {
  const granted = use(SessionContext)?.status.caller.permissions ?? [];
  const missing = needs.filter((permission) => !granted.includes(permission));
  return missing.length > 0 ? `Your key lacks ${missing.join(" and ")}.` : undefined;
}
