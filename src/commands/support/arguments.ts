import { parseArgs } from "node:util";
import { YarpError } from "../../domain/errors.ts";
import type { Command, Flag, Flags, FlagValues, Invocation } from "./command.ts";

const HELP: Flag = { type: "boolean", short: "h", description: "Show help." };

export function usageError(message: string): YarpError {
  return new YarpError("usage", message);
}

/** Reads a command line by the command's declaration. As in grep, a flag's value may begin with a dash. */
export function parseArguments(command: Command, argv: readonly string[]): Invocation<Flags> | "help" {
  const options: Flags = { help: HELP, ...command.flags };
  const { tokens } = parseArgs({ args: [...argv], options, strict: false, tokens: true });
  const flags: Record<string, string | boolean | (string | boolean)[]> = {};
  const operands: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional" && command.flagsFirst) {
      operands.push(...argv.slice(token.index));
      break;
    }
    if (token.kind === "positional") operands.push(token.value);
    if (token.kind !== "option") continue;
    const flag = Object.hasOwn(options, token.name) ? options[token.name] : undefined;
    if (flag === undefined) throw usageError(`unknown option ${token.rawName}`);
    if (flag === HELP) return "help";
    const value = valueOf(flag, token.rawName, token.value);
    const earlier = flags[token.name];
    if (flag.multiple) flags[token.name] = Array.isArray(earlier) ? [...earlier, value] : [value];
    else if (earlier === undefined || earlier === value) flags[token.name] = value;
    else throw usageError(`${token.rawName} is given twice with different values`);
  }
  const [least, most] = command.operands;
  if (operands.length < least) throw usageError("an argument is missing");
  if (operands.length > most) throw usageError(`unexpected argument '${operands[most]}'`);
  return { flags: flags as FlagValues<Flags>, operands };
}

function valueOf(flag: Flag, name: string, value: string | undefined): string | boolean {
  if (flag.type === "boolean" && value !== undefined) throw usageError(`${name} takes no value`);
  if (flag.type === "string" && value === undefined) throw usageError(`${name} needs a value`);
  return value ?? true;
}

/** A flag's value as a whole number within a range. */
export function wholeNumber(name: string, text: string, least: number, most: number): number {
  const value = /^(0|[1-9]\d*)$/.test(text) ? Number(text) : Number.NaN;
  if (value >= least && value <= most) return value;
  throw usageError(`${name} takes a whole number from ${least} to ${most}, not '${text}'`);
}
