/** Names of several parts, as people write them: only the parts that need quotes have them. */
import { identifier } from "./quote";
import { Row, text, Value } from "./values";

export function formatName(parts: string[]): string {
  return parts.map((part) => (/^\w+$/.test(part) ? part : identifier(part))).join(".");
}

export function parseName(name: string | undefined): string[] {
  const parts = name?.matchAll(/"((?:[^"]|"")*)"|[^."]+/g) ?? [];
  return Array.from(parts, ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare);
}

/** The name in a row of a system table. */
export function nameParts(row: Row): string[] {
  return (row.name_parts as Value[]).map(text);
}
