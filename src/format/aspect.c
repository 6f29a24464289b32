#include "format/aspect.h"

static bool same_retention(const bergy_snapshot_ref *a, const bergy_snapshot_ref *b)
{
    return a->max_ref_age_ms == b->max_ref_age_ms &&
           a->max_snapshot_age_ms == b->max_snapshot_age_ms &&
           a->min_snapshots_to_keep == b->min_snapshots_to_keep;
}

bool bergy_snapshot_ref_equal(const bergy_snapshot_ref *a, const bergy_snapshot_ref *b)
{
    if (!a || !b)
        return a == b;
    return a->snapshot_id == b->snapshot_id && a->is_branch == b->is_branch && same_retention(a, b);
}

static bool has_refs_of(const bergy_metadata *table, const bergy_metadata *other)
{
    for (size_t i = 0; i < other->ref_count; i++) {
        const bergy_snapshot_ref *wanted = &other->refs[i];
        const bergy_snapshot_ref *own = bergy_metadata_ref(table, wanted->name);
        bool is_main = bergy_text_equal(wanted->name, BERGY_MAIN_BRANCH);
        if (is_main ? own && !same_retention(own, wanted) : !bergy_snapshot_ref_equal(own, wanted))
            return false;
    }
    return true;
}

static int64_t current_id(const bergy_metadata *table)
{
    return table->current_snapshot ? table->current_snapshot->id : BERGY_NO_SNAPSHOT;
}

/* Two branches of the catalog may give one id to different schemas, so ids prove nothing. */
unsigned bergy_aspects_differing(const bergy_metadata *a, const bergy_metadata *b)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const bool are_same[] = {
        current_id(a) == current_id(b),
        bergy_json_equal(bergy_schema_to_json(&scratch, a->schema),
                         bergy_schema_to_json(&scratch, b->schema)),
        bergy_json_equal(bergy_spec_to_json(&scratch, a->spec),
                         bergy_spec_to_json(&scratch, b->spec)),
        bergy_json_equal(bergy_sort_order_to_json(&scratch, a->sort_order),
                         bergy_sort_order_to_json(&scratch, b->sort_order)),
        bergy_json_equal(a->properties, b->properties),
        has_refs_of(a, b) && has_refs_of(b, a),
        bergy_text_equal(a->location, b->location),
        a->format_version == b->format_version,
    };
    bergy_arena_release(&scratch);
    unsigned aspects = 0;
    for (unsigned i = 0; i < BERGY_COUNT(are_same); i++)
        aspects |= are_same[i] ? 0 : 1U << i;
    return aspects;
}

const char *bergy_aspects_text(bergy_arena *arena, unsigned aspects)
{
    static const char *const names[] = {"rows",       "schema",        "partitioning",
                                        "sort order", "properties",    "table refs",
                                        "location",   "format version"};
    bergy_strings words = {0};
    for (unsigned i = 0; i < BERGY_COUNT(names); i++)
        if (aspects & 1U << i)
            BERGY_PUSH(arena, &words, names[i]);
    return bergy_text_join(arena, words.items, words.count, ", ");
}
