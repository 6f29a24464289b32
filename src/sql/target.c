#include "sql/target.h"

#include "sql/names.h"
#include "sql/query/travel.h"
#include "sql/refs/switch.h"
#include "sql/session_state.h"

/* As in Spark, the session's settings reach only the tables that ask for them. */
static bergy_status is_audited(bool *out, const bergy_session *session,
                               const bergy_metadata *metadata, bergy_error *err)
{
    *out = false;
    if (!session->wap_id && !session->wap_branch)
        return BERGY_OK;
    return bergy_property_bool(out, metadata->properties, "write.wap.enabled", false, err);
}

/* A branch that does not exist yet will start from main. */
static bergy_status find_head(const bergy_snapshot **out, const bergy_metadata *metadata,
                              const char *branch, bergy_error *err)
{
    const bergy_snapshot_ref *ref = branch ? bergy_metadata_ref(metadata, branch) : NULL;
    if (ref && !ref->is_branch)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a tag, not a branch", branch);
    *out = ref ? bergy_metadata_snapshot(metadata, ref->snapshot_id) : metadata->current_snapshot;
    return BERGY_OK;
}

bergy_status bergy_target_visible_snapshot(const bergy_snapshot **out, const bergy_session *session,
                                           const bergy_metadata *metadata, bergy_error *err)
{
    bool audited;
    BERGY_TRY(is_audited(&audited, session, metadata, err));
    return find_head(out, metadata, audited ? session->wap_branch : NULL, err);
}

bergy_status bergy_target_main(bergy_target *out, bergy_statement *statement, bergy_name table,
                               bergy_error *err)
{
    *out = (bergy_target){.table = table};
    BERGY_TRY(bergy_txn_load_table(&out->metadata, statement->txn, table, err));
    out->snapshot = out->metadata->current_snapshot;
    return BERGY_OK;
}

bergy_status bergy_target_table_name(bergy_name *out, bergy_statement *statement, bergy_name name,
                                     bergy_error *err)
{
    const bergy_object *table;
    *out = name;
    if (name.count == 1 || !bergy_travel_is_selector(bergy_name_last(name)))
        return BERGY_OK;
    BERGY_TRY(bergy_names_find(&table, statement, name, BERGY_OBJECT_TABLE, err));
    if (table)
        return BERGY_OK;
    BERGY_TRY(
        bergy_names_find(&table, statement, bergy_name_parent(name), BERGY_OBJECT_TABLE, err));
    if (table)
        out->count--;
    return BERGY_OK;
}

static bergy_status select_branch(const char **out, const bergy_metadata *metadata,
                                  const char *selector, bergy_error *err)
{
    *out = bergy_travel_branch_of(selector);
    if (!*out)
        return bergy_fail(err, BERGY_INVALID, "cannot write to \"%s\", which is not a branch",
                          selector);
    const bergy_snapshot_ref *ref;
    if (bergy_text_equal(*out, BERGY_MAIN_BRANCH))
        return BERGY_OK;
    return bergy_metadata_find_ref(&ref, metadata, *out, err);
}

static bergy_status resolve(bergy_target *out, bergy_statement *statement, bergy_name name,
                            bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(statement->txn);
    const bergy_session *session = statement->session;
    const bergy_object *table;
    bergy_name stem;
    bool audited;
    BERGY_TRY(bergy_target_table_name(&stem, statement, name, err));
    BERGY_TRY(bergy_names_resolve(&table, statement, stem, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_target_main(out, statement, table->name, err));
    BERGY_TRY(is_audited(&audited, session, out->metadata, err));

    const char *branch = audited ? session->wap_branch : NULL;
    if (stem.count < name.count)
        BERGY_TRY(select_branch(&branch, out->metadata, bergy_name_last(name), err));
    if (branch && !bergy_text_equal(branch, BERGY_MAIN_BRANCH))
        out->branch = bergy_text_copy(arena, branch);
    if (audited && session->wap_id) {
        bergy_json *summary = bergy_json_object(arena);
        bergy_json_set_string(summary, BERGY_SUMMARY_WAP_ID, session->wap_id);
        out->summary = summary;
    }
    return find_head(&out->snapshot, out->metadata, out->branch, err);
}

bergy_status bergy_target_resolve(bergy_target *out, bergy_statement *statement, bergy_name name,
                                  bergy_error *err)
{
    BERGY_TRY(bergy_switch_for_writing(&name, statement, err));
    if (resolve(out, statement, name, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    return BERGY_OK;
}
