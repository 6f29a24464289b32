/** A result as a chart: its numeric columns against its first. */
import { isNumeric, number, Result, text } from "../../api/values";
import { BarChart, Empty, LineChart } from "../../components";
import { counted, toMillis } from "../../format";

const BARS_MAX = 50;

function finite(value: Result["rows"][0][0] | undefined): number | null {
  return value !== null && Number.isFinite(number(value)) ? number(value) : null;
}

export function ResultChart({ result }: { result: Result }) {
  const [first] = result.columns;
  const measures = result.columns.flatMap((column, at) =>
    at > 0 && isNumeric(column) ? [{ ...column, at }] : [],
  );
  if (!first || !measures[0]) {
    return (
      <Empty title="Nothing to chart">
        Select a label, a time or a number first, and then some numbers.
      </Empty>
    );
  }

  const isTime = /^(date|timestamp)/.test(first.type);
  if (!isTime && !isNumeric(first)) {
    const { name, at } = measures[0];
    const bars = result.rows
      .slice(0, BARS_MAX)
      .map((row) => ({ label: text(row[0]) || "NULL", value: finite(row[at]) ?? 0 }));
    return (
      <>
        <div class="muted small">
          {name} by {first.name}
          {result.rows.length > BARS_MAX && `, for the first ${counted(BARS_MAX, "row")}`}
        </div>
        <BarChart label="Chart" bars={bars} />
      </>
    );
  }

  const points = result.rows.map((row) => ({
    row,
    x: isTime ? toMillis(row[0]) : (finite(row[0]) ?? NaN),
  }));
  const sorted = points.filter(({ x }) => !Number.isNaN(x)).sort((a, b) => a.x - b.x);
  const series = measures.map(({ name, at }) => ({
    label: name,
    values: sorted.map(({ row }) => finite(row[at])),
  }));
  return (
    <LineChart
      label="Chart"
      x={sorted.map(({ x }) => x)}
      xLabel={isTime ? undefined : first.name}
      series={series}
      height={300}
    />
  );
}
