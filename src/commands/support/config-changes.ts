import { configEditor, type Services, terminal } from "../../container.ts";
import { settings } from "../../domain/config/settings.ts";
import { YarpError } from "../../domain/errors.ts";
import { printable } from "../../domain/text/control-codes.ts";

/** Prints the value that a changed key now has, unless the file still has another fault. */
export function reportChange(services: Services, key: string): void {
  const editor = services.get(configEditor);
  const [fault] = editor.faults();
  if (fault !== undefined) throw new YarpError("config", `a fault remains: ${fault}`);
  const line = settings().has(key) ? `${key} = ${JSON.stringify(editor.get(key))}` : `removed ${key}`;
  services.get(terminal).stdout.write(`${printable(line)}\n`);
}
