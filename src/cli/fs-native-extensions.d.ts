// The package has no types. It is pinned to 1.5, since 1.6 crashes Node 20.
declare module "fs-native-extensions" {
  export function tryLock(descriptor: number): boolean;
  export function waitForLock(descriptor: number): Promise<void>;
}
