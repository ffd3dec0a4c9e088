#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/task_event_text.h"

#include <inttypes.h>
#include <stdio.h>

static void add_event(struct buffer *text, const struct run *run, uint32_t node,
                      const struct task_event *event)
{
    static const char *const verbs[TASK_EVENT_KINDS] = {
        "woke",      "met",   "supplied", "gave",   "took", "due",
        "timed out", "chose", "gave up",  "called", "ran",  "read the clock"};
    buffer_printf(text, "%s %s", run_task_of(run, node, event->task)->name, verbs[event->kind]);
    if (event->kind <= TASK_SUPPLIED)
        buffer_printf(text, " %s", run_task_of(run, node, event->subject)->name);
    else if (event->kind <= TASK_TOOK || event->kind == TASK_CALLED)
        buffer_printf(text, " %" PRIu32, event->subject);
    else if (event->kind == TASK_CHOSE)
        buffer_printf(text, " %" PRIu32 "%s%s%s", event->subject,
                      event->value & TASK_CHOSE_AMONG_SEVERAL ? " among several" : "",
                      event->value & TASK_CHOSE_AMONG_THE_REST ? " among the rest" : "",
                      event->value & TASK_CHOSE_AT_ONCE ? " at once" : "");
    else if (event->value)
        buffer_printf(text, " %" PRId64 " us ago", event->value / NS_PER_US);
}

const char *task_events_text(const struct trace *trace, uint32_t node, bool has_times)
{
    static char kept[4096];
    struct buffer text = {0};
    struct task_event_cursor cursor = trace_seek_task_event(trace, node, 0);
    for (struct task_event event; trace_next_task_event(&cursor, &event);) {
        buffer_add_text(&text, text.size ? ", " : "");
        if (has_times)
            buffer_printf(&text, "%" PRId64 " ", event.time / NS_PER_US);
        add_event(&text, trace_run(trace), node, &event);
    }
    snprintf(kept, sizeof kept, "%s", buffer_text(&text));
    buffer_free(&text);
    return kept;
}
