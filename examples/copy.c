/*
 * Makes two tables in a new lake, and streams a query of one into the other as Arrow batches.
 *
 *   cc copy.c $(pkg-config --cflags --libs bergy-sql) -o copy
 *   ./copy lake
 */
#include <inttypes.h>
#include <stdio.h>

#include <bergy/sql.h>

static const char *const SET_UP =
    "CREATE TABLE numbers AS SELECT range AS id FROM range(1000);"
    "CREATE TABLE evens (id BIGINT) PARTITIONED BY (truncate(100, id))";

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: copy LAKE\n");
        return 2;
    }
    const char *target[] = {"evens", NULL};
    bergy_lake *lake = NULL;
    /* A connection runs one statement at a time, so the two ends need one each. */
    bergy_connection *reader = NULL;
    bergy_connection *writer = NULL;
    struct ArrowArrayStream rows;
    int64_t count;
    bergy_error err;

    int failed = bergy_lake_open(&lake, argv[1], NULL, &err) ||
                 bergy_connection_open(&reader, lake, NULL, &err) ||
                 bergy_connection_open(&writer, lake, NULL, &err) ||
                 bergy_connection_execute(NULL, writer, SET_UP, NULL, &err) ||
                 bergy_connection_execute(&rows, reader, "SELECT * FROM numbers WHERE id % 2 = 0",
                                          NULL, &err) ||
                 bergy_connection_append(&count, writer, target, &rows, NULL, &err);
    if (failed)
        fprintf(stderr, "copy: %s\n", err.message);
    else
        printf("%" PRId64 " rows copied\n", count);

    bergy_connection_free(writer);
    bergy_connection_free(reader);
    bergy_lake_free(lake);
    return failed;
}
