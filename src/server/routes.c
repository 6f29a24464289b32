#include "server/server.h"

const bergy_route bergy_routes[] = {
    {"health", &bergy_api_health, BERGY_TRAFFIC_HEALTH},
    {"metrics", &bergy_api_metrics, BERGY_TRAFFIC_METRICS},
    {"v1/statement/**", &bergy_api_trino, BERGY_TRAFFIC_SQL},
    {"v1/oauth/tokens", &bergy_api_oauth, BERGY_TRAFFIC_OAUTH},
    {"v1/oauth/revoke", &bergy_api_oauth, BERGY_TRAFFIC_OAUTH},
    {"v1/oauth/userinfo", &bergy_api_oauth, BERGY_TRAFFIC_OAUTH},
    {"iceberg/v1/oauth/tokens", &bergy_api_oauth, BERGY_TRAFFIC_OAUTH},
    {"iceberg/*/v1/oauth/tokens", &bergy_api_oauth, BERGY_TRAFFIC_OAUTH},
    {"v1/**", &bergy_api_rest, BERGY_TRAFFIC_ICEBERG},
    {"iceberg/**", &bergy_api_rest, BERGY_TRAFFIC_ICEBERG},
    {"api/**", &bergy_api_nessie, BERGY_TRAFFIC_NESSIE},
    {"trino-rules/**", &bergy_api_trino_rules, BERGY_TRAFFIC_TRINO_RULES},
    {"ui/**", &bergy_api_console, BERGY_TRAFFIC_CONSOLE},
    {"/", &bergy_api_console, BERGY_TRAFFIC_CONSOLE},
    {NULL},
};
