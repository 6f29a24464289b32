/** Columns for a grid of rows: each takes its title, and the field that it shows. */
import { formatName, nameParts } from "../api/names";
import { Row, text, Value } from "../api/values";
import { formatAge, formatBytes, formatCount, formatTime } from "../format";
import { href } from "../router";
import { GridColumn } from "./grid";
import { Badge, Tone } from "./layout";

type Column = GridColumn<Row>;

export function Age({ time }: { time: Value | undefined }) {
  return (
    <span class="nowrap" title={formatTime(time)}>
      {formatAge(time)}
    </span>
  );
}

export const column = {
  text: (title: string, field: string): Column => ({
    title,
    cell: (row) => <span class="value">{text(row[field])}</span>,
  }),
  code: (title: string, field: string): Column => ({
    title,
    cell: (row) => <code class="value">{text(row[field])}</code>,
  }),
  count: (title: string, field: string): Column => ({
    title,
    numeric: true,
    cell: (row) => formatCount(row[field]),
  }),
  bytes: (title: string, field: string): Column => ({
    title,
    numeric: true,
    cell: (row) => formatBytes(row[field]),
  }),
  age: (title: string, field: string): Column => ({
    title,
    cell: (row) => <Age time={row[field]} />,
  }),
  state: (title: string, field: string, tones: Record<string, Tone>): Column => ({
    title,
    cell: (row) => <Badge tone={tones[text(row[field])]}>{text(row[field])}</Badge>,
  }),
  /** Links a row of a system table to its table's page. */
  table: (ref: string | undefined, tab?: string): Column => ({
    title: "Table",
    cell: (row) => (
      <a class="value" href={href("table", { name: formatName(nameParts(row)), ref, tab })}>
        {text(row.table_name)}
      </a>
    ),
  }),
};
