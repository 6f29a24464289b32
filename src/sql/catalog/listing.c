#include "sql/catalog/listing.h"

#include <stdlib.h>
#include <string.h>

#include "sql/names.h"
#include "sql/refs/switch.h"

bool bergy_listing_accept(bergy_parser *parser, const char *keyword)
{
    bergy_token_kind next = bergy_parser_token(parser, 1).kind;
    return (next == BERGY_TOKEN_WORD || next == BERGY_TOKEN_QUOTED) &&
           bergy_parser_accept(parser, keyword);
}

bool bergy_listing_accept_schema(bergy_parser *parser)
{
    return bergy_listing_accept(parser, "SCHEMA") || bergy_listing_accept(parser, "NAMESPACE") ||
           bergy_listing_accept(parser, "DATABASE");
}

bergy_values *bergy_listing_start(bergy_statement *statement, const char *const *columns)
{
    BERGY_VECTOR(bergy_field) fields = {0};
    for (; *columns; columns++)
        BERGY_PUSH(statement->arena, &fields,
                   (bergy_field){.name = *columns, .type = bergy_type_of(BERGY_TYPE_STRING)});
    return bergy_values_new(statement->arena, fields.items, fields.count);
}

void bergy_listing_add(bergy_values *listing, const char *const *texts)
{
    bergy_cell *cells = BERGY_NEW_ARRAY(listing->arena, bergy_cell, listing->column_count);
    for (size_t i = 0; i < listing->column_count; i++)
        cells[i] = bergy_cell_text(bergy_text_copy(listing->arena, texts[i]));
    bergy_values_add(listing, cells);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bergy_strings bergy_listing_keys(bergy_arena *arena, const bergy_json *properties)
{
    bergy_strings keys = {0};
    for (bergy_json_member member = {0}; bergy_json_next(&member, properties);)
        BERGY_PUSH(arena, &keys, member.key);
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    return keys;
}

static bergy_relation relation_of_view(const bergy_object *object, const bergy_view *view)
{
    return (bergy_relation){object, NULL, view, view->schema, view->properties};
}

bergy_status bergy_relation_load(bergy_relation *out, bergy_txn *txn, const bergy_object *object,
                                 bergy_error *err)
{
    if (object->kind == BERGY_OBJECT_VIEW) {
        const bergy_view *view;
        BERGY_TRY(bergy_txn_load_view(&view, txn, object->name, err));
        *out = relation_of_view(object, view);
        return BERGY_OK;
    }
    const bergy_metadata *table;
    BERGY_TRY(bergy_txn_load_table(&table, txn, object->name, err));
    *out = (bergy_relation){object, table, NULL, table->schema, table->properties};
    return BERGY_OK;
}

bergy_status bergy_relation_find(bergy_relation *out, bergy_statement *statement, bergy_name name,
                                 bool required, bergy_error *err)
{
    const bergy_view *temporary = bergy_session_temporary_view(statement->session, name);
    if (temporary) {
        *out = relation_of_view(NULL, temporary);
        return BERGY_OK;
    }
    const bergy_object *object;
    *out = (bergy_relation){0};
    BERGY_TRY(bergy_switch_for_reading(&statement, &name, statement, err));
    if (required)
        BERGY_TRY(bergy_names_resolve(&object, statement, name, BERGY_OBJECT_RELATION, err));
    else
        BERGY_TRY(bergy_names_find(&object, statement, name, BERGY_OBJECT_RELATION, err));
    return object ? bergy_relation_load(out, statement->txn, object, err) : BERGY_OK;
}

const char *bergy_listing_default(bergy_arena *arena, const bergy_field *field)
{
    if (bergy_json_kind_of(field->write_default) == BERGY_JSON_NULL)
        return NULL;
    const char *text = bergy_json_as_string(field->write_default);
    return text ? bergy_text_copy(arena, text) : bergy_json_text(arena, field->write_default);
}
