/* What CREATE TABLE says of a table, between its name and its query. */
#ifndef BERGY_SQL_TABLE_DEFINITION_H
#define BERGY_SQL_TABLE_DEFINITION_H

#include "format/table_change.h"
#include "sql/statement.h"
#include "sql/table/settings.h"

typedef struct bergy_draft {
    BERGY_VECTOR(bergy_field) columns;
    bergy_strings aliases; /* A list of columns without types, which renames a query's. */
    bergy_field_terms key; /* PRIMARY KEY (...) NOT ENFORCED: the identifier fields. */
    bergy_settings settings;
} bergy_draft;

/** Stops at AS, at a query, or at the first token that starts no clause. */
bergy_status bergy_draft_parse(bergy_draft *out, bergy_statement *statement, bergy_error *err);

/** Look up every column that the draft names. */
bergy_status bergy_draft_define(bergy_table_definition *out, bergy_arena *arena,
                                const bergy_draft *draft, bergy_error *err);

#endif
