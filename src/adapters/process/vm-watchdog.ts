import type { Watchdog } from "../../ports/watchdog.ts";

/** A script's timeout is Node's one way to stop running code without a second thread of JavaScript. */
export function vmWatchdog(): Watchdog {
  const vm = process.getBuiltinModule("node:vm");
  let context: object | undefined;
  return {
    within<T>(limitMs: number, work: () => T): T | undefined {
      context = Object.assign(context ?? vm.createContext(), { work });
      try {
        return vm.runInContext("work()", context, { timeout: Math.ceil(limitMs) }) as T;
      } catch (error) {
        // The timeout's error belongs to the script's context, so it is no instance of our `Error`.
        if ((error as { code?: unknown }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
        throw error;
      }
    },
  };
}
