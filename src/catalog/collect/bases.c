/*
 * One walk serves all pairs of refs. Each commit gets the set of refs that lead to it, newest
 * first. Two refs meet for the first time where that set is larger than any one child's.
 */
#include "catalog/collect/bases.h"

#include "base/map.h"
#include "catalog/history.h"

typedef struct visit {
    bergy_commit commit;
    const bool *reached; /* By each ref. */
    size_t count;        /* Of those. */
    size_t widest;       /* The largest count that one child gave it. */
} visit;

typedef struct search {
    bergy_catalog *catalog;
    bergy_arena *arena;
    bergy_refs refs;
    BERGY_VECTOR(visit) open;
} search;

static void reach(search *self, const bergy_commit *commit, const bool *reached, size_t count)
{
    for (size_t i = 0; i < self->open.count; i++) {
        visit *known = &self->open.items[i];
        if (!bergy_text_equal(known->commit.id, commit->id))
            continue;
        bool *both = BERGY_NEW_ARRAY(self->arena, bool, self->refs.count);
        known->count = 0;
        for (size_t ref = 0; ref < self->refs.count; ref++) {
            both[ref] = reached[ref] || known->reached[ref];
            known->count += both[ref];
        }
        known->reached = both;
        known->widest = count > known->widest ? count : known->widest;
        return;
    }
    BERGY_PUSH(self->arena, &self->open, (visit){*commit, reached, count, count});
}

/* False once all refs lead to all that is open, so that none can meet any more. */
static bool take_newest(visit *out, search *self)
{
    size_t newest = 0;
    bool may_meet = false;
    for (size_t i = 0; i < self->open.count; i++) {
        const visit *next = &self->open.items[i];
        may_meet |= next->widest < self->refs.count;
        if (next->commit.generation > self->open.items[newest].commit.generation)
            newest = i;
    }
    if (!may_meet)
        return false;
    *out = self->open.items[newest];
    self->open.items[newest] = self->open.items[--self->open.count];
    return true;
}

static bergy_status reach_parents(search *self, const visit *child, bergy_error *err)
{
    const char *ids[] = {child->commit.parent, child->commit.merge_parent};
    for (size_t i = 0; i < BERGY_COUNT(ids); i++) {
        bergy_commit commit = child->commit;
        commit.parent = ids[i];
        if (!ids[i])
            continue;
        BERGY_TRY(bergy_history_step_back(&commit, self->catalog, self->arena, err));
        reach(self, &commit, child->reached, child->count);
    }
    return BERGY_OK;
}

/* Dropping the main branch frees nothing, so it is named last. NULL if only tags meet there. */
static const char *branch_of(const search *self, const visit *base)
{
    const char *name = NULL;
    for (size_t i = 0; i < self->refs.count; i++)
        if (base->reached[i] && !self->refs.items[i].is_tag &&
            (!name || bergy_text_equal(name, BERGY_MAIN_BRANCH)))
            name = self->refs.items[i].name;
    return name;
}

bergy_status bergy_bases_find(bergy_refs *out, bergy_catalog *catalog, bergy_arena *arena,
                              bergy_refs refs, bergy_error *err)
{
    search self = {catalog, arena};
    bergy_map heads = {.arena = arena};
    *out = (bergy_refs){0};
    for (size_t i = 0; i < refs.count; i++)
        if (refs.items[i].head.id)
            BERGY_PUSH(arena, &self.refs, refs.items[i]);
    for (size_t i = 0; i < self.refs.count; i++) {
        bool *reached = BERGY_NEW_ARRAY(arena, bool, self.refs.count);
        reached[i] = true;
        bergy_map_put(&heads, bergy_bytes_of(self.refs.items[i].head.id), NULL);
        reach(&self, &self.refs.items[i].head, reached, 1);
    }
    for (visit next; take_newest(&next, &self);) {
        const char *branch = next.count > next.widest ? branch_of(&self, &next) : NULL;
        if (branch && !bergy_map_has(&heads, bergy_bytes_of(next.commit.id)))
            BERGY_PUSH(arena, out, (bergy_ref){branch, .head = next.commit});
        BERGY_TRY(reach_parents(&self, &next, err));
    }
    return BERGY_OK;
}
