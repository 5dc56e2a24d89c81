const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

/** 1234567 as 1.23M. */
export function compact(count: number): string {
  return COMPACT.format(count);
}

/** Only none shows as 0%, and only all as 100%. */
export function percent(part: number, whole: number): string {
  const share = whole === 0 ? 0 : part / whole;
  if (share > 0 && share < 0.001) return "<0.1%";
  return share < 1 && share > 0.999 ? ">99.9%" : PERCENT.format(share);
}

export function bytes(count: number): string {
  const unit = Math.max(0, Math.floor(Math.log10(count) / 3));
  return `${Number((count / 1000 ** unit).toPrecision(3))} ${BYTE_UNITS[unit]}`;
}

export function duration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (minutes < 1) return `${(ms / 1000).toFixed(1)} s`;
  if (minutes < 60) return `${minutes} min ${Math.floor(ms / 1000) % 60} s`;
  const hours = Math.floor(minutes / 60);
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}
