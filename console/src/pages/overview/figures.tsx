/** The overview's headline figures. */
import { Query, useQuery } from "../../api/hooks";
import { number, Row } from "../../api/values";
import { Stat } from "../../components";
import { counted, formatBytes, formatCount } from "../../format";
import { by, sum } from "./usage";

function Health({ findings }: { findings: Query }) {
  const tables = (rows: Row[]) => new Set(rows.map((row) => row.table_name)).size;
  const broken = tables(findings.rows.filter((row) => row.error));
  const untidy = tables(findings.rows);
  const show = (tone: string, value: string, hint: string) => (
    <Stat label="Health" value={<span class={`toned ${tone}`}>{value}</span>} hint={hint} />
  );
  if (!findings.result) return show("neutral", "–", findings.error ? "Unknown" : "Checking");
  if (broken > 0) return show("bad", "Errors", `${counted(broken, "table")} cannot be read`);
  if (untidy > 0) return show("warn", "Untidy", `${counted(untidy, "table")} to maintain`);
  return show("good", "Good", "No table needs maintenance");
}

/** Only administrators may see it, and only a file system has one. */
function Capacity() {
  const [warehouse] = useQuery("SELECT capacity_bytes, free_bytes FROM system.warehouse").rows;
  if (!warehouse?.capacity_bytes) return null;
  const capacity = number(warehouse.capacity_bytes);
  const used = capacity - number(warehouse.free_bytes);
  return (
    <Stat
      label="Free on the disk"
      value={formatBytes(warehouse.free_bytes)}
      hint={`${formatBytes(used)} of ${formatBytes(capacity)} used`}
    />
  );
}

interface FiguresProps {
  totals: Row;
  usage: Query;
  findings: Query;
}

export function Figures({ totals, usage, findings }: FiguresProps) {
  const all = by(usage.rows, "kind");
  const metadata = all.filter((row) => !row.is_data);
  const total = (rows: Row[], field: string) => (usage.result ? sum(rows, field) : null);
  return (
    <div class="stats">
      <Health findings={findings} />
      <Stat
        label="Tables"
        value={formatCount(totals.tables)}
        hint={counted(totals.snapshots, "snapshot")}
      />
      <Stat
        label="Objects"
        value={formatCount(total(all, "files"))}
        hint={`${formatCount(total(metadata, "files"))} of metadata`}
      />
      <Stat
        label="Stored"
        value={formatBytes(total(all, "bytes"))}
        hint={`${formatBytes(total(metadata, "bytes"))} of metadata`}
      />
      <Capacity />
    </div>
  );
}
