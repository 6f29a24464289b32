/** A table's columns, and how they came to be. */
import { number, Row, text } from "../../api/values";
import { Badge, column, Listing } from "../../components";
import { formatTime } from "../../format";
import { TabProps, useMetadata } from "./table";

const FIELD_COLUMNS = [
  column.text("Name", "name"),
  column.code("Type", "type"),
  { title: "Required", cell: (row: Row) => (row.required ? "yes" : "") },
  column.text("Comment", "comment"),
  column.count("Field id", "field_id"),
];

const HISTORY_COLUMNS = [
  {
    title: "Schema",
    cell: (row: Row) => (
      <span class="nowrap">
        {text(row.schema_id)} {row.is_current && <Badge tone="accent">current</Badge>}
      </span>
    ),
  },
  { title: "First written with", cell: (row: Row) => formatTime(row.first_written_at) },
  column.text("Change", "change"),
];

function fieldChanges(old: Row | undefined, field: Row): string[] {
  const name = text(field.name);
  if (!old) return [`added ${name} (${text(field.type)})`];
  const changes = [
    old.name !== field.name && `renamed ${text(old.name)} to ${name}`,
    old.type !== field.type && `changed ${name} from ${text(old.type)} to ${text(field.type)}`,
    old.required !== field.required && `made ${name} ${field.required ? "required" : "optional"}`,
    old.comment !== field.comment && `changed the comment of ${name}`,
  ];
  return changes.filter((change) => change !== false);
}

/** Fields are matched by id, as Iceberg does. */
function describeChange(before: Row[] | undefined, after: Row[]): string {
  if (!before) return `began with ${after.map((field) => text(field.name)).join(", ")}`;
  const find = (fields: Row[], { field_id }: Row) =>
    fields.find((field) => field.field_id === field_id);
  const dropped = before
    .filter((field) => !find(after, field))
    .map((field) => `dropped ${text(field.name)}`);
  const others = after.flatMap((field) => fieldChanges(find(before, field), field));
  return (
    [...dropped, ...others].join("\n") ||
    "changed the order of the columns, or their defaults or key"
  );
}

function history(fields: Row[]): Row[] {
  const ids = [...new Set(fields.map((field) => number(field.schema_id)))].sort((a, b) => a - b);
  const schemas = ids.map((id) => fields.filter((field) => field.schema_id === id));
  return schemas
    .map((schema, at) => ({ ...schema[0], change: describeChange(schemas[at - 1], schema) }))
    .reverse();
}

export function Schema(props: TabProps) {
  const schemas = useMetadata(props, "schemas", (from) => `SELECT * FROM ${from}`, Infinity);
  const current = { ...schemas, rows: schemas.rows.filter((field) => field.is_current) };
  const changes = { ...schemas, rows: history(schemas.rows) };
  return (
    <>
      <Listing title="Columns" query={current} columns={FIELD_COLUMNS} empty="No columns" />
      <Listing
        title="Schema history"
        query={changes}
        columns={HISTORY_COLUMNS}
        empty="No history"
      />
    </>
  );
}
