import { useQuery } from "../../api/hooks";
import { Row, text } from "../../api/values";
import { Card, Choice, Empty, Loaded, Page } from "../../components";
import { href, navigate, PageProps } from "../../router";
import { Graph } from "./graph";
import { Diff, Merge } from "./merge";

function isBranch(ref: Row): boolean {
  return ref.type === "branch";
}

function OneBranch() {
  return (
    <Card>
      <Empty title="There is only main">
        <a href={href("sql", { sql: "CREATE BRANCH dev" })}>Create a branch</a> to change any table
        apart from it.
      </Empty>
    </Card>
  );
}

export function BranchesPage({ params }: PageProps) {
  const refs = useQuery("LIST REFERENCES");
  const named = (name: string | undefined) => refs.rows.find((ref) => ref.name === name);
  const target = named(params.target) ?? named("main");
  const others = refs.rows.filter((ref) => ref !== target);
  const source =
    others.find((ref) => ref.name === params.source) ?? others.find(isBranch) ?? others[0];
  const choice = (label: string, key: string, chosen: Row, options: Row[]) => (
    <Choice
      label={label}
      options={options.map((ref) => text(ref.name))}
      value={text(chosen.name)}
      onChange={(name) => navigate("branches", { ...params, [key]: name })}
    />
  );
  const actions = source && target && (
    <>
      {choice("Source", "source", source, others)}
      {choice("Target", "target", target, refs.rows.filter(isBranch))}
    </>
  );
  return (
    <Page title="Branches" actions={actions}>
      <Loaded query={refs}>
        {() => (
          <>
            {source && target ? (
              <div class="columns" key={`${text(source.name)} ${text(target.name)}`}>
                <Diff source={source} target={target} />
                <Merge source={source} target={target} onMerge={refs.reload} />
              </div>
            ) : (
              <OneBranch />
            )}
            <Graph
              refs={[...new Set([target, source, ...others])].filter((ref) => ref !== undefined)}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
