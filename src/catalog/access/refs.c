#include "catalog/access/refs.h"

#include "catalog/access/state.h"

bergy_status bergy_access_create_ref(bergy_access *access, bergy_catalog *catalog,
                                     const bergy_ref *ref, bergy_error *err)
{
    bergy_ref owned = *ref;
    owned.creator = access ? &access->self : NULL;
    BERGY_TRY(bergy_access_check(access, BERGY_ON_CATALOG, BERGY_MAY_CREATE_BRANCH, err));
    BERGY_TRY(bergy_access_flush(access, err));
    return bergy_ref_create(catalog, &owned, err);
}

bergy_status bergy_access_assign_ref(bergy_access *access, bergy_catalog *catalog,
                                     const bergy_ref *ref, const bergy_commit *expected,
                                     bergy_error *err)
{
    BERGY_TRY(bergy_access_check(access, BERGY_ON_REF(ref->name), BERGY_MAY_OWN, err));
    BERGY_TRY(bergy_access_flush(access, err));
    return bergy_ref_assign(catalog, ref, expected, err);
}

bergy_status bergy_access_drop_ref(bergy_access *access, bergy_catalog *catalog,
                                   const bergy_ref *ref, const bergy_commit *expected,
                                   bergy_error *err)
{
    BERGY_TRY(bergy_access_check(access, BERGY_ON_REF(ref->name), BERGY_MAY_OWN, err));
    BERGY_TRY(bergy_access_flush(access, err));
    return bergy_ref_drop(catalog, ref, expected, err);
}
