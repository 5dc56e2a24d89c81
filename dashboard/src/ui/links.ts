export function jobLink(id: string, part?: "rejects" | "replay" | "spec"): string {
  return `/jobs/${encodeURIComponent(id)}${part ? `/${part}` : ""}`;
}

export function tableLink(name: string, part?: "schema" | "jobs"): string {
  return `/tables/${encodeURIComponent(name)}${part ? `/${part}` : ""}`;
}
