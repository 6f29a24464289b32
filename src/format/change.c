#include "format/change.h"

bergy_change bergy_change_empty(bergy_arena *arena)
{
    return (bergy_change){bergy_json_array(arena), bergy_json_array(arena)};
}

bergy_json *bergy_change_require(bergy_change *change, const char *type)
{
    bergy_json *requirement = bergy_json_push_object(change->requirements);
    bergy_json_set_string(requirement, "type", type);
    return requirement;
}

bergy_json *bergy_change_update(bergy_change *change, const char *action)
{
    bergy_json *update = bergy_json_push_object(change->updates);
    bergy_json_set_string(update, "action", action);
    return update;
}
