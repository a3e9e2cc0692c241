import { join } from "node:path";
import { claudeCode } from "../adapters/hosts/claude-code.ts";
import { openCode } from "../adapters/hosts/opencode.ts";
import { pi } from "../adapters/hosts/pi.ts";
import { setupOf } from "../adapters/hosts/setup.ts";
import { localTextFiles, readSkill } from "../adapters/hosts/text-files.ts";
import { environment, installation, provide } from "../container.ts";
import type { HostSetup, TextFiles } from "../ports/host-setup.ts";
import type { Skill } from "../ports/skills.ts";
import { config } from "./config.ts";

export const textFiles = provide<TextFiles>(() => localTextFiles);
export const bundledSkill = provide<Skill>((services) =>
  readSkill(join(services.get(installation).root, "skills/yarp")),
);
export const hostSetups = provide<readonly HostSetup[]>((services) =>
  [
    pi(services.get(environment)),
    claudeCode(services.get(environment), () => services.get(config).archive.on_failure === "block"),
    openCode(services.get(environment)),
  ].map((layout) => setupOf(layout, services.get(installation))),
);
