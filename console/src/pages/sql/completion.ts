/** The names that the editor completes. */
import { Completion } from "@codemirror/autocomplete";
import { SQLNamespace } from "@codemirror/lang-sql";
import { identifier } from "../../api/quote";
import { Row, text } from "../../api/values";

export const NAMES_SQL = `SELECT table_schema, table_name, column_name, data_type
  FROM information_schema.columns WHERE table_schema <> 'information_schema'`;

/** CodeMirror's own quoting would not double a quote inside a name. */
function completion(name: string, type: string, detail?: string): Completion {
  return { label: name, type, detail, apply: /^[a-z_]\w*$/i.test(name) ? name : identifier(name) };
}

export function namespaces(columns: Row[]): SQLNamespace {
  const tables = new Map<string, { self: Completion; children: Completion[] }>();
  for (const row of columns) {
    const name = text(row.table_name);
    const key = `${text(row.table_schema)}.${name.replaceAll(".", "\\.")}`;
    if (!tables.has(key)) tables.set(key, { self: completion(name, "type"), children: [] });
    tables
      .get(key)!
      .children.push(completion(text(row.column_name), "property", text(row.data_type)));
  }
  return Object.fromEntries(tables);
}

/** The columns of the tables that the text names, which are offered without a qualifier. */
export function mentionedColumns(columns: Row[], sql: string): Completion[] {
  const names = new Set(sql.toLowerCase().match(/\w+/g));
  const mentioned = columns.filter((row) => names.has(text(row.table_name).toLowerCase()));
  return mentioned.map((row) => completion(text(row.column_name), "property", text(row.data_type)));
}
