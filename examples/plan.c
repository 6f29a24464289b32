/*
 * Lists the data files that may hold rows which pass a filter.
 *
 *   cc plan.c $(pkg-config --cflags --libs bergy) -o plan
 *   ./plan lake/warehouse/default/TABLE_FOLDER id gt-eq 900
 */
#include <inttypes.h>
#include <stdio.h>

#include <bergy/bergy.h>

static bergy_status print_files(bergy_scan *scan, bergy_error *err)
{
    for (;;) {
        const bergy_file *file;
        bergy_status status = bergy_scan_next(&file, scan, err);
        if (!file)
            return status;
        printf("%" PRId64 " rows in %s\n", bergy_file_record_count(file),
               bergy_file_location(file));
        for (size_t i = 0; bergy_file_delete_file(file, i); i++)
            printf("  less those in %s\n", bergy_file_location(bergy_file_delete_file(file, i)));
    }
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: plan TABLE COLUMN OP [VALUE...]\n");
        return 2;
    }
    const char *column[] = {argv[2], NULL};
    const char *const *values = (const char *const *)&argv[4];
    bergy_table *table = NULL;
    bergy_filter *filter = NULL;
    bergy_scan *scan = NULL;
    bergy_error err;

    int failed = bergy_table_open(&table, argv[1], NULL, &err) ||
                 bergy_filter_new(&filter, column, argv[3], values, &err) ||
                 bergy_scan_new(&scan, table, filter, NULL, &err) || print_files(scan, &err);
    if (failed)
        fprintf(stderr, "plan: %s\n", err.message);

    bergy_scan_free(scan);
    bergy_filter_free(filter);
    bergy_table_free(table);
    return failed;
}
