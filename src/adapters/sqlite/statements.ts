import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { storeError } from "./driver.ts";

/** Runs SQL on one connection, with typed errors. Each statement is prepared once, and runs to its end. */
export class Statements {
  readonly database: DatabaseSync;
  readonly path: string;
  readonly #statements = new Map<string, StatementSync>();

  constructor(database: DatabaseSync, path: string) {
    this.database = database;
    this.path = path;
  }

  /** The first column of the first row. */
  number(sql: string, ...values: SQLInputValue[]): number {
    return Number(Object.values(this.query<object>(sql, ...values)[0] ?? {})[0]);
  }

  run(sql: string, ...values: SQLInputValue[]): ReturnType<StatementSync["run"]> {
    try {
      return this.#prepared(sql).run(...values);
    } catch (error) {
      throw storeError(error, this.path);
    }
  }

  query<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    try {
      return this.#prepared(sql).all(...values) as Row[];
    } catch (error) {
      throw storeError(error, this.path);
    }
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (statement === undefined) this.#statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }
}
