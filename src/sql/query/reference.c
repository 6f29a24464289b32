#include "sql/query/reference.h"

#include <string.h>

#include "engine/probe.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "sql/access/rule.h"
#include "sql/catalog/information_schema.h"
#include "sql/catalog/jdbc.h"
#include "sql/metadata_table.h"
#include "sql/names.h"
#include "sql/policy/screen.h"
#include "sql/query/screening.h"
#include "sql/refs/switch.h"
#include "sql/system/table.h"
#include "sql/target.h"
#include "storage/cached_io.h"

#define VIEW_DEPTH_MAX 64

bergy_statement *bergy_reference_enter_view(bergy_statement *statement, bergy_name name,
                                            bergy_name default_namespace)
{
    bergy_view_chain link = {name, statement->enclosing_views};
    bergy_statement *inner = bergy_arena_copy(statement->arena, statement, sizeof *statement);
    inner->default_namespace = default_namespace;
    /* A stored view means the same in every session. */
    inner->hides_temporary_views = name.count > 1;
    inner->enclosing_views = bergy_arena_copy(statement->arena, &link, sizeof link);
    return inner;
}

bergy_status bergy_reference_blame_view(const bergy_reference *reference, bergy_arena *arena,
                                        bergy_error *err)
{
    bergy_error_prefix(err, "in view \"%s\"", bergy_name_text(arena, reference->name));
    return bergy_name_locate(reference->mention.name, err);
}

static bergy_status check_nesting(const bergy_statement *statement, bergy_name name,
                                  bergy_error *err)
{
    size_t depth = 0;
    for (const bergy_view_chain *link = statement->enclosing_views; link; link = link->outer) {
        if (bergy_name_equal(link->name, name) ||
            (name.count == 1 && link->name.count == 1 &&
             bergy_text_equal_folded(link->name.parts[0], name.parts[0])))
            return bergy_fail(err, BERGY_INVALID, "view \"%s\" cannot read from itself",
                              bergy_name_text(statement->arena, name));
        depth++;
    }
    if (depth >= VIEW_DEPTH_MAX)
        return bergy_fail(err, BERGY_LIMIT, "views nest more than %d deep", VIEW_DEPTH_MAX);
    return BERGY_OK;
}

static bergy_status resolve_view(bergy_reference *reference, bergy_statement *statement,
                                 bergy_error *err)
{
    reference->kind = BERGY_REFERENCE_VIEW;
    BERGY_TRY(check_nesting(statement, reference->name, err));
    const bergy_view_version *version = reference->view->version;
    const bergy_view_sql *text = bergy_view_sql_for(version, BERGY_VIEW_DIALECT);
    if (!text)
        return bergy_fail(err, BERGY_UNSUPPORTED, "view \"%s\" is not written in SQL",
                          bergy_name_text(statement->arena, reference->name));

    bergy_name home = {version->default_namespace.items, version->default_namespace.count};
    if (home.count == 0)
        home = bergy_name_parent(reference->name);
    bergy_statement *inner = bergy_reference_enter_view(statement, reference->name, home);
    bergy_parser *parser = BERGY_NEW(statement->arena, bergy_parser);
    if (bergy_parser_open_text(parser, statement->arena, text->sql, err) == BERGY_OK &&
        bergy_query_resolve(&reference->view_query, inner, bergy_parser_rest(parser), err) ==
            BERGY_OK)
        return BERGY_OK;
    if (err->code != BERGY_LIMIT)
        return bergy_reference_blame_view(reference, statement->arena, err);
    /* The whole path to a view that is too deep would crowd out the cause. */
    const char *cause = strrchr(err->message, ':');
    return bergy_fail(err, BERGY_LIMIT, "%s", cause ? cause + 2 : err->message);
}

static bergy_status resolve_object(bergy_reference *reference, bergy_statement *statement,
                                   const bergy_object *object, bergy_error *err)
{
    reference->name = object->name;
    if (object->kind == BERGY_OBJECT_STREAM) {
        reference->kind = BERGY_REFERENCE_FEED;
        BERGY_TRY(bergy_feed_open_stream(&reference->feed, statement, object, err));
        return bergy_screen_open(&reference->screen, statement,
                                 reference->feed->stream->table_object, err);
    }
    if (object->kind == BERGY_OBJECT_VIEW) {
        BERGY_TRY(bergy_txn_load_view(&reference->view, statement->txn, object->name, err));
        bergy_statement *owner = bergy_rule_needing(statement, BERGY_MAY_SELECT);
        BERGY_TRY(bergy_access_of_view(&owner->access, statement->access, object, err));
        return resolve_view(reference, owner, err);
    }
    const bergy_metadata *metadata;
    BERGY_TRY(bergy_txn_load_table(&metadata, statement->txn, object->name, err));
    reference->kind = BERGY_REFERENCE_TABLE;
    reference->table = (bergy_table_state){metadata, metadata->current_snapshot, metadata->schema};
    reference->object = object;
    reference->is_at_head = bergy_txn_is_at_head(statement->txn);
    return bergy_screen_open(&reference->screen, statement, object, err);
}

static bergy_status resolve_plain_name(bergy_reference *reference, bergy_statement *statement,
                                       const bergy_object *object, bergy_error *err)
{
    BERGY_TRY(resolve_object(reference, statement, object, err));
    if (reference->kind != BERGY_REFERENCE_TABLE || reference->travel)
        return BERGY_OK;
    bergy_table_state *table = &reference->table;
    return bergy_target_visible_snapshot(&table->snapshot, statement->session, table->metadata,
                                         err);
}

/* Split `t.x` or `"t$x"` into a table that exists and a suffix. `*table` is NULL if it is not. */
static bergy_status split_suffix(const bergy_object **table, const char **suffix,
                                 bergy_statement *statement, bergy_name name, bergy_error *err)
{
    bergy_statement stored = *statement;
    stored.hides_temporary_views = true;
    const char *last = bergy_name_last(name);
    const char *dollar = strrchr(last, '$');
    *table = NULL;
    if (dollar && dollar > last) {
        const char *stem = bergy_text_slice(statement->arena, last, (size_t)(dollar - last));
        *suffix = dollar + 1;
        BERGY_TRY(bergy_names_find(
            table, &stored, bergy_name_child(statement->arena, bergy_name_parent(name), stem),
            BERGY_OBJECT_RELATION, err));
    }
    if (*table || name.count == 1)
        return BERGY_OK;
    *suffix = last;
    return bergy_names_find(table, &stored, bergy_name_parent(name), BERGY_OBJECT_RELATION, err);
}

static bergy_status resolve_suffix(bergy_reference *reference, bergy_statement *statement,
                                   const bergy_object *table, bergy_error *err)
{
    const char *name = bergy_name_text(statement->arena, table->name);
    if (table->kind == BERGY_OBJECT_VIEW)
        return bergy_fail(err, BERGY_NOT_FOUND, "\"%s\" is a view, so it has no \"%s\"", name,
                          reference->suffix);
    BERGY_TRY(resolve_object(reference, statement, table, err));
    reference->name = bergy_name_child(statement->arena, table->name, reference->suffix);
    if (bergy_travel_is_selector(reference->suffix))
        return bergy_travel_select(&reference->table, reference->suffix, err);
    if (bergy_text_equal_folded(reference->suffix, BERGY_FEED_SUFFIX)) {
        reference->kind = BERGY_REFERENCE_FEED;
        return BERGY_OK;
    }
    reference->kind = BERGY_REFERENCE_METADATA_TABLE;
    if (bergy_metadata_table_find(reference->suffix))
        return BERGY_OK;
    bergy_strings known = bergy_metadata_table_names(statement->arena);
    bergy_error_set(err, BERGY_NOT_FOUND, "table \"%s\" has no metadata table \"%s\"", name,
                    reference->suffix);
    return bergy_suggest(err, reference->suffix, known.items, known.count);
}

/* DuckDB takes `data.csv` and `"data.csv"` for files. So do we, when no table has that name. */
static bool names_file(bergy_arena *arena, bergy_name name)
{
    static const char *const formats[] = {"csv", "tsv", "parquet", "json", "jsonl", "ndjson"};
    static const char *const codecs[] = {"", ".gz", ".zst"};
    const char *path = bergy_text_lower(arena, bergy_name_text(arena, name));
    for (size_t f = 0; f < BERGY_COUNT(formats); f++)
        for (size_t c = 0; c < BERGY_COUNT(codecs); c++)
            if (bergy_text_ends_with(path,
                                     bergy_text_format(arena, ".%s%s", formats[f], codecs[c])))
                return true;
    return false;
}

static bergy_status resolve_name(bergy_reference *reference, bergy_statement *statement,
                                 bergy_error *err)
{
    bergy_name name = reference->mention.name;
    BERGY_TRY(bergy_switch_for_reading(&statement, &name, statement, err));
    reference->name = name;
    reference->kind = BERGY_REFERENCE_FILE;
    if (bergy_token_next(name.text, name.offset).kind == BERGY_TOKEN_STRING &&
        strpbrk(name.parts[0], "./*"))
        return BERGY_OK;

    reference->view = bergy_session_temporary_view(statement->session, name);
    if (reference->view && !statement->hides_temporary_views)
        return resolve_view(reference, statement, err);
    /* Once it exists, the temporary view being defined will hide a table of its name. */
    if (name.count == 1 && !statement->hides_temporary_views)
        BERGY_TRY(check_nesting(statement, name, err));
    BERGY_TRY(bergy_information_schema_read(&reference->values, statement, name, err));
    if (reference->values) {
        reference->kind = BERGY_REFERENCE_INFORMATION_SCHEMA;
        return BERGY_OK;
    }

    const bergy_object *object;
    BERGY_TRY(bergy_names_find(&object, statement, name, BERGY_OBJECT_MEMBER, err));
    if (object)
        return resolve_plain_name(reference, statement, object, err);
    if (reference->view)
        return bergy_fail(err, BERGY_NOT_FOUND,
                          "a stored view cannot read from the temporary view \"%s\"",
                          name.parts[0]);
    if (names_file(statement->arena, name))
        return BERGY_OK;
    BERGY_TRY(split_suffix(&object, &reference->suffix, statement, name, err));
    if (object)
        return resolve_suffix(reference, statement, object, err);
    BERGY_TRY(bergy_system_table_read(&reference->values, statement, name, err));
    if (!reference->values)
        BERGY_TRY(bergy_jdbc_read(&reference->values, statement, name, err));
    if (reference->values) {
        reference->kind = BERGY_REFERENCE_INFORMATION_SCHEMA;
        return BERGY_OK;
    }

    /* Nothing has the name. For `typo.files`, the table is what is missing. */
    if (name.count > 1 && bergy_metadata_table_find(bergy_name_last(name))) {
        bergy_name parent = bergy_name_parent(name);
        BERGY_TRY(bergy_names_find(&object, statement, parent, BERGY_OBJECT_NAMESPACE, err));
        if (!object && bergy_names_in_catalog(statement, parent).count > 0)
            name = parent;
    }
    BERGY_TRY(bergy_names_resolve(&object, statement, name, BERGY_OBJECT_RELATION, err));
    return bergy_fail(err, BERGY_NOT_FOUND, "table \"%s\" does not exist",
                      bergy_name_text(statement->arena, name));
}

static bergy_status resolve_travel(bergy_reference *reference, bergy_statement *statement,
                                   bergy_error *err)
{
    const char *name = bergy_name_text(statement->arena, reference->mention.name);
    if (!reference->table.metadata)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is not a table, so it has no history", name);
    if (reference->kind == BERGY_REFERENCE_TABLE && reference->suffix)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" already names a version", name);
    return bergy_travel_follow(&reference->table, statement, reference->travel, err);
}

bergy_status bergy_reference_resolve(bergy_reference *reference, bergy_statement *statement,
                                     bergy_error *err)
{
    statement = bergy_rule_needing(statement, BERGY_MAY_SELECT);
    if (resolve_name(reference, statement, err) != BERGY_OK ||
        (reference->travel && resolve_travel(reference, statement, err) != BERGY_OK))
        return bergy_name_locate(reference->mention.name, err);
    /* Time travel chooses where the log ends. */
    if (reference->kind == BERGY_REFERENCE_FEED && !reference->feed &&
        bergy_feed_open_log(&reference->feed, statement, reference->table.metadata, NULL,
                            reference->table.snapshot, err) != BERGY_OK)
        return bergy_name_locate(reference->mention.name, err);
    return BERGY_OK;
}

/* A subject's metadata columns all have its prefix, so give the user's their own names too. */
static const char *unprefix(bergy_arena *arena, const bergy_reference *reference, const char *rows)
{
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "SELECT *");
    for (unsigned column = 1; column < BERGY_SCAN_TASK; column <<= 1) {
        const char *name = bergy_scan_column_name(column);
        if (reference->metadata_columns & column)
            bergy_quote(&sql, ", %s%s AS %I", reference->subject_prefix, name, name);
    }
    bergy_quote(&sql, " FROM (%s)", rows);
    return bergy_buffer_text(&sql);
}

/* `plan` is NULL for no rows. */
static bergy_status scan_plan(const char **out, const bergy_reference *reference,
                              const bergy_plan *plan, bergy_statement *statement, bergy_error *err)
{
    const bergy_table_state *table = &reference->table;
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    bergy_scan_options options = {.metadata = table->metadata,
                                  .column_ids = reference->column_ids,
                                  .column_id_count = reference->column_id_count,
                                  .metadata_columns = reference->metadata_columns,
                                  .metadata_prefix = reference->subject_prefix,
                                  .is_joined = reference->is_joined};
    if (reference->subject_prefix)
        options.metadata_columns |= BERGY_SCAN_TASK | BERGY_SCAN_POS |
                                    (table->metadata->format_version >= 3 ? BERGY_SCAN_ROW_ID : 0);
    BERGY_TRY(bergy_engine_scan(out, statement->arena, engine, bergy_txn_io(statement->txn),
                                table->schema, plan, &options, err));
    if (reference->subject_prefix && reference->metadata_columns)
        *out = unprefix(statement->arena, reference, *out);
    return BERGY_OK;
}

/* Without an arena, the plan has totals but no tasks. */
static bergy_status plan_from(bergy_reference *reference, bergy_arena *arena, bergy_io *io,
                              bergy_error *err)
{
    const bergy_table_state *table = &reference->table;
    bergy_plan *plan = &reference->plan;
    bergy_plan_options options = {.filter = reference->filter};
    if (arena)
        return bergy_plan_scan(plan, arena, io, table->metadata, table->snapshot, &options, err);
    return bergy_plan_stream(plan, io, table->metadata, table->snapshot, &options, NULL, NULL, err);
}

/* An older state always asks the store, so that the cache cannot bring back erased rows. */
static bergy_status plan_table(bergy_reference *reference, bergy_statement *statement,
                               bergy_arena *arena, bergy_error *err)
{
    const bergy_table_state *table = &reference->table;
    const char *uuid = table->metadata->uuid;
    bergy_io *io = bergy_txn_io(statement->txn);
    if (uuid && reference->is_at_head && table->snapshot == table->metadata->current_snapshot) {
        bergy_status status =
            plan_from(reference, arena, bergy_io_cached(statement->arena, io, uuid), err);
        if (status != BERGY_CORRUPT)
            return status;
    }
    return plan_from(reference, arena, io, err);
}

static bergy_status scan_table(const char **out, bergy_reference *reference,
                               bergy_statement *statement, bergy_error *err)
{
    if (!reference->subject_prefix)
        BERGY_TRY(plan_table(reference, statement, statement->arena, err));
    return scan_plan(out, reference, &reference->plan, statement, err);
}

/* Another engine's query need not give the view's names, so only their number can be checked. */
static bergy_status check_width(const bergy_reference *reference, bergy_error *err)
{
    bergy_columns columns;
    size_t width = reference->view->schema->root->field_count;
    BERGY_TRY(bergy_query_columns(&columns, reference->view_query, err));
    if (columns.count != width)
        return bergy_fail(err, BERGY_INVALID, "it has %zu columns, but its query now gives %zu",
                          width, columns.count);
    return BERGY_OK;
}

/* Ours go by name, so that they keep their columns when those of a table are added or moved. */
static bergy_status render_view(bergy_buffer *sql, bergy_reference *reference, bergy_arena *arena,
                                bergy_error *err)
{
    const char *query;
    const bergy_view_sql *text = bergy_view_sql_for(reference->view->version, BERGY_VIEW_DIALECT);
    bool is_ours = bergy_text_equal_folded(text->dialect, BERGY_VIEW_DIALECT);
    if (bergy_query_render(&query, reference->view_query, err) != BERGY_OK ||
        (!is_ours && check_width(reference, err) != BERGY_OK))
        return bergy_reference_blame_view(reference, arena, err);
    const bergy_type *columns = reference->view->schema->root;
    for (size_t i = 0; i < columns->field_count; i++) {
        bergy_buffer_print(sql, i ? ", " : "SELECT ");
        if (is_ours)
            bergy_quote(sql, "view_query.%I", columns->fields[i].name);
        else
            bergy_quote(sql, "#%z AS %I", i + 1, columns->fields[i].name);
    }
    bergy_buffer_print(sql, " FROM (");
    reference->view_offset = sql->size;
    bergy_quote(sql, "%s) AS view_query", query);
    return BERGY_OK;
}

static bergy_status read_values(bergy_reference *reference, bergy_statement *statement,
                                bergy_error *err)
{
    if (reference->values)
        return BERGY_OK;
    return bergy_metadata_table_read(&reference->values, statement,
                                     bergy_metadata_table_find(reference->suffix),
                                     reference->object->name, reference->table.metadata,
                                     reference->travel ? reference->table.snapshot : NULL, err);
}

static bergy_status render_rows(const char **out, bergy_reference *reference,
                                bergy_statement *statement, bergy_error *err)
{
    *out = reference->stand_in;
    if (*out)
        return BERGY_OK;
    if (reference->kind == BERGY_REFERENCE_TABLE)
        return scan_table(out, reference, statement, err);
    if (reference->kind == BERGY_REFERENCE_FEED)
        return bergy_feed_render(out, reference->feed, statement, reference->filter, err);
    BERGY_TRY(read_values(reference, statement, err));
    *out = bergy_values_sql(reference->values);
    return BERGY_OK;
}

static bergy_status blame(const bergy_reference *reference, bergy_arena *arena, bergy_error *err)
{
    bergy_error_prefix(err, "reading \"%s\"", bergy_name_text(arena, reference->name));
    return bergy_name_locate(reference->mention.name, err);
}

bergy_status bergy_reference_render(bergy_buffer *sql, bergy_reference *reference,
                                    bergy_statement *statement, bergy_error *err)
{
    if (reference->kind == BERGY_REFERENCE_VIEW)
        return render_view(sql, reference, statement->arena, err);
    const char *rows;
    if (render_rows(&rows, reference, statement, err) != BERGY_OK)
        return blame(reference, statement->arena, err);
    if (reference->screen)
        rows = bergy_screening_render(reference, rows);
    /* A bare UNION would count as recursive under the user's WITH RECURSIVE. */
    bergy_quote(sql, "SELECT * FROM (%s)", rows);
    return BERGY_OK;
}

/* A scan of no files has the columns that the real one will. */
static bergy_status read_row(const bergy_type **out, bergy_reference *reference,
                             bergy_statement *statement, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    if (reference->kind == BERGY_REFERENCE_FEED) {
        *out = bergy_feed_schema(arena, reference->feed)->root;
        return BERGY_OK;
    }
    if (reference->kind != BERGY_REFERENCE_TABLE) {
        BERGY_TRY(read_values(reference, statement, err));
        *out = bergy_type_nested(arena, BERGY_TYPE_STRUCT, reference->values->columns,
                                 reference->values->column_count);
        return BERGY_OK;
    }
    *out = reference->table.schema->root;
    if (!reference->metadata_columns && !reference->subject_prefix)
        return BERGY_OK;
    bergy_engine *engine;
    const char *sql;
    bergy_columns columns;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(scan_plan(&sql, reference, NULL, statement, err));
    BERGY_TRY(bergy_engine_describe(&columns, arena, engine, sql, err));
    return bergy_columns_to_struct(out, arena, &columns, err);
}

bergy_status bergy_reference_stand_in(bergy_reference *reference, bergy_statement *statement,
                                      size_t index, bergy_error *err)
{
    const bergy_type *row;
    if (read_row(&row, reference, statement, err) != BERGY_OK)
        return blame(reference, statement->arena, err);
    reference->stand_in = bergy_probe_sql(statement->arena, index, row);
    reference->is_probed = true;
    return BERGY_OK;
}

bergy_status bergy_reference_count(bergy_reference *reference, bergy_statement *statement,
                                   bergy_error *err)
{
    if (plan_table(reference, statement, NULL, err) != BERGY_OK)
        return blame(reference, statement->arena, err);
    reference->is_counted = reference->plan.delete_files == 0;
    return BERGY_OK;
}
