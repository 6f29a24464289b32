/* The names by which a query's text reaches its references. */
#ifndef BERGY_SQL_QUERY_LABELS_H
#define BERGY_SQL_QUERY_LABELS_H

#include "sql/query/reference.h"

typedef BERGY_VECTOR(bergy_reference) bergy_references;

/** Cut `db.t.*` to `t.*`, the longest form that DuckDB parses. */
void bergy_labels_prepare(bergy_draft *draft);

/** Give each resolved reference a CTE, and point its name and qualified columns at that. */
bergy_status bergy_labels_assign(bergy_references *references, bergy_draft *draft,
                                 const bergy_outline *outline, const bergy_statement *statement,
                                 bergy_error *err);

#endif
