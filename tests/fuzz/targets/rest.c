/*
 * The Iceberg REST API and the Nessie API. The input is a few requests, as fuzz/lake.h has them.
 * $HEAD stands for the commit that main starts at, $ETL for that of the branch etl, and $FILE and
 * $LIST for the metadata file and the manifest list of the table t.
 */
#include "catalog/store/store.h"
#include "catalog/txn.h"
#include "format/metadata.h"
#include "fuzz/lake.h"

enum {
    REQUEST_COUNT_MAX = 6
};

typedef struct facts {
    bergy_arena arena;
    bergy_commit head;
    bergy_commit etl;
    const bergy_metadata *table;
} facts;

static bergy_status learn(facts *out, bergy_catalog *catalog, bergy_txn *txn, bergy_error *err)
{
    bergy_store *store = bergy_catalog_store(catalog);
    BERGY_TRY(store->ops->read_ref(&out->head, store, &out->arena, "main", err));
    BERGY_TRY(store->ops->read_ref(&out->etl, store, &out->arena, "etl", err));
    BERGY_TRY(
        bergy_txn_load_table(&out->table, txn, BERGY_NAME(BERGY_DEFAULT_NAMESPACE, "t"), err));
    out->table = bergy_metadata_copy(&out->arena, out->table);
    return BERGY_OK;
}

static bergy_bytes fill_in(bergy_arena *arena, bergy_catalog *catalog, bergy_bytes input)
{
    static facts known;
    if (!known.table) {
        bergy_txn *txn;
        bergy_error err;
        fuzz_require(bergy_txn_begin(&txn, catalog, NULL, &err), &err);
        fuzz_require(learn(&known, catalog, txn, &err), &err);
        bergy_txn_free(txn);
    }
    input = fuzz_replace(arena, input, "$HEAD", known.head.id);
    input = fuzz_replace(arena, input, "$ETL", known.etl.id);
    input = fuzz_replace(arena, input, "$FILE", known.table->file);
    return fuzz_replace(arena, input, "$LIST", known.table->current_snapshot->manifest_list);
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    static const bergy_api *const apis[] = {&bergy_api_rest, &bergy_api_nessie, NULL};
    bergy_service service = {fuzz_lake()};
    input = fill_in(arena, service.catalog, input);
    for (int i = 0; i < REQUEST_COUNT_MAX && input.size > 0; i++)
        BERGY_TRY(fuzz_request(arena, &service, apis, &input, err));
    return BERGY_OK;
}

const fuzz_target fuzz_rest = {"rest", run};
