#include "table/descent.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/data_file.h"

static bool is_compaction(const bergy_snapshot *snapshot)
{
    return snapshot->operation && bergy_text_equal(snapshot->operation, "replace");
}

/* How many of `line`, which is newest first, came after `from`. False if that is not on it. */
static bool count_after(size_t *out, const bergy_snapshots *line, const bergy_snapshot *from)
{
    for (*out = 0; *out < line->count; (*out)++) {
        const bergy_snapshot *snapshot = line->items[*out];
        if (snapshot->id == from->id)
            return true;
        if (snapshot->parent_id == from->id) {
            (*out)++;
            return true;
        }
    }
    return false;
}

/* The first `count` of `line`. `parent` is that of the oldest of them. */
static void add_commits(bergy_stretches *out, bergy_arena *arena, const bergy_snapshots *line,
                        size_t count, const bergy_snapshot *parent)
{
    for (size_t i = count; i-- > 0; parent = line->items[i]) {
        if (!is_compaction(line->items[i]))
            BERGY_PUSH(arena, out, (bergy_stretch){parent, line->items[i]});
    }
}

bergy_status bergy_descent_commits(bergy_stretches *out, bergy_arena *arena,
                                   const bergy_metadata *metadata, const bergy_snapshot *from,
                                   const bergy_snapshot *to, bergy_error *err)
{
    bergy_snapshots line = bergy_metadata_ancestors(arena, metadata, to);
    size_t count = line.count;
    *out = (bergy_stretches){0};
    if (from && !count_after(&count, &line, from))
        return bergy_fail(err, BERGY_INVALID, "snapshot %" PRId64 " is not an ancestor of %s",
                          from->id,
                          to ? bergy_text_format(arena, "snapshot %" PRId64, to->id)
                             : "the table's current state");
    if (!from && count > 0 && line.items[count - 1]->parent_id != BERGY_NO_SNAPSHOT)
        from = line.items[--count];
    add_commits(out, arena, &line, count, from);
    return BERGY_OK;
}

static bool is_newer(const bergy_snapshot *a, const bergy_snapshot *b)
{
    if (a->sequence_number != b->sequence_number)
        return a->sequence_number > b->sequence_number;
    return a->timestamp_ms > b->timestamp_ms;
}

bergy_stretches bergy_descent_unseen(bergy_arena *arena, const bergy_metadata *metadata,
                                     const bergy_snapshot *from, const bergy_snapshot *to)
{
    bergy_snapshots line = bergy_metadata_ancestors(arena, metadata, to);
    bergy_snapshots seen = bergy_metadata_ancestors(arena, metadata, from);
    bergy_stretches commits = {0};
    size_t count = 0;
    for (size_t i = 0; i < seen.count; i++) {
        if (count_after(&count, &line, seen.items[i])) {
            add_commits(&commits, arena, &line, count, seen.items[i]);
            return commits;
        }
    }
    /* Expiry may have hidden the ancestors that they share, so age has to tell what was seen. */
    count = 0;
    while (count < line.count && (!from || is_newer(line.items[count], from)))
        count++;
    const bergy_snapshot *parent = count < line.count ? line.items[count] : NULL;
    if (!parent && count > 0 && line.items[count - 1]->parent_id != BERGY_NO_SNAPSHOT) {
        parent = line.items[--count];
        BERGY_PUSH(arena, &commits, (bergy_stretch){from, parent});
    }
    add_commits(&commits, arena, &line, count, parent);
    return commits;
}

bool bergy_stretch_has_row_ids(bergy_stretch stretch)
{
    return stretch.from && stretch.from->first_row_id != BERGY_ABSENT && stretch.to &&
           stretch.to->first_row_id != BERGY_ABSENT;
}

bergy_stretches bergy_descent_net(bergy_arena *arena, const bergy_metadata *metadata,
                                  const bergy_snapshot *from, const bergy_snapshot *to)
{
    bergy_snapshots line = bergy_metadata_ancestors(arena, metadata, to);
    bergy_stretches stretches = {0};
    size_t count;
    if (!from || !count_after(&count, &line, from)) {
        if (from || to)
            BERGY_PUSH(arena, &stretches, (bergy_stretch){from, to});
        return stretches;
    }
    bergy_stretches commits = {0};
    add_commits(&commits, arena, &line, count, from);
    for (size_t i = 0; i < commits.count; i++) {
        bergy_stretch *last = stretches.count > 0 ? &stretches.items[stretches.count - 1] : NULL;
        /* Not every compaction keeps row ids, so those of its two sides cannot be compared. */
        if (last && (last->to == commits.items[i].from || bergy_stretch_has_row_ids(*last)))
            last->to = commits.items[i].to;
        else
            BERGY_PUSH(arena, &stretches, commits.items[i]);
    }
    return stretches;
}
