/**
 * A Claude Code mod, which puts in place the text that `yarp hook claude-code` offers. No hook can do that for a
 * failed call. For any other, the last hook to finish wins, and ours must not undo one that hides a secret.
 * It takes no part in permissions or execution, and runs with no Node API.
 */
import { MOD_FIELD, REPLACEMENT_TAG } from "./mod-contract.ts";
import { withShortened } from "./tools.ts";

interface Success {
  readonly tool_name: string;
  readonly tool_response: unknown;
}
interface Failure {
  readonly tool_use_id: string;
  readonly error: string;
}
interface HookAnswer {
  readonly additionalContext?: readonly string[];
  readonly updatedToolOutput?: unknown;
  readonly updatedMCPToolOutput?: unknown;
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
  (name: "classic.PostToolUse", handler: Handler<Success, HookAnswer>): void;
  (name: "classic.PostToolUseFailure", handler: Handler<Failure, HookAnswer>): void;
  (name: "session.append", matcher: { door: "tool-result" }, handler: Handler<Row, unknown>): void;
}

/** Without what Claude Code itself mends on the way, such as a NUL, which it shows as a space. */
const legible = (text: string): string => text.replace(/[\0- \ud800-\udfff\ufffd]/g, "");

/** Runs the hooks, and takes our offer out of what they answer. */
async function askHooks<Event>(
  event: Event,
  next: (event: Event) => Promise<HookAnswer>,
): Promise<{ answer: HookAnswer; shortened?: string }> {
  const answer = await next({ ...event, [MOD_FIELD]: true });
  const isOffer = (text: string): boolean => text.startsWith(REPLACEMENT_TAG);
  const shortened = answer.additionalContext?.find(isOffer)?.slice(REPLACEMENT_TAG.length);
  if (shortened === undefined) return { answer };
  const additionalContext = answer.additionalContext?.filter((text) => !isOffer(text));
  return { answer: { ...answer, additionalContext }, shortened };
}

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

  on("classic.PostToolUse", async (_engine, success, next) => {
    const { answer, shortened } = await askHooks(success, next);
    const isPatched = [answer.updatedToolOutput, answer.updatedMCPToolOutput].some(
      (patch) => patch !== undefined && JSON.stringify(patch) !== JSON.stringify(success.tool_response),
    );
    if (shortened === undefined || isPatched) return answer;
    const { updatedMCPToolOutput: _unchanged, ...rest } = answer;
    return { ...rest, updatedToolOutput: withShortened(success.tool_name, success.tool_response, shortened) };
  });

  on("classic.PostToolUseFailure", async (_engine, failure, next) => {
    const { answer, shortened } = await askHooks(failure, next);
    if (shortened !== undefined) offers.set(failure.tool_use_id, { original: failure.error, shortened });
    return answer;
  });

  on("session.append", { door: "tool-result" }, (_engine, row, next) => {
    if (offers.size === 0) return next(row);
    return next({ ...row, message: { ...row.message, content: row.message.content.map(replaced) } });
  });
}
