/* The standard's tables that describe the catalog, such as `information_schema.columns`. */
#ifndef BERGY_SQL_CATALOG_INFORMATION_SCHEMA_H
#define BERGY_SQL_CATALOG_INFORMATION_SCHEMA_H

#include "sql/statement.h"

#define BERGY_INFORMATION_SCHEMA "information_schema"

/** The rows of the table that a user's name stands for. NULL if it is in another schema. */
bergy_status bergy_information_schema_read(bergy_values **out, bergy_statement *statement,
                                           bergy_name name, bergy_error *err);

/** Every object of those kinds that these tables, and those for JDBC, show. */
bergy_status bergy_information_schema_objects(bergy_objects *out, bergy_statement *statement,
                                              bergy_object_kind kinds, bergy_error *err);

/** The names of its tables. */
bergy_strings bergy_information_schema_tables(bergy_arena *arena);

#endif
