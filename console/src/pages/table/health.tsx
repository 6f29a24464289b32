/** The maintenance that a table needs, and a button for each step. */
import { useState } from "preact/hooks";
import { useAction } from "../../api/hooks";
import { Row, text } from "../../api/values";
import {
  Card,
  column,
  Confirm,
  Empty,
  Failure,
  Listing,
  Loading,
  ResultGrid,
} from "../../components";
import { TabProps, useMetadata } from "./table";

export function Health(props: TabProps) {
  const advice = useMetadata(props, "advice", (from) => `SELECT * FROM ${from}`);
  const action = useAction();
  const [asked, setAsked] = useState<Row>();

  function run(step: Row) {
    setAsked(undefined);
    void action.start(text(step.statement), props.params.ref).then(props.onChange);
  }
  const button = (step: Row) => (
    <button
      class="primary"
      aria-label={`Run ${text(step.step)}`}
      disabled={action.isRunning}
      onClick={() => setAsked(step)}
    >
      Run
    </button>
  );
  return (
    <>
      <Listing
        title="Advice"
        query={advice}
        columns={[
          column.code("Step", "step"),
          column.text("Why", "reason"),
          { title: "Action", cell: button },
        ]}
        empty={
          <Empty title="This table is healthy">
            It needs no compaction, and has no snapshot to expire.
          </Empty>
        }
      />
      {action.isRunning && <Loading />}
      {action.error && <Failure error={action.error} />}
      {action.result && (
        <Card title="Done">
          <ResultGrid label="Outcome" result={action.result} />
        </Card>
      )}
      {asked && (
        <Confirm
          title="Run this statement?"
          action="Run it"
          onConfirm={() => run(asked)}
          onCancel={() => setAsked(undefined)}
        >
          <pre>{text(asked.statement)}</pre>
        </Confirm>
      )}
    </>
  );
}
