/** What stands in for content that is loading, missing or refused. */
import { ComponentChildren } from "preact";
import { Query } from "../api/hooks";
import { StatementError } from "../api/statement";
import { Result, Row } from "../api/values";

export function Loading() {
  return (
    <div class="state" role="status" aria-busy="true" aria-label="Loading">
      <span class="spinner" />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="state">
      <strong>{title}</strong>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  if (error instanceof StatementError && error.code === "PERMISSION_DENIED") {
    return <Empty title="You do not have access to this">{error.message}</Empty>;
  }
  return (
    <div class="notice bad" role="alert">
      <span>{error.message}</span>
      {retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

interface LoadedProps {
  query: Query;
  /** Shown when there are no rows: a title, or an element. */
  empty?: ComponentChildren;
  children: (rows: Row[], result: Result) => ComponentChildren;
}

export function Loaded({ query, empty, children }: LoadedProps) {
  if (query.error) return <Failure error={query.error} retry={query.reload} />;
  if (!query.result) return <Loading />;
  if (query.rows.length > 0 || !empty) return <>{children(query.rows, query.result)}</>;
  return typeof empty === "string" ? <Empty title={empty} /> : <>{empty}</>;
}
