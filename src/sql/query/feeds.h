/* What a query says of change feeds and streams, beyond their names. */
#ifndef BERGY_SQL_QUERY_FEEDS_H
#define BERGY_SQL_QUERY_FEEDS_H

#include "sql/query/labels.h"

/**
 * Before DuckDB parses the draft: answer each stream_has_data(), and cut each table_changes() down
 * to its name, which then stands as a table's does.
 */
bergy_status bergy_feeds_extract(bergy_draft *draft, bergy_statement *statement, bergy_error *err);

bool bergy_feeds_is_call(const bergy_draft *draft, const bergy_mention *mention);
/** In place of bergy_reference_resolve(), for such a name. */
bergy_status bergy_feeds_resolve_call(bergy_reference *reference, const bergy_draft *draft,
                                      bergy_statement *statement, bergy_error *err);

/**
 * Give each log its short column if the query names that. Snapshot ids are random, so turn each
 * range of a log's ids into the list of those on that line of descent.
 */
bergy_status bergy_feeds_assign(bergy_references *references, bergy_draft *draft,
                                bergy_statement *statement, bergy_error *err);

#endif
