/* bergy branch, tag, log, diff and merge. Each runs one statement. */
#include <string.h>

#include "catalog/refs.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "engine/quote.h"
#include "sql/catalog/listing.h"

static bergy_status run_statement(bergy_call *call, const char *sql, bergy_error *err)
{
    bergy_session *session;
    bergy_result result;
    BERGY_TRY(bergy_call_session(&session, call, err));
    if (bergy_session_execute(&result, session, &(bergy_script){.text = sql}, err) == BERGY_OK)
        return bergy_output_result(NULL, call, result, err);
    return bergy_error_unlocate(err);
}

static bergy_status list_refs(bergy_call *call, bool of_tags, bergy_error *err)
{
    const bergy_field columns[] = {
        {.name = "name", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "commit_id", .type = bergy_type_of(BERGY_TYPE_STRING)},
    };
    bergy_catalog *catalog;
    bergy_refs refs;
    BERGY_TRY(bergy_call_catalog(&catalog, call, err));
    BERGY_TRY(bergy_ref_list(&refs, catalog, call->arena, err));
    bergy_values *values = bergy_values_new(call->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < refs.count; i++)
        if (refs.items[i].is_tag == of_tags)
            BERGY_LISTING_ADD(values, refs.items[i].name, refs.items[i].head.id);
    bergy_result result = {bergy_rows_from_values(values)};
    bergy_status status = bergy_output_result(NULL, call, result, err);
    bergy_rows_free(result.rows);
    return status;
}

static bergy_status run_ref(bergy_call *call, bergy_error *err)
{
    const char *const *words = call->operands.items;
    size_t count = call->operands.count;
    bool is_tag = call->command == &bergy_command_tag;
    const char *kind = is_tag ? "TAG" : "BRANCH";
    bool drops = bergy_call_has(call, "drop");
    bool assigns = bergy_call_has(call, "assign");
    bergy_buffer sql = {.arena = call->arena};
    if (drops && (assigns || count != 1))
        return bergy_call_fail(call, err, "--drop takes one NAME, and nothing else");
    if (assigns && count != 2)
        return bergy_call_fail(call, err, "--assign needs NAME and REVISION");
    if (count == 0)
        return list_refs(call, is_tag, err);
    const char *verb = assigns ? "ASSIGN" : "CREATE";
    bergy_quote(&sql, "%s %s %I", drops ? "DROP" : verb, kind, words[0]);
    if (count == 2)
        bergy_quote(&sql, " %s %I", assigns ? "TO" : "FROM", words[1]);
    return run_statement(call, bergy_buffer_text(&sql), err);
}

static bergy_status run_log(bergy_call *call, bergy_error *err)
{
    const char *limit = bergy_call_value(call, "limit");
    int64_t count = 0;
    bergy_buffer sql = {.arena = call->arena};
    if (limit && (!bergy_text_to_int64(&count, limit) || count < 0))
        return bergy_call_fail(call, err, "option --limit needs a count, not \"%s\"", limit);
    bergy_quote(&sql, "SHOW LOG");
    if (call->operands.count > 0)
        bergy_quote(&sql, " %I", call->operands.items[0]);
    if (limit)
        bergy_quote(&sql, " LIMIT %z", (size_t)count);
    return run_statement(call, bergy_buffer_text(&sql), err);
}

static bergy_status run_diff(bergy_call *call, bergy_error *err)
{
    bergy_buffer sql = {.arena = call->arena};
    bergy_quote(&sql, "SHOW DIFF %I", call->operands.items[0]);
    if (call->operands.count > 1)
        bergy_quote(&sql, " TO %I", call->operands.items[1]);
    return run_statement(call, bergy_buffer_text(&sql), err);
}

/* A clause for each table that `option` names. */
static bergy_status print_rules(bergy_buffer *sql, bergy_call *call, const char *option,
                                const char *side, bergy_error *err)
{
    bergy_strings names = bergy_call_values(call, option);
    for (size_t i = 0; i < names.count; i++) {
        bergy_name name;
        if (bergy_name_parse(&name, call->arena, names.items[i], err) != BERGY_OK)
            return bergy_call_fail(call, err, "option --%s needs a table's name, not \"%s\"",
                                   option, names.items[i]);
        for (size_t k = 0; k < name.count; k++)
            bergy_quote(sql, "%s%I", k ? "." : " ON CONFLICT (", name.parts[k]);
        bergy_quote(sql, ") TAKE %s", side);
    }
    return BERGY_OK;
}

static bergy_status run_merge(bergy_call *call, bergy_error *err)
{
    const char *side = bergy_call_value(call, "take");
    const char *target =
        call->operands.count > 1 ? call->operands.items[1] : bergy_call_value(call, "ref");
    bergy_buffer sql = {.arena = call->arena};
    if (side && !bergy_text_equal(side, "source") && !bergy_text_equal(side, "target"))
        return bergy_call_fail(call, err, "option --take must be source or target, not \"%s\"",
                               side);
    bergy_quote(&sql, "MERGE BRANCH %I", call->operands.items[0]);
    if (target)
        bergy_quote(&sql, " INTO %I", target);
    BERGY_TRY(print_rules(&sql, call, "take-source", "SOURCE", err));
    BERGY_TRY(print_rules(&sql, call, "take-target", "TARGET", err));
    if (side)
        bergy_quote(&sql, " ON CONFLICT TAKE %s", side);
    if (bergy_call_has(call, "dry-run"))
        bergy_quote(&sql, " DRY RUN");
    return run_statement(call, bergy_buffer_text(&sql), err);
}

static const bergy_option MERGE_OPTIONS[] = {
    {"dry-run", NULL, "list what would change or conflict, and change nothing"},
    {"take-source", "TABLE", "if TABLE conflicts, take the source's"},
    {"take-target", "TABLE", "if TABLE conflicts, keep the target's"},
    {"take", "SIDE", "source or target: the same for every other conflict"},
    {NULL},
};

static const bergy_option REF_OPTIONS[] = {
    {"drop", NULL, "drop NAME"},
    {"assign", NULL, "move NAME, which exists, to REVISION"},
    {NULL},
};

static const bergy_option LOG_OPTIONS[] = {
    {"limit", "COUNT", "show only this many", 'n'},
    {NULL},
};

const bergy_command bergy_command_branch = {
    .name = "branch",
    .operands = "[NAME [REVISION]]",
    .summary = "list the catalog's branches, or create one",
    .max_operands = 2,
    .options = REF_OPTIONS,
    .run = run_ref,
    .takes_user = true,
};

const bergy_command bergy_command_tag = {
    .name = "tag",
    .operands = "[NAME [REVISION]]",
    .summary = "list the catalog's tags, or create one",
    .max_operands = 2,
    .options = REF_OPTIONS,
    .run = run_ref,
    .takes_user = true,
};

const bergy_command bergy_command_log = {
    .name = "log",
    .operands = "[REVISION]",
    .summary = "list the catalog's commits, newest first",
    .max_operands = 1,
    .options = LOG_OPTIONS,
    .run = run_log,
    .takes_user = true,
};

const bergy_command bergy_command_diff = {
    .name = "diff",
    .operands = "FROM [TO]",
    .summary = "list the objects that differ between two revisions, with row counts",
    .min_operands = 1,
    .max_operands = 2,
    .run = run_diff,
    .takes_user = true,
};

const bergy_command bergy_command_merge = {
    .name = "merge",
    .operands = "SOURCE [TARGET]",
    .summary = "merge a revision into a branch (default: --ref, else main)",
    .min_operands = 1,
    .max_operands = 2,
    .options = MERGE_OPTIONS,
    .run = run_merge,
    .takes_user = true,
};
