/*
 * The tables of the schema `system`, which show the lake's own state. To add one, define a
 * bergy_system_table and name it in list.h.
 */
#ifndef BERGY_SQL_SYSTEM_TABLE_H
#define BERGY_SQL_SYSTEM_TABLE_H

#include "sql/statement.h"

#define BERGY_SYSTEM_SCHEMA "system"

enum {
    BERGY_SYSTEM_COLUMNS_MAX = 24,
};

typedef struct bergy_system_table {
    const char *name;
    /** `out` has the columns, and no rows yet. Cells must live in `out->arena`. */
    bergy_status (*read)(bergy_values *out, bergy_statement *statement, bergy_error *err);
    /* Ends at the first entry with no name. A list is one of strings. */
    struct {
        const char *name;
        bergy_type_kind type;
    } columns[BERGY_SYSTEM_COLUMNS_MAX + 1];
    /* `read` gives each caller only their own rows. Otherwise it is for administrators only. */
    bool is_open;
} bergy_system_table;

/** Whether a name as the user spelt it is that of the schema. */
bool bergy_system_is_schema(const bergy_statement *statement, bergy_name name);

/**
 * The rows of the table that a user's name stands for. NULL if it is in another schema, or if it
 * is unknown and the user has a schema of that name too. Look for a stored table first.
 */
bergy_status bergy_system_table_read(bergy_values **out, bergy_statement *statement,
                                     bergy_name name, bergy_error *err);

bergy_strings bergy_system_table_names(bergy_arena *arena);

/** For a BERGY_TYPE_TIMESTAMPTZ column. Null unless `time_ms` is after 1970 and before 10000. */
bergy_cell bergy_system_time(int64_t time_ms);
/** Fill a row with the name as text, then a list of its parts, which it borrows, then nulls. */
void bergy_system_start_row(bergy_cell *row, size_t count, bergy_arena *arena, bergy_name name);

/** Whether the caller may read all of the table's metadata tables. */
bergy_status bergy_system_may_measure(bool *out, bergy_statement *statement,
                                      const bergy_object *table, bergy_error *err);
/** Those of the session's branch of which that holds. */
bergy_status bergy_system_measurable_tables(bergy_objects *out, bergy_statement *statement,
                                            bergy_error *err);

#define BERGY_SYSTEM_TABLE(name) extern const bergy_system_table bergy_system_##name;
#include "sql/system/list.h"
#undef BERGY_SYSTEM_TABLE

#endif
