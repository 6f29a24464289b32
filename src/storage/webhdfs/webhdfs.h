/* Storage on HDFS and Ozone, through WebHDFS or an HttpFS gateway. */
#ifndef BERGY_STORAGE_WEBHDFS_WEBHDFS_H
#define BERGY_STORAGE_WEBHDFS_WEBHDFS_H

#include "base/json.h"
#include "storage/io.h"

/** With a location's authority after it, the setting that lists that cluster's URLs. */
#define BERGY_WEBHDFS_ENDPOINT "webhdfs.endpoint."

/** It lives as long as `arena`, and borrows `settings`. */
bergy_status bergy_webhdfs_open(bergy_io **out, bergy_arena *arena, const bergy_json *settings,
                                bergy_error *err);

#endif
