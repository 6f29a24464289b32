/** The overview's charts, from the rows of usageSql(). */
import { useState } from "preact/hooks";
import { formatName } from "../../api/names";
import { number, Row, text } from "../../api/values";
import { BarChart, Card, Choice, column, Empty, Grid, LineChart } from "../../components";
import { formatBytes, formatCount } from "../../format";
import { href } from "../../router";
import { by, growth, kinds, sizeClasses, sum } from "./usage";

const CHILDREN_SHOWN = 12;

const KIND_COLUMNS = [
  column.text("Kind", "kind"),
  column.count("Objects", "files"),
  column.bytes("Size", "bytes"),
  column.bytes("Only for time travel", "old"),
];

export function Growth({ rows }: { rows: Row[] }) {
  const [measure, setMeasure] = useState("Size");
  const isSize = measure === "Size";
  return (
    <Card
      title="Growth"
      subtitle="When the objects that are stored today were written"
      actions={
        <Choice label="Show" options={["Size", "Objects"]} value={measure} onChange={setMeasure} />
      }
    >
      <LineChart
        label="Growth over time"
        {...growth(rows, isSize ? "bytes" : "files")}
        format={isSize ? formatBytes : formatCount}
        stepped
      />
    </Card>
  );
}

export function Kinds({ rows }: { rows: Row[] }) {
  return (
    <Card title="Data and metadata" subtitle="Of all retained snapshots">
      <Grid label="Objects by kind" columns={KIND_COLUMNS} rows={kinds(rows)} />
    </Card>
  );
}

export function FileSizes({ rows }: { rows: Row[] }) {
  const bars = sizeClasses(rows);
  return (
    <Card title="File sizes" subtitle="Data and delete files, by size">
      {bars.length > 0 ? (
        <BarChart label="Files by size" bars={bars} />
      ) : (
        <Empty title="No data files" />
      )}
    </Card>
  );
}

interface UsageProps {
  rows: Row[];
  namespace: string[];
  branch: string | undefined;
}

export function Usage({ rows, namespace, branch }: UsageProps) {
  const [showsAll, setShowsAll] = useState(false);
  const children = by(rows, "child").sort((a, b) => number(b.bytes) - number(a.bytes));
  const rest = showsAll ? [] : children.splice(CHILDREN_SHOWN);
  const bars = children.map((row) => {
    const name = formatName([...namespace, text(row.child)]);
    const link = row.is_table
      ? href("table", { name, ref: branch })
      : href("overview", { namespace: name, ref: branch });
    return {
      label: text(row.child) + (row.is_table ? "" : " ›"),
      value: number(row.bytes),
      href: link,
    };
  });
  return (
    <Card title="Usage" subtitle="By namespace and table. Choose one to look inside">
      <BarChart label="Size by namespace and table" bars={bars} format={formatBytes} />
      {rest.length > 0 && (
        <button class="quiet" onClick={() => setShowsAll(true)}>
          Show {formatCount(rest.length)} more, with {formatBytes(sum(rest, "bytes"))}
        </button>
      )}
    </Card>
  );
}
