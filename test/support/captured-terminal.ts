/** A terminal port that keeps what is written. With `columns`, both outputs are terminals of that width. */
export function capturedTerminal(columns) {
  const written = { stdout: [], stderr: [] };
  const output = (name) => ({
    write: (data) => void written[name].push(Buffer.from(data)),
    isTerminal: () => columns !== undefined,
    columns: () => columns,
  });
  return {
    port: { stdout: output("stdout"), stderr: output("stderr") },
    result: (status) => {
      const bytes = Buffer.concat(written.stdout);
      return { status, bytes, stdout: bytes.toString(), stderr: Buffer.concat(written.stderr).toString() };
    },
  };
}
