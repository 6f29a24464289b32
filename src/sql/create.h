/* Staging a new table, for CREATE TABLE and for loading files. */
#ifndef BERGY_SQL_CREATE_H
#define BERGY_SQL_CREATE_H

#include "catalog/txn.h"
#include "format/table_change.h"

/**
 * A schema of the fields of a struct, with fresh ids. It refuses what we could not write or query:
 * an empty struct, an empty name, and two names that differ only in case.
 */
bergy_status bergy_create_schema(const bergy_schema **out, bergy_arena *arena,
                                 const bergy_type *columns, bergy_error *err);

/** A spec from the text inside PARTITIONED BY (...), such as "month(day), bucket(16, id)". */
bergy_status bergy_create_spec(const bergy_spec **out, bergy_arena *arena,
                               const bergy_schema *schema, const char *text, bergy_error *err);

/**
 * Stage a table under an exact name from bergy_names_new(), and give its staged metadata. Write
 * rows with that metadata's schema. The definition is copied; with no location, it gets a new one.
 */
bergy_status bergy_create_table(const bergy_metadata **out, bergy_txn *txn, bergy_name name,
                                const bergy_table_definition *definition, bergy_error *err);

/** The same for a table that exists: it becomes empty, and keeps its history. */
bergy_status bergy_replace_table(const bergy_metadata **out, bergy_txn *txn, bergy_name name,
                                 const bergy_table_definition *definition, bergy_error *err);

#endif
