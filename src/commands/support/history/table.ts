import { styleText } from "node:util";
import { environment, type Services, terminal } from "../../../container.ts";
import { printable } from "../../../domain/text/control-codes.ts";

type Style = "bold" | "dim" | "red";

/** What stdout can show. A pipe has no width and no colour. */
export interface Screen {
  readonly columns: number | undefined;
  paint(style: Style, text: string): string;
}

export interface Column<Row> {
  readonly heading: string;
  readonly isNumber?: boolean;
  cell(row: Row): string;
  style?(row: Row): Style | undefined;
}

const GAP = "  ";
const MAX_CELL_COLUMNS = 200;
const MIN_LAST_COLUMNS = 12;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{1faff}\u{20000}-\u{3fffd}]/u;

export function screenOf(services: Services): Screen {
  const { stdout } = services.get(terminal);
  const { NO_COLOR, TERM } = services.get(environment).variables;
  const hasColour = stdout.isTerminal() && !NO_COLOR && TERM !== "dumb";
  return {
    columns: stdout.columns(),
    paint: (style, text) => (hasColour ? styleText(style, text, { validateStream: false }) : text),
  };
}

function cutTo(line: string, columns: number): string {
  let [kept, used] = ["", 0];
  for (const character of line) {
    used += WIDE.test(character) ? 2 : 1;
    if (used > columns) return `${kept}…`;
    if (used < columns) kept += character;
  }
  return line;
}

/** Any text as one line that cannot drive a terminal. */
export function oneLine(text: string, columns = MAX_CELL_COLUMNS): string {
  return cutTo(printable(text.replace(/[\t\r\n][\t\r\n ]*/g, " ")), columns);
}

interface Line {
  readonly cells: readonly { readonly text: string; readonly style: Style | undefined }[];
  readonly below?: string | undefined;
}

/** The last column takes what the others leave of the screen. A column widens as its rows need. */
export class Table<Row> {
  readonly #screen: Screen;
  readonly #columns: readonly Column<Row>[];
  readonly #widths: number[];
  readonly #waiting: Line[];

  constructor(screen: Screen, columns: readonly Column<Row>[]) {
    this.#screen = screen;
    this.#columns = columns;
    this.#widths = columns.slice(0, -1).map(({ heading }) => heading.length);
    this.#waiting = [{ cells: columns.map(({ heading }) => ({ text: heading, style: "bold" })) }];
  }

  /** `below` is a printable line to put under the row. */
  add(row: Row, below?: string): void {
    const cells = this.#columns.map((column) => ({
      text: oneLine(column.cell(row)),
      style: column.style?.(row),
    }));
    this.#widths.forEach((width, at) => (this.#widths[at] = Math.max(width, cells[at]?.text.length ?? 0)));
    this.#waiting.push({ cells, below });
  }

  /** The lines added since the last call, the first time after the headings. */
  flush(): string {
    const used = this.#widths.reduce((sum, width) => sum + width + GAP.length, 0);
    const rest = Math.max(MIN_LAST_COLUMNS, (this.#screen.columns ?? MAX_CELL_COLUMNS + used) - used);
    const fitted = (text: string, at: number): string => {
      const width = this.#widths[at];
      if (width === undefined) return cutTo(text, rest);
      return this.#columns[at]?.isNumber ? text.padStart(width) : text.padEnd(width);
    };
    const lines = this.#waiting.splice(0).map(({ cells, below }) => {
      const texts = cells.map(({ text, style }, at) =>
        style ? this.#screen.paint(style, fitted(text, at)) : fitted(text, at),
      );
      return `${texts.join(GAP)}\n${below === undefined ? "" : `${below}\n`}`;
    });
    return lines.join("");
  }
}
