import "reflect-metadata/lite";
import { dirname } from "node:path";
import { container as root, instanceCachingFactory } from "tsyringe";
import { installationAt } from "./adapters/process/installation.ts";
import { standardStreams } from "./adapters/process/standard-streams.ts";
import { systemClock } from "./adapters/process/system-clock.ts";
import type { Clock } from "./ports/clock.ts";
import type { Environment, Installation } from "./ports/environment.ts";
import type { Terminal } from "./ports/terminal.ts";

export interface Provider<T> {
  readonly token: symbol;
  readonly factory: (services: Services) => T;
}

export interface Services {
  /** The container's one instance, made on first use. */
  get<T>(provider: Provider<T>): T;
  /** Puts a fake, or a value known only at run time, in the place of a provider's own. */
  replace<T>(provider: Provider<T>, value: T): Services;
}

/** Providers register on first use, so that each bundle holds only the adapters that it asks for. */
export function createContainer(): Services {
  const container = root.createChildContainer();
  const services: Services = {
    get<T>({ token, factory }: Provider<T>): T {
      if (!container.isRegistered(token)) {
        container.register(token, { useFactory: instanceCachingFactory(() => factory(services)) });
      }
      return container.resolve<T>(token);
    },
    replace({ token }, value) {
      container.register(token, { useFactory: () => value });
      return services;
    },
  };
  return services;
}

/* @__NO_SIDE_EFFECTS__ */
export function provide<T>(factory: (services: Services) => T): Provider<T> {
  return { token: Symbol(), factory };
}

export const clock = provide<Clock>(() => systemClock);
export const terminal = provide<Terminal>(() => standardStreams());
export const environment = provide<Environment>(() => ({
  variables: process.env,
  get workingDirectory() {
    return process.cwd();
  },
}));
// This file and every bundle lie one folder below the package's root.
export const installation = provide<Installation>(() => installationAt(dirname(import.meta.dirname)));
