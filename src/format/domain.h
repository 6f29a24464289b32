/* What metadata tells of one field's values, and whether any of them may satisfy a predicate. */
#ifndef BERGY_FORMAT_DOMAIN_H
#define BERGY_FORMAT_DOMAIN_H

#include "format/manifest_list.h"
#include "format/predicate.h"

/* Each takes a predicate from bergy_predicate_decide(), or a projection of one. */
bool bergy_value_satisfies(const bergy_expression *predicate, const bergy_value *value);
bool bergy_summary_may_satisfy(const bergy_expression *predicate,
                               const bergy_partition_summary *summary);
bool bergy_stats_may_satisfy(const bergy_expression *predicate, const bergy_column_stats *stats,
                             int64_t record_count);

#endif
