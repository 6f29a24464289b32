import { useQuery } from "../../api/hooks";
import { Row, text } from "../../api/values";
import { column, Listing, RefPicker, Tone } from "../../components";
import { formatDuration } from "../../format";
import { navigate, PageProps } from "../../router";

const TONES: Record<string, Tone> = {
  "caught up": "good",
  behind: "warn",
  stale: "bad",
  "table dropped": "bad",
};

const COLUMNS = [
  column.text("Stream", "stream_name"),
  column.text("Table", "table_name"),
  {
    title: "State",
    cell: (row: Row) => (row.error ? text(row.error) : column.state("", "state", TONES).cell(row)),
  },
  column.count("Snapshots behind", "pending_snapshots"),
  { title: "Lag", numeric: true, cell: (row: Row) => formatDuration(row.lag_ms) },
  column.age("Last consumed", "consumed_at"),
  column.age("Goes stale", "stale_after"),
];

export function Streams({ params }: PageProps) {
  const streams = useQuery(
    `SELECT *, epoch_ms(now()) - epoch_ms(behind_since) AS lag_ms
     FROM system.streams ORDER BY lag_ms DESC NULLS LAST, stream_name`,
    { ref: params.ref },
  );
  return (
    <>
      <div class="row end">
        <RefPicker
          value={params.ref}
          onChange={(ref) => navigate("operations", { ...params, ref })}
        />
      </div>
      <Listing
        title="Streams"
        subtitle="The lag is the age of the oldest change that is not consumed"
        query={streams}
        columns={COLUMNS}
        empty="No streams"
      />
    </>
  );
}
