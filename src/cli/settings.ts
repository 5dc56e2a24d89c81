import { statSync } from "node:fs";
import { isIPv6 } from "node:net";
import { delimiter, resolve } from "node:path";
import { badUsage } from "./exit.js";

export type Environment = Record<string, string | undefined>;

export interface Settings {
  host: string;
  port: number;
  dataFolder: string;
  /** A folder, or `s3://bucket/prefix`. */
  storage: string;
  /** Absent where the private Redis is to be used. */
  redisUrl?: string;
  localRoots: string[];
  logLevel: string;
  splitBytes?: number;
  retentionDays?: number;
}

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

/** An empty variable counts as unset throughout, since Compose files and unit files pass them that way. */
export function readSettings(env: Environment): Settings {
  const dataFolder = readDataFolder(env);
  return {
    ...readAddress(env),
    dataFolder,
    storage: readStorage(env.TALLYHOUSE_STORAGE || dataFolder),
    redisUrl: env.REDIS_URL ? readRedisUrl(env.REDIS_URL) : undefined,
    localRoots: (env.TALLYHOUSE_LOCAL_ROOTS ?? "").split(delimiter).filter(Boolean).map(readLocalRoot),
    logLevel: readLogLevel(env.TALLYHOUSE_LOG_LEVEL || "info"),
    splitBytes: env.TALLYHOUSE_SPLIT_BYTES ? readSplitBytes(env.TALLYHOUSE_SPLIT_BYTES) : undefined,
    retentionDays: env.TALLYHOUSE_RETENTION_DAYS ? readRetention(env.TALLYHOUSE_RETENTION_DAYS) : undefined,
  };
}

export function readDataFolder(env: Environment): string {
  return resolve(env.TALLYHOUSE_DATA_DIR || "tallyhouse-data");
}

export function readAddress(env: Environment): { host: string; port: number } {
  const host = env.TALLYHOUSE_HOST || "127.0.0.1";
  const port = env.TALLYHOUSE_PORT || "4180";
  if (!isIPv6(host) && !/^[\w.-]+$/.test(host)) {
    throw badUsage(`TALLYHOUSE_HOST is "${host}". Set it to a host name or an address alone, such as 0.0.0.0.`);
  }
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    throw badUsage(`TALLYHOUSE_PORT is "${port}". Set it to a number from 1 to 65535, or to 0 for any free port.`);
  }
  return { host, port: Number(port) };
}

/** Where a client on this machine reaches a service that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const reachable = host === "0.0.0.0" ? "127.0.0.1" : host === "::" ? "::1" : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

function readStorage(value: string): string {
  if (/^s3:\/\/[^/]+/.test(value)) return value;
  if (!/^\w+:\/\//.test(value)) return resolve(value);
  throw badUsage(`TALLYHOUSE_STORAGE is "${value}". Set it to a folder, or to s3://bucket/prefix.`);
}

function readRedisUrl(value: string): string {
  if (/^(rediss?:\/\/.|unix:\/\/\/.)/.test(value) && URL.canParse(value)) return value;
  // The value is not repeated: it may hold a password.
  throw badUsage("REDIS_URL is not a Redis address. Write redis://host:6379, rediss://host:6380 or unix:///path.");
}

function readLocalRoot(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw badUsage(
    `TALLYHOUSE_LOCAL_ROOTS names "${path}", which is not a folder. Separate folders with "${delimiter}".`,
  );
}

function readLogLevel(value: string): string {
  if (LOG_LEVELS.includes(value.toLowerCase())) return value.toLowerCase();
  throw badUsage(`TALLYHOUSE_LOG_LEVEL is "${value}". Set it to one of ${LOG_LEVELS.join(", ")}.`);
}

function readSplitBytes(value: string): number {
  if (/^[1-9]\d{0,12}$/.test(value)) return Number(value);
  throw badUsage(`TALLYHOUSE_SPLIT_BYTES is "${value}". Set it to a number of bytes, such as 67108864.`);
}

function readRetention(value: string): number {
  if (/^\d{1,5}(\.\d+)?$/.test(value) && Number(value) >= 1) return Number(value);
  throw badUsage(`TALLYHOUSE_RETENTION_DAYS is "${value}". Set it to a number of days, 1 or more.`);
}
