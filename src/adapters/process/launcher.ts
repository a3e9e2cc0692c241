import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync } from "node:fs";
import { Socket } from "node:net";
import { getSystemErrorMap } from "node:util";
import type { StreamName } from "../../domain/archive/model.ts";
import { codeOf, messageOf } from "../../domain/errors.ts";
import type { Exit, Launcher, OutputSink } from "../../ports/launcher.ts";
import { OutputReader, realPipes } from "./output-pipes.ts";
import { SignalRelay } from "./signal-relay.ts";

type Descriptor = number | "pipe" | "ignore";

/** `pipePath` names a private place for a pipe, for the moment that it takes to open it. */
export function processLauncher(pipePath: (stream: StreamName) => string): Launcher {
  async function run(argv: readonly string[], relay: SignalRelay, sink?: OutputSink): Promise<Exit> {
    const [program = "", ...args] = argv;
    const named = namedDescriptors(args);
    const pipes = sink && realPipes(pipePath);
    // Node sets up `process.stderr` when any socket closes, which would make a pipe non-blocking under a child
    // that shares it. Set up here, it is made blocking again by the spawn.
    const outputs: Descriptor[] = sink
      ? (pipes?.map((pipe) => pipe.writeEnd) ?? ["pipe", "pipe"])
      : [1, process.stderr.fd];
    try {
      const child = spawn(program, args, { stdio: [0, ...outputs, ...named] });
      const code = exitCodeOf(child);
      if (child.pid === undefined) return { code: await code };
      relay.follow(child);
      for (const { writeEnd } of pipes ?? []) closeSync(writeEnd);
      const [stdout, stderr] = pipes?.map(({ readEnd }) => new Socket({ fd: readEnd, writable: false })) ?? [
        child.stdout,
        child.stderr,
      ];
      const reader = sink && new OutputReader({ stdout: stdout as Socket, stderr: stderr as Socket }, sink);
      return { code: await code, outputLeftOpen: (await reader?.drain()) === false };
    } catch (error) {
      return startFailure(program, error);
    }
  }
  return {
    launch(argv, sink) {
      const relay = new SignalRelay();
      return { exit: run(argv, relay, sink), releaseSignals: () => relay.release() };
    },
  };
}

// Node keeps inherited descriptors from its children, but a shell's `<(...)` passes one by name.
function namedDescriptors(args: readonly string[]): Descriptor[] {
  const named = args
    .map((arg) => Number(/\/(?:dev|proc\/self)\/fd\/(\d{1,3})$/.exec(arg)?.[1]))
    .filter((descriptor) => descriptor > 2 && existsSync(`/dev/fd/${descriptor}`));
  return Array.from({ length: Math.max(2, ...named) - 2 }, (_, at) =>
    named.includes(at + 3) ? at + 3 : "ignore",
  );
}

function exitCodeOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    // Later errors only say that a signal could not be sent.
    child.on("error", (error) => child.pid === undefined && reject(error));
    child.once("exit", (code, signal) =>
      resolve(signal ? 128 + process.getBuiltinModule("node:os").constants.signals[signal] : (code ?? 1)),
    );
  });
}

function startFailure(program: string, error: unknown): Exit {
  const code = codeOf(error);
  if (code === "ENOENT" || program === "")
    return { code: 127, startFailure: `${program}: command not found` };
  const cause = [...getSystemErrorMap().values()].find(([name]) => name === code)?.[1] ?? messageOf(error);
  return { code: 126, startFailure: `${program}: ${cause}` };
}
