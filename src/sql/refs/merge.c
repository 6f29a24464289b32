#include "sql/refs/merge.h"

#include "engine/merge.h"
#include "sql/names.h"
#include "sql/refs/syntax.h"

enum {
    /* After the first, other writers of its tables wait their turn. */
    RUNS_MAX = 10
};

/* The report outlives the transaction. */
static void keep_report(bergy_merge_report *out, bergy_arena *arena, bergy_merge_report report)
{
    *out = (bergy_merge_report){.is_up_to_date = report.is_up_to_date,
                                .refused_count = report.refused_count};
    for (size_t i = 0; i < report.outcomes.count; i++) {
        bergy_merge_outcome outcome = report.outcomes.items[i];
        outcome.name = bergy_name_copy(arena, outcome.name);
        outcome.conflict = bergy_text_copy(arena, outcome.conflict);
        BERGY_PUSH(arena, &out->outcomes, outcome);
    }
}

static bergy_status run_once(bergy_merge_result *out, bergy_arena *arena, bergy_txn *txn,
                             bergy_engine *engine, const bergy_merge_request *request,
                             bergy_error *err)
{
    bergy_catalog *catalog = bergy_txn_catalog(txn);
    bergy_merge_report report;
    bergy_error cause;
    bergy_status status =
        bergy_merge_stage(&report, txn, &request->options,
                          bergy_engine_for_merge(bergy_txn_arena(txn), engine), &cause);
    keep_report(&out->report, arena, report);
    BERGY_TRY(bergy_history_commit(&out->report.base, catalog, arena, report.base.id, err));
    BERGY_TRY(bergy_history_commit(&out->before, catalog, arena, bergy_txn_commit_id(txn), err));
    if (status != BERGY_OK) {
        *err = cause;
        return status;
    }
    if (report.is_up_to_date || request->options.is_dry_run)
        return BERGY_OK;
    BERGY_TRY(bergy_engine_check_interrupt(engine, err));
    const char *message = bergy_text_format(arena, "merged \"%s\" into \"%s\"",
                                            request->source_name, request->target);
    BERGY_TRY(bergy_txn_commit(txn, request->message ? request->message : message, err));
    out->commit_id = bergy_text_copy(arena, bergy_txn_commit_id(txn));
    return BERGY_OK;
}

bergy_status bergy_merge_run(bergy_merge_result *out, bergy_arena *arena, bergy_catalog *catalog,
                             bergy_engine *engine, const bergy_merge_request *request,
                             bergy_error *err)
{
    bergy_txn_options options = {request->target, .author = request->author, .is_repeatable = true};
    bergy_txn *txn;
    bergy_ref target;
    *out = (bergy_merge_result){0};
    BERGY_TRY(bergy_ref_read(&target, catalog, arena, request->target, err));
    if (target.is_tag)
        return bergy_fail(err, BERGY_INVALID, "cannot merge into \"%s\", which is a tag",
                          target.name);
    BERGY_TRY(bergy_access_check(request->access, BERGY_ON_REF(target.name), BERGY_MAY_MERGE, err));
    BERGY_TRY(bergy_access_flush(request->access, err));
    if (!options.author)
        options.author = bergy_access_user(request->access);
    bergy_status status = bergy_txn_begin(&txn, catalog, &options, err);
    for (int runs = 1; status == BERGY_OK; runs++) {
        status = run_once(out, arena, txn, engine, request, err);
        if (!bergy_txn_was_overtaken(txn) || runs == RUNS_MAX)
            break;
        status = bergy_txn_begin_again(&txn, &options, err);
    }
    bergy_txn_free(txn);
    if (status != BERGY_OK)
        return bergy_wrap(err, "merging \"%s\" into \"%s\"", request->source_name, request->target);
    return BERGY_OK;
}

static void return_outcomes(bergy_statement *statement, const bergy_merge_report *report)
{
    const bergy_type *text = bergy_type_of(BERGY_TYPE_STRING);
    const bergy_field columns[] = {{.name = "name", .type = text},
                                   {.name = "kind", .type = text},
                                   {.name = "action", .type = text},
                                   {.name = "conflict", .type = text}};
    bergy_values *values = bergy_values_new(statement->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < report->outcomes.count; i++) {
        const bergy_merge_outcome *outcome = &report->outcomes.items[i];
        bergy_cell cells[] = {bergy_cell_text(bergy_name_text(statement->arena, outcome->name)),
                              bergy_cell_text(bergy_object_kind_name(outcome->kind)),
                              bergy_cell_text(outcome->action), bergy_cell_text(outcome->conflict)};
        bergy_values_add(values, cells);
    }
    bergy_statement_return(statement, values);
}

static bergy_status merge(bergy_statement *statement, const bergy_merge_request *request,
                          bergy_error *err)
{
    bergy_engine *engine;
    bergy_merge_result result;
    const bergy_merge_report *report = &result.report;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_merge_run(&result, statement->arena, statement->catalog, engine, request, err));
    if (request->options.is_dry_run)
        return_outcomes(statement, report);
    if (report->is_up_to_date)
        bergy_statement_report(statement, "\"%s\" already has all of \"%s\"", request->target,
                               request->source_name);
    else if (request->options.is_dry_run)
        bergy_statement_report(statement, "nothing was merged; conflicts: %zu",
                               report->refused_count);
    else
        bergy_statement_report(statement, "merged \"%s\" into \"%s\"; objects: %zu",
                               request->source_name, request->target, report->outcomes.count);
    return BERGY_OK;
}

static bergy_status parse_rule_names(bergy_merge_options *options, bergy_statement *statement,
                                     bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    do {
        bergy_name name;
        bool is_namespace = bergy_parser_accept(parser, "NAMESPACE");
        BERGY_TRY(bergy_parser_name(&name, parser, err));
        name = bergy_names_in_catalog(statement, name);
        if (name.count == 1 && !is_namespace)
            name = bergy_name_child(statement->arena, statement->default_namespace, name.parts[0]);
        BERGY_PUSH(statement->arena, &options->rules, (bergy_merge_rule){name});
    } while (bergy_parser_accept(parser, ","));
    return bergy_parser_expect(parser, ")", err);
}

/* What follows ON CONFLICT. */
static bergy_status parse_choice(bergy_merge_options *options, bergy_statement *statement,
                                 bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    size_t first = options->rules.count;
    if (bergy_parser_accept(parser, "("))
        BERGY_TRY(parse_rule_names(options, statement, err));
    else if (options->choice != BERGY_MERGE_REFUSE)
        return bergy_parser_expected(parser, "a list of names", err);
    bergy_merge_choice choice = BERGY_MERGE_TAKE_SOURCE;
    if (bergy_parser_accept(parser, "TAKE TARGET"))
        choice = BERGY_MERGE_TAKE_TARGET;
    else if (!bergy_parser_accept(parser, "TAKE SOURCE"))
        return bergy_parser_expected(parser, "TAKE SOURCE or TAKE TARGET", err);
    if (first == options->rules.count)
        options->choice = choice;
    for (size_t i = first; i < options->rules.count; i++)
        options->rules.items[i].choice = choice;
    return BERGY_OK;
}

bergy_status bergy_sql_merge_branch(bergy_statement *statement, bergy_error *err)
{
    static const char *const clauses[] = {"AT", "INTO", "IN", "ON CONFLICT", "DRY RUN", NULL};
    bergy_parser *parser = statement->parser;
    bergy_merge_request request = {.target = BERGY_MAIN_BRANCH, .access = statement->access};
    bergy_revision source;
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, "MERGE BRANCH", err));
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID, "MERGE BRANCH cannot run inside a transaction");
    BERGY_TRY(bergy_parser_expect(parser, "MERGE BRANCH", err));
    if (bergy_parser_at_end(parser) || bergy_parser_peek_any(parser, clauses))
        BERGY_TRY(bergy_sql_session_revision(&source, statement, err));
    else
        BERGY_TRY(bergy_sql_parse_revision(&source, statement, err));
    if (bergy_parser_accept(parser, "INTO"))
        BERGY_TRY(bergy_sql_parse_ref_name(&request.target, parser, err));
    BERGY_TRY(bergy_sql_accept_catalog(statement, err));
    while (bergy_parser_accept(parser, "ON CONFLICT"))
        BERGY_TRY(parse_choice(&request.options, statement, err));
    request.options.is_dry_run = bergy_parser_accept(parser, "DRY RUN");
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    request.options.source = source.commit;
    request.source_name = source.ref.name ? source.ref.name : source.commit.id;
    return merge(statement, &request, err);
}
