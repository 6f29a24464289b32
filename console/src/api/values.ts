/** Results, as the pages see them. */

/** A decimal, and an integer beyond 2^53, is a string of its digits. A struct is an object. */
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };

export type Row = Record<string, Value>;

export interface Column {
  name: string;
  type: string;
}

export interface Result {
  columns: Column[];
  rows: Value[][];
  /** For a statement that is no query: what it did, and to how many rows. */
  updateType?: string;
  updateCount?: Value;
  /** Whether there were more rows than were asked for. */
  isTruncated: boolean;
}

/** With every digit. NULL is empty. */
export function text(value: Value | undefined): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** For sums and charts, not for ids. NULL is 0. */
export function number(value: Value | undefined): number {
  return Number(value ?? 0);
}

export function isNumeric(column: Column): boolean {
  return /^(tinyint|smallint|integer|bigint|real|double|decimal)\b/.test(column.type);
}

export function records(result: Result): Row[] {
  return result.rows.map((row) =>
    Object.fromEntries(result.columns.map(({ name }, index) => [name, row[index] ?? null])),
  );
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** As JSON.parse, but an integer that a double would round becomes a string. */
export function parseExactly(json: string): unknown {
  const isRounded = (token: string) => /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(+token);
  return JSON.parse(
    json.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)),
  );
}

export interface TypeSignature {
  rawType: string;
  arguments: { value: unknown }[];
}

interface FieldSignature {
  fieldName?: { name: string };
  typeSignature: TypeSignature;
}

/** The protocol sends a struct as an array. This gives its fields their names, at any depth. */
export function nameFields(value: Value, type: TypeSignature): Value {
  if (value === null || typeof value !== "object") return value;
  const inner = type.arguments.at(-1)?.value as TypeSignature;
  if (!Array.isArray(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key, nameFields(item, inner)]));
  }
  if (type.rawType !== "row") return value.map((item) => nameFields(item, inner));
  return Object.fromEntries(
    type.arguments.map((argument, index) => {
      const field = argument.value as FieldSignature;
      const name = field.fieldName?.name || String(index + 1);
      return [name, nameFields(value[index] ?? null, field.typeSignature)];
    }),
  );
}
