/* Ranges of a change log's snapshot ids that sql/query/feeds.h cannot place on a line of descent.
 */
#ifndef BERGY_SQL_QUERY_STRAY_RANGES_H
#define BERGY_SQL_QUERY_STRAY_RANGES_H

#include "sql/query/state.h"

/**
 * Refuse a range on the column once it has passed through a view or been given another name: as
 * numbers, the random ids would select arbitrary rows. Call it after bergy_feeds_assign().
 */
bergy_status bergy_stray_ranges_refuse(bergy_query *query, bergy_error *err);

#endif
