/** The recent commits of several refs, and their places in a graph. */
import { identifier } from "../../api/quote";
import { run } from "../../api/statement";
import { records, text } from "../../api/values";
import { toMillis } from "../../format";

/** The most logs that are fetched. Each is one statement. */
const LOGS_MAX = 40;

export interface Commit {
  id: string;
  time: number;
  author: string;
  message: string;
  /** The first parent, and then the merged commit. */
  parents: string[];
}

export interface History {
  /** Newest first, and each before its parents. */
  commits: Commit[];
  hasMore: boolean;
}

async function readLog(head: string, depth: number, signal: AbortSignal): Promise<Commit[]> {
  const rows = records(await run(`SHOW LOG ${identifier(head)} LIMIT ${depth + 1}`, { signal }));
  return rows.slice(0, depth).map((row, at) => ({
    id: text(row.commit_id),
    time: toMillis(row.committed_at),
    author: text(row.author),
    message: text(row.message),
    parents: [text(rows[at + 1]?.commit_id), text(row.merged_commit_id)].filter(Boolean),
  }));
}

/** Times alone would not do: commits may share one, and servers' clocks differ. */
function childrenFirst(commits: Commit[]): Commit[] {
  const children = new Map<string, number>();
  const count = (commit: Commit, step: number) =>
    commit.parents.forEach((id) => children.set(id, (children.get(id) ?? 0) + step));
  commits.forEach((commit) => count(commit, 1));
  const waiting = [...commits].sort((a, b) => b.time - a.time);
  return commits.map(() => {
    const next = waiting.splice(
      waiting.findIndex(({ id }) => !children.get(id)),
      1,
    )[0]!;
    count(next, -1);
    return next;
  });
}

/** The `depth` newest commits that the heads reach, with those of branches that were merged. */
export async function readHistory(
  heads: string[],
  depth: number,
  signal: AbortSignal,
): Promise<History> {
  const found = new Map<string, Commit>();
  const wanted = [...heads];
  for (let logs = 0; wanted.length > 0 && logs < LOGS_MAX;) {
    const head = wanted.shift()!;
    if (found.has(head)) continue;
    logs++;
    for (const commit of await readLog(head, depth, signal)) {
      found.set(commit.id, commit);
      wanted.push(...commit.parents.slice(1));
    }
  }
  const commits = childrenFirst([...found.values()]).slice(0, depth);
  const shown = new Set(commits.map(({ id }) => id));
  return { commits, hasMore: commits.some(({ parents }) => parents.some((id) => !shown.has(id))) };
}

/** A line leaves a commit, runs down a lane, and ends at the parent's row. */
export interface Edge {
  row: number;
  lane: number;
  parent: string;
}

/** Gives each commit a lane. The first is kept for `trunk`, so that its line is straight. */
export function layOut(commits: Commit[], trunk: string): { lanes: number[]; edges: Edge[] } {
  const awaited: (string | undefined)[] = [trunk];
  const free = () => (awaited.includes(undefined) ? awaited.indexOf(undefined) : awaited.length);
  const edges: Edge[] = [];
  const lanes = commits.map(({ id, parents }, row) => {
    const own = awaited.includes(id) ? awaited.indexOf(id) : free();
    awaited.forEach((each, lane) => each === id && (awaited[lane] = undefined));
    parents.forEach((parent, at) => {
      const lane = at === 0 ? own : free();
      awaited[lane] = parent;
      edges.push({ row, lane, parent });
    });
    return own;
  });
  return { lanes, edges };
}
