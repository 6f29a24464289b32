/** Tables of rows. Only one page of them is in the document, so any number stays quick. */
import { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { isNumeric, Result, text, Value } from "../api/values";
import { formatCount } from "../format";

const CELL_LENGTH_MAX = 2000;

export interface GridColumn<Item> {
  title: string;
  cell: (item: Item) => ComponentChildren;
  /** Aligns it to the right. */
  numeric?: boolean;
  hint?: string;
}

interface GridProps<Item> {
  label: string;
  columns: GridColumn<Item>[];
  rows: Item[];
  pageSize?: number;
}

export function Grid<Item>({ label, columns, rows, pageSize = 50 }: GridProps<Item>) {
  const [wanted, setPage] = useState(0);
  const pages = Math.ceil(rows.length / pageSize);
  const page = Math.max(0, Math.min(wanted, pages - 1));
  const first = page * pageSize;
  const shown = rows.slice(first, first + pageSize);
  const align = (column: GridColumn<Item>) => (column.numeric ? "numeric" : undefined);
  return (
    <div class="grid">
      <div class="grid-scroll" key={page}>
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th scope="col" class={align(column)}>
                  {column.title}
                  {column.hint && <small>{column.hint}</small>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr>
                {columns.map((column) => (
                  <td class={align(column)}>{column.cell(row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {pages > 1 && (
        <div class="row end grid-pager">
          <span class="muted">
            {formatCount(first + 1)}–{formatCount(first + shown.length)} of{" "}
            {formatCount(rows.length)}
          </span>
          <button disabled={page === 0} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          <button disabled={page === pages - 1} onClick={() => setPage(page + 1)}>
            Next
          </button>
        </div>
      )}
    </div>
  );
}

function Cell({ value }: { value: Value }) {
  if (value === null) return <span class="null">NULL</span>;
  const whole = text(value);
  const shown = whole.length > CELL_LENGTH_MAX ? `${whole.slice(0, CELL_LENGTH_MAX)}…` : whole;
  return <span class="value">{shown}</span>;
}

/** Any statement's result, with its values as they are. */
export function ResultGrid({ label, result }: { label: string; result: Result }) {
  const columns = result.columns.map((column, index) => ({
    title: column.name,
    hint: column.type,
    numeric: isNumeric(column),
    cell: (row: Value[]) => <Cell value={row[index] ?? null} />,
  }));
  return <Grid label={label} columns={columns} rows={result.rows} pageSize={100} />;
}
