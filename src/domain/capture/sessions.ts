import type { Environment, Installation } from "../../ports/environment.ts";
import type { SessionIdentity } from "../archive/model.ts";
import type { Config } from "../config/config.ts";
import type { RuleLoader } from "../rules/rule-set.ts";
import type { SessionMemory } from "./archive-link.ts";
import type { CapturePorts } from "./context.ts";
import { CaptureSession, type Warn } from "./session.ts";

export interface HostSession extends Omit<SessionIdentity, "account"> {
  /** A project that the host trusts, whose rule pack may be used. */
  readonly trustedProject?: string;
}

export interface CaptureSessions {
  /** `warn` is called once for each kind of fault, and must not throw. */
  open(session: HostSession, warn: Warn, memory?: SessionMemory): CaptureSession;
}

interface Setup {
  readonly config: Config;
  readonly loadRules: RuleLoader;
  readonly account: string;
  readonly environment: Environment;
  readonly installation: Installation;
}

export function sessionsOver(ports: CapturePorts, setup: Setup): CaptureSessions {
  const { config, account, environment, installation } = setup;
  return {
    open({ trustedProject, ...identity }, warn, memory = {}) {
      const rules = setup.loadRules({ packs: config.rules.packs, trustedProject });
      const settings = {
        config,
        rules,
        home: environment.variables.HOME,
        program: `${installation.shellFolder}/yarp`,
      };
      return new CaptureSession({ ...identity, account }, settings, ports, warn, memory);
    },
  };
}
