#include "tests/support/test.h"

#include "host/trace/coverage.h"
#include "host/trace/lanes.h"
#include "host/trace/tasks.h"
#include "tests/support/detail.h"

static bool has_task(void *unused, struct task_span span)
{
    (void)unused;
    return span.task != SPAN_UNKNOWN;
}

bool keeps_all_detail(const char *path)
{
    struct error error;
    struct trace *trace;
    struct lanes lanes;
    assert_ok(trace = trace_open(path, NULL, &error));
    const struct run *run = trace_run(trace);
    bool is_kept = coverage_measure(trace, 0, run->duration).overview.node_count == 0 &&
                   coverage_of_events(run, 0, run->duration) != EVENTS_PARTIAL;
    assert_true(lanes_read(&lanes, trace, 0, run->duration));
    for (size_t i = 0; i < lanes.banks.count; i++)
        is_kept = is_kept && !lanes.banks.items[i].has_overview;
    for (uint32_t node = 0; is_kept && node < run->nodes.count; node++)
        is_kept = trace_visit_task_spans(trace, node, 0, run->duration, has_task, NULL);
    lanes_free(&lanes);
    trace_close(trace);
    return is_kept;
}
