#include "sql/catalog/jdbc.h"

#include <string.h>

#include "sql/catalog/information_schema.h"
#include "sql/catalog/listing.h"
#include "sql/catalog/trino_type.h"

enum {
    COLUMNS_MAX = 24,
    /* From java.sql.DatabaseMetaData. */
    TYPE_NULLABLE = 1,
    TYPE_SEARCHABLE = 3,
};

typedef struct listing {
    bergy_values *values;
    bergy_statement *statement;
    const bergy_object *object; /* NULL for a table that lists no objects. */
    bergy_cell row[COLUMNS_MAX];
} listing;

typedef bergy_status row_maker(listing *self, bergy_error *err);

static void put(listing *self, const char *column, bergy_cell cell)
{
    size_t index = 0;
    while (strcmp(self->values->columns[index].name, column) != 0)
        index++;
    self->row[index] = cell;
}

static void put_text(listing *self, const char *column, const char *text)
{
    put(self, column, bergy_cell_text(bergy_text_copy(self->values->arena, text)));
}

/* Null for 0. */
static void put_size(listing *self, const char *column, int size)
{
    put(self, column, size ? bergy_cell_integer(size) : bergy_cell_null());
}

static const char *catalog_name(const listing *self)
{
    return bergy_catalog_name(self->statement->catalog);
}

static bergy_status add_row(listing *self, bergy_error *err)
{
    bergy_values_add(self->values, self->row);
    return bergy_statement_check_cancelled(self->statement, err);
}

static bergy_status add_catalog(listing *self, bergy_error *err)
{
    self->row[0] = bergy_cell_text(catalog_name(self));
    return add_row(self, err);
}

static bergy_status add_node(listing *self, bergy_error *err)
{
    put_text(self, "node_id", "bergy");
    put_text(self, "node_version", BERGY_TRINO_VERSION);
    put(self, "coordinator", bergy_cell_integer(true));
    put_text(self, "state", "active");
    return add_row(self, err);
}

static bergy_status add_schema(listing *self, bergy_error *err)
{
    put_text(self, "table_schem", bergy_name_text(self->values->arena, self->object->name));
    put_text(self, "table_catalog", catalog_name(self));
    return add_row(self, err);
}

static bergy_status add_table_types(listing *self, bergy_error *err)
{
    put_text(self, "table_type", "TABLE");
    BERGY_TRY(add_row(self, err));
    put_text(self, "table_type", "VIEW");
    return add_row(self, err);
}

/* Every table of relations starts with their catalog, schema and name. */
static void put_name(listing *self)
{
    bergy_arena *arena = self->values->arena;
    bergy_name name = self->object->name;
    self->row[0] = bergy_cell_text(catalog_name(self));
    self->row[1] = bergy_cell_text(bergy_name_text(arena, bergy_name_parent(name)));
    self->row[2] = bergy_cell_text(bergy_text_copy(arena, bergy_name_last(name)));
}

static bergy_status add_table(listing *self, bergy_error *err)
{
    put_name(self);
    put_text(self, "table_type", self->object->kind == BERGY_OBJECT_VIEW ? "VIEW" : "TABLE");
    return add_row(self, err);
}

static bergy_status add_comment(listing *self, bergy_error *err)
{
    bergy_relation relation;
    BERGY_TRY(bergy_relation_load(&relation, self->statement->txn, self->object, err));
    put_name(self);
    put_text(self, "comment", bergy_json_get_string(relation.properties, "comment"));
    return add_row(self, err);
}

static int radix(bergy_type_kind kind)
{
    if (kind == BERGY_TYPE_FLOAT || kind == BERGY_TYPE_DOUBLE)
        return 2;
    return kind >= BERGY_TYPE_INT && kind <= BERGY_TYPE_DECIMAL ? 10 : 0;
}

static void put_type(listing *self, const bergy_type *type)
{
    bergy_trino_type trino = bergy_trino_type_of(type->kind);
    put(self, "data_type", bergy_cell_integer(trino.jdbc_code));
    put_text(self, "type_name", bergy_trino_type_text(self->values->arena, type));
    put_size(self, "column_size", trino.size);
    put_size(self, "decimal_digits", trino.fraction_digits);
    put_size(self, "num_prec_radix", radix(type->kind));
    put_size(self, "char_octet_length", trino.size == INT32_MAX ? INT32_MAX : 0);
    if (type->kind == BERGY_TYPE_DECIMAL) {
        put_size(self, "column_size", type->precision);
        put(self, "decimal_digits", bergy_cell_integer(type->scale));
    }
}

static bergy_status add_columns(listing *self, bergy_error *err)
{
    bergy_relation relation;
    BERGY_TRY(bergy_relation_load(&relation, self->statement->txn, self->object, err));
    put_name(self);
    put_text(self, "is_autoincrement", "NO");
    put_text(self, "is_generatedcolumn", "NO");
    for (size_t i = 0; i < relation.schema->root->field_count; i++) {
        const bergy_field *field = &relation.schema->root->fields[i];
        put_text(self, "column_name", field->name);
        put_type(self, field->type);
        put(self, "nullable", bergy_cell_integer(!field->required));
        put_text(self, "is_nullable", field->required ? "NO" : "YES");
        put_text(self, "remarks", field->doc);
        put_text(self, "column_def", bergy_listing_default(self->values->arena, field));
        put(self, "ordinal_position", bergy_cell_integer((int64_t)i + 1));
        BERGY_TRY(add_row(self, err));
    }
    return BERGY_OK;
}

static bool repeats_name(bergy_type_kind kind)
{
    for (bergy_type_kind earlier = BERGY_TYPE_BOOLEAN; earlier < kind; earlier++)
        if (bergy_text_equal(bergy_trino_type_of(earlier).name, bergy_trino_type_of(kind).name))
            return true;
    return false;
}

static bergy_status add_types(listing *self, bergy_error *err)
{
    put(self, "nullable", bergy_cell_integer(TYPE_NULLABLE));
    put(self, "searchable", bergy_cell_integer(TYPE_SEARCHABLE));
    for (bergy_type_kind kind = BERGY_TYPE_BOOLEAN; kind <= BERGY_TYPE_MAP; kind++) {
        if (repeats_name(kind))
            continue;
        bergy_trino_type trino = bergy_trino_type_of(kind);
        put_text(self, "type_name", trino.name);
        put(self, "data_type", bergy_cell_integer(trino.jdbc_code));
        put_size(self, "precision", trino.size);
        put(self, "case_sensitive", bergy_cell_integer(kind == BERGY_TYPE_STRING));
        put_size(self, "num_prec_radix", radix(kind));
        BERGY_TRY(add_row(self, err));
    }
    return BERGY_OK;
}

/* A column is a string, unless `#` makes it a number or `?` a boolean. */
static const struct table {
    const char *schema;
    const char *name;
    row_maker *add_rows;     /* NULL for what the lake has none of. */
    bergy_object_kind kinds; /* If not 0, it is called for each such object. */
    const char *columns;
} tables[] = {
    {"jdbc", "attributes", NULL, 0,
     "type_cat type_schem type_name attr_name #data_type attr_type_name #attr_size #decimal_digits "
     "#num_prec_radix #nullable remarks attr_def #sql_data_type #sql_datetime_sub "
     "#char_octet_length #ordinal_position is_nullable scope_catalog scope_schema scope_table "
     "#source_data_type"},
    {"jdbc", "catalogs", add_catalog, 0, "table_cat"},
    {"jdbc", "columns", add_columns, BERGY_OBJECT_RELATION,
     "table_cat table_schem table_name column_name #data_type type_name #column_size "
     "#buffer_length #decimal_digits #num_prec_radix #nullable remarks column_def #sql_data_type "
     "#sql_datetime_sub #char_octet_length #ordinal_position is_nullable scope_catalog "
     "scope_schema scope_table #source_data_type is_autoincrement is_generatedcolumn"},
    {"jdbc", "procedure_columns", NULL, 0,
     "procedure_cat procedure_schem procedure_name column_name #column_type #data_type type_name "
     "#precision #length #scale #radix #nullable remarks column_def #sql_data_type "
     "#sql_datetime_sub #char_octet_length #ordinal_position is_nullable specific_name"},
    {"jdbc", "procedures", NULL, 0,
     "procedure_cat procedure_schem procedure_name remarks #procedure_type specific_name"},
    {"jdbc", "pseudo_columns", NULL, 0,
     "table_cat table_schem table_name column_name #data_type #column_size #decimal_digits "
     "#num_prec_radix column_usage remarks #char_octet_length is_nullable"},
    {"jdbc", "schemas", add_schema, BERGY_OBJECT_NAMESPACE, "table_schem table_catalog"},
    {"jdbc", "super_tables", NULL, 0, "table_cat table_schem table_name supertable_name"},
    {"jdbc", "super_types", NULL, 0,
     "type_cat type_schem type_name supertype_cat supertype_schem supertype_name"},
    {"jdbc", "table_types", add_table_types, 0, "table_type"},
    {"jdbc", "tables", add_table, BERGY_OBJECT_RELATION,
     "table_cat table_schem table_name table_type remarks type_cat type_schem type_name "
     "self_referencing_col_name ref_generation"},
    {"jdbc", "types", add_types, 0,
     "type_name #data_type #precision literal_prefix literal_suffix create_params #nullable "
     "?case_sensitive #searchable ?unsigned_attribute ?fixed_prec_scale ?auto_increment "
     "local_type_name #minimum_scale #maximum_scale #sql_data_type #sql_datetime_sub "
     "#num_prec_radix"},
    {"jdbc", "udts", NULL, 0,
     "type_cat type_schem type_name class_name #data_type remarks #base_type"},
    {"metadata", "catalogs", add_catalog, 0, "catalog_name"},
    {"metadata", "table_comments", add_comment, BERGY_OBJECT_RELATION,
     "catalog_name schema_name table_name comment"},
    {"runtime", "nodes", add_node, 0, "node_id node_version ?coordinator state"},
};

static void start_listing(listing *self, const char *columns)
{
    bergy_arena *arena = self->statement->arena;
    bergy_field fields[COLUMNS_MAX];
    size_t count = 0;
    for (char *rest = bergy_text_copy(arena, columns); rest; count++) {
        const char *name = strsep(&rest, " ");
        bergy_type_kind kind = BERGY_TYPE_STRING;
        if (*name == '#' || *name == '?')
            kind = *name++ == '#' ? BERGY_TYPE_LONG : BERGY_TYPE_BOOLEAN;
        assert(count < COLUMNS_MAX);
        fields[count] = (bergy_field){.name = name, .type = bergy_type_of(kind)};
        self->row[count] = bergy_cell_null();
    }
    self->values = bergy_values_new(arena, fields, count);
}

static bergy_status read_table(bergy_values **out, bergy_statement *statement,
                               const struct table *table, bergy_error *err)
{
    listing self = {.statement = statement};
    start_listing(&self, table->columns);
    *out = self.values;
    if (!table->kinds)
        return table->add_rows ? table->add_rows(&self, err) : BERGY_OK;
    bergy_objects objects;
    BERGY_TRY(bergy_information_schema_objects(&objects, statement, table->kinds, err));
    for (size_t i = 0; i < objects.count; i++) {
        self.object = objects.items[i];
        BERGY_TRY(table->add_rows(&self, err));
    }
    return BERGY_OK;
}

bergy_status bergy_jdbc_read(bergy_values **out, bergy_statement *statement, bergy_name name,
                             bergy_error *err)
{
    *out = NULL;
    if (name.count != 3 || !bergy_text_equal_folded(name.parts[0], "system"))
        return BERGY_OK;
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        if (bergy_text_equal_folded(name.parts[1], tables[i].schema) &&
            bergy_text_equal_folded(name.parts[2], tables[i].name))
            return read_table(out, statement, &tables[i], err);
    return BERGY_OK;
}
