#include "tests/fuzz/steps.h"

#include "host/formats/cut.h"
#include "host/formats/export/writer.h"
#include "host/report/print.h"
#include "host/trace/task_sums.h"

enum { MOST_QUERIED = 16, MOST_REPORTED = 200 };

static bool check_event(void *context, const struct event *event)
{
    const struct run *run = context;
    require(0 <= event->start && event->start <= event->end && event->end <= run->duration);
    return true;
}

static void query_tasks(const struct trace *trace, uint32_t node, int64_t from, int64_t to)
{
    struct task_sums sums;
    int64_t busy[RUN_MOST_TASKS + 1];
    require(task_sums_build(&sums, trace, node));
    task_sums_between(&sums, from, to, busy);
    trace_task_usage(trace, node, from, to, busy);
    for (uint32_t task = 0; task <= sums.count; task++)
        require(busy[task] >= 0);
    struct task_cursor cursor = trace_seek_task_span(trace, node, from);
    for (struct task_span span = {.end = from}, last = span;
         trace_next_task_span(&cursor, to, &span); last = span)
        require(last.end <= span.start && span.end <= to && span.busy <= span.end - span.start &&
                (span.task < sums.count || span.task == SPAN_UNKNOWN));
    task_sums_free(&sums);
}

static void query_node(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    const int64_t from = run->duration / 3, to = run->duration - from;
    const struct usage usage = trace_usage(trace, node, from, to);
    require(0 <= usage.busy && usage.busy <= usage.known && usage.known <= to - from);
    for_each_track (track, trace_tracks(trace, node)) {
        trace_link_usage(trace, node, track, from, to);
        struct span_cursor cursor = trace_seek(trace, node, track, from);
        int64_t end = -1;
        for (struct span span; trace_next_span(&cursor, &span); end = span.end)
            require(span.start < span.end && (end < 0 || span.start == end));
    }
    trace_visit_events(trace, node, 0, INT64_MAX, check_event, (void *)run);
    query_tasks(trace, node, from, to);
}

static void report_all(const struct trace *trace)
{
    static struct report_options asked = {.filter = {.to = INT64_MAX, .most_bytes = INT64_MAX},
                                          .memory = 1 << 28,
                                          .wants_advice = true,
                                          .wants_ideal_run = true};
    if (asked.rules.list.count == 0)
        require(rules_load(&asked.rules, source_path("assets/problems.rules"), &why));
    size_t size;
    const uint8_t *bytes = trace_bytes(trace, &size);
    save("run.vpmt", bytes, size);
    struct report report;
    require(report_open(&report, "run.vpmt", &asked, &unheard, &why));
    require(print_report(&report, &(struct layout){.shows_all = true}, sink, &why));
    require(print_report(&report, &(struct layout){.is_json = true}, sink, &why));
    report_free(&report);
    struct report_options changed = asked;
    changed.changes = (struct option_list){{"node:*=3x", "links=2x"}, 2};
    changed.save_path = "predicted.vpmt";
    if (is_accepted(report_open(&report, "run.vpmt", &changed, &unheard, &why)))
        require(print_report(&report, &(struct layout){0}, sink, &why));
    report_free(&report);
}

static void convert(const struct trace *trace)
{
    const int64_t duration = trace_run(trace)->duration;
    is_accepted(chrome_writer.write(trace, sink, &why));
    is_accepted(csv_writer.write(trace, sink, &why));
    is_accepted(paraver_writer.write_files(
        trace, &(struct destination){"copy.prv", "run.vpmt", .warnings = &unheard}, &why));
    struct trace *part = cut_trace(trace, &(struct cut){duration / 2, duration, NULL}, NULL, &why);
    is_accepted(part);
    trace_close(part);
}

void try_trace(struct trace *trace)
{
    if (!is_accepted(trace))
        return;
    const struct run *run = trace_run(trace);
    for (uint32_t node = 0; node < MIN(run->nodes.count, MOST_QUERIED); node++)
        query_node(trace, node);
    if (run->nodes.count <= MOST_REPORTED) {
        report_all(trace);
        convert(trace);
    }
    trace_close(trace);
}

void try_run(const char *path)
{
    struct read_options options = READ_DEFAULTS;
    options.warnings = &unheard;
    try_trace(import_open(path, &options, &why));
}
