/** A table's first rows: now, at a snapshot, or at a time. */
import { useQuery } from "../../api/hooks";
import { integer, literal, qualified } from "../../api/quote";
import { Card, Loaded, ResultGrid } from "../../components";
import { href, navigate, Params } from "../../router";
import { TabProps } from "./table";

const PREVIEW_ROWS = 100;

function asOf({ snapshot, time }: Params): { clause: string; words: string } {
  if (snapshot)
    return { clause: ` VERSION AS OF ${integer(snapshot)}`, words: `at snapshot ${snapshot}` };
  if (!time) return { clause: "", words: "as it is now" };
  const stamp = time.replace("T", " ");
  return {
    clause: ` TIMESTAMP AS OF TIMESTAMP ${literal(stamp)} AT TIME ZONE 'UTC'`,
    words: `at ${stamp} UTC`,
  };
}

function TimePicker({ params }: { params: Params }) {
  const travel = (time?: string) => navigate("table", { ...params, snapshot: undefined, time });
  function submit(event: SubmitEvent) {
    event.preventDefault();
    travel(new FormData(event.target as HTMLFormElement).get("time") as string);
  }
  return (
    <form class="row" onSubmit={submit} key={params.time}>
      <label>
        <span class="muted">As of (UTC)</span>
        <input
          name="time"
          type="datetime-local"
          min="1970-01-01T00:00"
          step={1}
          defaultValue={params.time}
          required
        />
      </label>
      <button>Show</button>
      <button type="button" disabled={!params.snapshot && !params.time} onClick={() => travel()}>
        Now
      </button>
    </form>
  );
}

export function Preview({ parts, params, version }: TabProps) {
  const { clause, words } = asOf(params);
  const sql = `SELECT * FROM ${qualified(...parts)}${clause} LIMIT ${PREVIEW_ROWS}`;
  const preview = useQuery(sql, { ref: params.ref, version });
  const subtitle = (
    <>
      Up to {PREVIEW_ROWS} rows, {words}.{" "}
      <a href={href("sql", { sql, ref: params.ref })}>Open in SQL</a>
    </>
  );
  return (
    <Card title="Preview" subtitle={subtitle} actions={<TimePicker params={params} />}>
      <Loaded query={preview} empty="No rows">
        {(_, result) => <ResultGrid label="Rows" result={result} />}
      </Loaded>
    </Card>
  );
}
