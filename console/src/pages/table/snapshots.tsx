/** The timeline of a table's snapshots, with what each changed. */
import { number, Row, text } from "../../api/values";
import { Card, column, LineChart, Listing, Tone } from "../../components";
import { counted, formatBytes, formatTime, toMillis } from "../../format";
import { href } from "../../router";
import { TabProps, useMetadata } from "./table";

const TONES: Record<string, Tone> = {
  append: "good",
  overwrite: "warn",
  delete: "bad",
  replace: "accent",
};

/** The keys of a snapshot's summary, and what each counts. */
const CHANGES = [
  ["added-records", "+", "row"],
  ["deleted-records", "−", "row"],
  ["added-position-deletes", "+", "position delete"],
  ["added-equality-deletes", "+", "equality delete"],
  ["added-data-files", "+", "data file"],
  ["deleted-data-files", "−", "data file"],
  ["added-delete-files", "+", "delete file"],
  ["removed-delete-files", "−", "delete file"],
] as const;

function summary(snapshot: Row): Row {
  return (snapshot.summary ?? {}) as Row;
}

function changes(snapshot: Row): string {
  const counts = summary(snapshot);
  const made = CHANGES.filter(([key]) => number(counts[key]) > 0);
  return (
    made.map(([key, sign, noun]) => sign + counted(counts[key], noun)).join(", ") || "no files"
  );
}

function Sizes({ snapshots }: { snapshots: Row[] }) {
  const known = snapshots.filter((row) => summary(row)["total-files-size"] !== undefined).reverse();
  if (known.length < 2) return null;
  const values = known.map((row) => number(summary(row)["total-files-size"]));
  return (
    <Card title="Size at each snapshot">
      <LineChart
        label="Size at each snapshot"
        x={known.map((row) => toMillis(row.committed_at))}
        series={[{ label: "Data and deletes", values }]}
        format={formatBytes}
        height={150}
        stepped
      />
    </Card>
  );
}

export function Snapshots(props: TabProps) {
  const snapshots = useMetadata(
    props,
    "snapshots",
    (from) => `SELECT committed_at, snapshot_id, operation, summary FROM ${from} ORDER BY 1 DESC`,
  );
  const preview = (row: Row) =>
    href("table", {
      ...props.params,
      tab: "preview",
      time: undefined,
      snapshot: text(row.snapshot_id),
    });
  const columns = [
    {
      title: "Committed",
      cell: (row: Row) => <span class="nowrap">{formatTime(row.committed_at)}</span>,
    },
    column.state("Operation", "operation", TONES),
    { title: "Changed", cell: changes },
    column.code("Snapshot", "snapshot_id"),
    { title: "Rows", cell: (row: Row) => <a href={preview(row)}>Preview</a> },
  ];
  return (
    <>
      <Sizes snapshots={snapshots.rows} />
      <Listing
        title="Snapshots"
        query={snapshots}
        columns={columns}
        empty="Nothing has been written yet"
      />
    </>
  );
}
