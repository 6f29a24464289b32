#include "sql/load/table.h"

#include <string.h>

#include "base/map.h"
#include "format/schema_update.h"
#include "sql/create.h"
#include "sql/load/infer.h"
#include "sql/names.h"

typedef struct pairing {
    bergy_statement *statement;
    bergy_arena *arena;
    const bergy_load_options *options;
    bergy_load_file *files;
    size_t file_count;
    const bergy_metadata *base; /* NULL for a new table. */
    bergy_strings names;        /* The table's, and then those of `added`. */
    bergy_strings ignored;
    BERGY_VECTOR(bergy_field) added;
} pairing;

static const char *find_folded(const bergy_strings *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++) {
        if (bergy_text_equal_folded(names->items[i], name))
            return names->items[i];
    }
    return NULL;
}

/* "Order Date", "order_date" and "orderDate" are one name. */
static bool is_alike(const char *a, const char *b)
{
    assert(a && b);
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (!bergy_text_equal_folded((char[]){*a, '\0'}, (char[]){*b, '\0'}))
            return false;
        if (*a == '\0')
            return true;
    }
}

/* The one column of the table that is named alike, unless the file has that name too. */
static const char *find_alike(const pairing *self, const bergy_load_file *file, const char *name)
{
    const char *found = NULL;

    for (size_t i = 0; i < self->names.count; i++) {
        if (!is_alike(self->names.items[i], name))
            continue;
        if (found)
            return NULL;
        found = self->names.items[i];
    }
    for (size_t i = 0; found && i < file->columns.count; i++) {
        if (bergy_text_equal_folded(file->columns.items[i].name, found))
            return NULL;
    }
    return found;
}

/* Give each column a name of its own. One with no name and no values is a stray separator. */
static void name_columns(pairing *self, bergy_load_file *file)
{
    bergy_arena *arena = self->arena;
    bergy_map taken = {.arena = arena};
    size_t table_width = self->base ? self->base->schema->root->field_count : 0;

    for (size_t i = 0; i < file->columns.count; i++) {
        bergy_load_column *column = &file->columns.items[i];
        if (*column->name == '\0' && self->options->no_header && i < table_width) {
            column->name = self->names.items[i];
        } else if (*column->name == '\0') {
            column->name = bergy_text_format(arena, "column%zu", i + 1);
            column->is_ignored =
                column->profile.values == 0 && (self->base || !self->options->no_header);
        }
        const char *name = column->name;
        for (int n = 2;
             !bergy_map_put(&taken, bergy_bytes_of(bergy_text_lower(arena, column->name)), NULL);
             n++)
            column->name = bergy_text_format(arena, "%s_%d", name, n);
        if (column->name != name)
            bergy_load_file_note(file, arena, "a second column \"%s\" is called \"%s\"", name,
                                 column->name);
        if (find_folded(&self->options->ignored_columns, column->name)) {
            column->is_ignored = true;
            BERGY_PUSH(arena, &self->ignored, column->name);
        }
    }
}

static bergy_status match_columns(pairing *self, bergy_load_file *file, bergy_error *err)
{
    name_columns(self, file);
    for (size_t i = 0; i < file->columns.count; i++) {
        bergy_load_column *column = &file->columns.items[i];
        if (column->is_ignored || find_folded(&self->names, column->name))
            continue;
        const char *alike = find_alike(self, file, column->name);
        if (alike && (self->base || file != self->files)) {
            column->name = alike;
        } else if (self->base && !self->options->add_columns) {
            bergy_error_set(err, BERGY_INVALID,
                            "%s: the table has no column \"%s\"; add it with --add-columns, or "
                            "leave it out with --ignore-column",
                            file->name, column->name);
            return bergy_suggest(err, column->name, self->names.items, self->names.count);
        } else {
            BERGY_PUSH(self->arena, &self->names, column->name);
            BERGY_PUSH(self->arena, &self->added, (bergy_field){.name = column->name});
        }
    }
    return BERGY_OK;
}

static bergy_status parse_type(const bergy_type **out, bergy_arena *arena, const char *text,
                               bergy_error *err)
{
    static const char *const synonyms[][2] = {
        {"bigint", "long"}, {"integer", "int"},    {"real", "float"},
        {"text", "string"}, {"varchar", "string"},
    };

    for (size_t i = 0; i < BERGY_COUNT(synonyms); i++) {
        if (bergy_text_equal_folded(text, synonyms[i][0]))
            text = synonyms[i][1];
    }
    return bergy_type_parse(out, arena, bergy_text_lower(arena, text), err);
}

static bergy_status declare_type(pairing *self, const char *declaration, bergy_error *err)
{
    const char *equals = strrchr(declaration, '=');
    const bergy_type *type;

    if (!equals)
        return bergy_fail(err, BERGY_INVALID, "expected COLUMN=TYPE");
    const char *name = bergy_text_slice(self->arena, declaration, (size_t)(equals - declaration));
    BERGY_TRY(parse_type(&type, self->arena, equals + 1, err));
    for (size_t i = 0; i < self->added.count; i++) {
        if (bergy_text_equal_folded(self->added.items[i].name, name)) {
            self->added.items[i].type = type;
            return BERGY_OK;
        }
    }
    const bergy_field *field =
        self->base ? bergy_type_field_named(self->base->schema->root, name) : NULL;
    if (!field) {
        bergy_error_set(err, BERGY_NOT_FOUND, "there is no column \"%s\"", name);
        return bergy_suggest(err, name, self->names.items, self->names.count);
    }
    if (!bergy_type_equal(field->type, type))
        return bergy_fail(err, BERGY_INVALID, "the table's column is %s",
                          bergy_type_name(self->arena, field->type));
    return BERGY_OK;
}

static bergy_status plan_columns(pairing *self, bergy_error *err)
{
    const bergy_load_options *options = self->options;

    for (size_t i = 0; self->base && i < self->base->schema->root->field_count; i++)
        BERGY_PUSH(self->arena, &self->names, self->base->schema->root->fields[i].name);
    for (size_t i = 0; i < self->file_count; i++)
        BERGY_TRY(match_columns(self, &self->files[i], err));
    for (size_t i = 0; i < options->ignored_columns.count; i++) {
        const char *name = options->ignored_columns.items[i];
        if (!find_folded(&self->ignored, name)) {
            bergy_error_set(err, BERGY_NOT_FOUND, "--ignore-column: no file has a column \"%s\"",
                            name);
            return bergy_suggest(err, name, self->names.items, self->names.count);
        }
    }
    for (size_t i = 0; i < options->types.count; i++) {
        if (declare_type(self, options->types.items[i], err) != BERGY_OK)
            return bergy_wrap(err, "--type %s", options->types.items[i]);
    }
    for (size_t i = 0; i < self->added.count; i++) {
        bergy_field *field = &self->added.items[i];
        if (!field->type)
            BERGY_TRY(bergy_load_infer_type(&field->type, self->arena, self->files,
                                            self->file_count, field->name, err));
    }
    return BERGY_OK;
}

static bergy_status create_table(const pairing *self, bergy_name name, bergy_error *err)
{
    const bergy_load_options *options = self->options;
    bergy_arena *arena = self->arena;
    bergy_json *properties = bergy_json_object(arena);
    bergy_table_definition definition = {.properties = properties};
    const bergy_metadata *staged;

    if (self->added.count == 0)
        return bergy_fail(err, BERGY_INVALID, "%s: there are no columns to make a table of",
                          self->files->name);
    for (size_t i = 0; i < options->properties.count; i++) {
        const char *pair = options->properties.items[i];
        const char *equals = strchr(pair, '=');
        if (!equals)
            return bergy_fail(err, BERGY_INVALID, "--property %s: expected KEY=VALUE", pair);
        bergy_json_set_string(properties, bergy_text_slice(arena, pair, (size_t)(equals - pair)),
                              equals + 1);
    }
    const bergy_type *columns =
        bergy_type_nested(arena, BERGY_TYPE_STRUCT, self->added.items, self->added.count);
    BERGY_TRY(bergy_create_schema(&definition.schema, arena, columns, err));
    if (options->partition_by && bergy_create_spec(&definition.spec, arena, definition.schema,
                                                   options->partition_by, err) != BERGY_OK)
        return bergy_wrap(err, "--partition-by");
    return bergy_create_table(&staged, self->statement->txn, name, &definition, err);
}

/* The change is fixed, since the rows are written with the field ids that it hands out. */
static bergy_status extend_table(const pairing *self, bergy_name name, bergy_error *err)
{
    bergy_txn *txn = self->statement->txn;
    bergy_arena *arena = bergy_txn_arena(txn);

    if (self->options->partition_by || self->options->properties.count > 0)
        return bergy_fail(err, BERGY_EXISTS,
                          "the table exists, and --partition-by and --property are for a new one; "
                          "leave them out, or use ALTER TABLE");
    if (self->added.count == 0)
        return BERGY_OK;
    bergy_schema_update update = bergy_schema_update_begin(arena, self->base);
    bergy_change *change = BERGY_NEW(arena, bergy_change);
    *change = bergy_change_empty(arena);
    for (size_t i = 0; i < self->added.count; i++)
        BERGY_TRY(bergy_schema_update_add(&update, BERGY_SCHEMA_ROOT, &self->added.items[i], err));
    BERGY_TRY(bergy_schema_update_finish(change, &update, err));
    return bergy_txn_change_table(txn, name, bergy_operation_fixed, change, err);
}

static bergy_status set_targets(bergy_load_file *file, const bergy_type *columns, bergy_error *err)
{
    for (size_t i = 0; i < file->columns.count; i++) {
        bergy_load_column *column = &file->columns.items[i];
        if (column->is_ignored)
            continue;
        column->target = bergy_type_field_named(columns, column->name);
        if (!column->target)
            return bergy_fail(err, BERGY_INVALID, "several of the table's columns are like \"%s\"",
                              column->name);
        if (!file->is_parquet)
            BERGY_TRY(bergy_load_choose_reading(column, file, err));
    }
    return BERGY_OK;
}

bergy_status bergy_load_prepare_table(bergy_load_table *out, bergy_statement *statement,
                                      bergy_name name, bergy_load_file *files, size_t count,
                                      bergy_error *err)
{
    pairing self = {statement, statement->arena, files->options, files, count};
    const bergy_object *existing;
    const bergy_metadata *staged;

    BERGY_TRY(bergy_names_new(&out->name, &existing, statement, name, BERGY_OBJECT_TABLE, err));
    out->is_new = !existing;
    if (existing)
        BERGY_TRY(bergy_names_table(&out->name, &self.base, statement, name, err));
    BERGY_TRY(plan_columns(&self, err));
    BERGY_TRY((existing ? extend_table : create_table)(&self, out->name, err));
    BERGY_TRY(bergy_txn_load_table(&staged, statement->txn, out->name, err));
    out->columns = staged->schema->root;
    for (size_t i = 0; i < count; i++) {
        if (set_targets(&files[i], out->columns, err) != BERGY_OK)
            return bergy_wrap(err, "%s", files[i].name);
    }
    return BERGY_OK;
}
