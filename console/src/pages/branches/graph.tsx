/** The commit graph. */
import { useEffect, useState } from "preact/hooks";
import { Row, text } from "../../api/values";
import { Age, Badge, Card, Failure, Loading } from "../../components";
import { href } from "../../router";
import { Commit, History, layOut, readHistory } from "./history";

const DEPTH_STEP = 40;
/** As `.commits li` in the styles. */
const ROW_HEIGHT = 34;
const LANE_WIDTH = 18;

const x = (lane: number) => (lane + 0.5) * LANE_WIDTH;
const y = (row: number) => (row + 0.5) * ROW_HEIGHT;
const color = (lane: number) => `var(--series-${(lane % 6) + 1})`;

/** From a point to the middle of the gap below it, or on from there to the next row. */
function bend(lane: number, fromRow: number, toLane: number): string {
  const middle = y(fromRow + 0.25);
  return `C${x(lane)} ${middle} ${x(toLane)} ${middle} ${x(toLane)} ${y(fromRow + 0.5)}`;
}

function Lines({ commits, trunk }: { commits: Commit[]; trunk: string }) {
  const { lanes, edges } = layOut(commits, trunk);
  const rows = new Map(commits.map(({ id }, row) => [id, row]));
  const width = LANE_WIDTH * (1 + Math.max(...lanes, ...edges.map(({ lane }) => lane)));
  return (
    <svg width={width} height={commits.length * ROW_HEIGHT} aria-hidden="true">
      {edges.map(({ row, lane, parent }) => {
        const end = rows.get(parent) ?? commits.length;
        const start = `M${x(lanes[row]!)} ${y(row)}${bend(lanes[row]!, row, lane)}`;
        const path = `${start}V${y(end - 0.5)}${bend(lane, end - 0.5, lanes[end] ?? lane)}`;
        return <path d={path} style={{ stroke: color(lane) }} />;
      })}
      {lanes.map((lane, row) => (
        <circle cx={x(lane)} cy={y(row)} r={5} style={{ fill: color(lane) }} />
      ))}
    </svg>
  );
}

function CommitLine({ commit, refs }: { commit: Commit; refs: Row[] }) {
  const heads = refs.filter((ref) => ref.commit_id === commit.id);
  return (
    <li>
      {heads.map((ref) => (
        <Badge tone={ref.type === "tag" ? "warn" : "accent"}>{text(ref.name)}</Badge>
      ))}
      <span class="commit-message" title={commit.message}>
        {commit.message}
      </span>
      <span class="muted">{commit.author}</span>
      <span class="muted">
        <Age time={commit.time} />
      </span>
      <a class="mono" href={href("table", { ref: commit.id })} title="The tables at this commit">
        {commit.id.slice(0, 8)}
      </a>
    </li>
  );
}

/** The first of the refs is drawn as the trunk. */
export function Graph({ refs }: { refs: Row[] }) {
  const [depth, setDepth] = useState(DEPTH_STEP);
  const [history, setHistory] = useState<History | Error>();
  const heads = refs.map((ref) => text(ref.commit_id)).filter(Boolean);
  useEffect(() => {
    const control = new AbortController();
    const finish = (outcome: History | Error) => control.signal.aborted || setHistory(outcome);
    readHistory(heads, depth, control.signal).then(finish, finish);
    return () => control.abort();
  }, [heads.join(), depth]);

  if (!history) return <Loading />;
  if (history instanceof Error) return <Failure error={history} />;
  if (history.commits.length === 0) return null;
  return (
    <Card title="Commits">
      <div class="commits">
        <Lines commits={history.commits} trunk={heads[0]!} />
        <ol aria-label="Commits">
          {history.commits.map((commit) => (
            <CommitLine commit={commit} refs={refs} />
          ))}
        </ol>
      </div>
      {history.hasMore && (
        <button class="quiet" onClick={() => setDepth(2 * depth)}>
          Show older commits
        </button>
      )}
    </Card>
  );
}
