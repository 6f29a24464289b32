import { useState } from "preact/hooks";
import { useQuery } from "../../api/hooks";
import { Row, text } from "../../api/values";
import { Age, Badge, Card, column, Empty, Grid, Loaded, Page, RefPicker } from "../../components";
import { navigate, PageProps } from "../../router";

const UPDATED = {
  title: "Updated",
  cell: (row: Row) =>
    row.error ? <Badge tone="bad">cannot be read</Badge> : <Age time={row.updated_at} />,
};

export function TableList({ params }: PageProps) {
  const [filter, setFilter] = useState("");
  const tables = useQuery("SELECT * EXCLUDE (location) FROM system.tables ORDER BY table_name", {
    ref: params.ref,
  });
  const shown = tables.rows.filter((row) =>
    text(row.table_name).toLowerCase().includes(filter.toLowerCase()),
  );
  const columns = [
    column.table(params.ref),
    column.count("Rows written", "record_count"),
    column.bytes("Size", "file_bytes"),
    column.count("Data files", "data_files"),
    column.count("Delete files", "delete_files"),
    column.count("Snapshots", "snapshots"),
    UPDATED,
  ];
  const actions = (
    <>
      <input
        type="search"
        aria-label="Find a table"
        placeholder="Find a table"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <RefPicker value={params.ref} onChange={(ref) => navigate("table", { ref })} />
    </>
  );
  return (
    <Page title="Tables" actions={actions}>
      <Card>
        <Loaded query={tables} empty="No tables yet">
          {() =>
            shown.length > 0 ? (
              <Grid label="Tables" columns={columns} rows={shown} />
            ) : (
              <Empty title="No table has that in its name" />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
