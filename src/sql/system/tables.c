/* system.tables: every table that the caller may see, with what its metadata file says. */
#include "format/metadata.h"
#include "sql/system/table.h"

enum {
    COLUMN_FORMAT_VERSION = 2,
    COLUMN_LOCATION,
    COLUMN_UPDATED_AT,
    COLUMN_SNAPSHOTS,
    COLUMN_FIRST_TOTAL,
    COLUMN_ERROR = COLUMN_FIRST_TOTAL + 4,
    COLUMN_COUNT,
};

static const char *const TOTALS[COLUMN_ERROR - COLUMN_FIRST_TOTAL] = {
    "total-records",
    "total-data-files",
    "total-delete-files",
    "total-files-size",
};

/* Writers need not keep totals. */
static bergy_cell total_of(const bergy_json *summary, const char *key)
{
    const char *text = bergy_json_get_string(summary, key);
    int64_t total;
    return text && bergy_text_to_int64(&total, text) ? bergy_cell_optional(total)
                                                     : bergy_cell_null();
}

static void put_figures(bergy_cell *row, const bergy_metadata *table)
{
    const bergy_snapshot *snapshot = table->current_snapshot;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    row[COLUMN_FORMAT_VERSION] = bergy_cell_integer(table->format_version);
    row[COLUMN_LOCATION] = bergy_cell_text(table->location);
    row[COLUMN_UPDATED_AT] = bergy_system_time(table->last_updated_ms);
    row[COLUMN_SNAPSHOTS] = bergy_cell_integer((int64_t)table->snapshot_count);
    const bergy_json *summary = snapshot ? bergy_snapshot_summary(&scratch, snapshot) : NULL;
    for (size_t i = 0; i < BERGY_COUNT(TOTALS); i++)
        row[COLUMN_FIRST_TOTAL + i] =
            snapshot ? total_of(summary, TOTALS[i]) : bergy_cell_integer(0);
    bergy_arena_release(&scratch);
}

static bergy_status add_table(bergy_values *out, bergy_statement *statement,
                              const bergy_object *object, bergy_error *err)
{
    bergy_cell row[COLUMN_COUNT];
    const bergy_metadata *table;
    bool may_measure;
    bergy_system_start_row(row, COLUMN_COUNT, out->arena, object->name);
    BERGY_TRY(bergy_statement_check_cancelled(statement, err));
    BERGY_TRY(bergy_system_may_measure(&may_measure, statement, object, err));
    if (may_measure && bergy_txn_load_table(&table, statement->txn, object->name, err) == BERGY_OK)
        put_figures(row, table);
    else if (may_measure)
        row[COLUMN_ERROR] = bergy_cell_text(bergy_text_copy(out->arena, err->message));
    bergy_values_add(out, row);
    return BERGY_OK;
}

static bergy_status read_tables(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_objects tables;
    BERGY_TRY(bergy_txn_list_all(&tables, txn, (bergy_name){0}, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_access_filter(&tables, bergy_session_access(statement->session), txn, err));
    for (size_t i = 0; i < tables.count; i++)
        BERGY_TRY(add_table(out, statement, tables.items[i], err));
    return BERGY_OK;
}

const bergy_system_table bergy_system_tables = {
    "tables",
    read_tables,
    {
        {"table_name", BERGY_TYPE_STRING},
        {"name_parts", BERGY_TYPE_LIST},
        {"format_version", BERGY_TYPE_INT},
        {"location", BERGY_TYPE_STRING},
        {"updated_at", BERGY_TYPE_TIMESTAMPTZ},
        {"snapshots", BERGY_TYPE_LONG},
        {"record_count", BERGY_TYPE_LONG},
        {"data_files", BERGY_TYPE_LONG},
        {"delete_files", BERGY_TYPE_LONG},
        {"file_bytes", BERGY_TYPE_LONG},
        {"error", BERGY_TYPE_STRING},
    },
    .is_open = true,
};
