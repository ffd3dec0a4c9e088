#include "host/analysis/findings/wording.h"

#include "base/units.h"

#include <string.h>

#define MOST_WAITS 4
#define MOST_IN_CYCLE 8 /* by name */
#define MOST_IN_FULL 3

static void word_peer(struct buffer *text, const struct run *run, const struct run_wait *wait)
{
    if (wait->peer < run->nodes.count) {
        const struct run_node *peer = &run->nodes.items[wait->peer];
        buffer_add_text(text, peer->name);
        if (peer->status != NODE_BLOCKED)
            buffer_printf(text, " (%s)", node_status_name(peer->status));
    } else {
        buffer_add_text(text, wait->peer == NET_HOST ? "the host" : "any node");
    }
    if (wait->link != NET_NONE)
        buffer_printf(text, " on link %u", wait->link);
}

static void word_wait(struct buffer *text, const struct run *run, const struct run_wait *wait)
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
    if (wait->peer == NET_NONE && wait->link != NET_NONE) {
        buffer_printf(text, " on unwired link %u", wait->link);
    } else {
        buffer_add_text(text, kinds[wait->kind].before_peer);
        word_peer(text, run, wait);
    }
}

static void word_waits(struct buffer *text, const struct run *run, const struct run_node *node)
{
    if (node->wait_count == 0)
        buffer_add_text(text, " is blocked, but on what was not recorded");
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
        word_wait(text, run, wait);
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
        word_waits(text, run, ended);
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

void word_cycle(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                int64_t time, const char *remark)
{
    if (count == 1 && run_waits_for(run, &run->nodes.items[nodes[0]], WAIT_LOCAL)) {
        buffer_printf(text, "the processes of %s wait for each other",
                      run->nodes.items[nodes[0]].name);
        remark = "";
    } else if (remark) {
        word_names(text, run, nodes, count, count);
        buffer_printf(text, " wait for each other, %s,", remark);
    } else {
        buffer_printf(text, "a cycle of %s node%s, ", format_count((int64_t)count).text,
                      plural(count));
        for (size_t i = 0; i < MIN(count, MOST_IN_CYCLE); i++)
            buffer_printf(text, "%s -> ", run->nodes.items[nodes[i]].name);
        buffer_printf(text, "%s%s, closed", count > MOST_IN_CYCLE ? "... -> " : "",
                      run->nodes.items[nodes[0]].name);
    }
    buffer_printf(text, " %s %s", remark ? "since" : "after",
                  time == RUN_UNKNOWN ? "an unknown time" : format_time(time).text);
    const size_t shown = count <= MOST_IN_FULL + 1 ? count : MOST_IN_FULL;
    for (size_t i = 0; i < shown; i++) {
        buffer_add_text(text, i == 0 ? ": " : "; ");
        word_ending(text, run, nodes[i]);
    }
    if (shown < count)
        buffer_printf(text, "; and %s more", format_count((int64_t)(count - shown)).text);
}
