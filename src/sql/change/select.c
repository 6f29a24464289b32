/*
 * One CASE gives a struct of the action's number and its values, with nulls for those of the other
 * actions. So a condition is evaluated once, a value only for its own rows, and no value passes
 * through the type of another.
 */
#include "sql/change/select.h"

#include "engine/quote.h"
#include "engine/scan.h"

static void list_effects(bergy_changes *changes, const bergy_row_change *change)
{
    bergy_arena *arena = change->statement->arena;
    changes->effect_count = change->actions.count;
    changes->effects = BERGY_NEW_ARRAY(arena, bergy_effect, change->actions.count);
    size_t members = 0;
    for (size_t i = 0; i < change->actions.count; i++) {
        const bergy_action *action = &change->actions.items[i];
        bergy_effect *effect = &changes->effects[i];
        bool updates = action->kind == BERGY_ACTION_UPDATE;
        effect->removes = updates || action->kind == BERGY_ACTION_DELETE;
        effect->adds = updates || action->kind == BERGY_ACTION_INSERT;
        changes->has_idle_rows |=
            action->condition.count > 0 || action->kind == BERGY_ACTION_NOTHING;
        for (size_t a = 0; a < action->assignments.count; a++) {
            const bergy_assignment *given = &action->assignments.items[a];
            BERGY_PUSH(arena, &effect->values,
                       (bergy_new_value){given->field->id, given->value.count ? ++members : 0});
        }
    }
}

static void add_operand(bergy_phrase *out, bergy_arena *arena, const bergy_phrase *operand)
{
    bergy_phrase_add_sql(out, arena, "(");
    bergy_phrase_add(out, arena, operand);
    bergy_phrase_add_sql(out, arena, ")");
}

static void add_outcome(bergy_phrase *out, const bergy_row_change *change,
                        const bergy_changes *changes, size_t taken)
{
    bergy_arena *arena = change->statement->arena;
    bool is_idle = change->actions.items[taken].kind == BERGY_ACTION_NOTHING;
    bergy_phrase_add_sql(out, arena, "struct_pack(effect :=");
    bergy_phrase_add_sql(out, arena,
                         is_idle ? "CAST(NULL AS INTEGER)" : bergy_quote_text(arena, "%z", taken));
    for (size_t i = 0; i < changes->effect_count; i++) {
        for (size_t v = 0; v < changes->effects[i].values.count; v++) {
            size_t member = changes->effects[i].values.items[v].member;
            if (member == 0)
                continue;
            bergy_phrase_add_sql(out, arena, bergy_quote_text(arena, ", value%z :=", member));
            if (i == taken)
                add_operand(out, arena, &change->actions.items[i].assignments.items[v].value);
            else
                bergy_phrase_add_sql(out, arena, "NULL");
        }
    }
    bergy_phrase_add_sql(out, arena, ")");
}

static void add_choice(bergy_phrase *out, const bergy_row_change *change,
                       const bergy_changes *changes)
{
    bergy_arena *arena = change->statement->arena;
    if (change->actions.count == 1 && !changes->has_idle_rows) {
        add_outcome(out, change, changes, 0);
        return;
    }
    bergy_phrase_add_sql(out, arena, "CASE");
    for (size_t i = 0; i < change->actions.count; i++) {
        const bergy_phrase *condition = &change->actions.items[i].condition;
        bergy_phrase_add_sql(out, arena, condition->count ? "WHEN" : "WHEN true");
        if (condition->count)
            add_operand(out, arena, condition);
        bergy_phrase_add_sql(out, arena, "THEN");
        add_outcome(out, change, changes, i);
    }
    bergy_phrase_add_sql(out, arena, "END");
}

/* Another table of the query may go by the same last name, so use the name as it was spelt. */
static const char *qualifier_of(const bergy_row_change *change)
{
    bergy_parser cursor = *change->target.parser;
    cursor.at = change->target.first;
    bergy_name name;
    bergy_error ignored; /* It has been parsed before. */
    bergy_parser_name(&name, &cursor, &ignored);
    if (cursor.at < change->target.end)
        return bergy_quote_text(cursor.arena, "%I", change->alias);
    return bergy_span_text((bergy_span){change->target.parser, change->target.first, cursor.at});
}

bergy_span bergy_row_change_select(bergy_changes *changes, const bergy_row_change *change)
{
    bergy_arena *arena = change->statement->arena;
    const bergy_type *row = change->metadata->schema->root;
    list_effects(changes, change);
    bool updates = false;
    for (size_t i = 0; i < change->actions.count; i++)
        updates |= change->actions.items[i].kind == BERGY_ACTION_UPDATE;

    bergy_buffer start = {.arena = arena};
    bergy_quote(&start, "SELECT %s%s, %s%s, ", change->prefix,
                bergy_scan_column_name(BERGY_SCAN_TASK), change->prefix,
                bergy_scan_column_name(BERGY_SCAN_POS));
    if (updates && change->metadata->format_version >= 3)
        bergy_quote(&start, "%s%s,", change->prefix, bergy_scan_column_name(BERGY_SCAN_ROW_ID));
    else
        bergy_quote(&start, "CAST(NULL AS BIGINT),");
    bergy_buffer old = {.arena = arena};
    const char *qualifier = qualifier_of(change);
    for (size_t i = 0; updates && i < row->field_count; i++)
        bergy_quote(&old, ", %s.%I", qualifier, bergy_type_sql_field_name(arena, row, i));
    bergy_quote(&old, " FROM");

    bergy_phrase query = {0};
    bergy_phrase_add_span(&query, change->with);
    bergy_phrase_add_sql(&query, arena, bergy_buffer_text(&start));
    add_choice(&query, change, changes);
    bergy_phrase_add_sql(&query, arena, bergy_buffer_text(&old));
    bergy_phrase_add(&query, arena, &change->from);
    return bergy_phrase_span(&query, change->statement->parser);
}
