/** Runs a statement by Trino's client protocol. */
import { request } from "./session";
import { Column, nameFields, parseExactly, Result, TypeSignature, Value } from "./values";

export interface RunOptions {
  /** The branch, tag or commit. The default is main. */
  ref?: string;
  /** Cancels. A write that has already committed still succeeds. */
  signal?: AbortSignal;
  /** Past this many rows, the query is ended and its result marked as truncated. */
  maxRows?: number;
  /** What earlier statements have set. The statement's own changes are written into it. */
  session?: Session;
  onProgress?: (progress: Progress) => void;
}

export interface Session {
  schema?: string;
  properties: Map<string, string>;
}

export interface Progress {
  state: string;
  progressPercentage?: number;
}

interface Failure {
  message: string;
  errorName: string;
  errorLocation?: { lineNumber: number; columnNumber: number };
}

interface Answer {
  nextUri?: string;
  columns?: (Column & { typeSignature: TypeSignature })[];
  data?: Value[][];
  stats: Progress;
  error?: Failure;
  updateType?: string;
  updateCount?: Value;
}

export class StatementError extends Error {
  /** Such as PERMISSION_DENIED, NOT_FOUND or USER_CANCELED. */
  readonly code: string;
  readonly location: Failure["errorLocation"];

  constructor(failure: Failure) {
    super(failure.message);
    this.code = failure.errorName;
    this.location = failure.errorLocation;
  }
}

function sessionHeaders({ ref, session }: RunOptions): Headers {
  const headers = new Headers({ "X-Trino-Source": "bergy-console" });
  const properties = new Map(session?.properties);
  if (ref) properties.set("ref", ref);
  for (const [name, value] of properties) {
    headers.append("X-Trino-Session", `${name}=${encodeURIComponent(value)}`);
  }
  if (session?.schema) headers.set("X-Trino-Schema", session.schema);
  return headers;
}

function updateSession(session: Session, headers: Headers): void {
  const list = (name: string) => headers.get(name)?.split(/, */) ?? [];
  session.schema = headers.get("X-Trino-Set-Schema") ?? session.schema;
  for (const [name, value] of new URLSearchParams(list("X-Trino-Set-Session").join("&"))) {
    session.properties.set(name, value);
  }
  for (const name of list("X-Trino-Clear-Session")) session.properties.delete(name);
}

async function ask(path: string, init: RequestInit, options: RunOptions): Promise<Answer> {
  const response = await request(path, init);
  const answer = parseExactly(await response.text()) as Answer;
  if (options.session) updateSession(options.session, response.headers);
  if (answer.error) throw new StatementError(answer.error);
  options.onProgress?.(answer.stats);
  return answer;
}

function collect(result: Result, answer: Answer): void {
  const columns = answer.columns ?? [];
  if (columns.length > 0) result.columns = columns.map(({ name, type }) => ({ name, type }));
  for (const row of answer.data ?? []) {
    result.rows.push(
      columns.map((column, at) => nameFields(row[at] ?? null, column.typeSignature)),
    );
  }
  result.updateType ??= answer.updateType;
  result.updateCount ??= answer.updateCount;
}

/** Only the path is followed, so the token goes to no other server. */
function nextPath(answer: Answer): string | undefined {
  return answer.nextUri && new URL(answer.nextUri).pathname;
}

export async function run(sql: string, options: RunOptions = {}): Promise<Result> {
  const { signal, maxRows = Infinity } = options;
  const result: Result = { columns: [], rows: [], isTruncated: false };
  const start = { method: "POST", body: sql, headers: sessionHeaders(options) };
  let path = nextPath(await ask("/v1/statement", start, options));
  const cancel = () => {
    if (path) request(path, { method: "DELETE" }).catch(() => undefined);
  };

  // After a cancel the loop goes on: only the server knows whether it came in time.
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    while (path && result.rows.length <= maxRows) {
      const answer = await ask(path, {}, options);
      collect(result, answer);
      path = nextPath(answer);
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
  cancel();
  result.isTruncated = result.rows.splice(maxRows).length > 0;
  return result;
}
