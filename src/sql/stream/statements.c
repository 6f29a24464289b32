#include "sql/stream/statements.h"

#include "sql/catalog/pattern.h"
#include "sql/names.h"
#include "sql/stream/feed.h"
#include "sql/system/table.h"

typedef struct creation {
    bool replaces;
    bool if_not_exists;
    bergy_name name;
    bergy_name table;
    bergy_stream_options options;
} creation;

static bergy_status parse_flag(bool *out, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect(parser, "=", err));
    *out = bergy_parser_accept(parser, "TRUE");
    if (*out || bergy_parser_accept(parser, "FALSE"))
        return BERGY_OK;
    return bergy_parser_expected(parser, "TRUE or FALSE", err);
}

static bergy_status parse_option(bergy_stream_options *options, bergy_parser *parser,
                                 bergy_error *err)
{
    if (bergy_parser_accept(parser, "APPEND_ONLY"))
        return parse_flag(&options->is_append_only, parser, err);
    if (bergy_parser_accept(parser, "SHOW_INITIAL_ROWS"))
        return parse_flag(&options->has_initial_rows, parser, err);
    if (!bergy_parser_accept(parser, "MAX_AGE_MS"))
        return bergy_parser_expected(parser, "APPEND_ONLY, SHOW_INITIAL_ROWS or MAX_AGE_MS", err);
    BERGY_TRY(bergy_parser_expect(parser, "=", err));
    size_t at = parser->at;
    BERGY_TRY(bergy_parser_integer(&options->max_age_ms, parser, err));
    if (options->max_age_ms > 0)
        return BERGY_OK;
    bergy_error_set(err, BERGY_INVALID, "MAX_AGE_MS must be positive");
    return bergy_parser_locate(parser, at, err);
}

static bergy_status parse_creation(creation *out, bergy_parser *parser, bergy_error *err)
{
    *out = (creation){.options.max_age_ms = BERGY_STREAM_MAX_AGE_MS_DEFAULT};
    BERGY_TRY(bergy_parser_expect(parser, "CREATE", err));
    out->replaces = bergy_parser_accept(parser, "OR REPLACE");
    BERGY_TRY(bergy_parser_expect(parser, "STREAM", err));
    if (out->replaces && bergy_parser_peek(parser, "IF NOT EXISTS"))
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "OR REPLACE and IF NOT EXISTS cannot be combined");
    out->if_not_exists = bergy_parser_accept(parser, "IF NOT EXISTS");
    BERGY_TRY(bergy_parser_name(&out->name, parser, err));
    BERGY_TRY(bergy_parser_expect(parser, "ON TABLE", err));
    BERGY_TRY(bergy_parser_name(&out->table, parser, err));
    while (!bergy_parser_at_end(parser)) {
        BERGY_TRY(parse_option(&out->options, parser, err));
        bergy_parser_accept(parser, ",");
    }
    return BERGY_OK;
}

static void report(bergy_statement *statement, bergy_name name, const char *done)
{
    bergy_statement_report(statement, "stream %s %s", bergy_name_text(statement->arena, name),
                           done);
}

bergy_status bergy_sql_create_stream(bergy_statement *statement, bergy_error *err)
{
    creation wanted;
    const bergy_object *table;
    const bergy_object *existing = NULL;
    bergy_name name;
    BERGY_TRY(parse_creation(&wanted, statement->parser, err));
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, "CREATE STREAM", err));
    BERGY_TRY(bergy_names_resolve(&table, statement, wanted.table, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_names_new(&name, &existing, statement, wanted.name, BERGY_OBJECT_STREAM, err));
    bool is_stream = existing && existing->kind == BERGY_OBJECT_STREAM;
    if (is_stream && wanted.if_not_exists) {
        report(statement, name, "already exists");
        return BERGY_OK;
    }
    if (is_stream && wanted.replaces)
        BERGY_TRY(bergy_txn_drop(statement->txn, name, BERGY_OBJECT_STREAM, err));
    report(statement, name, existing ? "replaced" : "created");
    return bergy_stream_create(statement->txn, name, table, wanted.options, err);
}

bergy_status bergy_sql_drop_stream(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const bergy_object *stream;
    bergy_name name;
    parser->at += 2;
    bool if_exists = bergy_parser_accept(parser, "IF EXISTS");
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    if (if_exists)
        BERGY_TRY(bergy_names_find(&stream, statement, name, BERGY_OBJECT_STREAM, err));
    else
        BERGY_TRY(bergy_names_resolve(&stream, statement, name, BERGY_OBJECT_STREAM, err));
    report(statement, stream ? stream->name : name, stream ? "dropped" : "does not exist");
    if (!stream)
        return BERGY_OK;
    return bergy_txn_drop(statement->txn, stream->name, BERGY_OBJECT_STREAM, err);
}

static bergy_status add_stream(bergy_values *listing, bergy_statement *statement,
                               const bergy_object *object, bergy_error *err)
{
    bergy_stream stream;
    bool has_data = false;
    BERGY_TRY(bergy_stream_open(&stream, statement->txn, object, err));
    bool is_readable = stream.table && !stream.is_stale;
    if (is_readable)
        BERGY_TRY(bergy_feed_may_have_rows(&has_data, statement, &stream, err));
    bergy_cell row[] = {
        bergy_cell_text(bergy_name_last(object->name)),
        bergy_cell_text(stream.table ? bergy_name_text(statement->arena, stream.table_object->name)
                                     : NULL),
        bergy_cell_integer(stream.options.is_append_only),
        stream.offset ? bergy_cell_integer(stream.offset->id) : bergy_cell_null(),
        is_readable ? bergy_cell_integer(has_data) : bergy_cell_null(),
        bergy_cell_integer(!is_readable),
        bergy_system_time(stream.stale_after_ms),
    };
    bergy_values_add(listing, row);
    return BERGY_OK;
}

bergy_status bergy_sql_show_streams(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name scope = bergy_session_namespace(statement->session);
    bergy_pattern pattern;
    bergy_objects streams;
    parser->at += 2;
    if (bergy_parser_accept(parser, "FROM") || bergy_parser_accept(parser, "IN")) {
        const bergy_object *schema;
        BERGY_TRY(bergy_parser_name(&scope, parser, err));
        BERGY_TRY(bergy_names_resolve(&schema, statement, scope, BERGY_OBJECT_NAMESPACE, err));
        scope = schema->name;
    }
    BERGY_TRY(bergy_pattern_parse(&pattern, parser, err));
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, "SHOW STREAMS", err));
    BERGY_TRY(bergy_txn_list(&streams, statement->txn, scope, BERGY_OBJECT_STREAM, err));
    BERGY_TRY(bergy_access_filter(&streams, statement->access, statement->txn, err));

    const bergy_field columns[] = {
        {.name = "stream_name", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "table_name", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "append_only", .type = bergy_type_of(BERGY_TYPE_BOOLEAN)},
        {.name = "snapshot_id", .type = bergy_type_of(BERGY_TYPE_LONG)},
        {.name = "has_data", .type = bergy_type_of(BERGY_TYPE_BOOLEAN)},
        {.name = "stale", .type = bergy_type_of(BERGY_TYPE_BOOLEAN)},
        {.name = "stale_after", .type = bergy_type_of(BERGY_TYPE_TIMESTAMPTZ)},
    };
    bergy_values *listing = bergy_values_new(statement->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < streams.count; i++) {
        const bergy_object *stream = streams.items[i];
        if (bergy_pattern_matches(statement->arena, &pattern, bergy_name_last(stream->name)))
            BERGY_TRY(add_stream(listing, statement, stream, err));
    }
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}
