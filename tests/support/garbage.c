#include "support/garbage.h"

#include "catalog/check.h"

typedef struct search {
    const char *suffix;
    bergy_strings found;
} search;

static bergy_status add_file(const bergy_io_file *file, void *context, bergy_error *err)
{
    search *self = context;
    (void)err;
    if (bergy_text_ends_with(file->location, self->suffix))
        BERGY_PUSH(test_arena, &self->found, bergy_text_copy(test_arena, file->location));
    return BERGY_OK;
}

bergy_strings test_files_in(const char *folder, const char *suffix)
{
    search self = {suffix};
    assert_ok(bergy_io_list(bergy_io_local(), folder, add_file, &self, test_err));
    return self.found;
}

size_t test_count_stored(const char *suffix)
{
    return test_files_in(bergy_text_format(test_arena, "%s/warehouse", test_lake()), suffix).count;
}

void test_assert_sound(void)
{
    bergy_txn *txn;
    bergy_check_report report;
    assert_ok(bergy_txn_begin(&txn, test_catalog(), NULL, test_err));
    bergy_status status = bergy_catalog_check(&report, test_arena, txn, NULL, test_err);
    bergy_txn_free(txn);
    assert_ok(status);
    if (report.problems.count > 0)
        fail_msg("%s", report.problems.items[0].message);
}
