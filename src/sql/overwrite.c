#include "sql/overwrite.h"

#include "engine/writer.h"
#include "format/expression.h"
#include "sql/query.h"
#include "sql/session_state.h"
#include "sql/write.h"
#include "table/delta.h"

static bergy_status read_literal(bergy_literal *out, bergy_arena *arena, bergy_engine *engine,
                                 const char *sql, bergy_error *err)
{
    bergy_rows *rows;
    bool found;
    BERGY_TRY(bergy_engine_query(&rows, engine, sql, err));
    bergy_status status = bergy_rows_next(&found, rows, err);
    if (status == BERGY_OK)
        out->value = bergy_rows_cell(arena, rows, 0).value;
    bergy_rows_free(rows);
    return status;
}

/* The constant is cast as the writer casts it, so that the filter meets the new rows. */
static bergy_status match_constant(const bergy_expression **out, bergy_arena *arena,
                                   bergy_engine *engine, const bergy_schema *schema,
                                   const bergy_constant *constant, bergy_error *err)
{
    size_t index;
    BERGY_TRY(bergy_source_find_column(&index, arena, schema->root, constant->column, err));
    bergy_field field = schema->root->fields[index];
    bergy_constant renamed = {field.name, constant->text};
    bergy_source source = {.constants = &renamed, .constant_count = 1, .row_count = 1};
    bergy_literal literal = {field.type};
    const char *sql;
    BERGY_TRY(bergy_source_sql(&sql, arena, engine, &source,
                               bergy_type_nested(arena, BERGY_TYPE_STRUCT, &field, 1), err));
    BERGY_TRY(read_literal(&literal, arena, engine, sql, err));
    bool is_null = literal.value.is_null;
    const bergy_expression *predicate =
        bergy_expression_predicate(arena, BERGY_LOGIC_SQL, is_null ? BERGY_OP_IS_NULL : BERGY_OP_EQ,
                                   (bergy_term){.field_id = field.id}, &literal, is_null ? 0 : 1);
    return bergy_expression_bind(out, arena, predicate, schema, err);
}

static bergy_status match_constants(const bergy_expression **out, bergy_arena *arena,
                                    bergy_engine *engine, const bergy_schema *schema,
                                    const bergy_source *source, bergy_error *err)
{
    *out = bergy_expression_constant(true);
    for (size_t i = 0; i < source->constant_count; i++) {
        const bergy_expression *match;
        BERGY_TRY(match_constant(&match, arena, engine, schema, &source->constants[i], err));
        *out = bergy_expression_and(arena, *out, match);
    }
    return BERGY_OK;
}

bergy_status bergy_overwrite(int64_t *row_count, bergy_statement *statement,
                             const bergy_target *target, const bergy_source *source,
                             bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_arena *arena = bergy_txn_arena(txn);
    const bergy_metadata *metadata = target->metadata;
    bergy_delta_options change = {
        .branch = target->branch,
        .summary = target->summary,
        .is_strict = bergy_session_in_transaction(statement->session),
        .read_filter = bergy_query_rows_read(statement, target->table, metadata->schema),
        .overwrites_partitions = statement->session->overwrites_dynamically,
    };
    bergy_engine *engine;
    BERGY_TRY(bergy_write_screen(&source, statement, target, true, err));
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    if (!change.overwrites_partitions)
        BERGY_TRY(match_constants(&change.overwrite_filter, arena, engine, metadata->schema, source,
                                  err));

    bergy_write_target layout = bergy_write_target_of(bergy_txn_io(txn), metadata);
    BERGY_TRY(bergy_engine_write(&change.added, arena, engine, &layout, source, err));
    *row_count = 0;
    for (size_t i = 0; i < change.added.count; i++)
        *row_count += change.added.items[i].record_count;
    if (change.overwrites_partitions && change.added.count == 0)
        return BERGY_OK;

    bergy_delta *delta = bergy_delta_new(arena, layout.io, metadata, &change);
    bergy_txn_on_finish(txn, bergy_delta_finish, delta);
    return bergy_txn_change_table(txn, target->table, bergy_delta_apply, delta, err);
}
