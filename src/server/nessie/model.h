/* Keys, times and contents, as Nessie spells them. */
#ifndef BERGY_SERVER_NESSIE_MODEL_H
#define BERGY_SERVER_NESSIE_MODEL_H

#include "catalog/txn.h"

/* Each starts a step from one commit to an earlier one. */
#define BERGY_NESSIE_STEPS "~^*"

/** From `{"elements": […]}`, whose strings it borrows. */
bergy_status bergy_nessie_read_key(bergy_name *out, bergy_arena *arena, const bergy_json *json,
                                   bergy_error *err);
/** From a URL, in the plain form or the escaped one. */
bergy_status bergy_nessie_parse_key(bergy_name *out, bergy_arena *arena, const char *text,
                                    bergy_error *err);
bergy_json *bergy_nessie_key_to_json(bergy_arena *arena, bergy_name key);

bergy_status bergy_nessie_parse_time(int64_t *out_ms, bergy_arena *arena, const char *text,
                                     bergy_error *err);
const char *bergy_nessie_time_text(bergy_arena *arena, int64_t time_ms);

/** Such as "ICEBERG_TABLE". */
const char *bergy_nessie_type_name(bergy_object_kind kind);
bergy_status bergy_nessie_parse_type(bergy_object_kind *out, const char *text, bergy_error *err);

/** The ids that a content repeats from its metadata file. Clients trust them over the file's. */
bergy_json *bergy_nessie_table_ids(bergy_arena *arena, const struct bergy_metadata *table);
bergy_json *bergy_nessie_view_ids(bergy_arena *arena, const struct bergy_view *view);

#endif
