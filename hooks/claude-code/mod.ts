/**
 * A Claude Code mod. No hook can replace the text of a failed call, so this takes the text that
 * `yarp hook claude-code` offers and puts it in the result as that enters the conversation.
 * It takes no part in permissions or execution, and runs with no Node API.
 */
import { MOD_FIELD, REPLACEMENT_TAG } from "./mod-contract.ts";

interface Failure {
  readonly tool_use_id: string;
  readonly error: string;
}
interface HookAnswer {
  readonly additionalContext?: readonly string[];
}
interface Block {
  readonly tool_use_id?: string;
  readonly content?: unknown;
}
interface Row {
  readonly message: { readonly content: readonly Block[] };
}
type Handler<Event, Result> = (
  $: unknown,
  event: Event,
  next: (event: Event) => Promise<Result>,
) => Promise<Result>;
interface On {
  (name: "classic.PostToolUseFailure", handler: Handler<Failure, HookAnswer>): void;
  (name: "session.append", matcher: { door: "tool-result" }, handler: Handler<Row, unknown>): void;
}

/** Without what Claude Code itself mends on the way, such as a NUL, which it shows as a space. */
const legible = (text: string): string => text.replace(/[\0- \ud800-\udfff\ufffd]/g, "");

export function register(on: On): void {
  const offers = new Map<string | undefined, { original: string; shortened: string }>();

  function replaced(block: Block): Block {
    const offer = offers.get(block.tool_use_id);
    offers.delete(block.tool_use_id);
    // A text that another mod has changed, to hide a secret say, is not ours to replace.
    const isSame =
      offer && typeof block.content === "string" && legible(block.content) === legible(offer.original);
    return isSame ? { ...block, content: offer.shortened.replaceAll("\0", " ") } : block;
  }

  on("classic.PostToolUseFailure", async (_engine, failure, next) => {
    const announced = { ...failure, [MOD_FIELD]: true };
    const answer = await next(announced);
    const offer = answer.additionalContext?.find((text) => text.startsWith(REPLACEMENT_TAG));
    if (offer === undefined) return answer;
    offers.set(failure.tool_use_id, {
      original: failure.error,
      shortened: offer.slice(REPLACEMENT_TAG.length),
    });
    return { ...answer, additionalContext: answer.additionalContext?.filter((text) => text !== offer) };
  });

  on("session.append", { door: "tool-result" }, (_engine, row, next) => {
    if (offers.size === 0) return next(row);
    return next({ ...row, message: { ...row.message, content: row.message.content.map(replaced) } });
  });
}
