#include "sql/change/merge_keys.h"

#include "sql/query/draft.h"

typedef struct search {
    bergy_merge_keys *keys;
    const bergy_row_change *change;
    const bergy_merge_source *source;
    bergy_draft draft;
} search;

const bergy_field *bergy_merge_target_column(const bergy_row_change *change, const char *name)
{
    const bergy_type *row = change->metadata->schema->root;
    for (size_t i = 0; i < row->field_count; i++)
        if (bergy_text_equal_folded(bergy_type_sql_field_name(change->statement->arena, row, i),
                                    name))
            return &row->fields[i];
    return NULL;
}

/* Take "column" or "alias.column" as the side of `key` that it belongs to. */
static void read_operand(bergy_merge_key *key, const search *self, bergy_parser *cursor)
{
    bergy_name name;
    bergy_error ignored;
    bool is_bare = bergy_parser_token(cursor, 0).kind == BERGY_TOKEN_WORD;
    bool is_keyword = bergy_parser_peek_any(
        cursor, (const char *const[]){"TRUE", "FALSE", "NULL", "NOT", "DEFAULT", NULL});
    if ((is_bare && is_keyword) || bergy_parser_name(&name, cursor, &ignored) != BERGY_OK ||
        name.count > 2)
        return;
    const bergy_field *field = bergy_merge_target_column(self->change, bergy_name_last(name));
    const bergy_column *column = bergy_merge_source_column(self->source, bergy_name_last(name));
    if (name.count == 2 && !bergy_text_equal_folded(name.parts[0], self->change->alias))
        field = NULL;
    if (name.count == 2 && !bergy_text_equal_folded(name.parts[0], self->source->alias))
        column = NULL;
    if (field && !column)
        key->field = field;
    if (column && !field)
        key->column = column;
}

static bool is_exact_number(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_LONG ||
           type->kind == BERGY_TYPE_DECIMAL;
}

static bool compares_exactly(const bergy_merge_key *key, bergy_arena *arena)
{
    const bergy_type *target = key->field->type;
    const bergy_type *source = key->column->type;
    if (!source || bergy_type_is_nested(target) || target->kind == BERGY_TYPE_VARIANT)
        return false;
    if (is_exact_number(target) && is_exact_number(source))
        return target->kind != BERGY_TYPE_DECIMAL || source->kind != BERGY_TYPE_DECIMAL ||
               target->scale == source->scale;
    return bergy_text_equal(key->column->sql_type, bergy_column_of(arena, "", target).sql_type) &&
           source->kind == target->kind;
}

static void read_equality(search *self, size_t first, size_t end)
{
    bergy_arena *arena = self->draft.parser.arena;
    bergy_parser cursor = bergy_draft_cursor(&self->draft, first);
    bergy_merge_key key = {0};
    read_operand(&key, self, &cursor);
    key.matches_null = bergy_parser_accept(&cursor, "IS NOT DISTINCT FROM");
    if (!key.matches_null && !bergy_parser_accept(&cursor, "= =") &&
        !bergy_parser_accept(&cursor, "="))
        return;
    read_operand(&key, self, &cursor);
    if (cursor.at == end && key.field && key.column && compares_exactly(&key, arena))
        BERGY_PUSH(arena, self->keys, key);
}

/* The next `keyword` that is an operator of this expression and not part of another, or `end`. */
static size_t find_operator(const bergy_draft *draft, size_t at, size_t end, const char *keyword)
{
    size_t open_cases = 0;
    size_t open_betweens = 0;
    for (; at < end; at = bergy_draft_skip(draft, at)) {
        if (bergy_draft_is(draft, at - 1, "."))
            continue;
        if (bergy_draft_is(draft, at, "CASE"))
            open_cases++;
        else if (open_cases > 0)
            open_cases -= bergy_draft_is(draft, at, "END");
        else if (bergy_draft_is(draft, at, "BETWEEN"))
            open_betweens++;
        else if (open_betweens > 0 && bergy_draft_is(draft, at, "AND"))
            open_betweens--;
        else if (bergy_draft_is(draft, at, keyword))
            return at;
    }
    return end;
}

static void read_conjunction(search *self, size_t first, size_t end)
{
    const bergy_draft *draft = &self->draft;
    if (bergy_draft_at_query(draft, first) || find_operator(draft, first, end, "OR") < end)
        return;
    while (first < end) {
        size_t last = find_operator(draft, first, end, "AND");
        if (bergy_draft_is(draft, first, "(") && bergy_draft_skip(draft, first) == last)
            read_conjunction(self, first + 1, last - 1);
        else
            read_equality(self, first, last);
        first = last + 1;
    }
}

bergy_status bergy_merge_keys_find(bergy_merge_keys *out, const bergy_row_change *change,
                                   const bergy_merge_source *source, bergy_span on,
                                   bergy_error *err)
{
    search self = {out, change, source};
    *out = (bergy_merge_keys){0};
    BERGY_TRY(bergy_draft_open(&self.draft, change->statement->arena, on, err));
    read_conjunction(&self, 0, self.draft.parser.count);
    return BERGY_OK;
}
