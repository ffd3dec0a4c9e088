#include "host/analysis/findings/wording.h"

#include "base/units.h"

#include <string.h>

#define MOST_WAITS 4
#define MOST_IN_CYCLE 8 /* by name */
#define MOST_IN_FULL 3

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
    };
    if (wait->kind == WAIT_UNKNOWN && wait->link != NET_NONE)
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
}

static void word_waits(struct buffer *text, const struct run *run, uint32_t index)
{
    const struct run_node *node = &run->nodes.items[index];
    if (node->wait_count == 0)
        buffer_printf(text, " is blocked%s%s",
                      *node->source ? " at " : ", but on what was not recorded", node->source);
    const size_t shown = MIN(node->wait_count, MOST_WAITS);
    for (size_t i = 0; i < shown; i++) {
        const struct run_wait *wait = &run->waits.items[node->first_wait + i];
        if (i == 0)
            buffer_add_text(text, " waits ");
        else if (wait->process != wait[-1].process)
            buffer_add_text(text, ", and in another process ");
        else if (wait->kind == WAIT_ARRIVAL)
            buffer_add_text(text, " ");
        else
            buffer_add_text(text, wait->is_any ? " or " : " and ");
        if (wait->role == ROLE_SERVER && (i == 0 || wait->process != wait[-1].process))
            buffer_add_text(text, "as a server ");
        word_wait(text, run, index, wait);
        if (*wait->source && (i + 1 == shown || strcmp(wait->source, wait[1].source) != 0))
            buffer_printf(text, " at %s", wait->source);
    }
    if (shown < node->wait_count)
        buffer_printf(text, ", and for %zu more", node->wait_count - shown);
}

void word_ending(struct buffer *text, const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    buffer_add_text(text, ended->name);
    if (ended->status == NODE_BLOCKED) {
        word_waits(text, run, node);
    } else if (run_node_is_frozen(ended)) {
        buffer_printf(text, " froze its log after %s, and is unknown from then on",
                      format_time(ended->since).text);
    } else if (ended->status == NODE_RUNNING || ended->status == NODE_MISSING) {
        buffer_add_text(text, ended->status == NODE_RUNNING ? " was still running" : " is missing");
        if (*ended->source)
            buffer_printf(text, " at %s", ended->source);
    } else {
        buffer_printf(text, " %s", node_status_name(ended->status));
        if (ended->since != RUN_UNKNOWN)
            buffer_printf(text, " after %s", format_time(ended->since).text);
        if (*ended->source)
            buffer_printf(text, " at %s", ended->source);
    }
    if (*ended->reason)
        buffer_printf(text, ": %s", ended->reason);
}

void word_names(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                size_t most)
{
    for (size_t i = 0; i < MIN(count, most); i++) {
        if (i > 0)
            buffer_add_text(text, i + 1 == count ? " and " : ", ");
        buffer_add_text(text, run->nodes.items[nodes[i]].name);
    }
    if (count > most)
        buffer_printf(text, " and %s more", format_count((int64_t)(count - most)).text);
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

/* Each has one wait, and all those are of one kind and at one known place. */
static bool wait_alike(const struct run *run, const uint32_t *nodes, size_t count)
{
    const struct run_wait *first = &run->waits.items[run->nodes.items[nodes[0]].first_wait];
    for (size_t i = 0; i < count; i++) {
        const struct run_node *node = &run->nodes.items[nodes[i]];
        const struct run_wait *wait = &run->waits.items[node->first_wait];
        if (node->wait_count != 1 || wait->kind != first->kind ||
            strcmp(wait->source, first->source) != 0)
            return false;
    }
    return *first->source;
}

static void word_cycle_waits(struct buffer *text, const struct run *run, const uint32_t *nodes,
                             size_t count)
{
    if (count > 2 && wait_alike(run, nodes, count)) {
        word_ending(text, run, nodes[0]);
        buffer_add_text(text, ", and each of the others waits for the next at the same place");
        return;
    }
    const size_t shown = count <= MOST_IN_FULL + 1 ? count : MOST_IN_FULL;
    for (size_t i = 0; i < shown; i++) {
        buffer_add_text(text, i == 0 ? "" : "; ");
        word_ending(text, run, nodes[i]);
    }
    if (shown < count)
        buffer_printf(text, "; and %s more", format_count((int64_t)(count - shown)).text);
}

/* The bus on which each of the nodes does nothing but wait for any sender; or NULL. */
static const struct net_bus *silent_bus(const struct run *run, const uint32_t *nodes, size_t count)
{
    const struct net_bus *bus = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct run_node *node = &run->nodes.items[nodes[i]];
        const struct run_wait *wait =
            node->wait_count == 1 ? &run->waits.items[node->first_wait] : NULL;
        const struct net_bus *own = wait ? run_bus_on(run, nodes[i], wait->link) : NULL;
        if (!own || wait->kind != WAIT_RECEIVE || wait->peer != NET_NONE || (bus && own != bus))
            return NULL;
        bus = own;
    }
    return bus;
}

void word_deadlock(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                   size_t cycle_length, int64_t time, enum pair_fault fault)
{
    static const char *const faults[] = {
        [PAIR_BOTH_SEND] = "both sending",
        [PAIR_BOTH_RECEIVE] = "both receiving",
        [PAIR_WRONG_LINK] = "one of them on the wrong link",
        [PAIR_WRONG_TAG] = "with tags or communicators that differ",
    };
    const struct run_node *first = &run->nodes.items[nodes[0]];
    const struct net_bus *bus = silent_bus(run, nodes, count);
    if (bus) {
        buffer_printf(text, "no node is left to send on bus %s since", bus->name);
    } else if (cycle_length == 1 && run_waits_for(run, first, WAIT_LOCAL)) {
        buffer_printf(text, "the processes of %s wait for each other since", first->name);
    } else if (fault != PAIR_NONE) {
        word_names(text, run, nodes, cycle_length, cycle_length);
        buffer_printf(text, " wait for each other, %s, since", faults[fault]);
    } else {
        buffer_printf(text, "a cycle of %s node%s, ", format_count((int64_t)cycle_length).text,
                      plural(cycle_length));
        for (size_t i = 0; i < MIN(cycle_length, MOST_IN_CYCLE); i++)
            buffer_printf(text, "%s -> ", run->nodes.items[nodes[i]].name);
        buffer_printf(text, "%s%s, closed after", cycle_length > MOST_IN_CYCLE ? "... -> " : "",
                      first->name);
    }
    buffer_printf(text, " %s: ", time == RUN_UNKNOWN ? "an unknown time" : format_time(time).text);
    word_cycle_waits(text, run, nodes, cycle_length);
    if (count > cycle_length) {
        buffer_add_text(text, "; in the same deadlock: ");
        word_names(text, run, nodes + cycle_length, count - cycle_length, WORD_MOST_NAMES);
    }
}

void word_starved(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                  const struct finding *cause)
{
    static const char *const causes[] = {
        [FINDING_DEADLOCK] = "the deadlock of",       [FINDING_HALTED] = "the halt of",
        [FINDING_STARVED] = "the unanswered call of", [FINDING_UNWIRED] = "the unwired link of",
        [FINDING_SPINNING] = "the busy node",
    };
    const bool is_wrong_link = cause->id == FINDING_UNWIRED && cause->node_count > 1;
    word_names(text, run, nodes, count, WORD_MOST_NAMES);
    buffer_printf(text, " wait%s behind %s %s: ", count == 1 ? "s" : "",
                  is_wrong_link ? "the wrong link at" : causes[cause->id],
                  run->nodes.items[cause->nodes[0]].name);
    word_ending(text, run, nodes[0]);
}

void word_dead_end(struct buffer *text, const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    word_ending(text, run, node);
    if (ended->wait_count == 1 && run_waits_for(run, ended, WAIT_LOCAL))
        buffer_add_text(text, ", but it has no other");
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (wait->kind != WAIT_RECEIVE && wait->peer < run->nodes.count) {
            buffer_add_text(text, ", but ");
            word_ending(text, run, wait->peer);
            break;
        }
    }
}

void word_unwired(struct buffer *text, const struct run *run, uint32_t node, uint32_t neighbour,
                  const struct run_wait *ready)
{
    word_ending(text, run, node);
    if (!ready)
        return;
    const struct net_bus *bus = run_bus_on(run, neighbour, ready->link);
    buffer_printf(
        text, "; did it mean link %u, where %s is %s?",
        bus ? run_link_to_bus(run, node, bus) : run_far_end(run, neighbour, ready->link).link,
        run->nodes.items[neighbour].name, ready->kind == WAIT_SEND ? "sending" : "receiving");
}

void word_spinning(struct buffer *text, const struct run_node *node, int64_t start, int64_t length,
                   int64_t longest_before)
{
    buffer_printf(text, "%s may be in an endless loop%s%s", node->name, *node->source ? " at " : "",
                  node->source);
    buffer_printf(text,
                  ": from %s on it ran for %s with no break and no message, and before that for %s "
                  "at most; if this is a long computation, let it run for longer",
                  format_time(start).text, format_time(length).text,
                  format_time(longest_before).text);
}

void word_reset(struct buffer *text, const struct run_node *node, int64_t time)
{
    buffer_printf(text, "%s was reset", node->name);
    if (node->resets > 1)
        buffer_printf(text, " %s times", format_count(node->resets).text);
    if (time != RUN_UNKNOWN)
        buffer_printf(text, "%s after %s", node->resets > 1 ? ", last" : "",
                      format_time(time).text);
    buffer_add_text(text, ", and started again; the time spent in a reset is not known");
}

void word_lost_tick(struct buffer *text, const struct run_node *node)
{
    buffer_printf(text,
                  "cannot tell whether %s could go on: its tick had stopped, so it may hang with "
                  "interrupts masked",
                  node->name);
}

void word_left_waiting(struct buffer *text, const struct run *run, uint32_t node,
                       uint32_t silent_peer)
{
    word_ending(text, run, node);
    if (silent_peer == NET_NONE)
        buffer_add_text(text, "; either a message is missing");
    else
        buffer_printf(text,
                      "; %s has no send on record on that link, so either one is missing, or the "
                      "link is wrong",
                      run->nodes.items[silent_peer].name);
    buffer_add_text(text, ", or it is a server and should call vpmt_server()");
}

void word_silent_peer(struct buffer *text, const struct run *run, uint32_t node, uint32_t peer)
{
    buffer_printf(text,
                  "%s waits for %s, which finished with no send on record on that link; is a send "
                  "missing, or the link wrong?",
                  run->nodes.items[node].name, run->nodes.items[peer].name);
}

void word_unknown(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                  uint32_t unknown)
{
    buffer_add_text(text, "cannot tell whether ");
    word_names(text, run, nodes, count, WORD_MOST_NAMES);
    buffer_add_text(text, " could go on: ");
    if (nodes[0] != unknown) {
        word_ending(text, run, nodes[0]);
        buffer_add_text(text, "; ");
    }
    word_ending(text, run, unknown);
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
