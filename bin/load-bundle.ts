import { dirname, isAbsolute, join } from "node:path";
import { BUILT_CODE, compile, sourceAt } from "./code-cache.ts";

export interface Bundle {
  main(argv: string[]): Promise<number | "help">;
}

type Wrapper = (exports: object, require: (id: string) => unknown, module: object, folder: string) => void;

const dist = dirname(import.meta.dirname);
const loaded = new Map<string, { exports: object }>();

// Never the shared temporary folder, Node's default, where another user could plant code.
function cacheFolder(name: string): string | undefined {
  const { XDG_CACHE_HOME, HOME } = process.env;
  const cache = XDG_CACHE_HOME || (HOME && join(HOME, ".cache"));
  return cache && isAbsolute(cache) ? join(cache, "yarp", name) : undefined;
}

/** Loads through Node's own loader, which oclif needs. */
export function requireBundle(file: string): Bundle {
  const modules = process.getBuiltinModule("node:module");
  const folder = cacheFolder("modules");
  if (folder !== undefined) modules.enableCompileCache(folder);
  return modules.createRequire(import.meta.filename)(join(dist, file)) as Bundle;
}

/** Loads a per-call bundle from its bytecode, unless coverage wants the source maps that only Node's loader reads. */
export function loadBundle(file: string): Bundle {
  return process.env.NODE_V8_COVERAGE ? requireBundle(file) : (load(`./${file}`) as Bundle);
}

/** A bundle's `require`: it asks only for Node's modules and its own parts. */
function load(id: string): unknown {
  if (!id.startsWith("./")) return process.getBuiltinModule(id);
  let module = loaded.get(id);
  if (module === undefined) {
    loaded.set(id, (module = { exports: {} }));
    const script = compile(sourceAt(join(dist, id)), join(dist, BUILT_CODE), cacheFolder("code"));
    (script.runInThisContext() as Wrapper)(module.exports, load, module, dist);
  }
  return module.exports;
}
