#include "catalog/name.h"

#include <string.h>

#include "base/text.h"

bergy_name bergy_name_parent(bergy_name name)
{
    assert(name.count > 0);
    return (bergy_name){name.parts, name.count - 1};
}

const char *bergy_name_last(bergy_name name)
{
    assert(name.count > 0);
    return name.parts[name.count - 1];
}

bergy_name bergy_name_child(bergy_arena *arena, bergy_name parent, const char *last)
{
    const char **parts = BERGY_NEW_ARRAY(arena, const char *, parent.count + 1);
    for (size_t i = 0; i < parent.count; i++)
        parts[i] = bergy_text_copy(arena, parent.parts[i]);
    parts[parent.count] = bergy_text_copy(arena, last);
    return (bergy_name){parts, parent.count + 1};
}

bergy_name bergy_name_copy(bergy_arena *arena, bergy_name name)
{
    if (name.count == 0)
        return (bergy_name){0};
    return bergy_name_child(arena, bergy_name_parent(name), bergy_name_last(name));
}

bool bergy_name_equal(bergy_name a, bergy_name b)
{
    return a.count == b.count && bergy_name_starts_with(a, b);
}

bool bergy_name_starts_with(bergy_name name, bergy_name prefix)
{
    if (prefix.count > name.count)
        return false;
    for (size_t i = 0; i < prefix.count; i++)
        if (strcmp(name.parts[i], prefix.parts[i]) != 0)
            return false;
    return true;
}

char *bergy_name_text(bergy_arena *arena, bergy_name name)
{
    return bergy_text_join(arena, name.parts, name.count, ".");
}

static bergy_status check_part(bergy_bytes part, bergy_error *err)
{
    if (part.size == 0)
        return bergy_fail(err, BERGY_INVALID, "a name cannot be empty");
    if (part.size > BERGY_NAME_MAX_PART_SIZE)
        return bergy_fail(err, BERGY_LIMIT, "a name cannot be longer than %d bytes",
                          BERGY_NAME_MAX_PART_SIZE);
    if (!bergy_utf8_is_valid(part))
        return bergy_fail(err, BERGY_INVALID, "a name must be valid UTF-8");
    for (size_t i = 0; i < part.size; i++)
        if (part.data[i] < ' ' || part.data[i] == 0x7F)
            return bergy_fail(err, BERGY_INVALID, "a name cannot hold the control character U+%04X",
                              part.data[i]);
    return BERGY_OK;
}

bergy_status bergy_name_check(bergy_name name, bergy_error *err)
{
    if (name.count == 0)
        return bergy_fail(err, BERGY_INVALID, "a name cannot be empty");
    if (name.count > BERGY_NAME_MAX_PARTS)
        return bergy_fail(err, BERGY_LIMIT, "a name cannot have more than %d parts",
                          BERGY_NAME_MAX_PARTS);
    for (size_t i = 0; i < name.count; i++)
        BERGY_TRY(check_part(bergy_bytes_of(name.parts[i]), err));
    return BERGY_OK;
}
