/** The partitions and files of a table's current snapshot. */
import { number, Row, text } from "../../api/values";
import { Badge, column, Listing } from "../../components";
import { TabProps, useMetadata } from "./table";

const CONTENTS = ["data", "position deletes", "equality deletes"];

const PARTITION = {
  title: "Partition",
  cell: (row: Row) => {
    const fields = Object.entries((row.partition ?? {}) as Row);
    const values = fields.map(
      ([name, value]) => `${name}=${value === null ? "NULL" : text(value)}`,
    );
    return values.length > 0 ? (
      <span class="value">{values.join(", ")}</span>
    ) : (
      <span class="muted">unpartitioned</span>
    );
  },
};

const PARTITION_COLUMNS = [
  PARTITION,
  column.count("Rows written", "record_count"),
  column.count("Data files", "file_count"),
  column.bytes("Size", "total_data_file_size_in_bytes"),
  column.count("Delete files", "delete_files"),
  column.age("Updated", "last_updated_at"),
];

const FILE_COLUMNS = [
  {
    title: "File",
    cell: (row: Row) => (
      <code class="value" title={text(row.file_path)}>
        {text(row.file_path).split("/").at(-1)}
      </code>
    ),
  },
  {
    title: "Holds",
    cell: (row: Row) => (
      <Badge tone={row.content ? "warn" : "accent"}>{CONTENTS[number(row.content)]}</Badge>
    ),
  },
  PARTITION,
  column.count("Rows", "record_count"),
  column.bytes("Size", "file_size_in_bytes"),
];

export function Partitions(props: TabProps) {
  const partitions = useMetadata(
    props,
    "partitions",
    (from) => `SELECT *, position_delete_file_count + equality_delete_file_count AS delete_files
      FROM ${from} ORDER BY 1`,
  );
  return (
    <Listing
      title="Partitions"
      subtitle="Years, months and hours count from 1970"
      query={partitions}
      columns={PARTITION_COLUMNS}
      empty="No partitions"
    />
  );
}

export function Files(props: TabProps) {
  // An unpartitioned table has no column `partition`, so the columns are picked by a pattern.
  const files = useMetadata(
    props,
    "files",
    (from) => `SELECT COLUMNS('^(content|file_path|partition|record_count|file_size_in_bytes)$')
      FROM ${from} ORDER BY file_size_in_bytes DESC`,
  );
  return (
    <Listing
      title="Files"
      subtitle="Largest first"
      query={files}
      columns={FILE_COLUMNS}
      empty="No files"
    />
  );
}
