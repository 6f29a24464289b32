/* A row filter as SQL. */
#ifndef BERGY_ENGINE_PREDICATE_H
#define BERGY_ENGINE_PREDICATE_H

#include "format/expression.h"

/**
 * A condition over the columns of `schema` that is true exactly where `bound` is. Elsewhere it may
 * be false or null, so do not negate it. The filter must have no opaque part.
 */
const char *bergy_predicate_sql(bergy_arena *arena, const bergy_expression *bound,
                                const bergy_schema *schema);

#endif
