/* What parsing a view and applying a change to it share. Private to format/. */
#ifndef BERGY_FORMAT_VIEW_DOCUMENT_H
#define BERGY_FORMAT_VIEW_DOCUMENT_H

#include "format/view.h"

enum {
    BERGY_VIEW_FORMAT_VERSION = 1
};

/** The result borrows from `json`. */
bergy_status bergy_view_version_from_json(bergy_view_version *out, bergy_arena *arena,
                                          const bergy_json *json, bergy_error *err);
/** Validate `document`, which must live in `arena`, and make a view of it. */
bergy_status bergy_view_assemble(bergy_view **out, bergy_arena *arena, bergy_json *document,
                                 bergy_error *err);

#endif
