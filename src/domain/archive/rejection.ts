import { YarpError } from "../errors.ts";

/** A fault of one request. The archive is sound, and the rest of its batch may commit. */
export class RequestRejected extends YarpError {
  constructor(message: string) {
    super("data", message);
  }
}
