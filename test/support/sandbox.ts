import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stopBrokers } from "./brokers.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const YARP = join(ROOT, "dist/bin/yarp");

/** Corpora and 0.2.1's files are kept beside the checkout. Tests that read them pass `needsShared`. */
export const SHARED = join(ROOT, "../shared");
export const needsShared = { skip: existsSync(SHARED) ? false : "needs the ../shared folder" };

// Below a long path, as macOS has, no socket fits, and brokers would fall back on the live runtime folder.
const SHORT_TMP = tmpdir().length > 30 ? "/tmp" : tmpdir();

/** A temporary home with an environment built from nothing. It is removed after the test `t`. */
export function sandbox(t) {
  const home = realpathSync(mkdtempSync(join(SHORT_TMP, "yarp-")));
  const [project, tmp, runtime] = ["project", "tmp", "run"].map((name) => join(home, name));
  for (const folder of [project, tmp, runtime]) mkdirSync(folder, { mode: 0o700 });
  const env = {
    HOME: home,
    TMPDIR: tmp,
    XDG_RUNTIME_DIR: runtime,
    LANG: "C.UTF-8",
    PATH: [dirname(YARP), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    ...(process.env.NODE_V8_COVERAGE && { NODE_V8_COVERAGE: process.env.NODE_V8_COVERAGE }),
  };
  const withDefaults = (options) => ({ cwd: project, ...options, env: { ...env, ...options.env } });
  const box = {
    home,
    project,
    env,
    archive: join(home, ".local/share/yarp/tool-calls.sqlite3"),
    /** Runs the built `yarp` to its end: `{ status, stdout, stderr }`. */
    yarp: (args, options = {}) =>
      spawnSync(process.execPath, [YARP, ...args], {
        encoding: "utf8",
        maxBuffer: 2 ** 28,
        ...withDefaults(options),
      }),
    spawn: (args, options = {}) => spawn(process.execPath, [YARP, ...args], withDefaults(options)),
    /** Writes a file at a path relative to the home, and returns its full path. */
    write(path, content) {
      const file = join(home, path);
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(file, content, { mode: 0o600 });
      return file;
    },
    configure: (toml) => box.write(".config/yarp/config.toml", `version = 1\n${toml}\n`),
    /** Ends the brokers of archives in this home, and waits until their archives are closed. */
    stopBrokers: () => stopBrokers(home),
    dispose: async () => {
      await stopBrokers(home);
      rmSync(home, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
    },
  };
  t?.after(box.dispose);
  return box;
}
