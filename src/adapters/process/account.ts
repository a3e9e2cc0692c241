/** The name under which this user's sessions are archived. */
export function accountName(): string {
  try {
    return process.getBuiltinModule("node:os").userInfo().username;
  } catch {
    // A container's user may have no entry in the password file.
    return String(process.getuid?.());
  }
}
