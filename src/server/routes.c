#include "server/server.h"

const bergy_route bergy_routes[] = {
    {"health", &bergy_api_health},
    {NULL},
};
