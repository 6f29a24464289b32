/** The only ways by which a name or a value may enter SQL. */

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A name of several parts, such as a namespace's levels and a table. */
export function qualified(...parts: string[]): string {
  return parts.map(identifier).join(".");
}

export function literal(value: string): string {
  return `'${value.replaceAll("'", "''")}'`;
}

/** A whole number, such as a snapshot's id from the address bar. Anything else becomes a string. */
export function integer(digits: string): string {
  return /^-?\d+$/.test(digits) ? digits : literal(digits);
}
