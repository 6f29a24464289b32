/* What parsing metadata and applying a change to it share. Private to format/. */
#ifndef BERGY_FORMAT_METADATA_DOCUMENT_H
#define BERGY_FORMAT_METADATA_DOCUMENT_H

#include "format/metadata.h"

/** The members that grow with every commit, and so are never held as JSON values. */
typedef struct bergy_history {
    BERGY_VECTOR(bergy_snapshot) snapshots;
    BERGY_VECTOR(bergy_snapshot_log_entry) log;
    BERGY_VECTOR(bergy_metadata_log_entry) files; /* The metadata log. */
} bergy_history;

bergy_history bergy_history_copy(bergy_arena *arena, const bergy_metadata *metadata);

/**
 * Validate the parts and make metadata of them. It takes over both, which must live in `arena`,
 * and fills in the members that `document` may leave out. `earlier`, which may be NULL, saves
 * reading the schemas again if they are its own.
 */
bergy_status bergy_metadata_assemble(bergy_metadata **out, bergy_arena *arena, bergy_json *document,
                                     const bergy_history *history, const bergy_metadata *earlier,
                                     bergy_error *err);

/* For tables and views alike. */
bergy_status bergy_document_read_version(int *out, const bergy_json *document, int newest,
                                         bergy_error *err);
bergy_status bergy_document_read_location(const char **out, bergy_arena *arena,
                                          const bergy_json *document, bergy_error *err);
bergy_status bergy_document_read_properties(const bergy_json **out, bergy_json *document,
                                            bergy_error *err);
bergy_status bergy_document_read_schemas(const bergy_schema *const **out, size_t *count,
                                         bergy_arena *arena, const bergy_json *document,
                                         bergy_error *err);
/** Read the array `key`, whose items must differ in `id_key`. */
bergy_status bergy_document_read_list(const bergy_json **out, const bergy_json *document,
                                      const char *key, const char *id_key, bergy_error *err);
/** The item of `list` whose `id_key` is `id`, or NULL. */
const bergy_json *bergy_document_find(const bergy_json *list, const char *id_key, int64_t id);
/** Turn the fault in `err` into one of a stored file, and return its code. */
bergy_status bergy_document_blame(bergy_error *err);

#endif
