// CSI, then string sequences (OSC, DCS, SOS, PM, APC) up to their terminator, then short escapes.
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;
const CONTROL_CODE = /[\x00-\x08\x0a-\x1f\x7f-\x9f]/g;

export function stripAnsi(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPE_SEQUENCE, "") : text;
}

/** One line that cannot drive a terminal: every control code but tab is spelled out. */
export function printable(line: string): string {
  return line.replace(CONTROL_CODE, (control) => {
    const hex = control.charCodeAt(0).toString(16);
    return control < "\x80" ? `\\x${hex.padStart(2, "0")}` : `\\u{${hex}}`;
  });
}
