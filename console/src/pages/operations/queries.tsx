/** This server's statements, by workload class. */
import { useState } from "preact/hooks";
import { useAction, useQuery } from "../../api/hooks";
import { literal } from "../../api/quote";
import { Row, text } from "../../api/values";
import { column, Confirm, Failure, Listing, Stat, Tone } from "../../components";
import { formatDuration, toMillis } from "../../format";

const REFRESH_MS = 2000;
const TONES: Record<string, Tone> = {
  running: "accent",
  queued: "warn",
  finished: "good",
  failed: "bad",
  refused: "bad",
  killed: "bad",
};

// With no join or subquery it runs in the class `control`, so it works while the others are full.
const SQL = `SELECT * REPLACE (left(query, 400) AS query), coalesce(finished_at, now()) AS ended_at
  FROM system.queries WHERE class <> 'control'
  ORDER BY finished_at IS NOT NULL, created_at DESC LIMIT 1000`;

const COLUMNS = [
  column.state("State", "state", TONES),
  column.text("Class", "class"),
  column.text("User", "user_name"),
  {
    title: "Statement",
    cell: (row: Row) => (
      <>
        <code class="clipped" title={text(row.query)}>
          {text(row.query)}
        </code>
        {row.error && (
          <div class="clipped small toned bad" title={text(row.error)}>
            {text(row.error)}
          </div>
        )}
      </>
    ),
  },
  column.age("Arrived", "created_at"),
  {
    title: "Ran for",
    numeric: true,
    cell: (row: Row) =>
      formatDuration(
        row.started_at && Math.max(0, toMillis(row.ended_at) - toMillis(row.started_at)),
      ),
  },
];

function Classes({ queries }: { queries: Row[] }) {
  const count = (name: string, state: string) =>
    queries.filter((row) => row.class === name && row.state === state).length;
  return (
    <div class="stats">
      {["S", "M", "L"].map((name) => (
        <Stat
          label={`Class ${name}`}
          value={`${count(name, "running")} running`}
          hint={`${count(name, "queued")} queued`}
        />
      ))}
    </div>
  );
}

export function Queries() {
  const queries = useQuery(SQL, { refreshMs: REFRESH_MS });
  const action = useAction();
  const [asked, setAsked] = useState<Row>();

  function kill(query: Row) {
    setAsked(undefined);
    void action
      .start(`CALL system.kill_query(query_id => ${literal(text(query.query_id))})`)
      .then(queries.reload);
  }
  const button = {
    title: "Action",
    cell: (row: Row) => <button onClick={() => setAsked(row)}>Kill</button>,
  };
  const open = { ...queries, rows: queries.rows.filter((row) => !row.finished_at) };
  const ended = { ...queries, rows: queries.rows.filter((row) => row.finished_at) };
  return (
    <>
      {queries.result && <Classes queries={queries.rows} />}
      {action.error && <Failure error={action.error} />}
      <Listing
        title="Running and queued"
        query={open}
        columns={[...COLUMNS, button]}
        empty="Nothing is running"
        pageSize={10}
      />
      <Listing
        title="Recent"
        query={ended}
        columns={[...COLUMNS, column.count("Rows", "row_count")]}
        empty="Nothing has run since the server started"
        pageSize={10}
      />
      {asked && (
        <Confirm
          title="Kill this query?"
          action="Kill it"
          onConfirm={() => kill(asked)}
          onCancel={() => setAsked(undefined)}
        >
          <pre>{text(asked.query)}</pre>
        </Confirm>
      )}
    </>
  );
}
