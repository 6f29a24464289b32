/** Two refs side by side: what differs, what a merge would do, and the merge. */
import { useState } from "preact/hooks";
import { useAction, useQuery } from "../../api/hooks";
import { identifier } from "../../api/quote";
import { Row, text } from "../../api/values";
import { Card, Choice, column, Confirm, Failure, Grid, Listing, Loaded } from "../../components";

const ON_CONFLICT: Record<string, string> = {
  "Merge nothing": "",
  "Take the source's": " ON CONFLICT TAKE SOURCE",
  "Keep the target's": " ON CONFLICT TAKE TARGET",
};

const DIFF_COLUMNS = [
  column.text("Name", "name"),
  column.text("Change", "change"),
  column.count("Rows before", "rows_before"),
  column.count("Rows after", "rows_after"),
];

const PLAN_COLUMNS = [
  column.text("Name", "name"),
  column.state("Action", "action", { conflict: "bad" }),
  column.text("Conflict", "conflict"),
];

interface Sides {
  source: Row;
  target: Row;
}

/** With its commit, so that what is merged is what was shown. */
function revision(ref: Row): string {
  const name = identifier(text(ref.name));
  return ref.commit_id ? `${name} AT ${identifier(text(ref.commit_id))}` : name;
}

export function Diff({ source, target }: Sides) {
  return (
    <Listing
      title="Diff"
      subtitle={`From ${text(target.name)} to ${text(source.name)}`}
      query={useQuery(`SHOW DIFF ${revision(target)} TO ${revision(source)}`)}
      columns={DIFF_COLUMNS}
      empty="They have the same contents"
      pageSize={10}
    />
  );
}

export function Merge({ source, target, onMerge }: Sides & { onMerge: () => void }) {
  const [policy, setPolicy] = useState("Merge nothing");
  const [isAsking, setAsking] = useState(false);
  const action = useAction();
  const sql = `MERGE BRANCH ${revision(source)} INTO ${identifier(text(target.name))}${ON_CONFLICT[policy]}`;
  // The target's commit is in the text so that the dry run is repeated when the target moves.
  const plan = useQuery(`${sql} DRY RUN -- ${text(target.commit_id)}`);
  const canMerge = plan.rows.length > 0 && plan.rows.every((row) => row.action !== "conflict");

  function merge() {
    setAsking(false);
    void action.start(sql).then(onMerge);
  }
  const actions = (
    <>
      <Choice
        label="On conflict"
        options={Object.keys(ON_CONFLICT)}
        value={policy}
        onChange={setPolicy}
      />
      <button
        class="primary"
        disabled={!canMerge || action.isRunning}
        onClick={() => setAsking(true)}
      >
        Merge
      </button>
    </>
  );
  return (
    <Card title="Merge" subtitle="A dry run" actions={actions}>
      {action.error && <Failure error={action.error} />}
      {action.result && (
        <div class="notice good" role="status">
          Merged {text(source.name)} into {text(target.name)}.
        </div>
      )}
      <Loaded query={plan} empty="There is nothing to merge">
        {(rows) => <Grid label="Dry run" columns={PLAN_COLUMNS} rows={rows} pageSize={10} />}
      </Loaded>
      {isAsking && (
        <Confirm
          title={`Merge ${text(source.name)} into ${text(target.name)}?`}
          action="Merge them"
          onConfirm={merge}
          onCancel={() => setAsking(false)}
        >
          {ON_CONFLICT[policy] && (
            <div class="notice warn">
              Where an object conflicts, all of the other side's changes to it are discarded.
            </div>
          )}
          <pre>{sql}</pre>
        </Confirm>
      )}
    </Card>
  );
}
