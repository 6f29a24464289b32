/* Types and column definitions as statements spell them. What is printed parses back the same. */
#ifndef BERGY_SQL_TABLE_TYPE_SYNTAX_H
#define BERGY_SQL_TABLE_TYPE_SYNTAX_H

#include "format/schema.h"
#include "sql/parser.h"

/* Every id in what these give is 0. */

bergy_status bergy_syntax_type(const bergy_type **out, bergy_parser *parser, bergy_error *err);
/** What follows a column's name: its type, then NOT NULL, DEFAULT and COMMENT in any order. */
bergy_status bergy_syntax_column(bergy_field *out, bergy_parser *parser, const char *name,
                                 bergy_error *err);
/** A literal as a JSON single value of `type`; NULL for NULL. */
bergy_status bergy_syntax_default(const bergy_json **out, bergy_parser *parser,
                                  const bergy_type *type, bergy_error *err);
/** A string, which Spark's users also put in double quotes. */
bergy_status bergy_syntax_text(const char **out, bergy_parser *parser, bergy_error *err);

/** The field that a parsed name stands for. An error has the name's position. */
bergy_status bergy_syntax_resolve(const bergy_field **out, const bergy_schema *schema,
                                  bergy_name name, bergy_error *err);

/** Such as "MAP<STRING, BIGINT>". */
const char *bergy_syntax_type_text(bergy_arena *arena, const bergy_type *type);
void bergy_syntax_print_column(bergy_buffer *out, const bergy_field *field);
/** With quotes only if it needs them. */
void bergy_syntax_print_name(bergy_buffer *out, const char *name);
/** The dotted name of a field that `schema` has. */
void bergy_syntax_print_path(bergy_buffer *out, const bergy_schema *schema, int32_t id);

#endif
