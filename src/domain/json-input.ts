import { messageOf, YarpError } from "./errors.ts";

const UTF8 = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true });

/** Names the place in whatever `read` refuses. */
export function inFile<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof YarpError ? new YarpError("data", `${place}: ${error.message}`) : error;
  }
}

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(UTF8.decode(bytes));
  } catch (error) {
    const isText = error instanceof SyntaxError;
    throw new YarpError(
      "data",
      isText ? `it is not valid JSON: ${messageOf(error)}` : "it is not UTF-8 text",
    );
  }
}
