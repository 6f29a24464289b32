import { useState } from "preact/hooks";
import { Result } from "../../api/values";
import { Card, Choice, Empty, Failure, ResultGrid } from "../../components";
import { counted, formatDuration } from "../../format";
import { ResultChart } from "./chart";
import { save, toCsv, toWorkbook } from "./download";

export function Results({ result, elapsedMs }: { result: Result; elapsedMs: number }) {
  const [view, setView] = useState("Table");
  const [error, setError] = useState<Error>();
  const took = formatDuration(elapsedMs);

  function download(name: string, encode: (result: Result) => Blob) {
    try {
      save(name, encode(result));
    } catch (failure) {
      setError(failure as Error);
    }
  }
  if (result.updateType) {
    const rows = result.updateCount === undefined ? "done" : counted(result.updateCount, "row");
    return (
      <div class="notice good" role="status">
        {result.updateType}: {rows} in {took}
      </div>
    );
  }
  const actions = (
    <>
      <Choice label="View" options={["Table", "Chart"]} value={view} onChange={setView} />
      <button onClick={() => download("result.xlsx", toWorkbook)}>Download XLSX</button>
      <button onClick={() => download("result.csv", toCsv)}>Download CSV</button>
    </>
  );
  const rows = counted(result.rows.length, "row");
  const body =
    view === "Table" ? (
      <ResultGrid label="Result" result={result} />
    ) : (
      <ResultChart result={result} />
    );
  return (
    <Card title="Result" subtitle={`${rows} in ${took}`} actions={actions}>
      {result.isTruncated && (
        <div class="notice warn">
          There are more. Only the first {rows} are shown, charted and downloaded.
        </div>
      )}
      {error && <Failure error={error} />}
      {result.rows.length > 0 ? body : <Empty title="No rows" />}
    </Card>
  );
}
