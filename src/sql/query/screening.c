#include "sql/query/screening.h"

#include "engine/predicate.h"
#include "engine/quote.h"
#include "sql/policy/screen.h"
#include "sql/query/allow.h"
#include "sql/query/state.h"

static bergy_status fit(bergy_reference *reference, bergy_statement *statement, bergy_error *err)
{
    bergy_screen *screen = reference->screen;
    if (reference->kind == BERGY_REFERENCE_FILE)
        return bergy_allow_unconfined(statement, "reading a file", err);
    if (!screen)
        return BERGY_OK;
    if (reference->kind == BERGY_REFERENCE_FEED) {
        const bergy_metadata *metadata = reference->feed->metadata;
        return bergy_screen_fit(screen, metadata, metadata->schema->root, err);
    }
    /* Paths and partitions hold values, and positions and row ids count hidden rows. */
    if (reference->metadata_columns)
        return bergy_screen_deny(screen, "its metadata columns", err);
    if (reference->kind == BERGY_REFERENCE_TABLE)
        return bergy_screen_fit(screen, reference->table.metadata, reference->table.schema->root,
                                err);
    /* These two tell nothing of any row, and time travel needs them. */
    if (!bergy_text_equal_folded(reference->suffix, "refs") &&
        !bergy_text_equal_folded(reference->suffix, "history"))
        return bergy_screen_deny(screen, "metadata tables other than refs and history", err);
    reference->screen = NULL;
    return BERGY_OK;
}

bergy_status bergy_screening_fit(bergy_references *references, bergy_statement *statement,
                                 bergy_error *err)
{
    for (size_t i = 0; i < references->count; i++)
        if (fit(&references->items[i], statement, err) != BERGY_OK)
            return bergy_name_locate(references->items[i].mention.name, err);
    return BERGY_OK;
}

static bool is_read(const bergy_reference *reference, int32_t id)
{
    for (size_t i = 0; i < reference->column_id_count; i++)
        if (reference->column_ids[i] == id)
            return true;
    return false;
}

/* Comparisons with constants cannot fail, so they may meet hidden rows, and skip row groups. */
static const char *skip_early(const bergy_reference *reference, const char *rows)
{
    bergy_arena *arena = reference->screen->statement->arena;
    const bergy_expression *filter = reference->filter;
    bool is_chain = filter->op == BERGY_OP_AND;
    bergy_strings tests = {0};
    for (size_t i = 0; i < (is_chain ? filter->child_count : 1); i++) {
        const bergy_expression *part = is_chain ? filter->children[i] : filter;
        if (part->type && is_read(reference, part->term.field_id))
            BERGY_PUSH(arena, &tests, bergy_predicate_sql(arena, part, reference->table.schema));
    }
    if (tests.count == 0)
        return rows;
    return bergy_quote_text(arena, "SELECT * FROM (%s) WHERE %s", rows,
                            bergy_text_join(arena, tests.items, tests.count, " AND "));
}

const char *bergy_screening_render(const bergy_reference *reference, const char *rows)
{
    if (reference->is_probed)
        return bergy_screen_probe(reference->screen, rows);
    if (reference->kind == BERGY_REFERENCE_TABLE && reference->filter && reference->screen->filter)
        rows = skip_early(reference, rows);
    return bergy_screen_read(reference->screen, rows);
}

bool bergy_screening_applies(const bergy_query *query)
{
    for (size_t i = 0; i < query->references.count; i++) {
        const bergy_reference *reference = &query->references.items[i];
        if (reference->screen || (reference->kind == BERGY_REFERENCE_VIEW &&
                                  bergy_screening_applies(reference->view_query)))
            return true;
    }
    return false;
}

bergy_status bergy_screening_define_caller(const bergy_draft *draft, bergy_statement *statement,
                                           bergy_error *err)
{
    static const char *const users[] = {"current_user", "session_user"};
    bergy_arena *arena = statement->arena;
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    for (size_t i = 0; i < BERGY_COUNT(users); i++) {
        if (!bergy_draft_has_word(draft, users[i]))
            continue;
        const char *sql = bergy_quote_text(arena, "CREATE OR REPLACE TEMP MACRO %I() AS %L",
                                           users[i], bergy_screen_user(statement));
        BERGY_TRY(bergy_engine_execute(engine, sql, err));
    }
    if (!bergy_draft_has_word(draft, "has_role"))
        return BERGY_OK;
    bergy_strings roles = bergy_screen_roles(statement);
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "CREATE OR REPLACE TEMP MACRO has_role(name) AS lower(name) IN (");
    for (size_t i = 0; i < roles.count; i++)
        bergy_quote(&sql, "%s%L", i ? ", " : "", roles.items[i]);
    bergy_quote(&sql, ")");
    return bergy_engine_execute(engine, bergy_buffer_text(&sql), err);
}
