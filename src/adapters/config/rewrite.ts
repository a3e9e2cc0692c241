import { parseDocument, patch } from "@decimalturn/toml-patch";
import { type ConfigDocument, valueAt } from "../../domain/config/document.ts";

/** The TOML text changed to hold the document, with its comments, layout and line endings. */
export function rewritten(text: string, document: ConfigDocument): string {
  return patch(withoutRemovedKeys(text, document), document);
}

// `patch` would take the comments above and beside a removed key along with it.
function withoutRemovedKeys(text: string, document: ConfigDocument): string {
  const lines = text.split(/(?<=\n)/);
  for (const block of parseDocument(text).cst) {
    const [table, rows] = "items" in block ? [block.key.item.value, block.items] : [[], [block]];
    for (const row of rows) {
      if (!("equals" in row) || valueAt(document, [...table, ...row.key.value]) !== undefined) continue;
      const { start, end } = row.loc;
      const comment = /#.*/s.exec(lines[end.line - 1]?.slice(end.column) ?? "")?.[0] ?? "";
      lines.fill("", start.line - 1, end.line)[end.line - 1] = comment;
    }
  }
  return lines.join("");
}
