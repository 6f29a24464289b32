import { ComponentChildren } from "preact";
import { Query } from "../api/hooks";
import { Row } from "../api/values";
import { formatCount } from "../format";
import { Grid, GridColumn } from "./grid";
import { Card } from "./layout";
import { Loaded } from "./states";

interface ListingProps {
  title: string;
  subtitle?: string;
  query: Query;
  columns: GridColumn<Row>[];
  empty: ComponentChildren;
  pageSize?: number;
}

/** A card with a query's rows. It says so if there are more than were fetched. */
export function Listing({ title, subtitle, query, columns, empty, pageSize }: ListingProps) {
  const cut = query.result?.isTruncated && `The first ${formatCount(query.rows.length)}`;
  return (
    <Card title={title} subtitle={cut || subtitle}>
      <Loaded query={query} empty={empty}>
        {(rows) => <Grid label={title} columns={columns} rows={rows} pageSize={pageSize} />}
      </Loaded>
    </Card>
  );
}
