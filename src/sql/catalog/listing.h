/* What the statements that list and describe have in common. */
#ifndef BERGY_SQL_CATALOG_LISTING_H
#define BERGY_SQL_CATALOG_LISTING_H

#include "format/metadata.h"
#include "format/view.h"
#include "sql/statement.h"

/** Take a keyword only if a name follows it, since a table or schema may be called the same. */
bool bergy_listing_accept(bergy_parser *parser, const char *keyword);
/** The same for SCHEMA and its synonyms. */
bool bergy_listing_accept_schema(bergy_parser *parser);

/** An empty table of strings. `columns` ends with NULL. */
bergy_values *bergy_listing_start(bergy_statement *statement, const char *const *columns);
#define BERGY_LISTING(statement, ...) \
    bergy_listing_start(statement, (const char *const[]){__VA_ARGS__, NULL})

/** Add a row of one string, or NULL, for each column. */
void bergy_listing_add(bergy_values *listing, const char *const *texts);
#define BERGY_LISTING_ADD(listing, ...) \
    bergy_listing_add(listing, (const char *const[]){__VA_ARGS__})

/** The keys of an object, sorted. */
bergy_strings bergy_listing_keys(bergy_arena *arena, const bergy_json *properties);

/** A stored table or view, or a temporary view. */
typedef struct bergy_relation {
    const bergy_object *object;  /* NULL for a temporary view. */
    const bergy_metadata *table; /* One of these two is NULL. */
    const bergy_view *view;
    const bergy_schema *schema; /* NULL if there is no such relation. */
    const bergy_json *properties;
} bergy_relation;

bergy_status bergy_relation_load(bergy_relation *out, bergy_txn *txn, const bergy_object *object,
                                 bergy_error *err);
/** By a name as the user spelt it. Unless it is `required`, there may be none. */
bergy_status bergy_relation_find(bergy_relation *out, bergy_statement *statement, bergy_name name,
                                 bool required, bergy_error *err);

/** The value that a write gives a column that it leaves out, as text; NULL if there is none. */
const char *bergy_listing_default(bergy_arena *arena, const bergy_field *field);

#endif
