#include "sql/dispatch.h"

#include <string.h>

#include "base/map.h"
#include "sql/access/rule.h"
#include "sql/access/statements.h"
#include "sql/call.h"
#include "sql/catalog/statements.h"
#include "sql/change/row_change.h"
#include "sql/change/statements.h"
#include "sql/copy.h"
#include "sql/insert.h"
#include "sql/query.h"
#include "sql/refs/merge.h"
#include "sql/refs/statements.h"
#include "sql/schedule/statements.h"
#include "sql/select.h"
#include "sql/set.h"
#include "sql/stream/statements.h"
#include "sql/table/statements.h"
#include "sql/transaction.h"
#include "sql/users/statements.h"
#include "sql/view/view.h"

typedef struct form {
    const char *keywords;
    bergy_handler *handler;
    unsigned
        needs; /* As bergy_rule_apply() takes them: with none, it is for administrators only. */
} form;

/* The longest match wins. */
static const form statements[] = {
    {"CREATE VIEW", bergy_sql_create_view, BERGY_MAY_DEFINE},
    {"CREATE TEMP VIEW", bergy_sql_create_view, BERGY_MAY_DEFINE},
    {"CREATE TEMPORARY VIEW", bergy_sql_create_view, BERGY_MAY_DEFINE},
    {"CREATE OR REPLACE VIEW", bergy_sql_create_view, BERGY_MAY_DEFINE},
    {"CREATE OR REPLACE TEMP VIEW", bergy_sql_create_view, BERGY_MAY_DEFINE},
    {"CREATE OR REPLACE TEMPORARY VIEW", bergy_sql_create_view, BERGY_MAY_DEFINE},
    {"ALTER VIEW", bergy_sql_alter_view, BERGY_MAY_OWN},
    {"DROP VIEW", bergy_sql_drop_view, BERGY_MAY_OWN},
    {"COMMENT ON VIEW", bergy_sql_comment_on_view, BERGY_MAY_DEFINE},
    {"SHOW CREATE VIEW", bergy_sql_show_create_view, BERGY_MAY_SEE},
    {"CREATE STREAM", bergy_sql_create_stream, BERGY_MAY_SELECT},
    {"CREATE OR REPLACE STREAM", bergy_sql_create_stream, BERGY_MAY_SELECT},
    {"DROP STREAM", bergy_sql_drop_stream, BERGY_MAY_OWN},
    {"SHOW STREAMS", bergy_sql_show_streams, BERGY_MAY_SEE},
    {"BEGIN", bergy_sql_begin, BERGY_MAY_SEE},
    {"START TRANSACTION", bergy_sql_begin, BERGY_MAY_SEE},
    {"COMMIT", bergy_sql_commit, BERGY_MAY_SEE},
    {"END", bergy_sql_commit, BERGY_MAY_SEE},
    {"ROLLBACK", bergy_sql_rollback, BERGY_MAY_SEE},
    {"ABORT", bergy_sql_rollback, BERGY_MAY_SEE},
    {"CREATE MAINTENANCE SCHEDULE", bergy_sql_create_schedule, BERGY_MAY_ADMINISTER},
    {"ALTER MAINTENANCE SCHEDULE", bergy_sql_alter_schedule, BERGY_MAY_ADMINISTER},
    {"DROP MAINTENANCE SCHEDULE", bergy_sql_drop_schedule, BERGY_MAY_ADMINISTER},
    {"COPY", bergy_sql_copy, BERGY_MAY_ADMINISTER},
    {"SET", bergy_sql_set, BERGY_MAY_SEE},
    {"RESET", bergy_sql_reset, BERGY_MAY_SEE},
    {"SELECT", bergy_sql_select, BERGY_MAY_SEE},
    {"WITH", bergy_sql_select, BERGY_MAY_SEE},
    {"FROM", bergy_sql_select, BERGY_MAY_SEE},
    {"VALUES", bergy_sql_select, BERGY_MAY_SEE},
    {"TABLE", bergy_sql_select, BERGY_MAY_SEE},
    {"PIVOT", bergy_sql_select, BERGY_MAY_SEE},
    {"UNPIVOT", bergy_sql_select, BERGY_MAY_SEE},
    {"SUMMARIZE", bergy_sql_select, BERGY_MAY_SEE},
    {"CALL", bergy_sql_call, BERGY_MAY_SEE},
    {"(", bergy_sql_select, BERGY_MAY_SEE},
    {"EXPLAIN", bergy_sql_explain, BERGY_MAY_SEE},
    {"INSERT", bergy_sql_insert, BERGY_MAY_INSERT},
    {"DELETE", bergy_sql_delete, BERGY_MAY_SELECT | BERGY_MAY_DELETE},
    {"UPDATE", bergy_sql_update, BERGY_MAY_SELECT | BERGY_MAY_UPDATE},
    {"MERGE", bergy_sql_merge, BERGY_MAY_SELECT},
    {"MERGE BRANCH", bergy_sql_merge_branch, BERGY_MAY_MERGE},
    {"TRUNCATE", bergy_sql_truncate, BERGY_MAY_SELECT | BERGY_MAY_DELETE},
    {"CREATE SCHEMA", bergy_sql_create_schema, BERGY_MAY_CREATE},
    {"CREATE NAMESPACE", bergy_sql_create_schema, BERGY_MAY_CREATE},
    {"CREATE DATABASE", bergy_sql_create_schema, BERGY_MAY_CREATE},
    {"ALTER SCHEMA", bergy_sql_alter_schema, BERGY_MAY_OWN},
    {"ALTER NAMESPACE", bergy_sql_alter_schema, BERGY_MAY_OWN},
    {"ALTER DATABASE", bergy_sql_alter_schema, BERGY_MAY_OWN},
    {"DROP SCHEMA", bergy_sql_drop_schema, BERGY_MAY_OWN},
    {"DROP NAMESPACE", bergy_sql_drop_schema, BERGY_MAY_OWN},
    {"DROP DATABASE", bergy_sql_drop_schema, BERGY_MAY_OWN},
    {"COMMENT ON SCHEMA", bergy_sql_comment_on_schema, BERGY_MAY_OWN},
    {"COMMENT ON NAMESPACE", bergy_sql_comment_on_schema, BERGY_MAY_OWN},
    {"COMMENT ON DATABASE", bergy_sql_comment_on_schema, BERGY_MAY_OWN},
    {"SHOW SCHEMAS", bergy_sql_show_schemas, BERGY_MAY_SEE},
    {"SHOW NAMESPACES", bergy_sql_show_schemas, BERGY_MAY_SEE},
    {"SHOW DATABASES", bergy_sql_show_schemas, BERGY_MAY_SEE},
    {"SHOW CURRENT SCHEMA", bergy_sql_show_current, BERGY_MAY_SEE},
    {"SHOW CURRENT NAMESPACE", bergy_sql_show_current, BERGY_MAY_SEE},
    {"SHOW CURRENT DATABASE", bergy_sql_show_current, BERGY_MAY_SEE},
    {"SHOW CREATE SCHEMA", bergy_sql_show_create_schema, BERGY_MAY_SEE},
    {"SHOW CREATE NAMESPACE", bergy_sql_show_create_schema, BERGY_MAY_SEE},
    {"SHOW CREATE DATABASE", bergy_sql_show_create_schema, BERGY_MAY_SEE},
    {"USE", bergy_sql_use, BERGY_MAY_SEE},
    {"SHOW CATALOGS", bergy_sql_show_catalogs, BERGY_MAY_SEE},
    {"SHOW TABLES", bergy_sql_show_tables, BERGY_MAY_SEE},
    {"SHOW VIEWS", bergy_sql_show_tables, BERGY_MAY_SEE},
    {"SHOW COLUMNS", bergy_sql_show_columns, BERGY_MAY_SEE},
    {"SHOW TBLPROPERTIES", bergy_sql_show_properties, BERGY_MAY_SEE},
    {"DESCRIBE", bergy_sql_describe, BERGY_MAY_SEE},
    {"DESC", bergy_sql_describe, BERGY_MAY_SEE},
    {"CREATE TABLE", bergy_sql_create_table, BERGY_MAY_OWN},
    {"CREATE EXTERNAL TABLE", bergy_sql_create_table, BERGY_MAY_OWN},
    {"CREATE OR REPLACE TABLE", bergy_sql_create_table, BERGY_MAY_OWN},
    {"REPLACE TABLE", bergy_sql_create_table, BERGY_MAY_OWN},
    {"ALTER TABLE", bergy_sql_alter_table, BERGY_MAY_ALTER},
    {"DROP TABLE", bergy_sql_drop_table, BERGY_MAY_OWN},
    {"COMMENT ON TABLE", bergy_sql_comment_on_table, BERGY_MAY_ALTER},
    {"COMMENT ON COLUMN", bergy_sql_comment_on_column, BERGY_MAY_ALTER},
    {"SHOW CREATE TABLE", bergy_sql_show_create_table, BERGY_MAY_SEE},
    {"UNDROP TABLE", bergy_sql_undrop_table, BERGY_MAY_OWN},
    {"CREATE BRANCH", bergy_sql_create_ref, BERGY_MAY_CREATE_BRANCH},
    {"CREATE TAG", bergy_sql_create_ref, BERGY_MAY_CREATE_BRANCH},
    {"DROP BRANCH", bergy_sql_drop_ref, BERGY_MAY_OWN},
    {"DROP TAG", bergy_sql_drop_ref, BERGY_MAY_OWN},
    {"ASSIGN BRANCH", bergy_sql_assign_ref, BERGY_MAY_OWN},
    {"ASSIGN TAG", bergy_sql_assign_ref, BERGY_MAY_OWN},
    {"LIST REFERENCES", bergy_sql_list_references, BERGY_MAY_SEE},
    {"SHOW REFERENCE", bergy_sql_show_reference, BERGY_MAY_SEE},
    {"SHOW LOG", bergy_sql_show_log, BERGY_MAY_SEE},
    {"SHOW DIFF", bergy_sql_show_diff, BERGY_MAY_SEE},
    {"CREATE USER", bergy_sql_create_user, BERGY_MAY_ADMINISTER},
    {"ALTER USER", bergy_sql_alter_user, BERGY_MAY_ADMINISTER},
    {"DROP USER", bergy_sql_drop_user, BERGY_MAY_ADMINISTER},
    {"SHOW USERS", bergy_sql_show_users, BERGY_MAY_ADMINISTER},
    {"CREATE ROLE", bergy_sql_create_role, BERGY_MAY_ADMINISTER},
    {"DROP ROLE", bergy_sql_drop_role, BERGY_MAY_ADMINISTER},
    {"GRANT", bergy_sql_grant, BERGY_MAY_OWN},
    {"REVOKE", bergy_sql_grant, BERGY_MAY_OWN},
    {"SHOW GRANTS", bergy_sql_show_grants, BERGY_MAY_SEE},
    {"SHOW ROLES", bergy_sql_show_roles, BERGY_MAY_SEE},
    {"REVERT COMMIT", bergy_sql_revert, BERGY_MAY_OWN},
};

/* Statements of other engines, which are not taken for misspellings. */
static const char *const unsupported[] = {
    "ANALYZE", "ATTACH",     "CACHE",  "CHECKPOINT", "DETACH",   "EXECUTE", "EXPORT",
    "IMPORT",  "INSTALL",    "LOAD",   "MSCK",       "OPTIMIZE", "PRAGMA",  "PREPARE",
    "REFRESH", "DEALLOCATE", "VACUUM", "SAVEPOINT",  "RELEASE",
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

static const form *find_form(const bergy_parser *parser)
{
    static const form describe_query = {"DESCRIBE", bergy_sql_describe_query, BERGY_MAY_SEE};
    static const form insert = {"INSERT", bergy_sql_insert, BERGY_MAY_INSERT};
    if (bergy_sql_describes_query(parser))
        return &describe_query;
    if (bergy_sql_inserts_with(parser))
        return &insert;

    const form *found = NULL;
    size_t longest = 0;
    size_t start = bergy_row_change_start(parser);
    for (size_t i = 0; i < BERGY_COUNT(statements); i++) {
        bergy_parser cursor = *parser;
        cursor.at = start;
        if (bergy_parser_accept(&cursor, statements[i].keywords) && cursor.at > longest) {
            longest = cursor.at;
            found = &statements[i];
        }
    }
    return found;
}

/* What MERGE needs depends on its clauses. */
static bool changes_rows(const form *chosen)
{
    return chosen->handler == bergy_sql_merge ||
           (chosen->needs & (BERGY_MAY_INSERT | BERGY_MAY_UPDATE | BERGY_MAY_DELETE));
}

bergy_status bergy_dispatch(bergy_statement *statement, bergy_error *err)
{
    const form *found = find_form(statement->parser);
    if (!found)
        return refuse(statement->parser, err);
    const char *action = found->handler == bergy_sql_select ? "SELECT" : found->keywords;
    BERGY_TRY(bergy_rule_apply(statement, action, found->needs, err));
    BERGY_TRY(found->handler(statement, err));
    return changes_rows(found) ? bergy_query_consume_streams(statement, err) : BERGY_OK;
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
