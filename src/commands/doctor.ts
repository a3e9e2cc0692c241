import {
  brokerRoute,
  config,
  environment,
  hostSetups,
  inspectorOpener,
  machine,
  readerOpener,
  ruleLoader,
  type Services,
  terminal,
} from "../container.ts";
import { examine, type Patient } from "../domain/doctor/checks.ts";
import type { Finding } from "../domain/doctor/finding.ts";
import { defineCommand } from "./support/command.ts";
import { size } from "./support/history/format.ts";
import { say } from "./support/host-changes.ts";

const EXIT_FAULT = 1;

export default defineCommand({
  summary: "Check that YARP can work here, and say how to mend what cannot.",
  description:
    "Checks Node and SQLite, the configuration, rule packs, the archive, the broker and each host. It never changes the archive. Exits 1 on a fault.",
  usage: ["[--json]"],
  examples: ["yarp doctor", `yarp doctor --json | jq '.findings[] | select(.status != "ok")'`],
  flags: { json: { type: "boolean", description: "Print one JSON object." } },
  operands: [0, 0],
  async run({ flags }, services) {
    const findings: Finding[] = [];
    for await (const finding of examine(patientOf(services))) {
      findings.push(finding);
      if (!flags.json) say(linesOf(finding), services);
    }
    const ok = findings.every(({ status }) => status !== "fault");
    if (flags.json) services.get(terminal).stdout.write(`${JSON.stringify({ ok, findings })}\n`);
    return ok ? 0 : EXIT_FAULT;
  },
});

function patientOf(services: Services): Patient {
  const trustedProject = services.get(environment).workingDirectory;
  return {
    machine: services.get(machine),
    hosts: services.get(hostSetups),
    config: () => services.get(config),
    rules: ({ rules }) => services.get(ruleLoader)({ packs: rules.packs, trustedProject }),
    inspector: services.get(inspectorOpener),
    routeTo: services.get(brokerRoute),
    readerOf: services.get(readerOpener),
    formatSize: size,
  };
}

function linesOf(finding: Finding): string[] {
  const row = (status: string, check: string, text: string): string =>
    status.padEnd(7) + check.padEnd(13) + text;
  const first = row(finding.status, finding.check, finding.detail);
  return finding.status === "ok" ? [first] : [first, row("", "", `fix: ${finding.fix}`)];
}
