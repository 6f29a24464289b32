/* rewrite_data_files, Trino's optimize, and rewrite_position_delete_files. */
#include <string.h>

#include "sql/compact/compaction.h"
#include "sql/procedures/procedure.h"
#include "sql/query/allow.h"
#include "sql/table/term.h"
#include "sql/where.h"

enum {
    STRATEGY = 1,
    SORT_ORDER,
    OPTIONS,
    WHERE,
    BRANCH,
    DRY_RUN,
};

/* Of optimize and of rewrite_position_delete_files. */
enum {
    SHORT_OPTIONS = 1,
    SHORT_WHERE,
    SHORT_DRY_RUN,
};

enum {
    Z_COLUMNS_MAX = 16
};

static bergy_status parse_filter(bergy_where *out, const bergy_invocation *call, const char *text,
                                 bergy_error *err)
{
    bergy_statement *statement = call->statement;
    const bergy_argument *table = &call->arguments[0];
    bergy_parser *parser = BERGY_NEW(statement->arena, bergy_parser);
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_parser_open_text(parser, statement->arena, text, err));
    bergy_span condition = bergy_parser_rest(parser);
    BERGY_TRY(bergy_allow_expression(statement, condition, err));
    return bergy_where_read(out, statement->arena, engine, table->metadata->schema,
                            bergy_name_last(table->table), condition, err);
}

static bergy_status read_filter(bergy_compaction *out, const bergy_invocation *call,
                                const char *text, bergy_error *err)
{
    if (!text)
        return BERGY_OK;
    bergy_where where = {0};
    if (parse_filter(&where, call, text, err) != BERGY_OK)
        return bergy_wrap(err, "in the filter '%s'", text);
    if (where.filter->op == BERGY_OP_OPAQUE)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "cannot choose files by '%s': compare columns with constants", text);
    out->filter = where.filter;
    return BERGY_OK;
}

static bergy_status parse_order(bergy_field_terms *terms, bool *is_z_order, bergy_arena *arena,
                                const char *text, bergy_error *err)
{
    bergy_parser parser;
    BERGY_TRY(bergy_parser_open_text(&parser, arena, text, err));
    *is_z_order = bergy_parser_peek(&parser, "ZORDER (");
    parser.at += *is_z_order;
    BERGY_TRY(bergy_terms_parse(terms, &parser,
                                *is_z_order ? bergy_term_parse : bergy_term_parse_sort, err));
    if (*is_z_order && terms->count > Z_COLUMNS_MAX)
        return bergy_fail(err, BERGY_INVALID, "a z-order takes at most %d columns", Z_COLUMNS_MAX);
    return bergy_parser_expect_end(&parser, err);
}

static bergy_status read_order(bergy_compaction *out, bergy_arena *arena,
                               const bergy_metadata *metadata, const char *text, bergy_error *err)
{
    bergy_field_terms terms = {0};
    const bergy_sort_order *parsed = NULL;
    if (parse_order(&terms, &out->is_z_order, arena, text, err) ||
        bergy_terms_to_sort_order(&parsed, arena, metadata->schema, &terms, err))
        return bergy_wrap(err, "in the sort order '%s'", text);
    /* Files can record only an order that the table has. */
    bergy_sort_order *order = BERGY_NEW(arena, bergy_sort_order);
    *order = (bergy_sort_order){0, parsed->fields, parsed->field_count};
    for (size_t i = 0; !out->is_z_order && i < metadata->sort_order_count; i++) {
        if (bergy_sort_order_same(order, metadata->sort_orders[i]))
            order->id = metadata->sort_orders[i]->id;
    }
    out->sort_order = order;
    return BERGY_OK;
}

static bergy_status read_strategy(bergy_compaction *out, const bergy_invocation *call,
                                  bergy_error *err)
{
    const bergy_metadata *metadata = call->arguments[0].metadata;
    const char *strategy = call->arguments[STRATEGY].text;
    const char *order = call->arguments[SORT_ORDER].text;
    bool sorts = strategy ? bergy_text_equal_folded(strategy, "sort") : order != NULL;
    if (strategy && !sorts && !bergy_text_equal_folded(strategy, "binpack"))
        return bergy_fail(err, BERGY_INVALID, "\"strategy\" must be binpack or sort, not \"%s\"",
                          strategy);
    if (order && !sorts)
        return bergy_fail(err, BERGY_INVALID, "the binpack strategy takes no \"sort_order\"");
    if (order)
        return read_order(out, call->statement->arena, metadata, order, err);
    if (sorts && metadata->sort_order->field_count == 0)
        return bergy_fail(err, BERGY_INVALID,
                          "the table has no sort order, so sorting needs a \"sort_order\"");
    return BERGY_OK;
}

static bergy_status read_branch(bergy_compaction *out, const bergy_metadata *metadata,
                                const char *name, bergy_error *err)
{
    const bergy_snapshot_ref *ref;
    if (!name || bergy_text_equal(name, BERGY_MAIN_BRANCH))
        return BERGY_OK;
    BERGY_TRY(bergy_metadata_find_ref(&ref, metadata, name, err));
    if (!ref->is_branch)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a tag, not a branch", name);
    out->branch = name;
    return BERGY_OK;
}

static bergy_status rewrite_data_files(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    const bergy_metadata *metadata = arguments[0].metadata;
    bergy_compaction compaction = {arguments[0].table, .is_dry_run = arguments[DRY_RUN].integer};
    bergy_compaction_report report;
    BERGY_TRY(bergy_compaction_options_read(&compaction.options, BERGY_COMPACT_DATA, metadata,
                                            arguments[OPTIONS].json, err));
    BERGY_TRY(read_strategy(&compaction, call, err));
    BERGY_TRY(read_branch(&compaction, metadata, arguments[BRANCH].text, err));
    BERGY_TRY(read_filter(&compaction, call, arguments[WHERE].text, err));
    BERGY_TRY(bergy_compaction_run(&report, call->statement, &compaction, err));
    bergy_cell *row = bergy_invocation_add_row(call);
    row[0] = bergy_cell_integer(report.data.removed.count);
    row[1] = bergy_cell_integer(report.data.added.count);
    row[2] = bergy_cell_integer(report.data.removed.size_bytes);
    row[3] = bergy_cell_integer(report.failed_files);
    row[4] = bergy_cell_integer(report.deletes.removed.count);
    return BERGY_OK;
}

/* Trino's units are powers of 1024. */
static bergy_status read_size(int64_t *out, bergy_arena *arena, const char *text, bergy_error *err)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t digits = strspn(text, "0123456789.");
    const char *unit = text + digits + strspn(text + digits, " ");
    double size;
    bool is_number = bergy_number_parse_double(&size, bergy_text_slice(arena, text, digits));
    for (size_t i = 0; is_number && i < BERGY_COUNT(units) && size < 0x1p62; i++) {
        *out = (int64_t)size;
        if (bergy_text_equal_folded(unit, units[i]))
            return BERGY_OK;
        size *= 1024;
    }
    return bergy_fail(err, BERGY_INVALID,
                      "\"file_size_threshold\" must be a size such as '128MB', not \"%s\"", text);
}

/* As in Trino: files under the threshold are merged, and every delete is applied. */
static bergy_status optimize(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    const char *threshold = arguments[SHORT_OPTIONS].text;
    bergy_compaction compaction = {arguments[0].table,
                                   .is_dry_run = arguments[SHORT_DRY_RUN].integer};
    bergy_compaction_options *options = &compaction.options;
    bergy_compaction_report report;
    BERGY_TRY(bergy_compaction_options_read(options, BERGY_COMPACT_DATA, arguments[0].metadata,
                                            NULL, err));
    BERGY_TRY(read_size(&options->min_size_bytes, call->statement->arena,
                        threshold ? threshold : "100MB", err));
    options->max_size_bytes = INT64_MAX;
    options->min_input_files = 2;
    options->delete_file_threshold = 1;
    BERGY_TRY(read_filter(&compaction, call, arguments[SHORT_WHERE].text, err));
    return bergy_compaction_run(&report, call->statement, &compaction, err);
}

static bergy_status rewrite_position_delete_files(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    bergy_compaction compaction = {arguments[0].table,
                                   .is_dry_run = arguments[SHORT_DRY_RUN].integer};
    bergy_compaction_report report;
    BERGY_TRY(bergy_compaction_options_read(&compaction.options, BERGY_COMPACT_POSITION_DELETES,
                                            arguments[0].metadata, arguments[SHORT_OPTIONS].json,
                                            err));
    BERGY_TRY(read_filter(&compaction, call, arguments[SHORT_WHERE].text, err));
    BERGY_TRY(bergy_compaction_run(&report, call->statement, &compaction, err));
    bergy_cell *row = bergy_invocation_add_row(call);
    row[0] = bergy_cell_integer(report.deletes.removed.count);
    row[1] = bergy_cell_integer(report.deletes.added.count);
    row[2] = bergy_cell_integer(report.deletes.removed.size_bytes);
    row[3] = bergy_cell_integer(report.deletes.added.size_bytes);
    return BERGY_OK;
}

const bergy_procedure bergy_procedure_rewrite_data_files = {
    .name = "rewrite_data_files",
    .run = rewrite_data_files,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"strategy", BERGY_PARAMETER_STRING},
                   {"sort_order", BERGY_PARAMETER_STRING},
                   {"options", BERGY_PARAMETER_MAP},
                   {"where", BERGY_PARAMETER_STRING},
                   {"branch", BERGY_PARAMETER_STRING},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
    .columns = {{"rewritten_data_files_count", BERGY_TYPE_INT},
                {"added_data_files_count", BERGY_TYPE_INT},
                {"rewritten_bytes_count", BERGY_TYPE_LONG},
                {"failed_data_files_count", BERGY_TYPE_INT},
                {"removed_delete_files_count", BERGY_TYPE_INT}},
};

const bergy_procedure bergy_procedure_optimize = {
    .name = "optimize",
    .run = optimize,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"file_size_threshold", BERGY_PARAMETER_STRING},
                   {"where", BERGY_PARAMETER_STRING},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
};

const bergy_procedure bergy_procedure_rewrite_position_delete_files = {
    .name = "rewrite_position_delete_files",
    .run = rewrite_position_delete_files,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"options", BERGY_PARAMETER_MAP},
                   {"where", BERGY_PARAMETER_STRING},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
    .columns = {{"rewritten_delete_files_count", BERGY_TYPE_INT},
                {"added_delete_files_count", BERGY_TYPE_INT},
                {"rewritten_bytes_count", BERGY_TYPE_LONG},
                {"added_bytes_count", BERGY_TYPE_LONG}},
};
