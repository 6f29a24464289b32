import { useQuery } from "../../api/hooks";
import { formatName, parseName } from "../../api/names";
import { number, Row } from "../../api/values";
import { Card, column, Empty, Listing, Loaded, Page, RefPicker, Trail } from "../../components";
import { href, navigate, PageProps } from "../../router";
import { Figures } from "./figures";
import { FileSizes, Growth, Kinds, Usage } from "./storage";
import { usageSql, within } from "./usage";

interface ContentsProps {
  totals: Row;
  namespace: string[];
  branch: string | undefined;
}

function Contents({ totals, namespace, branch }: ContentsProps) {
  const usage = useQuery(usageSql(namespace), { ref: branch });
  const findings = useQuery(
    `SELECT table_name, name_parts, step, error, coalesce(error, reason) AS reason
     FROM system.advice WHERE ${within(namespace)} ORDER BY error IS NULL, table_name`,
    { ref: branch },
  );
  return (
    <>
      <Figures totals={totals} usage={usage} findings={findings} />
      <Loaded query={usage} empty="There is no table here whose files you may see">
        {(rows) => (
          <div class="columns two">
            <Growth rows={rows} />
            <Kinds rows={rows} />
            <Usage rows={rows} namespace={namespace} branch={branch} />
            <FileSizes rows={rows} />
          </div>
        )}
      </Loaded>
      <Listing
        title="Needs attention"
        query={findings}
        columns={[
          column.table(branch, "health"),
          column.code("Step", "step"),
          column.text("Why", "reason"),
        ]}
        empty="No table needs maintenance"
        pageSize={10}
      />
    </>
  );
}

function NoTables() {
  return (
    <Card>
      <Empty title="No tables yet">
        Load a file with <code>bergy load NAME FILE</code>, or{" "}
        <a href={href("sql")}>create a table in SQL</a>.
      </Empty>
    </Card>
  );
}

export function OverviewPage({ params }: PageProps) {
  const namespace = parseName(params.namespace);
  const totals = useQuery(
    `SELECT count(*) AS tables, sum(snapshots) AS snapshots
     FROM system.tables WHERE ${within(namespace)}`,
    { ref: params.ref },
  );
  return (
    <Page
      title={namespace.length > 0 ? formatName(namespace) : "Overview"}
      subtitle={namespace.length > 0 && <Trail parts={namespace} branch={params.ref} />}
      actions={
        <RefPicker
          value={params.ref}
          onChange={(ref) => navigate("overview", { ...params, ref })}
        />
      }
    >
      <Loaded query={totals}>
        {([row]) =>
          number(row?.tables) > 0 ? (
            <Contents totals={row!} namespace={namespace} branch={params.ref} />
          ) : (
            <NoTables />
          )
        }
      </Loaded>
    </Page>
  );
}
