import { Query, useQuery } from "../../api/hooks";
import { qualified } from "../../api/quote";
import { Params } from "../../router";

/** A long history or list of files is cut here. SQL has the rest. */
const ROWS_MAX = 5000;

/** What each tab of a table's page gets. */
export interface TabProps {
  parts: string[];
  params: Params;
  /** Changes when the page has changed the table. */
  version: number;
  onChange: () => void;
}

/** Runs the query that `build` makes for one of the table's metadata tables. */
export function useMetadata(
  props: TabProps,
  name: string,
  build: (from: string) => string,
  maxRows = ROWS_MAX,
): Query {
  const { parts, params, version } = props;
  return useQuery(build(qualified(...parts, name)), { ref: params.ref, maxRows, version });
}
