#include "sql/load/load.h"

#include <inttypes.h>

#include "engine/quote.h"
#include "sql/load/scan.h"
#include "sql/load/table.h"
#include "sql/refs/switch.h"
#include "sql/write.h"

typedef struct loader {
    bergy_statement *statement;
    bergy_load_file *files;
    size_t file_count;
    bergy_load_table table;
    bergy_target target;
    BERGY_VECTOR(const bergy_field *) filled; /* The columns that some file has. */
    bergy_strings filled_names;
} loader;

static const bergy_load_column *column_for(const bergy_load_file *file, const bergy_field *target)
{
    for (size_t i = 0; i < file->columns.count; i++) {
        if (file->columns.items[i].target == target)
            return &file->columns.items[i];
    }
    return NULL;
}

static bool has_rows(const bergy_load_file *file)
{
    return file->is_parquet || file->row_count > 0;
}

static bergy_status account_for(loader *self, const bergy_field *field, bergy_error *err)
{
    bergy_arena *arena = self->statement->arena;
    const bergy_load_file *lacking = NULL;
    bool is_filled = false;

    for (size_t i = 0; i < self->file_count; i++) {
        if (column_for(&self->files[i], field))
            is_filled = true;
        else if (has_rows(&self->files[i]))
            lacking = &self->files[i];
    }
    if (is_filled) {
        BERGY_PUSH(arena, &self->filled, field);
        BERGY_PUSH(arena, &self->filled_names, field->name);
    }
    if (!lacking)
        return BERGY_OK;
    if (field->required && !field->write_default)
        return bergy_fail(err, BERGY_INVALID,
                          "%s: there is no column \"%s\", which the table requires", lacking->name,
                          field->name);
    if (field->write_default && is_filled)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "%s: to give column \"%s\" its default, load this file apart from those "
                          "that have the column",
                          lacking->name, field->name);
    bergy_load_file_note(lacking, arena, "there is no column \"%s\", so it gets %s", field->name,
                         field->write_default ? "its default" : "NULL");
    return BERGY_OK;
}

static bool is_stored_alike(const loader *self, const bergy_load_column *column)
{
    for (size_t i = 0; i < self->file_count; i++) {
        const bergy_load_column *other = column_for(&self->files[i], column->target);
        if (other && !bergy_text_equal(other->stored.sql_type, column->stored.sql_type))
            return false;
    }
    return true;
}

/* The writer checks what it casts, but a union would first cast its branches unchecked. */
static bergy_status print_value(bergy_buffer *out, const loader *self, const bergy_load_file *file,
                                const bergy_load_column *column, bergy_error *err)
{
    size_t index = (size_t)(column - file->columns.items);
    const bergy_type *type = column->target->type;
    const bergy_type *stored = column->stored.type;

    if (self->file_count == 1 || (file->is_parquet && is_stored_alike(self, column)))
        return bergy_load_scan_value(out, file, index, err);
    if (file->is_parquet &&
        !(stored &&
          (stored->kind == BERGY_TYPE_UNKNOWN || bergy_type_promotes(stored, type, 2) ||
           bergy_text_equal(bergy_type_sql(out->arena, stored), bergy_type_sql(out->arena, type)))))
        return bergy_fail(
            err, BERGY_INVALID,
            "column \"%s\" is %s, unlike in the other files; load this file on its own",
            column->name, column->stored.sql_type);
    bergy_quote(out, "CAST(");
    BERGY_TRY(bergy_load_scan_value(out, file, index, err));
    bergy_quote(out, " AS %T)", type);
    return BERGY_OK;
}

static bergy_status print_select(bergy_buffer *out, const loader *self, const bergy_load_file *file,
                                 bergy_error *err)
{
    bergy_quote(out, "%sSELECT ", out->size > 0 ? " UNION ALL " : "");
    for (size_t i = 0; i < self->filled.count; i++) {
        const bergy_load_column *column = column_for(file, self->filled.items[i]);
        if (column)
            BERGY_TRY(print_value(out, self, file, column, err));
        else
            bergy_quote(out, "NULL");
        bergy_quote(out, " AS v%z%s", i, i + 1 < self->filled.count ? ", " : " FROM ");
    }
    return bergy_load_scan(out, file, self->statement, err);
}

static bergy_status append_rows(int64_t *row_count, loader *self, bergy_error *err)
{
    bergy_buffer sql = {.arena = self->statement->arena};
    int64_t surveyed = 0;
    bool has_parquet = false;

    for (size_t i = 0; i < self->table.columns->field_count; i++)
        BERGY_TRY(account_for(self, &self->table.columns->fields[i], err));
    for (const bergy_load_file *file = self->files; file < self->files + self->file_count; file++) {
        if (!has_rows(file))
            continue;
        if (self->filled.count == 0)
            return bergy_fail(err, BERGY_INVALID, "%s: there is no column to load", file->name);
        if (print_select(&sql, self, file, err) != BERGY_OK)
            return bergy_wrap(err, "%s", file->name);
        surveyed += file->row_count;
        has_parquet |= file->is_parquet;
    }
    if (sql.size == 0)
        return BERGY_OK;
    bergy_source source = {bergy_buffer_text(&sql), self->filled_names.items, self->filled.count};
    if (bergy_write_append(row_count, self->statement, &self->target, &source, err) != BERGY_OK)
        return self->file_count == 1 ? bergy_wrap(err, "%s", self->files->name)
                                     : bergy_failure(err);
    if (!has_parquet && *row_count != surveyed)
        return bergy_fail(err, BERGY_INVALID,
                          "the files had %" PRId64 " rows and then %" PRId64
                          "; is one still being written?",
                          surveyed, *row_count);
    return BERGY_OK;
}

bergy_status bergy_load_run(bergy_statement *statement, void *context, bergy_error *err)
{
    bergy_load *load = context;
    size_t count = load->files.count;
    loader self = {statement, BERGY_NEW_ARRAY(statement->arena, bergy_load_file, count), count};
    int64_t row_count = 0;
    bergy_name name;
    bergy_name table;

    if (bergy_name_parse(&name, statement->arena, load->table, err) != BERGY_OK)
        return bergy_wrap(err, "in the table's name");
    BERGY_TRY(bergy_switch_for_writing(&name, statement, err));
    for (size_t i = 0; i < count; i++) {
        self.files[i] =
            (bergy_load_file){&load->options, load->files.items[i], .notes = &load->notes};
        if (bergy_load_file_survey(&self.files[i], statement, err) != BERGY_OK)
            return bergy_wrap(err, "%s", load->files.items[i]);
    }
    BERGY_TRY(bergy_target_table_name(&table, statement, name, err));
    BERGY_TRY(bergy_load_prepare_table(&self.table, statement, table, self.files, count, err));
    BERGY_TRY(bergy_target_resolve(&self.target, statement, name, err));
    BERGY_TRY(append_rows(&row_count, &self, err));
    bergy_statement_report(statement, "%" PRId64 " row%s loaded into %s%s", row_count,
                           row_count == 1 ? "" : "s", self.table.is_new ? "the new table " : "",
                           load->table);
    return BERGY_OK;
}
