/* The source is joined to the target, and each WHEN clause is an action on the rows of that join.
 */
#include <inttypes.h>

#include "engine/quote.h"
#include "engine/source.h"
#include "sql/access/rule.h"
#include "sql/change/merge_scope.h"
#include "sql/change/statements.h"

typedef enum clause_kind {
    MATCHED,
    SOURCE_ONLY,
    TARGET_ONLY,
    CLAUSE_KINDS
} clause_kind;

static const char *const clause_starts[] = {"WHEN MATCHED THEN", "WHEN MATCHED AND",
                                            "WHEN NOT MATCHED", NULL};

typedef struct merge {
    bergy_arena *arena;
    bergy_parser *parser;
    bergy_row_change change;
    bergy_merge_source source;
    bergy_span on;
    const char *has_source; /* A column that is null where the join found no row of the source. */
    bool has_clause[CLAUSE_KINDS];
    bool is_exhausted[CLAUSE_KINDS]; /* A clause without a condition has taken all such rows. */
} merge;

static bergy_status set_scope(bergy_phrase *expression, merge *self, clause_kind kind,
                              bergy_error *err)
{
    if (kind == MATCHED)
        return BERGY_OK;
    return bergy_merge_scope(expression, &self->change, &self->source, kind == SOURCE_ONLY, err);
}

/* The star has just been taken. */
static bergy_status assign_by_name(bergy_action *action, merge *self, bergy_error *err)
{
    const bergy_type *row = self->change.metadata->schema->root;
    size_t star = self->parser->at - 1;
    for (size_t i = 0; i < row->field_count; i++) {
        const char *name = bergy_type_sql_field_name(self->arena, row, i);
        if (!self->source.alias) {
            bergy_error_set(err, BERGY_INVALID, "* needs a source that has an alias");
            return bergy_parser_locate(self->parser, star, err);
        }
        if (!bergy_merge_source_column(&self->source, name)) {
            bergy_error_set(err, BERGY_INVALID,
                            "* needs each column of the target, but the source has no \"%s\"",
                            name);
            return bergy_parser_locate(self->parser, star, err);
        }
        bergy_phrase value = {0};
        bergy_phrase_add_sql(&value, self->arena,
                             bergy_quote_text(self->arena, "%I.%I", self->source.alias, name));
        BERGY_TRY(bergy_row_change_assign(action, &self->change, &row->fields[i], value, err));
    }
    return BERGY_OK;
}

static bergy_status parse_update(bergy_action *action, merge *self, clause_kind kind,
                                 bergy_error *err)
{
    action->kind = BERGY_ACTION_UPDATE;
    BERGY_TRY(bergy_parser_expect(self->parser, "SET", err));
    if (kind == TARGET_ONLY && bergy_parser_peek(self->parser, "*"))
        return bergy_parser_fail(self->parser, err, BERGY_INVALID,
                                 "this clause has no row of the source, so it cannot use *");
    if (bergy_parser_accept(self->parser, "*"))
        return assign_by_name(action, self, err);
    BERGY_TRY(bergy_row_change_parse_set(action, &self->change, clause_starts, err));
    for (size_t i = 0; i < action->assignments.count; i++)
        BERGY_TRY(set_scope(&action->assignments.items[i].value, self, kind, err));
    return BERGY_OK;
}

typedef BERGY_VECTOR(const bergy_field *) field_list;

static bergy_status parse_columns(field_list *out, merge *self, bergy_error *err)
{
    const bergy_type *row = self->change.metadata->schema->root;
    if (!bergy_parser_accept(self->parser, "(")) {
        for (size_t i = 0; i < row->field_count; i++)
            BERGY_PUSH(self->arena, out, &row->fields[i]);
        return BERGY_OK;
    }
    do {
        size_t token = self->parser->at;
        const bergy_field *field;
        BERGY_TRY(bergy_row_change_parse_field(&field, &self->change, err));
        size_t index = 0;
        while (index < row->field_count && row->fields[index].id != field->id)
            index++;
        if (index == row->field_count) {
            bergy_error_set(err, BERGY_INVALID, "INSERT takes whole columns, not fields");
            return bergy_parser_locate(self->parser, token, err);
        }
        BERGY_PUSH(self->arena, out, field);
    } while (bergy_parser_accept(self->parser, ","));
    return bergy_parser_expect(self->parser, ")", err);
}

static bergy_status parse_values(bergy_action *action, merge *self, const field_list *columns,
                                 bergy_error *err)
{
    size_t token = self->parser->at;
    size_t count = 0;
    BERGY_TRY(bergy_parser_expect(self->parser, "VALUES", err));
    BERGY_TRY(bergy_parser_expect(self->parser, "(", err));
    do {
        bergy_phrase value = {0};
        BERGY_TRY(bergy_row_change_parse_value(&value, &self->change, NULL, err));
        BERGY_TRY(set_scope(&value, self, SOURCE_ONLY, err));
        if (count < columns->count)
            BERGY_TRY(
                bergy_row_change_assign(action, &self->change, columns->items[count], value, err));
        count++;
    } while (bergy_parser_accept(self->parser, ","));
    if (count != columns->count) {
        bergy_source_set_width_error(columns->count, count, err);
        return bergy_parser_locate(self->parser, token, err);
    }
    return bergy_parser_expect(self->parser, ")", err);
}

static bergy_status parse_insert(bergy_action *action, merge *self, bergy_error *err)
{
    action->kind = BERGY_ACTION_INSERT;
    if (bergy_parser_accept(self->parser, "*"))
        return assign_by_name(action, self, err);
    if (bergy_parser_accept(self->parser, "DEFAULT VALUES"))
        return BERGY_OK;
    field_list columns = {0};
    BERGY_TRY(parse_columns(&columns, self, err));
    return parse_values(action, self, &columns, err);
}

static bergy_status parse_action(bergy_action *action, merge *self, clause_kind kind,
                                 bergy_error *err)
{
    bergy_parser *parser = self->parser;
    action->kind = BERGY_ACTION_NOTHING;
    if (bergy_parser_accept(parser, "DO NOTHING"))
        return BERGY_OK;
    if (kind == SOURCE_ONLY)
        return bergy_parser_accept(parser, "INSERT")
                   ? parse_insert(action, self, err)
                   : bergy_parser_expected(parser, "INSERT or DO NOTHING", err);
    if (bergy_parser_accept(parser, "UPDATE"))
        return parse_update(action, self, kind, err);
    action->kind = BERGY_ACTION_DELETE;
    if (bergy_parser_accept(parser, "DELETE"))
        return BERGY_OK;
    return bergy_parser_expected(parser, "UPDATE, DELETE or DO NOTHING", err);
}

static bergy_status parse_kind(clause_kind *out, merge *self, bergy_error *err)
{
    bergy_parser *parser = self->parser;
    size_t token = parser->at;
    BERGY_TRY(bergy_parser_expect(parser, "WHEN", err));
    if (bergy_parser_accept(parser, "MATCHED"))
        *out = MATCHED;
    else if (bergy_parser_accept(parser, "NOT MATCHED BY SOURCE"))
        *out = TARGET_ONLY;
    else if (bergy_parser_accept(parser, "NOT MATCHED BY TARGET") ||
             bergy_parser_accept(parser, "NOT MATCHED"))
        *out = SOURCE_ONLY;
    else
        return bergy_parser_expected(parser, "MATCHED or NOT MATCHED", err);
    self->has_clause[*out] = true;
    if (!self->is_exhausted[*out])
        return BERGY_OK;
    bergy_error_set(err, BERGY_INVALID,
                    "this clause is never reached: an earlier one of its kind has no condition");
    return bergy_parser_locate(parser, token, err);
}

static const char *kind_sql(const merge *self, clause_kind kind)
{
    if (kind == SOURCE_ONLY)
        return bergy_quote_text(self->arena, "NOT (%s)", self->change.is_matched);
    return bergy_quote_text(self->arena, "(%s) AND %I IS %s", self->change.is_matched,
                            self->has_source, kind == MATCHED ? "NOT NULL" : "NULL");
}

/* Under CASE, unlike AND, the user's condition cannot fail on a row of another kind. */
static bergy_status parse_condition(bergy_phrase *out, merge *self, clause_kind kind,
                                    bergy_error *err)
{
    static const char *const stops[] = {"THEN UPDATE", "THEN DELETE", "THEN INSERT",
                                        "THEN DO NOTHING", NULL};
    if (!bergy_parser_accept(self->parser, "AND")) {
        self->is_exhausted[kind] = true;
        bergy_phrase_add_sql(out, self->arena, kind_sql(self, kind));
        return BERGY_OK;
    }
    bergy_span span;
    bergy_phrase condition = {0};
    BERGY_TRY(bergy_parser_expression(&span, self->parser, stops, err));
    bergy_phrase_add_span(&condition, span);
    BERGY_TRY(set_scope(&condition, self, kind, err));
    bergy_phrase_add_sql(
        out, self->arena,
        bergy_quote_text(self->arena, "CASE WHEN %s THEN (", kind_sql(self, kind)));
    bergy_phrase_add(out, self->arena, &condition);
    bergy_phrase_add_sql(out, self->arena, ") END");
    return BERGY_OK;
}

static bergy_status parse_clause(merge *self, bergy_error *err)
{
    clause_kind kind = MATCHED;
    bergy_action action = {0};
    BERGY_TRY(parse_kind(&kind, self, err));
    BERGY_TRY(parse_condition(&action.condition, self, kind, err));
    BERGY_TRY(bergy_parser_expect(self->parser, "THEN", err));
    BERGY_TRY(parse_action(&action, self, kind, err));
    BERGY_PUSH(self->arena, &self->change.actions, action);
    if (action.kind == BERGY_ACTION_UPDATE)
        self->change.allows_repeats = false;
    return BERGY_OK;
}

static bergy_status parse(merge *self, bergy_statement *statement, bergy_error *err)
{
    BERGY_TRY(bergy_row_change_open(&self->change, statement, "merge", "MERGE INTO", err));
    self->change.allows_repeats = true;
    self->has_source = bergy_text_format(self->arena, "%shas_source", self->change.prefix);
    BERGY_TRY(bergy_parser_expect(self->parser, "USING", err));
    BERGY_TRY(bergy_merge_source_open(&self->source, &self->change, err));
    BERGY_TRY(bergy_parser_expect(self->parser, "ON", err));
    BERGY_TRY(bergy_parser_expression(&self->on, self->parser, clause_starts, err));
    do {
        BERGY_TRY(parse_clause(self, err));
    } while (!bergy_parser_at_end(self->parser));
    return BERGY_OK;
}

static void join(merge *self)
{
    static const char *const joins[2][2] = {{"INNER", "RIGHT"}, {"LEFT", "FULL"}};
    bergy_phrase *from = &self->change.from;
    bergy_phrase_add(from, self->arena, &self->source.relation);
    bergy_phrase_add_sql(
        from, self->arena,
        bergy_quote_text(self->arena, "CROSS JOIN (SELECT true AS %I) %s JOIN", self->has_source,
                         joins[self->has_clause[SOURCE_ONLY]][self->has_clause[TARGET_ONLY]]));
    bergy_phrase_add_span(from, self->change.target);
    bergy_phrase_add_sql(from, self->arena, "ON (");
    bergy_phrase_add_span(from, self->on);
    bergy_phrase_add_sql(from, self->arena, ")");
}

static unsigned needs_of(const bergy_row_change *change)
{
    static const unsigned by_kind[] = {
        [BERGY_ACTION_DELETE] = BERGY_MAY_DELETE,
        [BERGY_ACTION_UPDATE] = BERGY_MAY_UPDATE,
        [BERGY_ACTION_INSERT] = BERGY_MAY_INSERT,
        [BERGY_ACTION_NOTHING] = 0,
    };
    unsigned needs = 0;
    for (size_t i = 0; i < change->actions.count; i++)
        needs |= by_kind[change->actions.items[i].kind];
    return needs;
}

bergy_status bergy_sql_merge(bergy_statement *statement, bergy_error *err)
{
    merge self = {statement->arena, statement->parser};
    BERGY_TRY(parse(&self, statement, err));
    BERGY_TRY(bergy_rule_require(statement, self.change.table.table, needs_of(&self.change), err));
    /* A BY SOURCE clause is about the very rows that the keys would skip. */
    if (!self.has_clause[TARGET_ONLY])
        BERGY_TRY(bergy_merge_source_prune(&self.source, &self.change, self.on, err));
    join(&self);
    BERGY_TRY(bergy_row_change_run(&self.change, err));
    bergy_merge_source_release(&self.source, &self.change);
    int64_t inserted = self.change.inserted_count;
    bergy_statement_count_rows(statement,
                               inserted + self.change.updated_count + self.change.deleted_count);
    bergy_statement_report(
        statement, "%" PRId64 " row%s inserted, %" PRId64 " updated, %" PRId64 " deleted", inserted,
        inserted == 1 ? "" : "s", self.change.updated_count, self.change.deleted_count);
    return BERGY_OK;
}
