import { useEffect, useRef, useState } from "preact/hooks";
import { useQuery } from "../../api/hooks";
import { Progress, run, Session, StatementError } from "../../api/statement";
import { Result } from "../../api/values";
import { Card, Empty, Failure, Page, RefPicker } from "../../components";
import { PageProps } from "../../router";
import { NAMES_SQL } from "./completion";
import { Editor } from "./editor";
import { Results } from "./results";

const DRAFT_KEY = "bergy.draft";
const REF_KEY = "bergy.ref";
const ROWS_MAX = 100_000;
const NAMES_MAX = 50_000;

/** It outlives the page, as the draft does: a draft written for a branch must not run on main. */
const session: Session = {
  properties: new Map([["ref", sessionStorage.getItem(REF_KEY) || "main"]]),
};

type Outcome = { result: Result; elapsedMs: number } | Error;

function useStatement() {
  const [outcome, setOutcome] = useState<Outcome>();
  const [progress, setProgress] = useState<Progress>();
  const [updates, setUpdates] = useState(0);
  const control = useRef<AbortController>(null);
  const cancel = () => control.current?.abort();
  useEffect(() => cancel, []);

  async function start(sql: string) {
    if (control.current || !sql.trim()) return;
    control.current = new AbortController();
    const started = performance.now();
    setOutcome(undefined);
    setProgress({ state: "QUEUED" });
    try {
      const result = await run(sql, {
        session,
        maxRows: ROWS_MAX,
        signal: control.current.signal,
        onProgress: setProgress,
      });
      setOutcome({ result, elapsedMs: performance.now() - started });
      if (result.updateType) setUpdates((count) => count + 1);
    } catch (error) {
      setOutcome(error as Error);
    }
    control.current = null;
    setProgress(undefined);
  }
  return { outcome, progress, updates, start, cancel };
}

function Ending({ outcome }: { outcome: Outcome }) {
  if (!(outcome instanceof Error)) return <Results {...outcome} />;
  if (outcome instanceof StatementError && outcome.code === "USER_CANCELED") {
    return <Empty title="Cancelled">{outcome.message}</Empty>;
  }
  return <Failure error={outcome} />;
}

function status({ state, progressPercentage }: Progress): string {
  if (state === "QUEUED") return "Queued";
  return progressPercentage ? `Running, ${Math.floor(progressPercentage)}% done` : "Running";
}

/** A link may bring a statement, but only the user runs it. */
function Workbench({ params }: PageProps) {
  const [initial] = useState(() => {
    if (params.sql) session.properties.set("ref", params.ref ?? "main");
    return params.sql ?? sessionStorage.getItem(DRAFT_KEY) ?? "";
  });
  const statement = useRef(initial);
  const [, redraw] = useState("");
  const { outcome, progress, updates, start, cancel } = useStatement();
  const ref = session.properties.get("ref");
  const names = useQuery(NAMES_SQL, { ref, maxRows: NAMES_MAX, version: updates });
  useEffect(() => sessionStorage.setItem(REF_KEY, ref ?? ""), [ref]);

  function edit(text: string, selected: string) {
    sessionStorage.setItem(DRAFT_KEY, text);
    statement.current = selected;
  }
  function switchTo(name: string) {
    session.properties.set("ref", name);
    redraw(name);
  }
  const runIt = () => void start(statement.current);
  return (
    <Page
      title="SQL"
      subtitle={session.schema && `In the schema ${session.schema}`}
      actions={<RefPicker value={ref} onChange={switchTo} version={updates} />}
    >
      <Card>
        <Editor
          initial={initial}
          columns={names.rows}
          schema={session.schema ?? "default"}
          onEdit={edit}
          onRun={runIt}
        />
        <div class="row">
          <button class="primary" disabled={!!progress} onClick={runIt}>
            Run
          </button>
          <button disabled={!progress} onClick={cancel}>
            Cancel
          </button>
          <span class="muted small" aria-live="polite">
            {progress
              ? status(progress)
              : "Ctrl+Enter runs one statement: the selection, or else all of the text."}
          </span>
        </div>
      </Card>
      {outcome && <Ending outcome={outcome} />}
    </Page>
  );
}

export function SqlPage({ params }: PageProps) {
  return <Workbench key={params.sql} params={params} />;
}
