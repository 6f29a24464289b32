/* The functions of catalog/refs.h, for a caller whose rights must be checked. */
#ifndef BERGY_CATALOG_ACCESS_REFS_H
#define BERGY_CATALOG_ACCESS_REFS_H

#include "catalog/access/access.h"
#include "catalog/refs.h"

/** The caller owns the new ref. */
bergy_status bergy_access_create_ref(bergy_access *access, bergy_catalog *catalog,
                                     const bergy_ref *ref, bergy_error *err);
bergy_status bergy_access_assign_ref(bergy_access *access, bergy_catalog *catalog,
                                     const bergy_ref *ref, const bergy_commit *expected,
                                     bergy_error *err);
bergy_status bergy_access_drop_ref(bergy_access *access, bergy_catalog *catalog,
                                   const bergy_ref *ref, const bergy_commit *expected,
                                   bergy_error *err);

#endif
