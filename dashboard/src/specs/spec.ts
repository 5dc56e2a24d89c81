import type { Schemas } from "tallyhouse/client/client";

/** The spec of a job that has a source and mappings. */
export type LoadingSpec = Schemas["BatchJobSpec"] | Schemas["StreamingJobSpec"];

export interface SpecProps {
  spec: LoadingSpec;
  onChange: (spec: LoadingSpec) => void;
}

export function loadingSpec(spec: Schemas["JobSpec"] | undefined): LoadingSpec | undefined {
  return spec?.type === "batch" || spec?.type === "streaming" ? spec : undefined;
}

export function withSource(spec: LoadingSpec, changes: Schemas["SourceBase"] & { pattern?: string }): LoadingSpec {
  return { ...spec, source: { ...spec.source, ...changes } } as LoadingSpec;
}

/** `items` with each of `changes` in the place of the one that has its key, or else at the end. */
export function replaceBy<T>(key: keyof T, items: T[] = [], changes: T[] = []): T[] {
  return [...new Map([...items, ...changes].map((item) => [item[key], item])).values()];
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The first input field that an expression names, in quotes or without. */
export function fieldReadBy(expression: string, fields: Schemas["InputField"][]): Schemas["InputField"] | undefined {
  const tokens = expression.match(/'(?:[^']|'')*'|"(?:[^"]|"")*"|\w+(?:\s*\()?/g) ?? [];
  const named = tokens.map((token) => fields.find(({ name }) => token === name || token === quoteName(name)));
  return named.find((field) => field !== undefined);
}
