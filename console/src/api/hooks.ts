/** Statements as the state of a component. */
import { useEffect, useMemo, useState } from "preact/hooks";
import { run } from "./statement";
import { records, Result, Row } from "./values";

export interface QueryOptions {
  ref?: string;
  maxRows?: number;
  /** Runs it again this long after each answer. */
  refreshMs?: number;
  /** Runs it again whenever this changes. */
  version?: number;
}

/** It is loading while it has neither a result nor an error. A reload keeps what it has. */
export interface Query {
  result?: Result;
  rows: Row[];
  error?: Error;
  reload: () => void;
}

interface Outcome {
  key: string;
  result?: Result;
  error?: Error;
}

/** A null `sql` waits. Leaving the page cancels the query. */
export function useQuery(sql: string | null, options: QueryOptions = {}): Query {
  const { ref, maxRows, refreshMs, version } = options;
  const key = JSON.stringify([sql, ref]);
  const [outcome, setOutcome] = useState<Outcome>();
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);

  useEffect(() => {
    if (sql === null) return;
    const control = new AbortController();
    let timer: number | undefined;
    const finish = (next: Outcome) => {
      if (control.signal.aborted) return;
      setOutcome(next);
      if (refreshMs) timer = setTimeout(reload, refreshMs);
    };
    run(sql, { ref, maxRows, signal: control.signal }).then(
      (result) => finish({ key, result }),
      (error: Error) => finish({ key, error }),
    );
    return () => {
      control.abort();
      clearTimeout(timer);
    };
  }, [key, maxRows, refreshMs, version, round]);

  const { result, error } = outcome?.key === key ? outcome : ({} as Partial<Outcome>);
  const rows = useMemo(() => (result ? records(result) : []), [result]);
  return { result, rows, error, reload };
}

export interface Action {
  isRunning: boolean;
  result?: Result;
  error?: Error;
  /** Never rejects: a failure gives undefined, and sets `error`. */
  start: (sql: string, ref?: string) => Promise<Result | undefined>;
}

/** For a statement that a button runs. It goes on if the user leaves the page. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "start">>({ isRunning: false });
  async function start(sql: string, ref?: string) {
    setState({ isRunning: true });
    try {
      const result = await run(sql, { ref });
      setState({ isRunning: false, result });
      return result;
    } catch (error) {
      setState({ isRunning: false, error: error as Error });
    }
  }
  return { ...state, start };
}
