/* Merging values that two sides may have changed since their base. NULL is an absent value. */
#ifndef BERGY_FORMAT_THREE_WAY_H
#define BERGY_FORMAT_THREE_WAY_H

#include "format/metadata.h"

typedef struct bergy_json_sides {
    const bergy_json *base;
    const bergy_json *source;
    const bergy_json *target;
} bergy_json_sides;

/** Objects, member by member. BERGY_CONFLICT calls the member a `noun`, such as "property". */
bergy_status bergy_three_way_members(bergy_json **out, bergy_arena *arena, bergy_json_sides sides,
                                     const char *noun, bergy_error *err);

/** The current schemas, column by column. BERGY_CONFLICT also if a field id has two meanings. */
bergy_status bergy_three_way_schema(const bergy_json **out, bergy_arena *arena,
                                    const bergy_metadata *base, const bergy_metadata *source,
                                    const bergy_metadata *target, bergy_error *err);

#endif
