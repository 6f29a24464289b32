import { useState } from "preact/hooks";
import { useQuery } from "../../api/hooks";
import { parseName } from "../../api/names";
import { literal } from "../../api/quote";
import { Row, text } from "../../api/values";
import { Failure, Page, RefPicker, Stat, Tabs, Trail } from "../../components";
import { counted, formatAge, formatBytes, formatCount } from "../../format";
import { navigate, PageProps } from "../../router";
import { Files, Partitions } from "./files";
import { Health } from "./health";
import { TableList } from "./list";
import { Preview } from "./preview";
import { Schema } from "./schema";
import { Snapshots } from "./snapshots";

const TABS = [
  { id: "preview", label: "Preview", View: Preview },
  { id: "schema", label: "Schema", View: Schema },
  { id: "partitions", label: "Partitions", View: Partitions },
  { id: "snapshots", label: "Snapshots", View: Snapshots },
  { id: "files", label: "Files", View: Files },
  { id: "health", label: "Health", View: Health },
] as const;

function Figures({ table }: { table: Row }) {
  if (table.error) return <Failure error={new Error(text(table.error))} />;
  if (table.format_version === null) return null;
  return (
    <div class="stats">
      <Stat
        label="Rows written"
        value={formatCount(table.record_count)}
        hint="Before delete files apply"
      />
      <Stat
        label="Size"
        value={formatBytes(table.file_bytes)}
        hint={`Format version ${text(table.format_version)}`}
      />
      <Stat
        label="Data files"
        value={formatCount(table.data_files)}
        hint={counted(table.delete_files ?? 0, "delete file")}
      />
      <Stat
        label="Snapshots"
        value={formatCount(table.snapshots)}
        hint={`Updated ${formatAge(table.updated_at)}`}
      />
    </div>
  );
}

function Table({ parts, params }: PageProps & { parts: string[] }) {
  const [version, setVersion] = useState(0);
  const [table] = useQuery(
    `SELECT * FROM system.tables WHERE name_parts = [${parts.map(literal).join(", ")}]`,
    { ref: params.ref, version },
  ).rows;
  const { id, View } = TABS.find((tab) => tab.id === params.tab) ?? TABS[0];
  return (
    <Page
      title={parts.at(-1)!}
      subtitle={<Trail parts={parts} branch={params.ref} />}
      actions={
        <RefPicker value={params.ref} onChange={(ref) => navigate("table", { ...params, ref })} />
      }
    >
      {table && <Figures table={table} />}
      <Tabs
        label="Table"
        tabs={TABS}
        selected={id}
        onSelect={(tab) => navigate("table", { ...params, tab })}
      >
        <View
          key={params.ref}
          parts={parts}
          params={params}
          version={version}
          onChange={() => setVersion((count) => count + 1)}
        />
      </Tabs>
    </Page>
  );
}

export function TablePage({ params }: PageProps) {
  const parts = parseName(params.name);
  if (parts.length === 0) return <TableList params={params} />;
  return <Table key={params.name} parts={parts} params={params} />;
}
