/* Names as SQL takes them: each part as spelt, else in any case. */
#include "catalog/access/access.h"
#include "catalog/internal.h"

static bergy_object_kind name_space_of(bergy_object_kind kinds)
{
    return kinds == BERGY_OBJECT_NAMESPACE ? kinds : BERGY_OBJECT_MEMBER;
}

/* All of `name` but its last part is exact. */
static bergy_status resolve_last(const bergy_object **out, bergy_txn *txn, bergy_name name,
                                 bergy_object_kind kinds, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_objects found;
    if (txn->mirror) { /* Other cases take a listing, which may be long or forbidden. */
        BERGY_TRY(bergy_txn_find(out, txn, name, kinds, err));
        if (*out)
            return BERGY_OK;
    }
    BERGY_TRY(bergy_txn_scan(&found, txn, bergy_key_of_any_case(arena, name, kinds),
                             name_space_of(kinds), err));
    *out = found.count == 1 ? found.items[0] : NULL;
    for (size_t i = 0; i < found.count; i++)
        if (bergy_name_equal(found.items[i]->name, name))
            *out = found.items[i];
    if (!*out && found.count > 1)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is ambiguous: it could be \"%s\" or \"%s\"",
                          bergy_name_text(arena, name), bergy_name_last(found.items[0]->name),
                          bergy_name_last(found.items[1]->name));
    if (*out && !((*out)->kind & kinds))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a %s, not a %s",
                          bergy_name_text(arena, (*out)->name),
                          bergy_object_kind_name((*out)->kind), bergy_object_kind_name(kinds));
    return BERGY_OK;
}

/* `*reached` is the name up to the part that was found last, or not found. */
static bergy_status descend(const bergy_object **out, bergy_name *reached, bergy_txn *txn,
                            bergy_name name, bergy_object_kind kinds, bergy_error *err)
{
    *out = NULL;
    *reached = (bergy_name){0};
    for (size_t i = 0; i < name.count; i++) {
        *reached = bergy_name_child(&txn->arena, *reached, name.parts[i]);
        BERGY_TRY(resolve_last(out, txn, *reached,
                               i + 1 < name.count ? BERGY_OBJECT_NAMESPACE : kinds, err));
        if (!*out)
            break;
        *reached = (*out)->name;
    }
    return BERGY_OK;
}

/* The nearest name in its namespace or, if there is none, the same name in another namespace. */
static bergy_status fail_missing(bergy_txn *txn, bergy_name name, bergy_object_kind kinds,
                                 bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const char *last = bergy_name_last(name);
    bergy_objects all;
    BERGY_TRY(txn->mirror ? bergy_txn_list(&all, txn, bergy_name_parent(name), kinds, err)
                          : bergy_txn_list_all(&all, txn, (bergy_name){0}, kinds, err));
    BERGY_TRY(bergy_access_filter(&all, txn->options.access, txn, err));
    bergy_strings siblings = {0};
    const bergy_object *namesake = NULL;
    for (size_t i = 0; i < all.count; i++) {
        bergy_name other = all.items[i]->name;
        if (bergy_name_equal(bergy_name_parent(other), bergy_name_parent(name)))
            BERGY_PUSH(arena, &siblings, bergy_name_last(other));
        else if (!namesake && bergy_text_equal_folded(bergy_name_last(other), last))
            namesake = all.items[i];
    }
    const char *hint = bergy_text_nearest(last, siblings.items, siblings.count);
    if (!hint && namesake)
        hint = bergy_name_text(arena, namesake->name);
    return bergy_fail(err, BERGY_NOT_FOUND, "%s \"%s\" does not exist%s",
                      bergy_object_kind_name(kinds), bergy_name_text(arena, name),
                      hint ? bergy_text_format(arena, "; did you mean \"%s\"?", hint) : "");
}

bergy_status bergy_txn_try_resolve(const bergy_object **out, bergy_txn *txn, bergy_name name,
                                   bergy_object_kind kinds, bergy_error *err)
{
    bergy_name reached;
    return descend(out, &reached, txn, name, kinds, err);
}

bergy_status bergy_txn_resolve(const bergy_object **out, bergy_txn *txn, bergy_name name,
                               bergy_object_kind kinds, bergy_error *err)
{
    bergy_name reached;
    if (name.count == 0)
        return bergy_fail(err, BERGY_INVALID, "a name cannot be empty");
    BERGY_TRY(descend(out, &reached, txn, name, kinds, err));
    if (*out)
        return BERGY_OK;
    return fail_missing(txn, reached, reached.count < name.count ? BERGY_OBJECT_NAMESPACE : kinds,
                        err);
}

bergy_status bergy_txn_resolve_new(bergy_name *out, bergy_txn *txn, bergy_name name,
                                   bergy_error *err)
{
    BERGY_TRY(bergy_name_check(name, err));
    bergy_name parent = bergy_name_parent(name);
    if (parent.count > 0) {
        const bergy_object *found;
        BERGY_TRY(bergy_txn_resolve(&found, txn, parent, BERGY_OBJECT_NAMESPACE, err));
        parent = found->name;
    }
    *out = bergy_name_child(&txn->arena, parent, bergy_name_last(name));
    return BERGY_OK;
}
