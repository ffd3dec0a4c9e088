#include "tests/support/test.h"

#include "tests/support/task_text.h"

#include "tests/support/task_event_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

static uint32_t find_task(const struct run *run, const char *name)
{
    for (uint32_t task = 0; task < run->nodes.items[0].tasks.count; task++)
        if (strcmp(run_task_of(run, 0, task)->name, name) == 0)
            return task;
    return NET_NONE;
}

static void add_object(struct buffer *text, const struct run *run, const struct run_wait *wait)
{
    const struct run_object *object = run_object_of(run, 0, wait->object);
    buffer_printf(text, ", %s %s", wait->gives ? "gives" : "takes", object_kind_name(object->kind));
    if (strncmp(object->name, "0x", 2) != 0)
        buffer_printf(text, " %s", object->name);
    if (object->holder)
        buffer_printf(text, " held by %s", run_task_of(run, 0, object->holder - 1)->name);
    const char *lead = " from ";
    for (uint32_t task = 0; task < run->nodes.items[0].tasks.count; task++) {
        if (run_object_user(run, object, task).gives) {
            buffer_printf(text, "%s%s", lead, run_task_of(run, 0, task)->name);
            lead = " ";
        }
    }
}

static void add_wait(struct buffer *text, const struct run *run, const struct run_wait *wait)
{
    if (wait->object)
        add_object(text, run, wait);
    else if (wait->kind == WAIT_SEND || wait->kind == WAIT_RECEIVE)
        buffer_printf(text, ", link %" PRIu32, wait->link);
    else
        buffer_printf(text, wait->kind == WAIT_TIMER ? ", timer" : ", another task");
}

const char *task_text(const struct fake_node *node, const char *name)
{
    static char kept[256];
    struct buffer text = {0};
    struct trace *trace = fake_node_collect(node, NULL);
    const struct run *run = trace_run(trace);
    const uint32_t task = find_task(run, name);
    if (task == NET_NONE) {
        buffer_printf(&text, "none");
    } else {
        const struct run_task *found = run_task_of(run, 0, task);
        const struct wait_list waits = run_waits_of(run, 0, task);
        buffer_printf(&text, "%s", task_status_name(found->status));
        for (size_t i = 0; i < waits.count; i++)
            add_wait(&text, run, &waits.items[i]);
        if (found->tries > 0)
            buffer_printf(&text, ", %" PRId64 " tries", found->tries);
    }
    snprintf(kept, sizeof kept, "%s", buffer_text(&text));
    buffer_free(&text);
    trace_close(trace);
    return kept;
}

const struct run_task *task_in_run(const struct run *run, const char *name)
{
    const uint32_t index = find_task(run, name);
    if (index == NET_NONE)
        fail_msg("no task is named %s", name);
    return run_task_of(run, 0, index);
}

struct run_task task_named(const struct fake_node *node, const char *name)
{
    struct trace *trace = fake_node_collect(node, NULL);
    struct run_task task = *task_in_run(trace_run(trace), name);
    task.name = name;
    trace_close(trace);
    return task;
}

const char *task_events_of(const struct fake_node *node)
{
    struct trace *trace = fake_node_collect(node, NULL);
    char *text = (char *)task_events_text(trace, 0, false);
    trace_close(trace);
    /* An object's number depends on its address. */
    char *end = text;
    for (const char *next = text; *next;) {
        const bool is_object =
            end - text >= 5 && isdigit((unsigned char)*next) &&
            (strncmp(end - 5, "gave ", 5) == 0 || strncmp(end - 5, "took ", 5) == 0);
        const size_t length = is_object ? strspn(next, "0123456789") : 1;
        *end++ = *(is_object ? "#" : next);
        next += length;
    }
    *end = '\0';
    return text;
}
