/*
 * The clauses of ALTER TABLE.
 *
 * A clause parses what follows its keywords and adds its change to `base`. If another commit gets
 * in first, it runs again from the same token on the newer table, so it has no other effect.
 */
#ifndef BERGY_SQL_TABLE_CLAUSE_H
#define BERGY_SQL_TABLE_CLAUSE_H

#include "format/schema_update.h"
#include "sql/parser.h"

typedef bergy_status bergy_table_clause(bergy_change *change, bergy_parser *parser,
                                        const bergy_metadata *base, bergy_error *err);
/** One that changes only the schema. */
typedef bergy_status bergy_schema_clause(bergy_schema_update *update, bergy_parser *parser,
                                         bergy_error *err);

bergy_schema_clause bergy_clause_add_columns;
bergy_schema_clause bergy_clause_drop_columns;
bergy_schema_clause bergy_clause_rename_column;
bergy_schema_clause bergy_clause_alter_columns;
bergy_schema_clause bergy_clause_set_identifiers;
bergy_schema_clause bergy_clause_drop_identifiers;
/** The end of COMMENT ON COLUMN: `column IS 'text'`. */
bergy_schema_clause bergy_clause_comment_on_column;

bergy_table_clause bergy_clause_add_partition_field;
bergy_table_clause bergy_clause_drop_partition_field;
bergy_table_clause bergy_clause_replace_partition_field;
bergy_table_clause bergy_clause_write;
bergy_table_clause bergy_clause_set_properties;
bergy_table_clause bergy_clause_set_options;
bergy_table_clause bergy_clause_unset_properties;
bergy_table_clause bergy_clause_set_location;
/** The end of COMMENT ON TABLE: `IS 'text'`. */
bergy_table_clause bergy_clause_comment_on_table;

#endif
