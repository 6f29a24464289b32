#include "engine/values.h"

#include "engine/native.h"
#include "engine/publication.h"
#include "engine/quote.h"

static const char *const not_published = "those rows are no longer there";

bergy_values *bergy_values_new(bergy_arena *arena, const bergy_field *columns, size_t count)
{
    bergy_values *values = BERGY_NEW(arena, bergy_values);
    values->arena = arena;
    values->columns = bergy_arena_copy(arena, columns, count * sizeof *columns);
    values->column_count = count;
    return values;
}

void bergy_values_add(bergy_values *values, const bergy_cell *cells)
{
    BERGY_PUSH(values->arena, &values->rows,
               bergy_arena_copy(values->arena, cells, values->column_count * sizeof *cells));
}

const char *bergy_values_sql(const bergy_values *values)
{
    bergy_buffer sql = {.arena = values->arena};
    for (size_t i = 0; i < values->column_count; i++)
        bergy_quote(&sql, "%s CAST(c%z AS %T) AS %I", i ? "," : "SELECT", i,
                    values->columns[i].type, values->columns[i].name);
    bergy_quote(&sql, " FROM bergy_values(%D)", bergy_publish(values->arena, "values", values));
    return bergy_buffer_text(&sql);
}

const char *bergy_values_files_sql(const bergy_values *values)
{
    return bergy_quote_text(values->arena, "bergy_files(%D)",
                            bergy_publish(values->arena, "values", values));
}

static void bind_values(duckdb_bind_info info)
{
    duckdb_value id = duckdb_bind_get_parameter(info, 0);
    const bergy_values *values =
        duckdb_is_null_value(id) ? NULL : bergy_published("values", duckdb_get_int64(id));
    duckdb_destroy_value(&id);
    if (!values) {
        duckdb_bind_set_error(info, not_published);
        return;
    }
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    for (size_t i = 0; i < values->column_count; i++) {
        duckdb_logical_type type = bergy_type_to_native(values->columns[i].type);
        duckdb_bind_add_result_column(info, bergy_text_format(&scratch, "c%zu", i), type);
        duckdb_destroy_logical_type(&type);
    }
    bergy_arena_release(&scratch);
    duckdb_bind_set_cardinality(info, values->rows.count, true);
    duckdb_bind_set_bind_data(info, (void *)values, NULL);
}

typedef struct cursor {
    size_t row;
    size_t columns[]; /* Those that the query uses. */
} cursor;

static void start_values(duckdb_init_info info)
{
    size_t count = duckdb_init_get_column_count(info);
    cursor *at = duckdb_malloc(sizeof *at + count * sizeof *at->columns);
    if (!at) {
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    at->row = 0;
    for (size_t i = 0; i < count; i++)
        at->columns[i] = duckdb_init_get_column_index(info, i);
    duckdb_init_set_init_data(info, at, duckdb_free);
}

static void read_values(duckdb_function_info info, duckdb_data_chunk output)
{
    const bergy_values *values = duckdb_function_get_bind_data(info);
    cursor *at = duckdb_function_get_init_data(info);
    size_t count = values->rows.count - at->row;
    if (count > duckdb_vector_size())
        count = duckdb_vector_size();
    for (size_t i = 0; i < duckdb_data_chunk_get_column_count(output); i++) {
        size_t column = at->columns[i];
        duckdb_vector vector = duckdb_data_chunk_get_vector(output, i);
        for (size_t row = 0; column < values->column_count && row < count; row++)
            bergy_vector_write(vector, row, values->columns[column].type,
                               &values->rows.items[at->row + row][column]);
    }
    at->row += count;
    duckdb_data_chunk_set_size(output, count);
}

/* A plain string would be a pattern: "g[1].parquet" would read "g1.parquet". */
static const bergy_type *file_list_type(bergy_arena *arena)
{
    bergy_field name = {.name = "filename", .type = bergy_type_of(BERGY_TYPE_STRING)};
    bergy_field file = {.name = "element",
                        .type = bergy_type_nested(arena, BERGY_TYPE_STRUCT, &name, 1)};
    return bergy_type_nested(arena, BERGY_TYPE_LIST, &file, 1);
}

static void list_files(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const int64_t *ids = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    for (size_t row = 0; row < duckdb_data_chunk_get_size(input); row++) {
        const bergy_values *values = bergy_published("values", ids[row]);
        if (!values || values->column_count != 1 ||
            values->columns[0].type->kind != BERGY_TYPE_STRING) {
            duckdb_scalar_function_set_error(info, not_published);
            break;
        }
        bergy_cell *files = BERGY_NEW_ARRAY(&scratch, bergy_cell, values->rows.count);
        for (size_t i = 0; i < values->rows.count; i++)
            files[i] = (bergy_cell){.items = values->rows.items[i], .count = 1};
        bergy_vector_write(output, row, file_list_type(&scratch),
                           &(bergy_cell){.items = files, .count = values->rows.count});
    }
    bergy_arena_release(&scratch);
}

static bool register_values(duckdb_connection connection, duckdb_logical_type id_type)
{
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "bergy_values");
    duckdb_table_function_add_parameter(function, id_type);
    duckdb_table_function_set_bind(function, bind_values);
    duckdb_table_function_set_init(function, start_values);
    duckdb_table_function_set_function(function, read_values);
    duckdb_table_function_supports_projection_pushdown(function, true);
    duckdb_state state = duckdb_register_table_function(connection, function);
    duckdb_destroy_table_function(&function);
    return state == DuckDBSuccess;
}

static bool register_files(duckdb_connection connection, duckdb_logical_type id_type)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    duckdb_logical_type list_type = bergy_type_to_native(file_list_type(&scratch));
    bergy_arena_release(&scratch);
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, "bergy_files");
    duckdb_scalar_function_add_parameter(function, id_type);
    duckdb_scalar_function_set_return_type(function, list_type);
    duckdb_scalar_function_set_function(function, list_files);
    duckdb_state state = duckdb_register_scalar_function(connection, function);
    duckdb_destroy_scalar_function(&function);
    duckdb_destroy_logical_type(&list_type);
    return state == DuckDBSuccess;
}

bool bergy_values_register(duckdb_connection connection)
{
    duckdb_logical_type id_type = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    bool done = register_values(connection, id_type) && register_files(connection, id_type);
    duckdb_destroy_logical_type(&id_type);
    return done;
}
