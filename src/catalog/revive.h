/*
 * Whatever gives old files a new root passes here first: a ref that is created or assigned, a
 * table that is merged, reverted, cloned or undropped, and a stream that is merged or reverted.
 */
#ifndef BERGY_CATALOG_REVIVE_H
#define BERGY_CATALOG_REVIVE_H

#include "catalog/catalog.h"
#include "catalog/store/store.h"
#include "format/metadata.h"

/** One of the three. */
typedef struct bergy_revival {
    const bergy_commit *commit;   /* All that is in it. */
    const bergy_metadata *table;  /* Its current snapshot. */
    const bergy_snapshot *offset; /* A stream's. */
} bergy_revival;

/**
 * BERGY_NOT_FOUND if the commit is not there, or files are gone or condemned. The write that
 * follows must check that garbage collection has not come in between: see collect/intact.h.
 */
bergy_status bergy_revive(bergy_catalog *catalog, bergy_revival revival, bergy_error *err);

#endif
