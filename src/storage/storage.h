/* All the backends as one storage, chosen by each location's scheme. */
#ifndef BERGY_STORAGE_STORAGE_H
#define BERGY_STORAGE_STORAGE_H

#include "base/json.h"
#include "storage/io.h"

/**
 * `settings` is NULL or an object of strings, under Iceberg's property names where it has them:
 * see docs/storage.md. It is copied, and unknown keys are ignored. A backend reads its settings
 * and the environment when it is first used. The result lives as long as `arena`.
 */
bergy_io *bergy_storage_new(bergy_arena *arena, const bergy_json *settings);

/** BERGY_INVALID for a key that no backend knows, as users' own settings should have none. */
bergy_status bergy_storage_check_settings(const bergy_json *settings, bergy_error *err);

#endif
