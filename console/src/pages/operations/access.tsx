import { useQuery } from "../../api/hooks";
import { column, Listing } from "../../components";

const GRANT_COLUMNS = [
  column.text("Grantee", "grantee"),
  column.state("Is a", "grantee_kind", { role: "accent" }),
  column.code("Privilege", "privilege"),
  column.text("On", "object_kind"),
  column.text("Name", "object"),
];

const POLICY_COLUMNS = [
  column.text("Table", "table_name"),
  column.state("Kind", "kind", {}),
  column.text("Column", "column_name"),
  column.code("Expression", "expression"),
];

export function Access() {
  const grants = useQuery("SHOW GRANTS");
  const policies = useQuery("SELECT * FROM system.policies ORDER BY table_name, kind, column_name");
  return (
    <>
      <Listing
        title="Grants"
        query={grants}
        columns={GRANT_COLUMNS}
        empty="No grants that you may see"
        pageSize={20}
      />
      <Listing
        title="Row filters and masks"
        query={policies}
        columns={POLICY_COLUMNS}
        empty="No policies that you may see"
      />
    </>
  );
}
