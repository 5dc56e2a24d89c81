import { useSearchParams } from "react-router";

/** State that lives in the address's query, so that a view can be linked to and survives a reload. */
export function useAddress<T extends { [K in keyof T]?: string }>(): [Partial<T>, (changes: Partial<T>) => void] {
  const [params, setParams] = useSearchParams();
  const state = Object.fromEntries(params) as Partial<T>;
  return [state, (changes) => setParams(queryOf({ ...state, ...changes }), { replace: true })];
}

export function queryOf(values: object): URLSearchParams {
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value !== undefined));
}
