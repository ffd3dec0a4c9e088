/* A report as JSON. */
#include "host/report/sections.h"
#include "host/report/what_if.h"

#include "host/analysis/findings/place.h"
#include "host/report/points.h"
#include "host/report/ranks.h"
#include "host/report/tasks.h"

#include <stdlib.h>

static void write_amount(struct json *json, const char *key, int64_t amount)
{
    if (amount == RUN_UNKNOWN)
        json_null(json, key);
    else
        json_integer(json, key, amount);
}

static void write_if_any(struct json *json, const char *key, const char *text)
{
    json_string(json, key, *text ? text : NULL);
}

/* Given 1 + its index, or 0. */
static void write_label(struct json *json, const char *key, const struct run *run, uint32_t node,
                        uint32_t task)
{
    json_string(json, key, task ? task_label(run_task_of(run, node, task - 1)).text : NULL);
}

static void write_object(struct json *json, const struct run *run, uint32_t node,
                         const struct run_wait *wait)
{
    const struct run_object *object = run_object_of(run, node, wait->object);
    if (!object) {
        json_null(json, "object");
        return;
    }
    json_begin_object(json, "object");
    json_string(json, "kind", object_kind_name(object->kind));
    json_string(json, "name", object->name);
    write_label(json, "holder", run, node, object->holder);
    json_bool(json, "gives", wait->gives);
    json_end_object(json);
}

static void write_wait(struct json *json, const struct run *run, uint32_t node,
                       const struct run_wait *wait)
{
    static const char *const kinds[] = {
        [WAIT_SEND] = "send",       [WAIT_RECEIVE] = "receive",       [WAIT_TIMER] = "timer",
        [WAIT_LOCAL] = "local",     [WAIT_COLLECTIVE] = "collective", [WAIT_UNKNOWN] = "unknown",
        [WAIT_FOREVER] = "forever", [WAIT_ARRIVAL] = "arrival",       [WAIT_SIGNAL] = "signal",
    };
    const char *peer = wait->peer == NET_HOST ? "host" : NULL;
    if (wait->peer < run->nodes.count)
        peer = run->nodes.items[wait->peer].name;
    json_begin_object(json, NULL);
    json_string(json, "kind", kinds[wait->kind]);
    json_integer(json, "process", wait->process);
    json_bool(json, "any", wait->is_any);
    write_amount(json, "link", wait->link == NET_NONE ? RUN_UNKNOWN : (int64_t)wait->link);
    json_string(json, "peer", peer);
    write_if_any(json, "source", wait->source);
    const struct net_bus *bus = run_bus_on(run, node, wait->link);
    json_string(json, "bus", bus ? bus->name : NULL);
    write_label(json, "task", run, node, wait->task);
    write_object(json, run, node, wait);
    write_label(json, "awaited", run, node, wait->awaited);
    write_if_any(json, "call", wait->call ? wait->call : "");
    write_if_any(json, "call_detail", wait->call ? wait->call_detail : "");
    json_bool(json, "polls", wait->polls);
    json_end_object(json);
}

/* With NET_NONE for the task, all of the node's. */
static void write_waits(struct json *json, const struct run *run, uint32_t node, uint32_t task)
{
    const struct wait_list waits = run_waits_of(run, node, task);
    json_begin_array(json, "waits");
    for (size_t i = 0; i < waits.count; i++)
        write_wait(json, run, node, &waits.items[i]);
    json_end_array(json);
}

static void write_stack(struct json *json, const struct run *run, uint32_t stack)
{
    json_begin_array(json, "stack");
    for_each_frame (frame, &run->lists.stacks, stack) {
        json_begin_object(json, NULL);
        json_string(json, "function", frame->function);
        write_if_any(json, "file", frame->file);
        write_amount(json, "line", frame->line ? (int64_t)frame->line : RUN_UNKNOWN);
        json_bool(json, "inlined", frame->kind == FRAME_INLINED);
        json_end_object(json);
    }
    json_end_array(json);
    json_string(json, "stack_gap", stack_gap(&run->lists.stacks, stack));
}

/* Its index is NET_NONE if it stands for a whole node. */
static void write_task(struct json *json, const struct report *report, uint32_t node,
                       uint32_t index, const struct run_task *task, struct usage usage)
{
    const bool is_named = index != NET_NONE;
    const struct task_figures figures = tasks_figures(report, node, index);
    json_begin_object(json, NULL);
    json_string(json, "name", task->name);
    write_amount(json, "instance", task->instance ? (int64_t)task->instance : RUN_UNKNOWN);
    json_string(json, "label", is_named ? task_label(task).text : task->name);
    json_string(json, "kind", is_named ? task_kind_name(task->kind) : "node");
    json_string(json, "status", task_status_name(task->status));
    write_amount(json, "priority",
                 is_named && task->kind == TASK_THREAD ? (int64_t)task->priority : RUN_UNKNOWN);
    json_bool(json, "server", task->is_server);
    json_integer(json, "busy_ns", usage.busy);
    json_real(json, "share", usage_efficiency(usage));
    write_amount(json, "switches", figures.switches);
    write_amount(json, "longest_wait_ns", figures.longest_wait);
    write_amount(json, "longest_delay_ns", figures.longest_delay);
    write_amount(json, "waited_ns",
                 is_named ? task_open_wait(report->run, node, index) : RUN_UNKNOWN);
    write_amount(json, "timeouts", task->tries);
    write_label(json, "woken_by", report->run, node, task->waker);
    write_waits(json, report->run, node, index);
    write_stack(json, report->run, task->stack);
    json_end_object(json);
}

static struct run_task node_as_task(const struct run *run, uint32_t node)
{
    const struct wait_list waits = run_waits_of(run, node, NET_NONE);
    bool is_server = waits.count > 0;
    for (size_t i = 0; i < waits.count; i++)
        is_server &= waits.items[i].role == ROLE_SERVER;
    return (struct run_task){run->nodes.items[node].name,
                             .status = status_of_task(run, (struct task_ref){node, NET_NONE}),
                             .is_server = is_server, .stack = run_node_stack(run, node),
                             .tries = RUN_UNKNOWN};
}

static void write_tasks(struct json *json, const struct report *report, uint32_t node)
{
    const uint32_t count = report->run->nodes.items[node].tasks.count;
    int64_t busy[RUN_MOST_TASKS + 1];
    const int64_t known = trace_task_usage(report->trace, node, report->from, report->to, busy);
    const bool has_names = task_count_shown(report->run, node) > 0;
    json_integer(json, "unsplit_ns", has_names ? busy[count] : 0);
    json_begin_array(json, "tasks");
    if (!has_names) {
        const struct run_task whole = node_as_task(report->run, node);
        write_task(json, report, node, NET_NONE, &whole, report->usages[node]);
    }
    for (uint32_t i = 0; has_names && i < count; i++) {
        const struct run_task *task = run_task_of(report->run, node, i);
        if (task_is_worth_showing(task, busy[i]))
            write_task(json, report, node, i, task, (struct usage){busy[i], known});
    }
    json_end_array(json);
}

static void write_node(struct json *json, const struct report *report, uint32_t index)
{
    const struct run_node *node = &report->run->nodes.items[index];
    const struct usage usage = report->usages[index];
    json_begin_object(json, NULL);
    json_string(json, "name", node->name);
    json_string(json, "status", node_status_name(node->status));
    json_integer(json, "busy_ns", usage.busy);
    json_integer(json, "unknown_ns", report->to - report->from - usage.known);
    json_real(json, "efficiency", usage_efficiency(usage));
    write_amount(json, "clock_error_ns", node->clock_error);
    write_amount(json, "since_ns", node->since);
    json_integer(json, "resets", node->resets);
    write_if_any(json, "reason", node->reason);
    write_if_any(json, "source", node->source);
    write_waits(json, report->run, index, NET_NONE);
    write_stack(json, report->run, run_node_stack(report->run, index));
    write_tasks(json, report, index);
    points_write_json(json, report->run, index);
    json_string(json, "group",
                node->group ? report->run->groups.items[node->group - 1].name : NULL);
    json_bool(json, "only_listens", node->only_listens);
    json_end_object(json);
}

static void write_finding(struct json *json, const struct run *run, const struct finding *finding)
{
    json_begin_object(json, NULL);
    json_string(json, "kind", finding->kind);
    json_begin_array(json, "nodes");
    for (size_t i = 0; i < finding->node_count; i++)
        json_string(json, NULL, run->nodes.items[finding->nodes[i]].name);
    json_end_array(json);
    json_begin_array(json, "tasks");
    for (size_t i = 0; i < finding->task_count; i++) {
        const struct task_ref *ref = &finding->tasks[i];
        const struct run_node *node = &run->nodes.items[ref->node];
        if (ref->task == NET_NONE && node->tasks.count > 0)
            continue; /* it stopped while none was running */
        json_begin_object(json, NULL);
        json_string(json, "node", node->name);
        json_string(json, "task", ref->task == NET_NONE ? node->name : run_task(run, *ref)->name);
        json_end_object(json);
    }
    json_end_array(json);
    write_amount(json, "time_ns", finding->time);
    json_string(json, "text", finding->text);
    json_real(json, "severity", finding->severity);
    write_amount(json, "cause",
                 finding->cause == FINDING_NO_CAUSE ? RUN_UNKNOWN : (int64_t)finding->cause);
    json_end_object(json);
}

static void write_time_split(struct json *json, const char *key, const double *totals)
{
    static const char *const keys[TIME_KIND_COUNT] = {
        [TIME_WORK] = "work_ns",           [TIME_TRANSFER] = "transfer_ns",
        [TIME_WAIT] = "waiting_ns",        [TIME_BUS_WAIT] = "bus_wait_ns",
        [TIME_SLEEP] = "sleep_ns",         [TIME_ENDED] = "ended_ns",
        [TIME_NO_DETAIL] = "no_detail_ns",
    };
    json_begin_object(json, key);
    for (size_t i = 0; i < TIME_KIND_COUNT; i++)
        if (totals[i] < (double)INT64_MAX)
            json_integer(json, keys[i], (int64_t)totals[i]);
        else
            json_real(json, keys[i], totals[i]);
    json_end_object(json);
}

static void write_analyses(struct json *json, const struct report *report)
{
    json_string(json, "event_log",
                !report->has_events                    ? "none"
                : report->pairs.events == EVENTS_WHOLE ? "whole"
                                                       : "partial");
    json_bool(json, "too_large", false); /* a released key */
    write_time_split(json, "time", report->diagnosis.time_use.totals);
    what_if_write_json(report, json);
    json_begin_object(json, "totals");
    write_amount(json, "sends", report->diagnosis.checks.sent.messages);
    write_amount(json, "receives", report->diagnosis.checks.received.messages);
    write_amount(json, "bytes_sent", report->diagnosis.checks.sent.bytes);
    write_amount(json, "bytes_received", report->diagnosis.checks.received.bytes);
    json_end_object(json);
}

/* The nodes and the problems have fuller forms above. */
static bool write_sections(struct json *json, const struct report *report, struct error *error)
{
    bool ok = true;
    for (enum section_id id = 0; ok && id < SECTION_COUNT; id++) {
        if (id == SECTION_NODES || id == SECTION_PROBLEMS)
            continue;
        struct table table;
        ok = section_fill(&table, id, report, error);
        table_write_json(&table, sections[id].name, json);
        table_free(&table);
    }
    return ok;
}

/* Just as it is printed, but for the last line's end. The caller frees it; NULL on failure. */
static char *verdict_as_text(const struct verdict *verdict, struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    const bool ok =
        stream && verdict_print(verdict, false, &(struct prose){.stream = stream}, error);
    if (stream && fclose(stream) == 0 && ok && size > 0) {
        text[size - 1] = '\0';
        return text;
    }
    free(text);
    return NULL;
}

bool report_print_json(const struct report *report, FILE *stream, struct error *error)
{
    const struct run *run = report->run;
    char *verdict = verdict_as_text(&report->verdict, error);
    if (!verdict)
        return fail_memory(error);
    struct json json = {.stream = stream};
    json_begin_object(&json, NULL);
    json_string(&json, "verdict", verdict);
    free(verdict);
    json_integer(&json, "duration_ns", report->to - report->from);
    json_integer(&json, "from_ns", report->from);
    json_integer(&json, "to_ns", report->to);
    json_integer(&json, "run_duration_ns", run->duration);
    write_if_any(&json, "origin", run->origin);
    json_bool(&json, "damaged", trace_is_damaged(report->trace));
    json_real(&json, "efficiency", report->efficiency.mean);
    json_real(&json, "load_balance", report->efficiency.load_balance);
    json_real(&json, "communication_efficiency", report->efficiency.communication);
    ranks_write_json(report, &json);
    json_real(&json, "serialisation_efficiency", report->serialisation_efficiency);
    json_real(&json, "transfer_efficiency", report->transfer_efficiency);
    write_amount(&json, "messages", report->traffic.messages);
    write_amount(&json, "bytes", report->traffic.bytes);

    json_begin_array(&json, "nodes");
    for (uint32_t i = 0; i < run->nodes.count; i++)
        write_node(&json, report, i);
    json_end_array(&json);
    json_begin_array(&json, "findings");
    for (size_t i = 0; report_finding(report, i); i++)
        write_finding(&json, run, report_finding(report, i));
    json_end_array(&json);
    json_begin_array(&json, "notes");
    for (size_t i = 0; i < run->notes.count; i++)
        json_string(&json, NULL, run->notes.items[i]);
    json_end_array(&json);
    write_analyses(&json, report);
    const bool ok = write_sections(&json, report, error);
    json_end_object(&json);
    return ok;
}
