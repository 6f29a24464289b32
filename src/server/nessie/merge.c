/* A merge, by the rules of MERGE BRANCH. */
#include "sql/refs/merge.h"

#include "engine/engine.h"
#include "server/nessie/call.h"
#include "server/nessie/model.h"

static const char *const MODES[] = {
    [BERGY_MERGE_REFUSE] = "NORMAL",
    [BERGY_MERGE_TAKE_SOURCE] = "FORCE",
    [BERGY_MERGE_TAKE_TARGET] = "DROP",
};

static bergy_status read_mode(bergy_merge_choice *out, const bergy_json *json, const char *key,
                              bergy_error *err)
{
    const char *mode = MODES[BERGY_MERGE_REFUSE];
    BERGY_TRY(bergy_json_read_string(&mode, json, key, BERGY_OPTIONAL, err));
    for (size_t i = 0; i < BERGY_COUNT(MODES); i++) {
        *out = (bergy_merge_choice)i;
        if (bergy_text_equal(mode, MODES[i]))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "merge mode \"%s\" is not NORMAL, FORCE or DROP", mode);
}

/* Nessie's specification and its Java client spell a flag differently. */
static bergy_status read_flag(bool *out, const bergy_json *json, const char *key,
                              const char *java_key, bergy_error *err)
{
    BERGY_TRY(bergy_json_read_bool(out, json, key, BERGY_OPTIONAL, err));
    return bergy_json_read_bool(out, json, java_key, BERGY_OPTIONAL, err);
}

static bergy_status read_rule(bergy_merge_rule *out, bergy_arena *arena, const bergy_json *json,
                              bergy_error *err)
{
    for (bergy_json_member member = {0}; bergy_json_next(&member, json);)
        if (!bergy_text_equal(member.key, "key") && bergy_json_size(member.value) > 0)
            return bergy_fail(err, BERGY_UNSUPPORTED, "\"%s\" is not supported", member.key);
    BERGY_TRY(bergy_nessie_read_key(&out->name, arena, bergy_json_get(json, "key"), err));
    return read_mode(&out->choice, json, "mergeBehavior", err);
}

static bergy_status read_options(bergy_merge_options *out, bergy_nessie_call *call,
                                 bergy_error *err)
{
    const bergy_json *body = call->body;
    const bergy_json *rules = NULL;
    BERGY_TRY(read_mode(&out->choice, body, "defaultKeyMergeMode", err));
    BERGY_TRY(read_flag(&out->is_dry_run, body, "dryRun", "isDryRun", err));
    BERGY_TRY(
        bergy_json_read(&rules, body, "keyMergeModes", BERGY_JSON_ARRAY, BERGY_OPTIONAL, err));
    for (size_t i = 0; i < bergy_json_size(rules); i++) {
        bergy_merge_rule rule;
        BERGY_TRY(read_rule(&rule, call->arena, bergy_json_at(rules, i), err));
        BERGY_PUSH(call->arena, &out->rules, rule);
    }
    return BERGY_OK;
}

static bergy_status read_request(bergy_merge_request *out, bergy_nessie_call *call,
                                 bergy_error *err)
{
    const bergy_json *body = call->body;
    const char *hash = NULL;
    bergy_revision source;
    *out = (bergy_merge_request){.target = call->revision.ref.name, .access = call->access};
    BERGY_TRY(bergy_json_read_string(&out->source_name, body, "fromRefName", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&hash, body, "fromHash", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_nessie_resolve(&source, call, out->source_name, hash, err));
    out->options.source = source.commit;
    BERGY_TRY(bergy_nessie_read_meta(&out->author, &out->message, call, err));
    if (!out->message || !*out->message) {
        out->message = NULL;
        BERGY_TRY(bergy_json_read_string(&out->message, body, "message", BERGY_OPTIONAL, err));
    }
    return read_options(&out->options, call, err);
}

static bool is_named(bergy_name name, const bergy_merge_rule *rule)
{
    bool is_same = name.count == rule->name.count;
    for (size_t i = 0; is_same && i < name.count; i++)
        is_same = bergy_text_equal_folded(name.parts[i], rule->name.parts[i]);
    return is_same;
}

static bergy_merge_choice choice_for(const bergy_merge_options *options, bergy_name name)
{
    for (size_t i = 0; i < options->rules.count; i++)
        if (is_named(name, &options->rules.items[i]))
            return options->rules.items[i].choice;
    return options->choice;
}

/* Nessie's DROP leaves a change out. Ours only settles a conflict, so it would let others in. */
static bergy_status check_drops(bergy_nessie_call *call, bergy_engine *engine,
                                bergy_merge_request trial, bergy_error *err)
{
    const bergy_merge_options *options = &trial.options;
    bergy_merge_result result;
    bool drops = options->choice == BERGY_MERGE_TAKE_TARGET;
    for (size_t i = 0; i < options->rules.count; i++)
        drops = drops || options->rules.items[i].choice == BERGY_MERGE_TAKE_TARGET;
    if (!drops)
        return BERGY_OK;
    trial.options.is_dry_run = true;
    BERGY_TRY(bergy_merge_run(&result, call->arena, call->catalog, engine, &trial, err));
    for (size_t i = 0; i < result.report.outcomes.count; i++) {
        const bergy_merge_outcome *outcome = &result.report.outcomes.items[i];
        if (!outcome->conflict && choice_for(options, outcome->name) == BERGY_MERGE_TAKE_TARGET)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "DROP is not supported for \"%s\", which merges without conflict",
                              bergy_name_text(call->arena, outcome->name));
    }
    return BERGY_OK;
}

static void describe(bergy_nessie_call *call, const bergy_merge_options *options,
                     const bergy_merge_result *result)
{
    const bergy_merge_report *report = &result->report;
    const char *before = bergy_nessie_hash(result->before.id);
    bergy_json *json = call->result;
    bergy_json_set_bool(json, "wasApplied", result->commit_id != NULL);
    bergy_json_set_bool(json, "wasSuccessful", report->refused_count == 0);
    bergy_json_set_string(json, "targetBranch", call->revision.ref.name);
    bergy_json_set_string(json, "expectedHash", bergy_nessie_hash(call->revision.commit.id));
    bergy_json_set_string(json, "effectiveTargetHash", before);
    bergy_json_set_string(json, "resultantTargetHash",
                          result->commit_id ? result->commit_id : before);
    bergy_json_set_string(json, "commonAncestor", bergy_nessie_hash(report->base.id));
    bergy_json *details = bergy_json_set_array(json, "details");
    for (size_t i = 0; i < report->outcomes.count; i++) {
        const bergy_merge_outcome *outcome = &report->outcomes.items[i];
        bergy_json *detail = bergy_json_push_object(details);
        bergy_json_set(detail, "key", bergy_nessie_key_to_json(call->arena, outcome->name));
        bergy_json_set_string(detail, "mergeBehavior", MODES[choice_for(options, outcome->name)]);
        if (outcome->is_refused)
            bergy_json_set(
                detail, "conflict",
                bergy_nessie_add_conflict(call, "VALUE_DIFFERS", outcome->name, outcome->conflict));
    }
}

static bergy_status run(bergy_nessie_call *call, bergy_engine *engine, bergy_error *err)
{
    bergy_merge_request request;
    bergy_merge_result result = {0};
    bool wants_result = false;
    BERGY_TRY(read_request(&request, call, err));
    BERGY_TRY(read_flag(&wants_result, call->body, "returnConflictAsResult",
                        "isReturnConflictAsResult", err));
    BERGY_TRY(check_drops(call, engine, request, err));
    bergy_status status =
        bergy_merge_run(&result, call->arena, call->catalog, engine, &request, err);
    size_t refused = result.report.refused_count;
    if (status != BERGY_OK && (status != BERGY_CONFLICT || refused == 0))
        return status;
    describe(call, &request.options, &result);
    if (refused == 0 || wants_result)
        return BERGY_OK;
    if (status == BERGY_OK)
        return bergy_fail(err, BERGY_CONFLICT, "the merge has conflicts: %zu", refused);
    return status;
}

bergy_status bergy_nessie_merge(bergy_nessie_call *call, bergy_error *err)
{
    bergy_engine *engine = bergy_engine_new(NULL);
    bergy_status status = run(call, engine, err);
    bergy_engine_free(engine);
    return status;
}
