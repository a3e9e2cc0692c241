import { type ChildProcess, spawn } from "node:child_process";

const RELAYED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"] as const;
/** Most commands have ended by then, and so never pay for a witness. */
const WITNESS_DELAY_MS = 20;

/**
 * Passes signals on to a child, once each. The child shares our process group, so a signal to the group
 * (a terminal's Ctrl-C) has reached it already. Node does not say where a signal was aimed, so an idle
 * witness in the same group does: it dies of the group's signals only.
 */
export class SignalRelay {
  #child: ChildProcess | undefined;
  #witness: ChildProcess | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor() {
    for (const signal of RELAYED) process.on(signal, this.#relay);
  }

  follow(child: ChildProcess): void {
    this.#child = child;
    this.#timer = setTimeout(() => (this.#witness ??= startWitness()), WITNESS_DELAY_MS);
    child.once("exit", () => this.#stopFollowing());
  }

  release(): void {
    this.#stopFollowing();
    for (const signal of RELAYED) process.off(signal, this.#relay);
  }

  #stopFollowing(): void {
    clearTimeout(this.#timer);
    this.#witness?.stdin?.destroy();
    this.#child = this.#witness = undefined;
  }

  readonly #relay = (signal: NodeJS.Signals): void => {
    const [child, witness] = [this.#child, this.#witness];
    if (child?.pid === undefined || signalOwnGroup(child.pid, signal)) return;
    this.#witness = startWitness();
    const decide = (): void => {
      if (witness?.signalCode !== signal) child.kill(signal);
    };
    if (witness === undefined || witness.signalCode !== null || witness.exitCode !== null) decide();
    else witness.once("exit", decide).stdin?.destroy();
  };
}

// A child that has made a group of its own, as `timeout` does, gets nothing that was sent to ours.
function signalOwnGroup(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

function startWitness(): ChildProcess | undefined {
  try {
    const witness = spawn("/bin/sh", ["-c", "ulimit -c 0; exec cat"], {
      stdio: ["pipe", "ignore", "ignore"],
      env: {},
    });
    return witness.on("error", () => {}).pid === undefined ? undefined : witness;
  } catch {
    return undefined;
  }
}
