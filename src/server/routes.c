#include "server/server.h"

const bergy_route bergy_routes[] = {
    {"health", &bergy_api_health},
    {"v1/statement/**", &bergy_api_trino},
    {"v1/oauth/tokens", &bergy_api_oauth},
    {"v1/oauth/revoke", &bergy_api_oauth},
    {"v1/oauth/userinfo", &bergy_api_oauth},
    {"iceberg/v1/oauth/tokens", &bergy_api_oauth},
    {"iceberg/*/v1/oauth/tokens", &bergy_api_oauth},
    {"v1/**", &bergy_api_rest},
    {"iceberg/**", &bergy_api_rest},
    {"api/**", &bergy_api_nessie},
    {"trino-rules/**", &bergy_api_trino_rules},
    {NULL},
};
