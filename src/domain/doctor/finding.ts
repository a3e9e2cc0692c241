import { messageOf } from "../errors.ts";

export type Verdict =
  | { readonly status: "ok"; readonly detail: string }
  /** A note is worth knowing, but YARP works. */
  | { readonly status: "note" | "fault"; readonly detail: string; readonly fix: string };

export type Finding = Verdict & { readonly check: string };

export const ok = (detail: string): Verdict => ({ status: "ok", detail });
export const note = (detail: string, fix: string): Verdict => ({ status: "note", detail, fix });
export const fault = (detail: string, fix: string): Verdict => ({ status: "fault", detail, fix });

/** Whatever `examine` throws is a fault with this fix, unless its message ends with a fix of its own. */
export async function finding(
  check: string,
  fix: string,
  examine: () => Verdict | Promise<Verdict>,
): Promise<Finding> {
  try {
    return { check, ...(await examine()) };
  } catch (error) {
    const [, cause, ownFix] = /^(.*); ([^;]+)$/s.exec(messageOf(error)) ?? [];
    return { check, ...fault(cause ?? messageOf(error), ownFix ?? fix) };
  }
}
