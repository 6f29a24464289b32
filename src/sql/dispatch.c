#include "sql/dispatch.h"

#include <string.h>

#include "base/map.h"
#include "sql/call.h"
#include "sql/catalog/statements.h"
#include "sql/change/row_change.h"
#include "sql/change/statements.h"
#include "sql/copy.h"
#include "sql/insert.h"
#include "sql/refs/merge.h"
#include "sql/refs/statements.h"
#include "sql/schedule/statements.h"
#include "sql/select.h"
#include "sql/set.h"
#include "sql/stream/statements.h"
#include "sql/table/statements.h"
#include "sql/transaction.h"
#include "sql/view/view.h"

/* The longest match wins. */
static const struct {
    const char *keywords;
    bergy_handler *handler;
} statements[] = {
    {"CREATE VIEW", bergy_sql_create_view},
    {"CREATE TEMP VIEW", bergy_sql_create_view},
    {"CREATE TEMPORARY VIEW", bergy_sql_create_view},
    {"CREATE OR REPLACE VIEW", bergy_sql_create_view},
    {"CREATE OR REPLACE TEMP VIEW", bergy_sql_create_view},
    {"CREATE OR REPLACE TEMPORARY VIEW", bergy_sql_create_view},
    {"ALTER VIEW", bergy_sql_alter_view},
    {"DROP VIEW", bergy_sql_drop_view},
    {"COMMENT ON VIEW", bergy_sql_comment_on_view},
    {"SHOW CREATE VIEW", bergy_sql_show_create_view},
    {"CREATE STREAM", bergy_sql_create_stream},
    {"CREATE OR REPLACE STREAM", bergy_sql_create_stream},
    {"DROP STREAM", bergy_sql_drop_stream},
    {"SHOW STREAMS", bergy_sql_show_streams},
    {"BEGIN", bergy_sql_begin},
    {"START TRANSACTION", bergy_sql_begin},
    {"COMMIT", bergy_sql_commit},
    {"END", bergy_sql_commit},
    {"ROLLBACK", bergy_sql_rollback},
    {"ABORT", bergy_sql_rollback},
    {"CREATE MAINTENANCE SCHEDULE", bergy_sql_create_schedule},
    {"ALTER MAINTENANCE SCHEDULE", bergy_sql_alter_schedule},
    {"DROP MAINTENANCE SCHEDULE", bergy_sql_drop_schedule},
    {"COPY", bergy_sql_copy},
    {"SET", bergy_sql_set},
    {"RESET", bergy_sql_reset},
    {"SELECT", bergy_sql_select},
    {"WITH", bergy_sql_select},
    {"FROM", bergy_sql_select},
    {"VALUES", bergy_sql_select},
    {"TABLE", bergy_sql_select},
    {"PIVOT", bergy_sql_select},
    {"UNPIVOT", bergy_sql_select},
    {"SUMMARIZE", bergy_sql_select},
    {"CALL", bergy_sql_call},
    {"(", bergy_sql_select},
    {"EXPLAIN", bergy_sql_explain},
    {"INSERT", bergy_sql_insert},
    {"DELETE", bergy_sql_delete},
    {"UPDATE", bergy_sql_update},
    {"MERGE", bergy_sql_merge},
    {"MERGE BRANCH", bergy_sql_merge_branch},
    {"TRUNCATE", bergy_sql_truncate},
    {"CREATE SCHEMA", bergy_sql_create_schema},
    {"CREATE NAMESPACE", bergy_sql_create_schema},
    {"CREATE DATABASE", bergy_sql_create_schema},
    {"ALTER SCHEMA", bergy_sql_alter_schema},
    {"ALTER NAMESPACE", bergy_sql_alter_schema},
    {"ALTER DATABASE", bergy_sql_alter_schema},
    {"DROP SCHEMA", bergy_sql_drop_schema},
    {"DROP NAMESPACE", bergy_sql_drop_schema},
    {"DROP DATABASE", bergy_sql_drop_schema},
    {"COMMENT ON SCHEMA", bergy_sql_comment_on_schema},
    {"COMMENT ON NAMESPACE", bergy_sql_comment_on_schema},
    {"COMMENT ON DATABASE", bergy_sql_comment_on_schema},
    {"SHOW SCHEMAS", bergy_sql_show_schemas},
    {"SHOW NAMESPACES", bergy_sql_show_schemas},
    {"SHOW DATABASES", bergy_sql_show_schemas},
    {"SHOW CURRENT SCHEMA", bergy_sql_show_current},
    {"SHOW CURRENT NAMESPACE", bergy_sql_show_current},
    {"SHOW CURRENT DATABASE", bergy_sql_show_current},
    {"SHOW CREATE SCHEMA", bergy_sql_show_create_schema},
    {"SHOW CREATE NAMESPACE", bergy_sql_show_create_schema},
    {"SHOW CREATE DATABASE", bergy_sql_show_create_schema},
    {"USE", bergy_sql_use},
    {"SHOW CATALOGS", bergy_sql_show_catalogs},
    {"SHOW TABLES", bergy_sql_show_tables},
    {"SHOW VIEWS", bergy_sql_show_tables},
    {"SHOW COLUMNS", bergy_sql_show_columns},
    {"SHOW TBLPROPERTIES", bergy_sql_show_properties},
    {"DESCRIBE", bergy_sql_describe},
    {"DESC", bergy_sql_describe},
    {"CREATE TABLE", bergy_sql_create_table},
    {"CREATE EXTERNAL TABLE", bergy_sql_create_table},
    {"CREATE OR REPLACE TABLE", bergy_sql_create_table},
    {"REPLACE TABLE", bergy_sql_create_table},
    {"ALTER TABLE", bergy_sql_alter_table},
    {"DROP TABLE", bergy_sql_drop_table},
    {"COMMENT ON TABLE", bergy_sql_comment_on_table},
    {"COMMENT ON COLUMN", bergy_sql_comment_on_column},
    {"SHOW CREATE TABLE", bergy_sql_show_create_table},
    {"UNDROP TABLE", bergy_sql_undrop_table},
    {"CREATE BRANCH", bergy_sql_create_ref},
    {"CREATE TAG", bergy_sql_create_ref},
    {"DROP BRANCH", bergy_sql_drop_ref},
    {"DROP TAG", bergy_sql_drop_ref},
    {"ASSIGN BRANCH", bergy_sql_assign_ref},
    {"ASSIGN TAG", bergy_sql_assign_ref},
    {"LIST REFERENCES", bergy_sql_list_references},
    {"SHOW REFERENCE", bergy_sql_show_reference},
    {"SHOW LOG", bergy_sql_show_log},
    {"SHOW DIFF", bergy_sql_show_diff},
    {"REVERT COMMIT", bergy_sql_revert},
};

/* Statements of other engines, which are not taken for misspellings. */
static const char *const unsupported[] = {
    "ANALYZE", "ATTACH",  "CACHE",   "CHECKPOINT", "DETACH", "EXECUTE",   "EXPORT",
    "GRANT",   "IMPORT",  "INSTALL", "LOAD",       "MSCK",   "OPTIMIZE",  "PRAGMA",
    "PREPARE", "REFRESH", "REVOKE",  "DEALLOCATE", "VACUUM", "SAVEPOINT", "RELEASE",
};

static const char clause_keywords[] =
    "ADD AFTER ALL AND AS ASC BETWEEN BY CASCADE CASE CAST COLUMN COMMENT CROSS DISTINCT ELSE END "
    "EXCEPT EXCLUDE EXISTS FALSE FIELD FIRST FOR FULL GROUP HAVING IF IN INNER INTERSECT INTERVAL "
    "INTO IS JOIN LEFT LIKE LIMIT LOCATION NOT NULL OF OFFSET ON OR ORDER OVER PARTITION "
    "PARTITIONED QUALIFY RECURSIVE RENAME RIGHT TBLPROPERTIES THEN TIMESTAMP TO TRUE TYPE UNION "
    "USING VERSION WHEN WHERE";

static bergy_strings split_words(bergy_arena *arena, const char *text)
{
    bergy_strings words = {0};
    while (*text) {
        size_t size = strcspn(text, " ");
        BERGY_PUSH(arena, &words, bergy_text_slice(arena, text, size));
        text += size + (text[size] == ' ');
    }
    return words;
}

/* The number of leading tokens that start some statement, and the words that may come next. */
static size_t longest_start(bergy_strings *next, const bergy_parser *parser)
{
    size_t longest = 0;
    *next = (bergy_strings){0};
    for (size_t i = 0; i < BERGY_COUNT(statements); i++) {
        bergy_strings words = split_words(parser->arena, statements[i].keywords);
        bergy_parser cursor = *parser;
        while (cursor.at + 1 < words.count && bergy_parser_accept(&cursor, words.items[cursor.at]))
            continue;
        if (cursor.at > longest)
            next->count = 0;
        if (cursor.at >= longest) {
            longest = cursor.at;
            BERGY_PUSH(parser->arena, next, words.items[longest]);
        }
    }
    return longest;
}

static bergy_status refuse(bergy_parser *parser, bergy_error *err)
{
    for (size_t i = 0; i < BERGY_COUNT(unsupported); i++)
        if (bergy_parser_peek(parser, unsupported[i]))
            return bergy_fail(err, BERGY_UNSUPPORTED, "%s is not supported", unsupported[i]);

    bergy_strings next;
    size_t known = longest_start(&next, parser);
    parser->at = known;
    if (bergy_parser_token(parser, 0).kind != BERGY_TOKEN_WORD)
        return bergy_parser_expected(parser, known ? "a keyword" : "a statement", err);

    const char *spelt = bergy_span_text((bergy_span){parser, 0, known + 1});
    if (known == 0)
        bergy_error_set(err, BERGY_INVALID, "unknown statement \"%s\"", spelt);
    else
        bergy_error_set(err, BERGY_UNSUPPORTED, "%s is not supported", spelt);
    const char *word = bergy_span_text((bergy_span){parser, known, known + 1});
    bergy_error_suggest(err, word, next.items, next.count);
    return bergy_parser_locate(parser, known, err);
}

bergy_status bergy_dispatch(bergy_statement *statement, bergy_error *err)
{
    if (bergy_sql_describes_query(statement->parser))
        return bergy_sql_describe_query(statement, err);
    if (bergy_sql_inserts_with(statement->parser))
        return bergy_sql_insert(statement, err);

    bergy_handler *handler = NULL;
    size_t longest = 0;
    size_t start = bergy_row_change_start(statement->parser);
    for (size_t i = 0; i < BERGY_COUNT(statements); i++) {
        bergy_parser cursor = *statement->parser;
        cursor.at = start;
        if (bergy_parser_accept(&cursor, statements[i].keywords) && cursor.at > longest) {
            longest = cursor.at;
            handler = statements[i].handler;
        }
    }
    return handler ? handler(statement, err) : refuse(statement->parser, err);
}

static void add_keywords(bergy_strings *out, bergy_map *seen, const char *text)
{
    bergy_strings words = split_words(seen->arena, text);
    for (size_t i = 0; i < words.count; i++)
        if (words.items[i][0] >= 'A' && bergy_map_put(seen, bergy_bytes_of(words.items[i]), NULL))
            BERGY_PUSH(seen->arena, out, words.items[i]);
}

void bergy_dispatch_keywords(bergy_strings *out, bergy_arena *arena)
{
    bergy_map seen = {.arena = arena};
    for (size_t i = 0; i < BERGY_COUNT(statements); i++)
        add_keywords(out, &seen, statements[i].keywords);
    add_keywords(out, &seen, clause_keywords);
}
