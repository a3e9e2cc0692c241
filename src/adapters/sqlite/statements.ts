import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { ArchiveDamaged, storeError } from "./driver.ts";

/** Runs SQL on one connection, with typed errors. Each statement is prepared once, and runs to its end. */
export class Statements {
  readonly database: DatabaseSync;
  readonly path: string;
  readonly #statements = new Map<string, StatementSync>();
  #damage: ArchiveDamaged | undefined;

  constructor(database: DatabaseSync, path: string) {
    this.database = database;
    this.path = path;
  }

  /** The damage that a statement has met, if one has. */
  get damage(): ArchiveDamaged | undefined {
    return this.#damage;
  }

  /** The first column of the first row. */
  number(sql: string, ...values: SQLInputValue[]): number {
    return Number(Object.values(this.query<object>(sql, ...values)[0] ?? {})[0]);
  }

  run(sql: string, ...values: SQLInputValue[]): ReturnType<StatementSync["run"]> {
    try {
      return this.#prepared(sql).run(...values);
    } catch (error) {
      throw this.#typed(error);
    }
  }

  query<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    try {
      return this.#prepared(sql).all(...values) as Row[];
    } catch (error) {
      throw this.#typed(error);
    }
  }

  #typed(cause: unknown): unknown {
    const error = storeError(cause, this.path);
    if (error instanceof ArchiveDamaged) this.#damage ??= error;
    return error;
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (statement === undefined) this.#statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }
}
