#include "engine/scan/file_function.h"

#include "engine/publication.h"

bool bergy_file_function_register(duckdb_connection connection, const bergy_file_function *function)
{
    duckdb_logical_type id_type = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_table_function native = duckdb_create_table_function();
    duckdb_table_function_set_name(native, function->name);
    duckdb_table_function_add_parameter(native, id_type);
    duckdb_table_function_set_bind(native, function->bind);
    duckdb_table_function_set_init(native, function->start_run);
    duckdb_table_function_set_local_init(native, function->start_thread);
    duckdb_table_function_set_function(native, function->read);
    duckdb_table_function_supports_projection_pushdown(native, true);
    duckdb_state state = duckdb_register_table_function(connection, native);
    duckdb_destroy_table_function(&native);
    duckdb_destroy_logical_type(&id_type);
    return state == DuckDBSuccess;
}

const void *bergy_bind_published(duckdb_bind_info info, const char *kind)
{
    duckdb_value id = duckdb_bind_get_parameter(info, 0);
    const void *object =
        duckdb_is_null_value(id) ? NULL : bergy_published(kind, duckdb_get_int64(id));
    duckdb_destroy_value(&id);
    if (object)
        duckdb_bind_set_bind_data(info, (void *)object, NULL);
    else
        duckdb_bind_set_error(info, "those files are no longer there");
    return object;
}
