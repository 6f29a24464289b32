#include "engine/changes.h"

#include <inttypes.h>

#include "base/system.h"
#include "engine/conform.h"
#include "engine/quote.h"
#include "engine/scan/live.h"

enum {
    STRUCT_COLUMN = 3,
};

#define EFFECT_SQL "struct_extract_at(outcome, 1)"

/* The new row of one effect. */
typedef struct row_builder {
    bergy_arena *arena;
    const bergy_effect *effect;
    const bergy_native_type *members;
} row_builder;

static bergy_status print_field(const char **out, const row_builder *row, const bergy_field *field,
                                const char *old, bergy_error *err);

static bergy_status print_struct(const char **out, const row_builder *row, const bergy_type *type,
                                 const char *old, bergy_error *err)
{
    bergy_buffer sql = {.arena = row->arena};
    for (size_t i = 0; i < type->field_count; i++) {
        const char *part =
            old ? bergy_quote_text(row->arena, "struct_extract_at(%s, %z)", old, i + 1) : NULL;
        BERGY_TRY(print_field(&part, row, &type->fields[i], part, err));
        bergy_quote(&sql, "%s%I := %s", i ? ", " : "",
                    bergy_type_sql_field_name(row->arena, type, i), part);
    }
    *out = bergy_quote_text(row->arena, "struct_pack(%s)", bergy_buffer_text(&sql));
    return BERGY_OK;
}

/* `old` is the value to keep, or NULL in an inserted row. */
static bergy_status print_field(const char **out, const row_builder *row, const bergy_field *field,
                                const char *old, bergy_error *err)
{
    for (size_t i = 0; i < row->effect->values.count; i++) {
        bergy_new_value value = row->effect->values.items[i];
        if (bergy_type_field(field->type, value.field_id))
            return print_struct(out, row, field->type, old, err);
        if (value.field_id != field->id)
            continue;
        if (value.member == 0)
            return bergy_conform_default(out, row->arena, field, err);
        const char *given =
            bergy_quote_text(row->arena, "struct_extract_at(outcome, %z)", value.member + 1);
        return bergy_conform_cast(out, row->arena, given,
                                  row->members->children.items[value.member], field, err);
    }
    *out = old;
    return old ? BERGY_OK : bergy_conform_default(out, row->arena, field, err);
}

static bergy_status print_column(bergy_buffer *out, const bergy_changes *changes,
                                 const bergy_native_type *members, size_t column, bergy_error *err)
{
    const char *old = bergy_quote_text(out->arena, "old%z", column);
    BERGY_VECTOR(const char *) values = {0};
    bergy_buffer cases = {.arena = out->arena};
    for (size_t i = 0; i < changes->effect_count; i++) {
        const bergy_effect *effect = &changes->effects[i];
        const char *value;
        if (!effect->adds)
            continue;
        BERGY_TRY(print_field(&value, &(row_builder){out->arena, effect, members},
                              &changes->schema->root->fields[column], effect->removes ? old : NULL,
                              err));
        bergy_quote(&cases, " WHEN %z THEN %s", i, value);
        BERGY_PUSH(out->arena, &values, value);
    }
    if (values.count > 0 && changes->effect_count == 1)
        bergy_quote(out, ", %s AS c%z", values.items[0], column);
    else if (values.count > 0)
        bergy_quote(out, ", CASE " EFFECT_SQL "%s END AS c%z", bergy_buffer_text(&cases), column);
    return BERGY_OK;
}

/*
 * DuckDB would move a plain filter below the query's joins, and with it the new values, which may
 * fail for rows that the join drops.
 */
static bergy_status print_from(bergy_buffer *out, const bergy_changes *changes, size_t width,
                               bergy_error *err)
{
    const char *fence = "true";
    if (changes->has_idle_rows)
        BERGY_TRY(bergy_live_fence(&fence, changes->engine, err));
    bergy_quote(out, " FROM (SELECT *, %s AS fence FROM (%s\n) AS given(task, pos, row_id, outcome",
                fence, changes->query);
    for (size_t i = STRUCT_COLUMN + 1; i < width; i++)
        bergy_quote(out, ", old%z", i - STRUCT_COLUMN - 1);
    bergy_quote(out, "))");
    if (changes->has_idle_rows)
        bergy_quote(out, " WHERE CASE WHEN fence THEN " EFFECT_SQL " END IS NOT NULL");
    return BERGY_OK;
}

/* A user's COLUMNS(...) can make a query wider than this. */
static size_t width_of(const bergy_changes *changes)
{
    for (size_t i = 0; i < changes->effect_count; i++) {
        if (changes->effects[i].removes && changes->effects[i].adds)
            return STRUCT_COLUMN + 1 + changes->schema->root->field_count;
    }
    return STRUCT_COLUMN + 1;
}

static bergy_status fill_table(bergy_changes *changes, bergy_arena *arena, bergy_error *err)
{
    const bergy_native_type *given;
    BERGY_TRY(bergy_native_type_of_query(&given, arena, changes->engine, changes->query, err));
    if (given->children.count != width_of(changes))
        return bergy_fail(err, BERGY_INVALID, "each expression must give one value");
    const char *name = bergy_text_format(arena, "changes_%" PRId64, bergy_random_id());
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql,
                "CREATE TEMP TABLE %I AS SELECT CAST(" EFFECT_SQL " AS BIGINT) AS effect, "
                "task, pos, row_id",
                name);
    for (size_t i = 0; i < changes->schema->root->field_count; i++)
        BERGY_TRY(print_column(&sql, changes, given->children.items[STRUCT_COLUMN], i, err));
    BERGY_TRY(print_from(&sql, changes, given->children.count, err));
    changes->table = name;
    return bergy_engine_execute(changes->engine, bergy_buffer_text(&sql), err);
}

static const int64_t *integers_of(duckdb_data_chunk chunk, size_t column)
{
    return duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, column));
}

static bergy_status read_chunk(bergy_changes *changes, bergy_arena *arena, duckdb_data_chunk chunk,
                               bergy_error *err)
{
    const int64_t *effects = integers_of(chunk, 0);
    const int64_t *tasks = integers_of(chunk, 1);
    const int64_t *positions = integers_of(chunk, 2);
    size_t count = duckdb_data_chunk_get_size(chunk);
    for (size_t row = 0; row < count; row++) {
        bergy_effect *effect = &changes->effects[effects[row]];
        if (!effect->removes) {
            effect->row_count++;
            continue;
        }
        if ((uint64_t)tasks[row] >= changes->task_count)
            return bergy_fail(err, BERGY_INVALID, "a row to change is not one of the target's");
        bergy_bitmap **removed = &changes->removed[tasks[row]];
        if (!*removed)
            *removed = bergy_bitmap_new(arena);
        bool is_repeat = bergy_bitmap_contains(*removed, positions[row]);
        if (is_repeat && !changes->allows_repeats)
            return bergy_fail(err, BERGY_INVALID,
                              "a row of the target is matched by more than one row of the source");
        bergy_bitmap_add(*removed, positions[row]);
        effect->row_count += !is_repeat;
    }
    return BERGY_OK;
}

bergy_status bergy_changes_stage(bergy_changes *changes, bergy_arena *arena, bergy_error *err)
{
    changes->removed = BERGY_NEW_ARRAY(arena, bergy_bitmap *, changes->task_count);
    BERGY_TRY(fill_table(changes, arena, err));
    const char *sql = bergy_quote_text(arena, "SELECT effect, coalesce(task, -1), pos FROM temp.%I",
                                       changes->table);
    bergy_rows *rows;
    BERGY_TRY(bergy_engine_query(&rows, changes->engine, sql, err));
    duckdb_data_chunk chunk;
    bergy_status status;
    while ((status = bergy_rows_next_chunk(&chunk, rows, err)) == BERGY_OK && chunk) {
        status = read_chunk(changes, arena, chunk, err);
        if (status != BERGY_OK)
            break;
    }
    bergy_rows_free(rows);
    return status;
}

const char *bergy_changes_added_sql(const bergy_changes *changes, bergy_arena *arena, bool lineage)
{
    bergy_buffer adding = {.arena = arena};
    bergy_buffer row_ids = {.arena = arena};
    for (size_t i = 0; i < changes->effect_count; i++) {
        const bergy_effect *effect = &changes->effects[i];
        if (!effect->adds || effect->row_count == 0)
            continue;
        bergy_quote(&adding, "%s%z", adding.size ? ", " : "", i);
        bergy_quote(&row_ids, " WHEN %z THEN %s", i, effect->removes ? "row_id" : "NULL");
    }
    if (adding.size == 0)
        return NULL;
    bergy_buffer sql = {.arena = arena};
    for (size_t i = 0; i < changes->schema->root->field_count; i++)
        bergy_quote(&sql, "%s c%z", i ? "," : "SELECT", i);
    /* A null stands for what the commit will hand out. */
    if (lineage)
        bergy_quote(&sql, ", CAST(CASE effect%s END AS BIGINT), CAST(NULL AS BIGINT)",
                    bergy_buffer_text(&row_ids));
    bergy_quote(&sql, " FROM temp.%I WHERE effect IN (%s)", changes->table,
                bergy_buffer_text(&adding));
    return bergy_buffer_text(&sql);
}

void bergy_changes_drop(bergy_changes *changes)
{
    if (!changes->table)
        return;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_error ignored; /* The table goes with the engine at the latest. */
    bergy_engine_restore(changes->engine,
                         bergy_quote_text(&scratch, "DROP TABLE IF EXISTS temp.%I", changes->table),
                         &ignored);
    bergy_arena_release(&scratch);
    changes->table = NULL;
}
