import { accountName } from "../adapters/process/account.ts";
import { provide } from "../container.ts";

export const account = provide<string>(() => accountName());
