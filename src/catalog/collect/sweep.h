/* One run of garbage collection, for the files of this folder only. */
#ifndef BERGY_CATALOG_COLLECT_SWEEP_H
#define BERGY_CATALOG_COLLECT_SWEEP_H

#include "catalog/collect/collect.h"
#include "catalog/store/store.h"

/** A location that is swept. */
typedef struct bergy_area {
    bergy_claim claim;
    const char *real_location; /* Without symbolic links. */
    bool is_dead;              /* Its object is no root. */
    size_t file_count;
} bergy_area;

/** Where a state of a table or view was found. */
typedef enum bergy_finding {
    BERGY_FOUND_IN_HISTORY, /* These are met in the order of their commits. */
    BERGY_FOUND_AS_ROOT,
    BERGY_FOUND_ON_BRANCH,
} bergy_finding;

/** What the newest state of a table or view asks for. */
typedef struct bergy_wishes {
    int64_t updated_ms;
    bergy_finding found;
    int64_t grace_ms;
    bool forbids;
    bool a_branch_forbids;
} bergy_wishes;

typedef struct bergy_candidate {
    bergy_io_file file;
    bergy_area *area;
    bool *is_needed; /* Shared by the files of one name, as a path has many spellings. */
    bergy_garbage_kind kind;
    int64_t replaced_ms; /* When a metadata file got its last successor, or 0. */
    bool is_deleted;
} bergy_candidate;

/** A table's expiry, which a dry run only pretends. */
typedef struct bergy_expired {
    const char *ref;
    const char *id;
    const bergy_metadata *before;
    const bergy_metadata *after;
} bergy_expired;

/** Locations are resolved. */
typedef struct bergy_sweep {
    bergy_catalog *catalog;
    bergy_arena *arena;
    bergy_collect_options options;
    const bergy_expired *expired; /* Or NULL. */
    bergy_root_finder *finder;
    bergy_roots roots;

    bergy_claims claims;
    const char *home;
    BERGY_VECTOR(bergy_area *) areas;
    bergy_map candidates; /* By location. */
    bergy_map names;      /* Their `is_needed`, by the last part of a location. */
    bergy_map paths;      /* The remote ones, by what follows the host. */

    bergy_map marked; /* The roots that were walked. */
    bergy_map seen;   /* The files that they led to, as they spell them. */
    bergy_map wishes; /* By object id. */
    /* By location: the id of the one object that lives there, or "" if that is not all. */
    bergy_map tenants;
} bergy_sweep;

/** `expired` may be NULL. */
bergy_status bergy_sweep_run(bergy_collection *out, bergy_catalog *catalog, bergy_arena *arena,
                             bergy_collect_options options, const bergy_expired *expired,
                             bergy_error *err);

/* area.c: where files may be deleted. */

/** Choose the areas, by the claims and the roots, and list their files. */
bergy_status bergy_sweep_list(bergy_sweep *self, bergy_error *err);
/** `id` is "" for a location that is nobody's in this lake. */
void bergy_sweep_add_tenant(bergy_sweep *self, const char *location, const char *id);
/** Add the locations that were registered from elsewhere, or handed over. */
bergy_status bergy_sweep_add_foreign(bergy_sweep *self, bergy_error *err);
/** Whether nothing but its area's object has a location that holds it. */
bool bergy_sweep_owns(const bergy_sweep *self, const bergy_candidate *candidate);
/** Whether Bergy made up its name, so that nobody else has a reason to put files there. */
bool bergy_area_is_generated(const bergy_area *area);
/** What follows the host of a remote location, or NULL. */
const char *bergy_sweep_path_of(const char *location);

/* mark.c: which files are needed, and what the others were. */

/** Find the roots again, and mark the files of those that are new. */
bergy_status bergy_sweep_mark(bergy_sweep *self, bergy_error *err);
/** Give a kind to the files that some earlier commit led to. */
bergy_status bergy_sweep_classify(bergy_sweep *self, bergy_error *err);
bergy_status bergy_sweep_report(const bergy_sweep *self, double done, bergy_error *err);

#endif
