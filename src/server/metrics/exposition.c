#include "server/metrics/exposition.h"

#include <inttypes.h>

bergy_metric bergy_metric_begin(bergy_buffer *out, const char *name, const char *type,
                                const char *help)
{
    bergy_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (bergy_metric){out, name};
}

static void print_label(bergy_buffer *out, const char *name, const char *value)
{
    bergy_buffer_printf(out, "%s=\"", name);
    for (; *value; value++) {
        if (*value == '\\' || *value == '"' || *value == '\n')
            bergy_buffer_put(out, '\\');
        bergy_buffer_put(out, *value == '\n' ? 'n' : *value);
    }
    bergy_buffer_put(out, '"');
}

void bergy_metric_series(bergy_metric metric, const char *suffix, const char *const *labels)
{
    bergy_buffer_printf(metric.out, "%s%s", metric.name, suffix);
    for (size_t i = 0; labels && labels[i]; i += 2) {
        bergy_buffer_put(metric.out, i == 0 ? '{' : ',');
        print_label(metric.out, labels[i], labels[i + 1]);
    }
    bergy_buffer_print(metric.out, labels ? "} " : " ");
}

void bergy_metric_sample(bergy_metric metric, const char *const *labels, uint64_t value)
{
    bergy_metric_series(metric, "", labels);
    bergy_buffer_printf(metric.out, "%" PRIu64 "\n", value);
}
