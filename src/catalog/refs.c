#include "catalog/refs.h"

#include <string.h>

#include "base/calendar.h"
#include "catalog/access/rules.h"
#include "catalog/collect/record.h"
#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/revive.h"
#include "catalog/store/ref.h"
#include "format/value.h"

#define FEATURE "a branch or tag of the catalog"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    COMMIT_PREFIX_SIZE_MIN = 8,
    COLLECTIONS_OUTRUN_MAX = 100,
};

const char *bergy_ref_kind_name(bool is_tag)
{
    return is_tag ? "tag" : "branch";
}

bool bergy_revision_is_commit(const char *text)
{
    size_t size = strspn(text, "0123456789abcdefABCDEF");
    return size >= COMMIT_PREFIX_SIZE_MIN && text[size] == '\0';
}

static bergy_status check_name(const char *name, bergy_error *err)
{
    size_t size = strlen(name);
    if (size > BERGY_REF_NAME_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the name of a branch or tag has at most %d characters",
                          BERGY_REF_NAME_SIZE_MAX);
    if (strspn(name, LETTERS) == 0 || strspn(name, LETTERS "0123456789./_-") < size ||
        strchr("./", name[size - 1]) || strstr(name, ".."))
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" cannot name a branch or tag: a name starts with a letter, has "
                          "only letters, digits and ./_-, has no \"..\", and ends in no . or /",
                          name);
    if (bergy_revision_is_commit(name))
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" cannot name a branch or tag, as it reads as a commit's id", name);
    if (bergy_text_equal_folded(name, "HEAD") || bergy_text_equal_folded(name, "DETACHED"))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is reserved, and cannot name a branch or tag",
                          name);
    return BERGY_OK;
}

/* `name` is NULL for all. */
static bergy_status read_refs(bergy_refs *out, bergy_catalog *catalog, bergy_arena *arena,
                              const char *name, bergy_error *err)
{
    bergy_store *store = catalog->store;
    bergy_stored_refs stored;
    BERGY_TRY(bergy_catalog_require_own(catalog, FEATURE, err));
    BERGY_TRY(bergy_store_read_refs(&stored, store, arena, name, err));
    *out = (bergy_refs){0};
    for (size_t i = 0; i < stored.count; i++) {
        bergy_ref ref = {stored.items[i].name, stored.items[i].is_tag};
        bergy_status status =
            bergy_history_commit(&ref.head, catalog, arena, stored.items[i].commit_id, err);
        if (status == BERGY_NOT_FOUND)
            return bergy_fail(err, BERGY_CORRUPT, "the catalog has lost the commit of \"%s\"",
                              ref.name);
        BERGY_TRY(status);
        BERGY_PUSH(arena, out, ref);
    }
    /* A lake that does not exist yet has a main branch all the same. */
    if (out->count == 0 && (!name || bergy_text_equal(name, BERGY_MAIN_BRANCH))) {
        bergy_ref first = {BERGY_MAIN_BRANCH};
        BERGY_TRY(store->ops->read_ref(&first.head, store, arena, first.name, err));
        BERGY_PUSH(arena, out, first);
    }
    return BERGY_OK;
}

bergy_status bergy_ref_read(bergy_ref *out, bergy_catalog *catalog, bergy_arena *arena,
                            const char *name, bergy_error *err)
{
    bergy_refs found = {0};
    if (bergy_utf8_is_valid(bergy_bytes_of(name)))
        BERGY_TRY(read_refs(&found, catalog, arena, name, err));
    if (found.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no branch or tag \"%s\"", name);
    *out = found.items[0];
    return BERGY_OK;
}

bergy_status bergy_ref_list(bergy_refs *out, bergy_catalog *catalog, bergy_arena *arena,
                            bergy_error *err)
{
    return read_refs(out, catalog, arena, NULL, err);
}

/* The commit's files are checked again whenever garbage collection has come in between. */
static bergy_status point_ref(bergy_catalog *catalog, bergy_ref_edit edit,
                              const bergy_commit *commit, bergy_error *err)
{
    int64_t epoch;
    BERGY_TRY(bergy_epoch_read(&epoch, catalog->store, err));
    for (int attempt = 1;; attempt++) {
        bergy_item_edit check = bergy_epoch_check(epoch);
        bergy_error ignored;
        edit.ref.commit_id = commit->id;
        edit.check = &check;
        bergy_status status = bergy_revive(catalog, (bergy_revival){.commit = commit}, err);
        if (status == BERGY_OK)
            status = bergy_store_edit_ref(catalog->store, edit, err);
        if ((status != BERGY_CONFLICT && status != BERGY_NOT_FOUND) ||
            attempt == COLLECTIONS_OUTRUN_MAX ||
            bergy_epoch_read(&epoch, catalog->store, &ignored) != BERGY_OK ||
            epoch == check.version)
            return status;
    }
}

static bergy_status edit_ref(bergy_catalog *catalog, bergy_ref_action action, const bergy_ref *ref,
                             const bergy_commit *expected, bergy_error *err)
{
    bergy_ref_edit edit = {action, {ref->name, ref->is_tag}, expected};
    BERGY_TRY(bergy_catalog_require_own(catalog, FEATURE, err));
    BERGY_TRY(check_name(ref->name, err));
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    /* A ref has no identity but its name, so its grants must not outlast it. */
    if (action != BERGY_REF_ASSIGN)
        edit.rules = bergy_rules_reset(&scratch, BERGY_ON_REF(ref->name),
                                       action == BERGY_REF_CREATE ? ref->creator : NULL);
    bergy_status status = action == BERGY_REF_DROP ? bergy_store_edit_ref(catalog->store, edit, err)
                                                   : point_ref(catalog, edit, &ref->head, err);
    bergy_arena_release(&scratch);
    if (status == BERGY_COMMIT_UNKNOWN)
        return bergy_wrap(err, "%s \"%s\" may or may not have been changed",
                          bergy_ref_kind_name(ref->is_tag), ref->name);
    return status;
}

bergy_status bergy_ref_create(bergy_catalog *catalog, const bergy_ref *ref, bergy_error *err)
{
    return edit_ref(catalog, BERGY_REF_CREATE, ref, NULL, err);
}

bergy_status bergy_ref_assign(bergy_catalog *catalog, const bergy_ref *ref,
                              const bergy_commit *expected, bergy_error *err)
{
    return edit_ref(catalog, BERGY_REF_ASSIGN, ref, expected, err);
}

bergy_status bergy_ref_drop(bergy_catalog *catalog, const bergy_ref *ref,
                            const bergy_commit *expected, bergy_error *err)
{
    if (bergy_text_equal(ref->name, BERGY_MAIN_BRANCH))
        return bergy_fail(err, BERGY_INVALID, "branch \"%s\" cannot be dropped", ref->name);
    return edit_ref(catalog, BERGY_REF_DROP, ref, expected, err);
}

static bergy_status find_commit(bergy_commit *out, bergy_catalog *catalog, bergy_arena *arena,
                                const char *prefix, bergy_error *err)
{
    bergy_strings ids;
    BERGY_TRY(bergy_store_match_commits(&ids, catalog->store, arena,
                                        bergy_text_lower(arena, prefix), err));
    if (ids.count > 1)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is ambiguous: it could be commit %s or %s",
                          prefix, ids.items[0], ids.items[1]);
    return bergy_history_commit(out, catalog, arena, ids.count > 0 ? ids.items[0] : prefix, err);
}

static bergy_status parse_time(int64_t *out_ms, bergy_arena *arena, const char *text,
                               bergy_error *err)
{
    static const bergy_type_kind kinds[] = {BERGY_TYPE_TIMESTAMPTZ, BERGY_TYPE_TIMESTAMP};
    for (size_t i = 0; i < BERGY_COUNT(kinds); i++) {
        bergy_value time;
        if (bergy_value_parse(&time, arena, bergy_type_of(kinds[i]), text, err) == BERGY_OK) {
            *out_ms = bergy_floor_divide(time.integer, 1000);
            return BERGY_OK;
        }
    }
    return bergy_fail(err, BERGY_INVALID,
                      "\"%s\" is neither a commit's id nor a time such as 2030-01-31T23:59:00Z",
                      text);
}

bergy_status bergy_revision_find(bergy_revision *out, bergy_catalog *catalog, bergy_arena *arena,
                                 const char *text, bergy_error *err)
{
    const char *mark = strchr(text, '#');
    const char *at = mark ? mark + 1 : text;
    BERGY_TRY(bergy_catalog_require_own(catalog, FEATURE, err));
    *out = (bergy_revision){.is_pinned = mark || bergy_revision_is_commit(text)};
    if (mark || !out->is_pinned) {
        const char *name = bergy_text_slice(arena, text, strcspn(text, "#"));
        BERGY_TRY(bergy_ref_read(&out->ref, catalog, arena, name, err));
        out->commit = out->ref.head;
    }
    if (!out->is_pinned)
        return BERGY_OK;
    if (bergy_revision_is_commit(at))
        return find_commit(&out->commit, catalog, arena, at, err);
    int64_t time_ms = 0;
    BERGY_TRY(parse_time(&time_ms, arena, at, err));
    return bergy_history_at_time(&out->commit, catalog, arena, &out->ref.head, time_ms, err);
}

bool bergy_revision_split(const char **table, const char **revision, bergy_arena *arena,
                          const char *name)
{
    const char *mark = strrchr(name, '@');
    if (!mark)
        mark = strrchr(name, '#');
    if (!mark || mark == name || mark[1] == '\0')
        return false;
    *table = bergy_text_slice(arena, name, (size_t)(mark - name));
    *revision = mark + (*mark == '@');
    return true;
}

bergy_status bergy_revision_find_from(bergy_revision *out, bergy_catalog *catalog,
                                      bergy_arena *arena, const char *ref, const char *text,
                                      bergy_error *err)
{
    const char *whole = *text == '#' ? bergy_text_format(arena, "%s%s", ref, text) : text;
    return bergy_revision_find(out, catalog, arena, whole, err);
}
