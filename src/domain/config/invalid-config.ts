import { YarpError } from "../errors.ts";

const BLOCKING = /^[^#\n]*\bon_failure["']?\s*=\s*["']+block\b/m;

/** A `config.toml` of which no part is used. */
export class InvalidConfig extends YarpError {
  /** A slip elsewhere in the file must not let calls run unarchived. The text need not parse. */
  readonly asksToBlock: boolean;

  constructor(message: string, text: string) {
    super("config", message);
    this.asksToBlock = BLOCKING.test(text);
  }
}
