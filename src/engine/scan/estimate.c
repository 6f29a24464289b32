/*
 * DuckDB takes a read_parquet() that has a `schema` for one row, whatever its explicit_cardinality.
 * A union with an empty relation corrects that, and filters, join filters and projections still
 * reach the files.
 */
#include "engine/scan/estimate.h"

#include "engine/native.h"
#include "engine/quote.h"
#include "engine/scan/file_function.h"

#define FUNCTION "bergy_estimate"
#define COLUMN "absent"

const char *bergy_estimate_from(bergy_arena *arena, uint64_t count)
{
    return bergy_quote_text(arena, FUNCTION "(%D)", count > INT64_MAX ? INT64_MAX : (int64_t)count);
}

const char *bergy_estimate_column(bergy_arena *arena, const bergy_type *type)
{
    return bergy_quote_text(arena, "CAST(" COLUMN " AS %T)", type);
}

static void bind_estimate(duckdb_bind_info info)
{
    duckdb_value count = duckdb_bind_get_parameter(info, 0);
    int64_t rows = duckdb_is_null_value(count) ? 0 : duckdb_get_int64(count);
    duckdb_destroy_value(&count);
    duckdb_bind_set_cardinality(info, rows > 0 ? (idx_t)rows : 0, false);
    duckdb_logical_type type = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_bind_add_result_column(info, COLUMN, type);
    duckdb_destroy_logical_type(&type);
}

static void start_nothing(duckdb_init_info info)
{
    (void)info;
}

static void read_nothing(duckdb_function_info info, duckdb_data_chunk output)
{
    (void)info;
    duckdb_data_chunk_set_size(output, 0);
}

bool bergy_estimate_register(duckdb_connection connection)
{
    const bergy_file_function function = {FUNCTION, bind_estimate, start_nothing, start_nothing,
                                          read_nothing};
    return bergy_file_function_register(connection, &function);
}
