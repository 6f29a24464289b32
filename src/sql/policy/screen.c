#include "sql/policy/screen.h"

#include "catalog/access/principal.h"
#include "engine/quote.h"
#include "sql/query/clock.h"
#include "sql/query/dialect.h"

const char *bergy_screen_user(const bergy_statement *statement)
{
    const char *user = bergy_access_user(bergy_session_access(statement->session));
    return user ? user : BERGY_ROLE_ADMIN;
}

bergy_strings bergy_screen_roles(const bergy_statement *statement)
{
    const bergy_access *access = bergy_session_access(statement->session);
    if (access)
        return bergy_access_roles(access);
    bergy_strings roles = {0};
    BERGY_PUSH(statement->arena, &roles, BERGY_ROLE_ADMIN);
    BERGY_PUSH(statement->arena, &roles, BERGY_ROLE_PUBLIC);
    return roles;
}

static bool has_role(const bergy_statement *statement, const char *role)
{
    bergy_strings roles = bergy_screen_roles(statement);
    for (size_t i = 0; i < roles.count; i++)
        if (bergy_text_equal_folded(roles.items[i], role))
            return true;
    return false;
}

bergy_status bergy_screen_open(bergy_screen **out, bergy_statement *statement,
                               const bergy_object *table, bergy_error *err)
{
    const bergy_policy *policy;
    *out = NULL;
    BERGY_TRY(bergy_policy_binding(&policy, statement->arena,
                                   bergy_session_access(statement->session), statement->txn, table,
                                   err));
    if (!policy)
        return BERGY_OK;
    *out = BERGY_NEW(statement->arena, bergy_screen);
    **out = (bergy_screen){statement, bergy_name_text(statement->arena, table->name), policy};
    return BERGY_OK;
}

bergy_status bergy_screen_deny(const bergy_screen *screen, const char *what, bergy_error *err)
{
    bergy_access_note(bergy_session_access(screen->statement->session), screen->table, false);
    return bergy_fail(err, BERGY_DENIED, "access denied: the policy of table \"%s\" rules out %s",
                      screen->table, what);
}

/* Leave no bare word that a column of the user's own query could stand for. */
static void close_over(bergy_draft *draft, const bergy_statement *statement)
{
    static const char *const clocks[][2] = {{"current_date", "\"current_date\"()"},
                                            {"current_timestamp", "get_current_timestamp()"},
                                            {"localtimestamp", "current_localtimestamp()"}};
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (bergy_draft_is(draft, at, "has_role (")) {
            bool is_held = has_role(statement, bergy_draft_value(draft, at + 2));
            bergy_draft_replace(draft, at, bergy_draft_skip(draft, at + 1),
                                is_held ? "true" : "false");
        }
        if (bergy_draft_is(draft, at - 1, ".") || bergy_draft_is(draft, at + 1, "("))
            continue;
        for (size_t i = 0; i < BERGY_COUNT(clocks); i++)
            if (bergy_draft_is(draft, at, clocks[i][0]))
                bergy_draft_replace(draft, at, at + 1, clocks[i][1]);
    }
}

static bergy_status translate(const char **sql, bergy_statement *statement, bergy_error *err)
{
    bergy_parser parser;
    bergy_draft draft;
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_parser_open_text(&parser, statement->arena, *sql, err));
    BERGY_TRY(bergy_draft_open(&draft, statement->arena, bergy_parser_rest(&parser), err));
    BERGY_TRY(bergy_clock_fix(&draft, engine, err));
    bergy_dialect_translate(&draft);
    close_over(&draft, statement);
    bergy_buffer out = {.arena = statement->arena};
    bergy_draft_print(&out, &draft, 0, draft.parser.count);
    *sql = bergy_buffer_text(&out);
    return BERGY_OK;
}

bergy_status bergy_screen_fit(bergy_screen *screen, const bergy_metadata *metadata,
                              const bergy_type *row, bergy_error *err)
{
    bergy_arena *arena = screen->statement->arena;
    const char **names = BERGY_NEW_ARRAY(arena, const char *, row->field_count);
    for (size_t i = 0; i < row->field_count; i++)
        names[i] = bergy_type_sql_field_name(arena, row, i);
    const char *user = bergy_quote_text(arena, "(%L)", bergy_screen_user(screen->statement));
    bergy_policy_texts texts = bergy_policy_print(arena, screen->policy, metadata, row,
                                                  (bergy_policy_spelling){names, user});
    screen->row = row;
    screen->masks = (bergy_policy_texts){0};
    for (size_t i = 0; i < texts.count; i++) {
        bergy_policy_text text = texts.items[i];
        if (text.sql)
            BERGY_TRY(translate(&text.sql, screen->statement, err));
        if (text.masked)
            BERGY_PUSH(arena, &screen->masks, text);
        else if (text.sql)
            screen->filter = text.sql;
        else
            return bergy_screen_deny(screen, "a state that lacks a column of its row filter", err);
    }
    return BERGY_OK;
}

bergy_status bergy_screen_of_target(bergy_screen **out, bergy_statement *statement,
                                    bergy_name table, const bergy_metadata *metadata,
                                    bergy_error *err)
{
    const bergy_object *object;
    *out = NULL;
    BERGY_TRY(bergy_txn_find(&object, statement->txn, table, BERGY_OBJECT_TABLE, err));
    if (object)
        BERGY_TRY(bergy_screen_open(out, statement, object, err));
    return *out ? bergy_screen_fit(*out, metadata, metadata->schema->root, err) : BERGY_OK;
}

/* Each rule goes in a call of `around`, which may be "". */
static const char *select_visible(const bergy_screen *screen, const char *rows, const char *around)
{
    bergy_arena *arena = screen->statement->arena;
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "SELECT *");
    for (size_t i = 0; i < screen->masks.count; i++) {
        const bergy_policy_text *mask = &screen->masks.items[i];
        size_t index = (size_t)(mask->masked - screen->row->fields);
        bergy_quote(&sql, "%s%s(CAST((%s) AS %T)) AS %I", i ? ", " : " REPLACE (", around,
                    mask->sql ? mask->sql : "NULL", mask->masked->type,
                    bergy_type_sql_field_name(arena, screen->row, index));
    }
    bergy_quote(&sql, "%s FROM (%s)", screen->masks.count ? ")" : "", rows);
    if (screen->filter)
        bergy_quote(&sql, " WHERE %s(%s)", around, screen->filter);
    return bergy_buffer_text(&sql);
}

/*
 * An error quotes the value that caused it. So TRY swallows those of the rules, and OFFSET keeps
 * the user's conditions behind the filter, even one that the optimiser thinks cannot fail.
 */
const char *bergy_screen_read(const bergy_screen *screen, const char *rows)
{
    return bergy_quote_text(screen->statement->arena, "%s%s", select_visible(screen, rows, "TRY"),
                            screen->filter ? " OFFSET 0" : "");
}

const char *bergy_screen_probe(const bergy_screen *screen, const char *rows)
{
    return select_visible(screen, rows, "");
}

const char *bergy_screen_write(const bergy_screen *screen, const char *rows)
{
    bergy_arena *arena = screen->statement->arena;
    if (!screen->filter)
        return rows;
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "SELECT * FROM (SELECT * FROM (%s) OFFSET 0) AS written (", rows);
    for (size_t i = 0; i < screen->row->field_count; i++)
        bergy_quote(&sql, "%s%I", i ? ", " : "", bergy_type_sql_field_name(arena, screen->row, i));
    const char *refusal = bergy_text_format(
        arena, "access denied: the row filter of table \"%s\" would hide a new row", screen->table);
    bergy_quote(&sql, ") WHERE CASE WHEN TRY(%s) THEN true ELSE error(%L) END", screen->filter,
                refusal);
    return bergy_buffer_text(&sql);
}
