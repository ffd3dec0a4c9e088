#include "host/analysis/findings/wording.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/trace/tasks.h"

#include <string.h>

#define MOST_WAITS 4
#define MOST_IN_CYCLE 8 /* by name */
#define MOST_IN_FULL 3

void word_task(struct buffer *text, const struct run *run, struct task_ref ref)
{
    buffer_add_text(text, run->nodes.items[ref.node].name);
    if (ref.task != NET_NONE && run->nodes.items[ref.node].tasks.count > 1)
        buffer_printf(text, "/%s", task_label(run_task(run, ref)).text);
}

void word_object(struct buffer *text, const struct run_object *object)
{
    if (object && object->kind == OBJECT_NOTIFICATION)
        buffer_add_text(text, "a notification");
    else if (object)
        buffer_printf(text, "%s %s", object_kind_name(object->kind), object->name);
    else
        buffer_add_text(text, "an object that has no record");
}

void word_far_side(struct buffer *text, const struct run *run, uint32_t node,
                   const struct run_wait *wait)
{
    const struct net_bus *bus = run_bus_on(run, node, wait->link);
    if (wait->kind == WAIT_LOCAL)
        word_object(text, run_object_of(run, node, wait->object));
    else if (bus)
        buffer_printf(text, "bus %s", bus->name);
    else
        buffer_printf(text, "link %u", run_far_end(run, node, wait->link).link);
}

static void word_local_wait(struct buffer *text, const struct run *run, uint32_t node,
                            const struct run_wait *wait)
{
    const struct run_object *object = run_object_of(run, node, wait->object);
    if (!object) {
        buffer_printf(text, "for its turn after %s",
                      task_label(run_task_of(run, node, wait->awaited - 1)).text);
        return;
    }
    const bool carries_data = object->kind == OBJECT_CHANNEL || object->kind == OBJECT_QUEUE ||
                              object->kind == OBJECT_STREAM;
    buffer_add_text(text, !carries_data ? "for " : wait->gives ? "to send on " : "to receive on ");
    word_object(text, object);
    if (object->holder)
        buffer_printf(text, ", which %s holds%s",
                      object->holder == wait->task
                          ? "it already"
                          : task_label(run_task_of(run, node, object->holder - 1)).text,
                      *wait->source ? "," : "");
}

static void word_peer(struct buffer *text, const struct run *run, const struct run_wait *wait,
                      const struct net_bus *bus)
{
    if (wait->peer < run->nodes.count) {
        const struct run_node *peer = &run->nodes.items[wait->peer];
        buffer_add_text(text, peer->name);
        if (peer->status != NODE_BLOCKED)
            buffer_printf(text, " (%s)", node_status_name(peer->status));
    } else {
        buffer_add_text(text, wait->peer == NET_HOST ? "the host" : "any node");
    }
    if (bus)
        buffer_printf(text, " on bus %s", bus->name);
    else if (wait->link != NET_NONE)
        buffer_printf(text, " on link %u", wait->link);
}

static void word_wait(struct buffer *text, const struct run *run, uint32_t node,
                      const struct run_wait *wait)
{
    static const struct {
        const char *words, *before_peer;
    } kinds[] = {
        [WAIT_SEND] = {"to send", " to "},
        [WAIT_RECEIVE] = {"to receive", " from "},
        [WAIT_TIMER] = {"for a timer", NULL},
        [WAIT_LOCAL] = {"for another of its processes", NULL},
        [WAIT_COLLECTIVE] = {"in a collective", " for "},
        [WAIT_UNKNOWN] = {"for something that was not recorded", NULL},
        [WAIT_ARRIVAL] = {"with the data on its way", NULL},
        [WAIT_FOREVER] = {"for ever", NULL},
        [WAIT_SIGNAL] = {"for", " "},
    };
    if (wait->kind == WAIT_LOCAL && (wait->object || wait->awaited))
        word_local_wait(text, run, node, wait);
    else if (wait->kind == WAIT_UNKNOWN && wait->link != NET_NONE)
        buffer_printf(text, "on link %u, whose far end is not known", wait->link);
    else
        buffer_add_text(text, kinds[wait->kind].words);
    if (!kinds[wait->kind].before_peer)
        return;
    const struct net_bus *bus = run_bus_on(run, node, wait->link);
    if (wait->peer == NET_NONE && wait->link != NET_NONE && !bus) {
        buffer_printf(text, " on unwired link %u", wait->link);
    } else {
        buffer_add_text(text, kinds[wait->kind].before_peer);
        word_peer(text, run, wait, bus);
    }
    if (wait->object)
        buffer_printf(text, " (channel %s)", run_object_of(run, node, wait->object)->name);
}

static bool has_call(const struct run_wait *wait)
{
    return wait->call && *wait->call;
}

static bool details_differ(const struct run_wait *waits, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (has_call(waits) && has_call(&waits[i]) && *waits[i].call_detail &&
            strcmp(waits[i].call_detail, waits->call_detail) != 0)
            return true;
    return false;
}

static void word_detail(struct buffer *text, const struct run_wait *wait)
{
    if (has_call(wait) && *wait->call_detail)
        buffer_printf(text, " (%s)", wait->call_detail);
}

/* A thread is in one call at a time, so the further "processes" of that are only alternatives. */
static const char *joint_before(const struct run_wait *wait)
{
    if (wait->process != wait[-1].process)
        return wait->call ? ", or " : ", and in another process ";
    return wait->kind == WAIT_ARRIVAL ? " " : wait->is_any ? " or " : " and ";
}

/* "to receive from a or b": the wait differs from the one before only in its peer. */
static bool continues_list(const struct run_wait *wait)
{
    return wait->call && wait[-1].call && wait->kind == wait[-1].kind && wait->peer != NET_NONE &&
           wait->process == wait[-1].process &&
           strcmp(wait->call_detail, wait[-1].call_detail) == 0;
}

static void word_waits_at(struct buffer *text, const struct run *run, struct task_ref ref,
                          uint32_t stack)
{
    const struct run_node *node = &run->nodes.items[ref.node];
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    if (waits.count == 0) {
        buffer_add_text(text, " is blocked");
        word_place(text, run, (struct task_place){node->source, stack}, 0);
        buffer_add_text(text, *node->source ? "" : ", but on what was not recorded");
    }
    const size_t shown = MIN(waits.count, MOST_WAITS);
    const bool has_details = details_differ(waits.items, shown);
    for (size_t i = 0; i < shown; i++) {
        const struct run_wait *wait = &waits.items[i];
        buffer_add_text(text, i == 0 ? " waits " : joint_before(wait));
        if (wait->role == ROLE_SERVER && wait->kind != WAIT_TIMER &&
            (i == 0 || wait->process != wait[-1].process))
            buffer_add_text(text, "as a server ");
        if (i > 0 && continues_list(wait))
            word_peer(text, run, wait, NULL);
        else
            word_wait(text, run, ref.node, wait);
        if (has_details && (i + 1 == shown || !continues_list(wait + 1)))
            word_detail(text, wait);
        if (i + 1 == shown || strcmp(wait->source, wait[1].source) != 0)
            word_place(text, run, (struct task_place){wait->source, i + 1 == shown ? stack : 0}, 0);
    }
    if (shown > 0 && has_call(waits.items))
        buffer_printf(text, ", %s %s", waits.items->polls ? "polling with" : "in",
                      waits.items->call);
    if (shown > 0 && !has_details)
        word_detail(text, waits.items);
    if (shown < waits.count)
        buffer_printf(text, ", %s for %zu more",
                      waits.items->call && waits.items->is_any ? "or" : "and", waits.count - shown);
}

void word_waits_without_callers(struct buffer *text, const struct run *run, struct task_ref ref)
{
    word_waits_at(text, run, ref, 0);
}

static void word_waits(struct buffer *text, const struct run *run, struct task_ref ref)
{
    word_waits_at(text, run, ref, place_of_task(run, ref).stack);
}

/* How long it has waited, if that is far longer than ever before; else 0. It may be no fault. */
static int64_t unusual_wait(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    const int64_t length = task_open_wait(run, ref.node, ref.task);
    return task->uses > 0 && !task->is_server && task->longest_wait != RUN_UNKNOWN &&
                   length > run->duration / 2 && length / 20 > task->longest_wait
               ? length
               : 0;
}

/* Adds the tasks whose waits are unusual, or else the others, to a list of `count`, and gives its
 * new length. Only a task that opens the line has its node's name. */
static size_t list_waits(struct buffer *text, const struct run *run, uint32_t node,
                         bool are_unusual, size_t count)
{
    const struct run_node *ended = &run->nodes.items[node];
    for (struct task_ref ref = {node, 0}; ref.task < ended->tasks.count; ref.task++) {
        if (run_waits_of(run, node, ref.task).count == 0)
            continue;
        const int64_t unusual = unusual_wait(run, ref);
        if ((unusual > 0) != are_unusual || count++ >= MOST_IN_FULL)
            continue;
        if (count == 1 && ended->status == NODE_BLOCKED)
            word_task(text, run, ref);
        else
            buffer_printf(text, "; %s", task_label(run_task(run, ref)).text);
        word_waits(text, run, ref);
        if (are_unusual)
            buffer_printf(text, ", and has for %s", format_time(unusual).text);
    }
    return count;
}

/* The unusual ones come first. For a node that still runs, they are all that follows its name. */
static void word_task_waits(struct buffer *text, const struct run *run, uint32_t node)
{
    size_t count = list_waits(text, run, node, true, 0);
    if (run->nodes.items[node].status == NODE_BLOCKED)
        count = list_waits(text, run, node, false, count);
    if (count > MOST_IN_FULL)
        buffer_printf(text, "; and %zu more", count - MOST_IN_FULL);
}

static void word_before_reset(struct buffer *text, const struct run *run, uint32_t node)
{
    const struct node_tasks *tasks = &run->nodes.items[node].tasks;
    if (!tasks->before_reset)
        return;
    const struct run_task *task = run_task_of(run, node, tasks->before_reset - 1);
    buffer_printf(text, "; %s%s was running then",
                  task->kind == TASK_INTERRUPT ? "the interrupt " : "", task_label(task).text);
    if (run_node_hung_before_reset(run, node))
        buffer_printf(text, ", and had been for %s", format_time(tasks->ran_before_reset).text);
    if (run_node_hung_before_reset(run, node) && task->longest_run > 0)
        buffer_printf(text, ", but never before for over %s", format_time(task->longest_run).text);
}

static void word_status(struct buffer *text, const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    if (run_node_is_frozen(ended)) {
        buffer_printf(text, " froze its log after %s, and is unknown from then on",
                      format_time(ended->since).text);
        return;
    }
    if (ended->status == NODE_RUNNING || ended->status == NODE_MISSING)
        buffer_add_text(text, ended->status == NODE_RUNNING ? " was still running" : " is missing");
    else
        buffer_printf(text, " %s", node_status_name(ended->status));
    if (run_node_has_stopped(ended) && ended->since != RUN_UNKNOWN)
        buffer_printf(text, " after %s", format_time(ended->since).text);
    const uint32_t task = ended->tasks.count > 1 ? run_task_at_work(run, node) : NET_NONE;
    if (task != NET_NONE && (*ended->source || !ended->tasks.before_reset))
        buffer_printf(text, " in %s", task_label(run_task_of(run, node, task)).text);
    word_place(text, run, place_of_task(run, (struct task_ref){node, NET_NONE}), 0);
}

void word_ending(struct buffer *text, const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    if (ended->status == NODE_BLOCKED && ended->tasks.count > 1 && ended->wait_count > 0) {
        word_task_waits(text, run, node);
    } else {
        buffer_add_text(text, ended->name);
        if (ended->status == NODE_BLOCKED)
            word_waits(text, run, (struct task_ref){node, NET_NONE});
        else
            word_status(text, run, node);
    }
    if (*ended->reason)
        buffer_printf(text, ": %s", ended->reason);
    if (ended->status == NODE_HALTED && !*ended->source)
        word_before_reset(text, run, node);
    if (ended->status == NODE_RUNNING && ended->tasks.count > 1 && !run_node_is_frozen(ended))
        word_task_waits(text, run, node);
}

void word_task_ending(struct buffer *text, const struct run *run, struct task_ref ref)
{
    const struct run_node *node = &run->nodes.items[ref.node];
    const bool has_waits = run_waits_of(run, ref.node, ref.task).count > 0;
    if (ref.task == NET_NONE || node->status == NODE_HALTED || run_node_is_frozen(node) ||
        (node->tasks.count == 1 && (!has_waits || node->status == NODE_BLOCKED))) {
        word_ending(text, run, ref.node);
        return;
    }
    const struct run_task *task = run_task(run, ref);
    word_task(text, run, ref);
    if (has_waits)
        word_waits(text, run, ref);
    else if (task->status == TASK_FINISHED)
        buffer_printf(text, " finished after %s", format_time(MAX(task->since, 0)).text);
    else
        buffer_printf(text, " was %s", task_status_name(task->status));
}

/* Before the name with that index. */
static void word_separator(struct buffer *text, size_t index, size_t count)
{
    if (index > 0)
        buffer_add_text(text, index + 1 == count ? " and " : ", ");
}

static void word_more(struct buffer *text, size_t count, size_t most)
{
    if (count > most)
        buffer_printf(text, " and %s more", format_count((int64_t)(count - most)).text);
}

void word_tasks(struct buffer *text, const struct run *run, const struct task_ref *refs,
                size_t count, size_t most)
{
    for (size_t i = 0; i < MIN(count, most); i++) {
        word_separator(text, i, count);
        word_task(text, run, refs[i]);
    }
    word_more(text, count, most);
}

void word_names(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                size_t most)
{
    for (size_t i = 0; i < MIN(count, most); i++) {
        word_separator(text, i, count);
        buffer_add_text(text, run->nodes.items[nodes[i]].name);
    }
    word_more(text, count, most);
}

void word_statuses(struct buffer *text, const struct run *run)
{
    static const enum node_status order[] = {NODE_HALTED, NODE_BLOCKED, NODE_RUNNING, NODE_MISSING,
                                             NODE_FINISHED};
    bool is_first = true;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const size_t count = run_count_status(run, order[i]);
        if (count == 0)
            continue;
        buffer_printf(text, "%s%s", is_first ? "" : ", ", format_count((int64_t)count).text);
        if (is_first)
            buffer_printf(text, " node%s", plural(count));
        buffer_printf(text, " %s", node_status_name(order[i]));
        is_first = false;
    }
}

void word_left_out(struct buffer *text, size_t count, const char *thing)
{
    buffer_printf(text, "and %s more %s%s; --all lists them", format_count((int64_t)count).text,
                  thing, plural(count));
}

/* Its wait if it has just one, or NULL. */
static const struct run_wait *only_wait(const struct run *run, struct task_ref ref)
{
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    return waits.count == 1 ? waits.items : NULL;
}

/* Each has one wait, and all those are of one kind and at one known place. */
static bool wait_alike(const struct run *run, const struct task_ref *refs, size_t count)
{
    const struct run_wait *first = only_wait(run, refs[0]);
    for (size_t i = 0; first && i < count; i++) {
        const struct run_wait *wait = only_wait(run, refs[i]);
        if (!wait || wait->kind != first->kind || strcmp(wait->source, first->source) != 0)
            return false;
    }
    return first && *first->source;
}

/* Of three or more, the first whose stack is not the usual one; or `count` if there is none. */
static size_t find_odd_one(const struct run *run, const struct task_ref *refs, size_t count)
{
    const uint32_t first = place_of_task(run, refs[0]).stack;
    const uint32_t usual =
        first == place_of_task(run, refs[1]).stack ? first : place_of_task(run, refs[2]).stack;
    size_t odd = 0;
    while (odd < count && place_of_task(run, refs[odd]).stack == usual)
        odd++;
    return odd;
}

/* Callers that have just been given are not given again. */
static void word_next_in_cycle(struct buffer *text, const struct run *run, struct task_ref before,
                               struct task_ref ref)
{
    const struct task_place place = place_of_task(run, ref);
    if (only_wait(run, ref) && *place.source && place_has_callers(run, place) &&
        place.stack == place_of_task(run, before).stack) {
        word_task(text, run, ref);
        word_waits_without_callers(text, run, ref);
        buffer_add_text(text, has_call(only_wait(run, ref)) ? ", from the same callers"
                                                            : " (from the same callers)");
    } else {
        word_task_ending(text, run, ref);
    }
}

static void word_cycle_waits(struct buffer *text, const struct run *run,
                             const struct task_ref *refs, size_t count)
{
    if (count > 2 && wait_alike(run, refs, count)) {
        const size_t odd = find_odd_one(run, refs, count);
        word_task_ending(text, run, refs[odd < count ? odd : 0]);
        buffer_printf(text, ", and each of the others waits for the next at the same %s",
                      odd < count ? "line, but not all from those callers" : "place");
        return;
    }
    const size_t shown = count <= MOST_IN_FULL + 1 ? count : MOST_IN_FULL;
    word_task_ending(text, run, refs[0]);
    for (size_t i = 1; i < shown; i++) {
        buffer_add_text(text, "; ");
        word_next_in_cycle(text, run, refs[i - 1], refs[i]);
    }
    if (shown < count)
        buffer_printf(text, "; and %s more", format_count((int64_t)(count - shown)).text);
}

/* The bus on which each of the tasks does nothing but wait for any sender; or NULL. */
static const struct net_bus *silent_bus(const struct run *run, const struct task_ref *refs,
                                        size_t count)
{
    const struct net_bus *bus = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct run_wait *wait = only_wait(run, refs[i]);
        const struct net_bus *own = wait ? run_bus_on(run, refs[i].node, wait->link) : NULL;
        if (!own || wait->kind != WAIT_RECEIVE || wait->peer != NET_NONE || (bus && own != bus))
            return NULL;
        bus = own;
    }
    return bus;
}

static bool are_whole_nodes(const struct run *run, const struct task_ref *refs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (run->nodes.items[refs[i].node].tasks.count > 1)
            return false;
    return true;
}

static void word_cycle(struct buffer *text, const struct run *run, const struct task_ref *refs,
                       size_t length)
{
    buffer_printf(text, "a cycle of %s %s%s, ", format_count((int64_t)length).text,
                  are_whole_nodes(run, refs, length) ? "node" : "task", plural(length));
    for (size_t i = 0; i < MIN(length, MOST_IN_CYCLE); i++) {
        word_task(text, run, refs[i]);
        buffer_add_text(text, " -> ");
    }
    buffer_add_text(text, length > MOST_IN_CYCLE ? "... -> " : "");
    word_task(text, run, refs[0]);
    buffer_add_text(text, ", closed after");
}

void word_deadlock(struct buffer *text, const struct run *run, const struct task_ref *refs,
                   size_t count, size_t cycle_length, int64_t time, enum pair_fault fault)
{
    static const char *const faults[] = {
        [PAIR_NONE] = "",
        [PAIR_BOTH_SEND] = ", both sending,",
        [PAIR_BOTH_RECEIVE] = ", both receiving,",
        [PAIR_WRONG_LINK] = ", one of them on the wrong link,",
        [PAIR_WRONG_TAG] = ", with tags or communicators that differ,",
    };
    const struct net_bus *bus = silent_bus(run, refs, count);
    const struct wait_list waits = run_waits_of(run, refs->node, refs->task);
    if (bus) {
        buffer_printf(text, "no node is left to send on bus %s since", bus->name);
    } else if (cycle_length == 1 && wait_list_has(waits, WAIT_LOCAL)) {
        const bool is_one = refs->task != NET_NONE && run_task(run, *refs)->kind != TASK_OTHERS;
        buffer_add_text(text, is_one ? "" : "the processes of ");
        word_task(text, run, *refs);
        buffer_add_text(text, is_one ? " waits for itself since" : " wait for each other since");
    } else if (fault != PAIR_NONE || (cycle_length == 2 && refs[0].node == refs[1].node)) {
        word_tasks(text, run, refs, cycle_length, cycle_length);
        buffer_printf(text, " wait for each other%s since", faults[fault]);
    } else {
        word_cycle(text, run, refs, cycle_length);
    }
    buffer_printf(text, " %s: ", time == RUN_UNKNOWN ? "an unknown time" : format_time(time).text);
    word_cycle_waits(text, run, refs, cycle_length);
    if (count > cycle_length) {
        buffer_add_text(text, "; in the same deadlock: ");
        word_tasks(text, run, refs + cycle_length, count - cycle_length, WORD_MOST_NAMES);
    }
}

void word_starved(struct buffer *text, const struct run *run, const struct task_ref *refs,
                  size_t count, const struct finding *cause, bool wants_processor)
{
    static const char *const causes[] = {
        [FINDING_DEADLOCK] = "the deadlock of",
        [FINDING_HALTED] = "the halt of",
        [FINDING_STARVED] = "the unanswered call of",
        [FINDING_UNWIRED] = "the unwired link of",
        [FINDING_SPINNING] = "the busy task",
        [FINDING_STALLED] = "the stall of",
        [FINDING_STORM] = "the interrupt",
    };
    const char *words = causes[cause->id];
    if (cause->id == FINDING_UNWIRED && cause->task_count > 1)
        words = "the wrong link at";
    else if (cause->id == FINDING_SPINNING && are_whole_nodes(run, cause->tasks, 1))
        words = "the busy node";
    word_tasks(text, run, refs, count, WORD_MOST_NAMES);
    buffer_printf(text, " wait%s behind %s ", count == 1 ? "s" : "", words);
    if (cause->id == FINDING_HALTED && run->nodes.items[cause->nodes[0]].status == NODE_HALTED)
        buffer_add_text(text, run->nodes.items[cause->nodes[0]].name);
    else
        word_task(text, run, cause->tasks[0]);
    buffer_add_text(text, ": ");
    if (wants_processor) {
        word_task(text, run, refs[0]);
        const struct run_task *task = run_task(run, refs[0]);
        if (task->status == TASK_READY && task->since == RUN_UNKNOWN)
            buffer_add_text(text, " is ready, and does not get the processor");
        else
            buffer_printf(text, " has not had the processor since %s",
                          format_time(MAX(task->ready_since, 0)).text);
    } else {
        word_task_ending(text, run, refs[0]);
    }
}

void word_dead_end(struct buffer *text, const struct run *run, struct task_ref ref,
                   struct task_ref partner)
{
    const struct run_wait *wait = only_wait(run, ref);
    word_task_ending(text, run, ref);
    if (partner.node != NET_NONE) {
        buffer_add_text(text, ", but ");
        word_task_ending(text, run, partner);
    } else if (wait && wait->kind == WAIT_LOCAL && are_whole_nodes(run, &ref, 1)) {
        buffer_add_text(text,
                        wait->object ? ", but it has no other process" : ", but it has no other");
    }
}

void word_unwired(struct buffer *text, const struct run *run, struct task_ref ref,
                  uint32_t neighbour, const struct run_wait *ready)
{
    word_task_ending(text, run, ref);
    if (!ready)
        return;
    const struct net_bus *bus = run_bus_on(run, neighbour, ready->link);
    buffer_printf(
        text, "; did it mean link %u, where %s is %s?",
        bus ? run_link_to_bus(run, ref.node, bus) : run_far_end(run, neighbour, ready->link).link,
        run->nodes.items[neighbour].name, ready->kind == WAIT_SEND ? "sending" : "receiving");
}

void word_reset(struct buffer *text, const struct run *run, uint32_t index, int64_t time)
{
    const struct run_node *node = &run->nodes.items[index];
    buffer_printf(text, "%s was reset", node->name);
    if (node->resets > 1)
        buffer_printf(text, " %s times", format_count(node->resets).text);
    if (time != RUN_UNKNOWN)
        buffer_printf(text, "%s after %s", node->resets > 1 ? ", last" : "",
                      format_time(time).text);
    buffer_add_text(text, ", and started again");
    word_before_reset(text, run, index);
    buffer_add_text(text, "; the time spent in a reset is not known");
}

void word_lost_tick(struct buffer *text, const struct run_node *node)
{
    buffer_printf(text,
                  "cannot tell whether %s could go on: its tick had stopped, so it may hang with "
                  "interrupts masked",
                  node->name);
}

void word_left_waiting(struct buffer *text, const struct run *run, struct task_ref ref,
                       struct task_ref partner, uint32_t silent_peer)
{
    word_dead_end(text, run, ref, partner);
    if (silent_peer == NET_NONE)
        buffer_add_text(text, "; either a message is missing");
    else
        buffer_printf(text,
                      "; %s has no send on record on that link, so either one is missing, or the "
                      "link is wrong",
                      run->nodes.items[silent_peer].name);
    buffer_add_text(text, run->host_state == HOST_NOT_ASKED
                              ? ", or it is a server and should call vpmt_server()"
                              : ", or it is a server and the program should tell the host that it "
                                "has succeeded");
}

void word_silent_peer(struct buffer *text, const struct run *run, uint32_t node, uint32_t peer)
{
    buffer_printf(text,
                  "%s waits for %s, which finished with no send on record on that link; is a send "
                  "missing, or the link wrong?",
                  run->nodes.items[node].name, run->nodes.items[peer].name);
}

void word_unknown(struct buffer *text, const struct run *run, const struct task_ref *refs,
                  size_t count, struct task_ref unknown)
{
    buffer_add_text(text, "cannot tell whether ");
    word_tasks(text, run, refs, count, WORD_MOST_NAMES);
    buffer_add_text(text, " could go on: ");
    if (refs->node != unknown.node || refs->task != unknown.task) {
        word_task_ending(text, run, refs[0]);
        buffer_add_text(text, "; ");
    }
    word_task_ending(text, run, unknown);
}

void word_incomplete(struct buffer *text, const struct run *run, const uint32_t *missing,
                     size_t count, bool is_damaged)
{
    if (is_damaged)
        buffer_printf(text, "the file is cut short or damaged%s", count > 0 ? ", and " : "");
    word_names(text, run, missing, count, WORD_MOST_NAMES);
    if (count > 0)
        buffer_add_text(text, count == 1 ? " is missing" : " are missing");
    else if (!is_damaged)
        buffer_add_text(text, "part of what was recorded is absent or of no use");
    buffer_add_text(text, ", so the verdict and the figures are of the rest alone");
}
