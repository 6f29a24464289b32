import { useQuery } from "../../api/hooks";
import { column, Empty, Listing, Tone } from "../../components";
import { href } from "../../router";

const EXAMPLE = "CREATE MAINTENANCE SCHEDULE nightly ON CATALOG CRON '0 3 * * *'";
const TONES: Record<string, Tone> = {
  running: "accent",
  succeeded: "good",
  suspended: "warn",
  interrupted: "warn",
  failed: "bad",
  "target dropped": "bad",
};

const SCHEDULE_COLUMNS = [
  column.text("Name", "name"),
  column.state("State", "state", TONES),
  column.text("Covers", "covers"),
  column.text("Branch", "branch"),
  column.code("Cron (UTC)", "cron"),
  column.count("Days retained", "retention_days"),
  column.age("Next run", "next_run_at"),
];

const RUN_COLUMNS = [
  column.text("Schedule", "schedule_name"),
  column.state("Status", "status", TONES),
  column.age("Started", "started_at"),
  column.count("Checked", "tables_checked"),
  column.count("Maintained", "tables_maintained"),
  column.text("What it did", "outcome"),
];

export function Maintenance() {
  const schedules = useQuery(
    "SELECT *, concat_ws(' ', scope, target) AS covers FROM system.maintenance_schedules ORDER BY name",
  );
  const runs = useQuery(
    `SELECT *, concat_ws(chr(10), error, actions) AS outcome
     FROM system.maintenance_runs ORDER BY started_at DESC`,
  );
  const none = (
    <Empty title="No schedules">
      Old files stay until maintenance runs.{" "}
      <a href={href("sql", { sql: EXAMPLE })}>Create a schedule</a>.
    </Empty>
  );
  return (
    <>
      <Listing title="Schedules" query={schedules} columns={SCHEDULE_COLUMNS} empty={none} />
      <Listing title="Runs" query={runs} columns={RUN_COLUMNS} empty="No runs yet" pageSize={20} />
    </>
  );
}
