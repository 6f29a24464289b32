/* Partition fields and sort fields as statements spell them. */
#ifndef BERGY_SQL_TABLE_TERM_H
#define BERGY_SQL_TABLE_TERM_H

#include "format/spec_update.h"
#include "sql/parser.h"

/** A transform of a column that is not looked up yet. */
typedef struct bergy_field_term {
    bergy_name column;
    bergy_transform transform;
    const char *name;       /* Of a partition field, from AS; or NULL. */
    const bergy_type *type; /* Of a partition column that PARTITIONED BY declares; or NULL. */
    bool descending;
    bool nulls_first;
} bergy_field_term;

typedef BERGY_VECTOR(bergy_field_term) bergy_field_terms;

/** Each reads one term: `id`, Spark's `bucket(16, id)`, or Trino's `bucket(id, 16)`. */
typedef bergy_status bergy_term_parser(bergy_field_term *out, bergy_parser *parser,
                                       bergy_error *err);
bergy_term_parser bergy_term_parse;
/** With an optional AS name. */
bergy_term_parser bergy_term_parse_partition;
/** With an optional direction and null order. */
bergy_term_parser bergy_term_parse_sort;

/** Append terms that commas separate, and that may stand in parentheses. */
bergy_status bergy_terms_parse(bergy_field_terms *out, bergy_parser *parser,
                               bergy_term_parser *each, bergy_error *err);
/** The same for all of a string. */
bergy_status bergy_terms_parse_text(bergy_field_terms *out, bergy_arena *arena, const char *text,
                                    bergy_term_parser *each, bergy_error *err);

bergy_status bergy_term_add_to_spec(bergy_spec_update *update, const bergy_field_term *term,
                                    bergy_error *err);
/** A spec of just these terms, as a new table would have it. */
bergy_status bergy_terms_to_spec(bergy_spec_update *out, bergy_arena *arena,
                                 const bergy_schema *schema, const bergy_field_terms *terms,
                                 bergy_error *err);
bergy_status bergy_terms_to_sort_order(const bergy_sort_order **out, bergy_arena *arena,
                                       const bergy_schema *schema, const bergy_field_terms *terms,
                                       bergy_error *err);

/* The fields, separated by commas. Void fields of a spec are left out: they partition nothing. */
void bergy_terms_print_spec(bergy_buffer *out, const bergy_schema *schema, const bergy_spec *spec);
void bergy_terms_print_sort_order(bergy_buffer *out, const bergy_schema *schema,
                                  const bergy_sort_order *order);

#endif
