/* Time travel: the clauses after a table's name, and the snapshots that they choose. */
#ifndef BERGY_SQL_QUERY_TRAVEL_H
#define BERGY_SQL_QUERY_TRAVEL_H

#include "format/metadata.h"
#include "sql/query/draft.h"
#include "sql/statement.h"

typedef struct bergy_travel {
    size_t first; /* The clause's first token. */
    bool is_time;
    bergy_span value;
    bool is_used;
} bergy_travel;

typedef BERGY_VECTOR(bergy_travel) bergy_travels;

/** A state of a table. */
typedef struct bergy_table_state {
    const bergy_metadata *metadata;
    const bergy_snapshot *snapshot; /* NULL if it has none. */
    const bergy_schema *schema;
} bergy_table_state;

/** Take the clauses out of the draft. DuckDB never sees them. */
bergy_status bergy_travel_extract(bergy_travels *out, bergy_draft *draft, bergy_error *err);

/** The token after the simple expression at `at`: operands, joined by arithmetic or casts. */
size_t bergy_travel_skip_expression(const bergy_draft *draft, size_t at);

/** Move `state` to what the clause names. */
bergy_status bergy_travel_follow(bergy_table_state *state, bergy_statement *statement,
                                 const bergy_travel *travel, bergy_error *err);

/** Whether the `x` of `t.x` starts with "branch_", "tag_", "snapshot_id_" or "at_timestamp_". */
bool bergy_travel_is_selector(const char *name);
/** The NAME of "branch_NAME", or NULL. */
const char *bergy_travel_branch_of(const char *selector);
bergy_status bergy_travel_select(bergy_table_state *state, const char *selector, bergy_error *err);

#endif
