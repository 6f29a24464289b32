/* add_files, with Spark's arguments or with Trino's. */
#include "sql/import.h"
#include "sql/procedures/procedure.h"

enum {
    SOURCE_TABLE = 1,
    PARTITION_FILTER,
    CHECK_DUPLICATE_FILES,
    PARALLELISM,
};

enum {
    LOCATION = 1,
    FORMAT,
    RECURSIVE_DIRECTORY,
    DUPLICATE_FILE,
};

static bergy_status check_format(const char *format, bergy_error *err)
{
    if (bergy_text_equal_folded(format, "parquet"))
        return BERGY_OK;
    return bergy_fail(err, BERGY_UNSUPPORTED, "add_files takes Parquet files only, not \"%s\"",
                      format);
}

/* From "parquet.`/data/events`". Spark also takes a Hive table's name, but we have no such table.
 */
static bergy_status read_source(const char **location, bergy_arena *arena, const char *text,
                                bergy_error *err)
{
    bergy_name name;
    bergy_file_format format;
    if (bergy_name_parse(&name, arena, text, err) != BERGY_OK || name.count != 2 ||
        !bergy_file_format_parse(&format, bergy_bytes_of(name.parts[0])))
        return bergy_fail(err, BERGY_INVALID,
                          "\"source_table\" must name files, as in 'parquet.`/data/events`', "
                          "not \"%s\"",
                          text);
    *location = name.parts[1];
    return check_format(name.parts[0], err);
}

static bergy_cell count_in(const bergy_json *summary, const char *key)
{
    const char *text = bergy_json_get_string(summary, key);
    int64_t count;
    return text && bergy_text_to_int64(&count, text) ? bergy_cell_integer(count)
                                                     : bergy_cell_null();
}

static bergy_status add_as_spark(const bergy_invocation *call, bergy_error *err)
{
    bergy_statement *statement = call->statement;
    const bergy_argument *arguments = call->arguments;
    const bergy_argument *check = &arguments[CHECK_DUPLICATE_FILES];
    if (arguments[PARALLELISM].given && arguments[PARALLELISM].integer < 1)
        return bergy_fail(err, BERGY_INVALID, "\"parallelism\" must be at least 1");
    bergy_import import = {
        .table = arguments[0].table,
        .source.filter = arguments[PARTITION_FILTER].json,
        .duplicates =
            check->given && !check->integer ? BERGY_DUPLICATES_ADD : BERGY_DUPLICATES_FAIL,
        .thread_count = (size_t)arguments[PARALLELISM].integer,
    };
    BERGY_TRY(
        read_source(&import.source.location, statement->arena, arguments[SOURCE_TABLE].text, err));
    BERGY_TRY(bergy_import_files(statement, &import, err));

    const bergy_metadata *staged;
    BERGY_TRY(bergy_txn_load_table(&staged, statement->txn, import.table, err));
    const bergy_json *summary = bergy_snapshot_summary(statement->arena, staged->current_snapshot);
    bergy_cell *row = bergy_invocation_add_row(call);
    row[0] = count_in(summary, "added-data-files");
    row[1] = count_in(summary, "changed-partition-count");
    return BERGY_OK;
}

/* The index of the argument among three words, the first of which is the default. */
static bergy_status choose(int *out, const bergy_argument *argument, const char *name,
                           const char *const words[3], bergy_error *err)
{
    for (*out = 0; *out < 3; ++*out) {
        if (!argument->given || bergy_text_equal_folded(argument->text, words[*out]))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "\"%s\" must be '%s', '%s' or '%s', not \"%s\"", name,
                      words[0], words[1], words[2], argument->text);
}

static bergy_status add_as_trino(const bergy_invocation *call, bergy_error *err)
{
    static const char *const subfolder_words[] = {[BERGY_SUBFOLDERS_FAIL] = "fail",
                                                  [BERGY_SUBFOLDERS_SKIP] = "false",
                                                  [BERGY_SUBFOLDERS_TAKE] = "true"};
    static const char *const duplicate_words[] = {[BERGY_DUPLICATES_FAIL] = "fail",
                                                  [BERGY_DUPLICATES_SKIP] = "skip",
                                                  [BERGY_DUPLICATES_ADD] = "add"};
    const bergy_argument *arguments = call->arguments;
    int subfolders;
    int duplicates;
    BERGY_TRY(check_format(arguments[FORMAT].text, err));
    BERGY_TRY(choose(&subfolders, &arguments[RECURSIVE_DIRECTORY], "recursive_directory",
                     subfolder_words, err));
    BERGY_TRY(
        choose(&duplicates, &arguments[DUPLICATE_FILE], "duplicate_file", duplicate_words, err));
    bergy_import import = {
        .table = arguments[0].table,
        .source = {arguments[LOCATION].text, (bergy_subfolders)subfolders},
        .duplicates = (bergy_duplicates)duplicates,
    };
    return bergy_import_files(call->statement, &import, err);
}

static const bergy_procedure trino_form = {
    .name = "add_files",
    .run = add_as_trino,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"location", BERGY_PARAMETER_STRING, true},
                   {"format", BERGY_PARAMETER_STRING, true},
                   {"recursive_directory", BERGY_PARAMETER_STRING},
                   {"duplicate_file", BERGY_PARAMETER_STRING}},
};

const bergy_procedure bergy_procedure_add_files = {
    .name = "add_files",
    .run = add_as_spark,
    .needs = BERGY_MAY_ADMINISTER,
    .names_files = true,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"source_table", BERGY_PARAMETER_STRING, true},
                   {"partition_filter", BERGY_PARAMETER_MAP},
                   {"check_duplicate_files", BERGY_PARAMETER_BOOLEAN},
                   {"parallelism", BERGY_PARAMETER_INTEGER}},
    .columns = {{"added_files_count", BERGY_TYPE_LONG},
                {"changed_partition_count", BERGY_TYPE_LONG}},
    .trino_form = &trino_form,
};
