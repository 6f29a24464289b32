/** What a namespace stores, summed in each way that the overview draws. */
import { literal } from "../../api/quote";
import { number, Row, text } from "../../api/values";
import { formatBytes, toMillis } from "../../format";

const GROWTH_POINTS = 200;

/** The condition that a row of a system table is in the namespace, at any depth. */
export function within(namespace: string[]): string {
  const levels = namespace.map((part, at) => `name_parts[${at + 1}] = ${literal(part)}`);
  return [`len(name_parts) > ${namespace.length}`, ...levels].join(" AND ");
}

/** One query with several groupings, because each read of system.storage opens every manifest. */
export function usageSql(namespace: string[]): string {
  const depth = namespace.length + 1;
  return `
    WITH stored AS (
      SELECT *, name_parts[${depth}] AS child, len(name_parts) = ${depth} AS is_table,
        kind IN ('data', 'deletes') AS is_data, epoch_ms(added_at) AS added_ms,
        ${GROWTH_POINTS} * (added_ms - min(added_ms) OVER ())
          // (1 + max(added_ms) OVER () - min(added_ms) OVER ()) AS period
      FROM system.storage WHERE error IS NULL AND ${within(namespace)})
    SELECT kind, is_current, child, is_table, size_under, period, is_data,
      max(added_at) AS added_at, sum(files) AS files, sum(bytes) AS bytes
    FROM stored
    GROUP BY GROUPING SETS (
      (is_data, kind, is_current), (child, is_table), (is_data, size_under), (is_data, period))
    ORDER BY added_at`;
}

export function sum(rows: Row[], field: string): number {
  return rows.reduce((total, row) => total + number(row[field]), 0);
}

/** The rows of the grouping that has this field. */
export function by(rows: Row[], field: string): Row[] {
  return rows.filter((row) => row[field] !== null);
}

export function growth(rows: Row[], field: string) {
  const points = new Map<number, [number, number]>();
  const totals: [number, number] = [0, 0];
  for (const row of by(rows, "period")) {
    totals[row.is_data ? 0 : 1] += number(row[field]);
    points.set(toMillis(row.added_at), [...totals]);
  }
  const series = ["Data", "Metadata"].map((label, at) => ({
    label,
    values: Array.from(points.values(), (point) => point[at]!),
  }));
  return { x: [...points.keys()], series };
}

/** Every class from the smallest up, so that the gaps show. */
export function sizeClasses(rows: Row[]) {
  const classes = by(rows, "size_under").filter((row) => row.is_data);
  const largest = Math.max(0, ...classes.map((row) => number(row.size_under)));
  const bars = [];
  for (let size = 4096; size <= largest; size *= 4) {
    const files = classes.filter((row) => number(row.size_under) === size);
    bars.push({ label: `under ${formatBytes(size)}`, value: sum(files, "files") });
  }
  return bars;
}

export function kinds(rows: Row[]): Row[] {
  const all = by(rows, "kind");
  const totals = Array.from(new Set(all.map((row) => text(row.kind))), (kind) => {
    const own = all.filter((row) => row.kind === kind);
    const history = own.filter((row) => !row.is_current);
    return { kind, files: sum(own, "files"), bytes: sum(own, "bytes"), old: sum(history, "bytes") };
  });
  return totals.sort((a, b) => b.bytes - a.bytes);
}
