#include "server/metrics/exposition.h"

#include <string.h>

#include "server/metrics/traffic.h"
#include "support/testing.h"

TEST(label_values_are_escaped_and_counts_keep_their_digits)
{
    bergy_buffer out = {.arena = test_arena};
    bergy_metric metric = bergy_metric_begin(&out, "m", "gauge", "Help.");
    bergy_metric_sample(metric, BERGY_LABELS("a", "\"}\n\\", "b", "é"), UINT64_MAX);
    assert_string_equal(bergy_buffer_text(&out),
                        "# HELP m Help.\n# TYPE m gauge\n"
                        "m{a=\"\\\"}\\n\\\\\",b=\"é\"} 18446744073709551615\n");
}

TEST(a_bucket_holds_the_durations_up_to_its_limit)
{
    static const char *const LINES[] = {
        "_bucket{api=\"sql\",le=\"0.0005\"} 0\n",
        "_bucket{api=\"sql\",le=\"0.001\"} 1\n",
        "_bucket{api=\"sql\",le=\"0.0025\"} 2\n",
        "_bucket{api=\"sql\",le=\"10\"} 2\n",
        "_bucket{api=\"sql\",le=\"+Inf\"} 3\n",
        "_sum{api=\"sql\"} 60.002001\n",
        "_count{api=\"sql\"} 3\n",
    };
    bergy_buffer out = {.arena = test_arena};
    bergy_traffic_count(BERGY_TRAFFIC_SQL, 200, 1000);
    bergy_traffic_count(BERGY_TRAFFIC_SQL, 200, 1001);
    bergy_traffic_count(BERGY_TRAFFIC_SQL, 200, 60000000);
    bergy_traffic_print(&out);
    for (size_t i = 0; i < BERGY_COUNT(LINES); i++)
        assert_non_null(strstr(bergy_buffer_text(&out), LINES[i]));
}
