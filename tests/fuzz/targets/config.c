/* Configuration. The input is a line of bergy.json, a line with an address, and an AWS profile. */
#include "catalog/config.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz/sandbox.h"
#include "server/address.h"
#include "server/identity/oidc.h"
#include "sql/workload/classes.h"
#include "storage/s3/s3.h"
#include "storage/webhdfs/webhdfs.h"

/* Each of these reads its settings, and connects to nothing until it is used. */
static bergy_status open_parts(bergy_arena *arena, const bergy_config *config, bergy_error *err)
{
    bergy_classes classes;
    bergy_oidc *oidc;
    bergy_io *io;
    BERGY_TRY(bergy_classes_read(&classes, arena, config->workloads, err));
    if (config->oidc)
        BERGY_TRY(bergy_oidc_open(&oidc, arena, config->oidc, err));
    BERGY_TRY(bergy_webhdfs_open(&io, arena, config->storage, err));
    return bergy_s3_open(&io, arena, config->storage, err);
}

static bergy_status read_address(bergy_arena *arena, const char *text, bergy_error *err)
{
    bergy_address address;
    bergy_host_is_loopback(text);
    BERGY_TRY(bergy_address_parse(&address, text, err));
    fuzz_require(bergy_address_parse(&address, bergy_address_text(arena, &address), err), err);
    return BERGY_OK;
}

static void unset_variable(void *name)
{
    unsetenv(name);
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    const char *folder = bergy_text_format(arena, "%s/config", fuzz_folder());
    mkdir(folder, S_IRWXU);
    fuzz_write_file(arena, "config/bergy.json", fuzz_take_line(&input));
    const char *address = fuzz_take_text(arena, &input);
    setenv("AWS_CONFIG_FILE", fuzz_write_file(arena, "config/aws", input), 1);
    bergy_arena_defer(arena, unset_variable, "AWS_CONFIG_FILE");

    bergy_config config;
    BERGY_TRY(bergy_config_read(&config, arena, folder, err));
    BERGY_TRY(open_parts(arena, &config, err));
    return read_address(arena, address, err);
}

const fuzz_target fuzz_config = {"config", run};
