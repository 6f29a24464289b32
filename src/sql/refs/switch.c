#include "sql/refs/switch.h"

#include <string.h>

#include "sql/names.h"
#include "sql/session_state.h"

bergy_txn_options bergy_switch_options(const bergy_session *session)
{
    return (bergy_txn_options){.ref = session->ref,
                               .commit = session->commit,
                               .is_repeatable = session->is_repeatable,
                               .is_confined = session->is_confined,
                               .access = session->access};
}

static const char *home_key(const bergy_session *session)
{
    return session->commit ? session->commit : session->ref;
}

static const char *own_key(const bergy_session *session)
{
    return session->written_branch ? session->written_branch : home_key(session);
}

static void free_side(void *side)
{
    bergy_txn_free(((bergy_side *)side)->txn);
}

static bergy_side *add_side(bergy_session *session, const char *key, bergy_txn *txn)
{
    bergy_arena *arena = session->statement.arena;
    bergy_side *side = BERGY_NEW(arena, bergy_side);
    *side = (bergy_side){bergy_text_copy(arena, key), txn, session->sides};
    bergy_arena_defer(arena, free_side, side);
    session->sides = side;
    return side;
}

/* One for each key, so that a statement sees one commit of each ref. */
static bergy_status open_side(bergy_side **out, bergy_session *session, const char *key,
                              bergy_error *err)
{
    for (*out = session->sides; *out; *out = (*out)->next)
        if (bergy_text_equal((*out)->key, key))
            return BERGY_OK;
    bergy_txn *txn;
    bergy_txn_options options = bergy_switch_options(session);
    options.commit = bergy_revision_is_commit(key) ? key : NULL;
    options.ref = options.commit ? NULL : key;
    BERGY_TRY(bergy_txn_begin(&txn, session->catalog, &options, err));
    *out = add_side(session, key, txn);
    return BERGY_OK;
}

bergy_status bergy_switch_back(bergy_statement *statement, const char *key, bergy_error *err)
{
    bergy_txn_options options = bergy_switch_options(statement->session);
    add_side(statement->session, key, statement->txn);
    return bergy_txn_begin(&statement->txn, statement->catalog, &options, err);
}

/*
 * Make `statement->txn` one on `branch`. Nothing may be staged yet. Queries go on reading the
 * session's ref. Inside BEGIN, any other branch than the session's is refused.
 */
static bergy_status write_to(bergy_statement *statement, const char *branch, bergy_error *err)
{
    bergy_session *session = statement->session;
    const char *own = own_key(session);
    bergy_side *side;
    if (bergy_text_equal(branch, own))
        return BERGY_OK;
    if (!session->is_own_txn || session->written_branch || statement != &session->statement ||
        bergy_txn_step_count(statement->txn) > 0)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot write to \"%s\" in a transaction on \"%s\": a commit is on one "
                          "branch",
                          branch, own);
    BERGY_TRY(open_side(&side, session, branch, err));
    bergy_txn *txn = side->txn;
    session->written_branch = side->key;
    side->key = own;
    side->txn = statement->txn;
    statement->txn = txn;
    return BERGY_OK;
}

/* A name less its revision. */
typedef struct reach {
    bergy_name name;
    const char *revision; /* NULL if the name has none. */
} reach;

/* A suffix may follow, as in `"t@ref".files` and `"t@ref$files"`. */
static reach split_name(const bergy_statement *statement, bergy_name name)
{
    bergy_arena *arena = statement->arena;
    reach out = {name};
    if (bergy_catalog_is_rest(statement->catalog))
        return out;
    for (size_t i = name.count; i-- > 0 && i + 2 >= name.count && !out.revision;) {
        const char *table;
        const char *revision;
        if (!bergy_revision_split(&table, &revision, arena, name.parts[i]))
            continue;
        size_t size = strcspn(revision, "$");
        const char **parts = bergy_arena_copy(arena, name.parts, name.count * sizeof *parts);
        parts[i] = bergy_text_format(arena, "%s%s", table, revision + size);
        out.name.parts = parts;
        out.revision = bergy_text_slice(arena, revision, size);
    }
    return out;
}

/* Names may hold @ and #, and an object that has such a name is what the name means. */
static bergy_status is_literal(bool *out, bergy_statement *statement, bergy_name name,
                               bergy_error *err)
{
    const bergy_object *found = NULL;
    *out = bergy_session_temporary_view(statement->session, name) != NULL;
    if (*out)
        return BERGY_OK;
    bergy_statement stored = *statement;
    stored.hides_temporary_views = true;
    BERGY_TRY(bergy_names_find(&found, &stored, name, BERGY_OBJECT_RELATION, err));
    bool is_in_last = strpbrk(bergy_name_last(name), "@#") != NULL;
    bergy_name parent = bergy_name_parent(name);
    if (!found && !is_in_last)
        BERGY_TRY(bergy_names_find(&found, &stored, parent, BERGY_OBJECT_RELATION, err));
    if (!found && !is_in_last)
        BERGY_TRY(bergy_names_find(&found, &stored, parent, BERGY_OBJECT_NAMESPACE, err));
    *out = found != NULL;
    return BERGY_OK;
}

static bergy_status find_revision(bergy_revision *out, const bergy_statement *statement,
                                  const char *text, bergy_error *err)
{
    return bergy_revision_find_from(out, statement->catalog, statement->arena,
                                    statement->session->ref, text, err);
}

/* `*key` is NULL, and the name is left alone, unless it ends in a revision that exists. */
static bergy_status take_revision(const char **key, bergy_name *name, bergy_statement *statement,
                                  bergy_error *err)
{
    reach split = split_name(statement, *name);
    bergy_revision revision;
    bool literal = true;
    *key = NULL;
    if (split.revision)
        BERGY_TRY(is_literal(&literal, statement, *name, err));
    if (literal)
        return BERGY_OK;
    bergy_status status = find_revision(&revision, statement, split.revision, err);
    if (status != BERGY_OK)
        return status == BERGY_NOT_FOUND || status == BERGY_INVALID ? BERGY_OK : status;
    *key = revision.is_pinned ? revision.commit.id : revision.ref.name;
    *name = split.name;
    return BERGY_OK;
}

static bergy_status read_at(bergy_statement **statement, const char *key, bergy_error *err)
{
    bergy_session *session = (*statement)->session;
    bergy_side *side = NULL;
    if (!bergy_text_equal(key, own_key(session)))
        BERGY_TRY(open_side(&side, session, key, err));
    *statement = bergy_arena_copy((*statement)->arena, *statement, sizeof **statement);
    (*statement)->txn = side ? side->txn : session->statement.txn;
    (*statement)->has_own_ref = true;
    return BERGY_OK;
}

bergy_status bergy_switch_for_reading(bergy_statement **out, bergy_name *name,
                                      bergy_statement *statement, bergy_error *err)
{
    const char *key;
    *out = statement;
    if (statement->session->written_branch && !statement->has_own_ref)
        BERGY_TRY(read_at(out, home_key(statement->session), err));
    BERGY_TRY(take_revision(&key, name, *out, err));
    if (!key)
        return BERGY_OK;
    BERGY_TRY(read_at(out, key, err));
    (*out)->hides_temporary_views = true;
    return BERGY_OK;
}

bergy_status bergy_switch_for_writing(bergy_name *name, bergy_statement *statement,
                                      bergy_error *err)
{
    const char *key;
    if (take_revision(&key, name, statement, err) != BERGY_OK ||
        (key && write_to(statement, key, err) != BERGY_OK))
        return bergy_name_locate(*name, err);
    return BERGY_OK;
}

void bergy_switch_explain(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    const char *text = split_name(statement, name).revision;
    bergy_revision revision;
    bergy_error cause;
    if (!text || err->code != BERGY_NOT_FOUND)
        return;
    if (find_revision(&revision, statement, text, &cause) == BERGY_OK)
        bergy_error_set(err, err->code, "%s; to run this on \"%s\", USE REFERENCE first",
                        err->message, text);
    else
        bergy_error_set(err, err->code, "%s; and %s", err->message, cause.message);
}

bergy_status bergy_switch_check_new(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    bergy_name plain = name;
    const char *key;
    BERGY_TRY(take_revision(&key, &plain, statement, err));
    if (key)
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" cannot be a new name here, as it ends in \"%s\"; to run this "
                          "there, USE REFERENCE first",
                          bergy_name_text(statement->arena, name), key);
    return BERGY_OK;
}
