import { archiveInspector, memoryFlattener, terminal } from "../../container.ts";
import { verifyRows } from "../../domain/archive/verify.ts";
import { YarpError } from "../../domain/errors.ts";
import { defineCommand } from "../support/command.ts";
import { complain, EXIT_CODES } from "../support/execute.ts";
import { count, percent, size } from "../support/history/format.ts";
import { LARGE_ARCHIVE_BYTES } from "../support/maintenance.ts";
import { progressLine } from "../support/progress.ts";

const FAULTS_NAMED = 100;

export default defineCommand({
  summary: "Check the whole archive, without changing it.",
  description:
    "Checks permissions, pages and indexes, foreign keys, each call's lifecycle and snapshots, and each payload's length and SHA-256. Agents can go on working meanwhile.",
  usage: [""],
  examples: ["yarp archive verify"],
  flags: {},
  operands: [0, 0],
  failsAs: { io: "data" },
  async run(_invocation, services) {
    services.get(memoryFlattener)();
    const inspector = services.get(archiveInspector);
    const { stdout, stderr } = services.get(terminal);
    const progress = progressLine(services);
    let [faults, checked] = [0, 0];
    const fault = (description: string): void => {
      progress.clear();
      if (++faults <= FAULTS_NAMED) complain(services, `archive verification failed: ${description}`);
    };
    try {
      const total = inspector.rowCount();
      if (stderr.isTerminal() && inspector.fileBytes() > LARGE_ARCHIVE_BYTES) {
        complain(services, `checking the pages and indexes of ${size(inspector.fileBytes())}`);
      }
      inspector.structuralFaults().forEach(fault);
      const describe = (): string =>
        `yarp: checked ${percent(Math.min(checked, total), total)} of calls and payloads`;
      const incomplete = await verifyRows(inspector, {
        fault,
        checked() {
          checked += 1;
          progress.show(describe);
        },
      });
      progress.clear();
      stdout.write(`incomplete_calls: ${incomplete}\n${faults === 0 ? "archive: ok\n" : ""}`);
    } catch (error) {
      if (!(error instanceof YarpError)) throw error;
      fault(error.message);
    }
    if (faults > FAULTS_NAMED) complain(services, `and ${count(faults - FAULTS_NAMED)} more faults`);
    return faults === 0 ? 0 : EXIT_CODES.data;
  },
});
