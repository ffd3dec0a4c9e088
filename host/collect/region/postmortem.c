#include "host/collect/region/postmortem.h"

#include <stdlib.h>
#include <vpmt/transputer.h>

static void put_process(struct buffer *bytes, const struct postmortem_process *process,
                        const struct postmortem_wait *waits, const struct postmortem_use *uses)
{
    put_text(bytes, process->name);
    put_text(bytes, process->source);
    put_varint(bytes, process->status);
    put_varint(bytes, process->is_high);
    put_varint(bytes, process->is_alt);
    put_varint(bytes, process->reach);
    put_text(bytes, process->reason ? process->reason : "");
    put_varint(bytes, process->wait_count);
    for (uint32_t i = 0; i < process->wait_count; i++) {
        put_varint(bytes, waits[i].kind);
        put_id(bytes, waits[i].link);
        put_varint(bytes, waits[i].channel);
        put_text(bytes, waits[i].name);
        put_varint(bytes, waits[i].gives);
        put_varint(bytes, waits[i].is_semaphore);
    }
    put_varint(bytes, process->use_count);
    for (uint32_t i = 0; i < process->use_count; i++) {
        put_varint(bytes, uses[i].channel);
        put_varint(bytes, uses[i].gives);
    }
}

static void put_processes(struct buffer *bytes, const struct postmortem *postmortem)
{
    put_varint(bytes, postmortem->has_processes);
    put_text(bytes, postmortem->halt_reason ? postmortem->halt_reason : "");
    put_varint(bytes, postmortem->processes.count);
    for (size_t i = 0, wait = 0, use = 0; i < postmortem->processes.count; i++) {
        const struct postmortem_process *process = &postmortem->processes.items[i];
        put_process(bytes, process, process->wait_count ? &postmortem->waits.items[wait] : NULL,
                    process->use_count ? &postmortem->uses.items[use] : NULL);
        wait += process->wait_count;
        use += process->use_count;
    }
}

static void put_routing(struct buffer *bytes, const struct postmortem_routing *routing)
{
    put_varint(bytes, routing->host_replies);
    put_varint(bytes, routing->host_requests);
    put_varint(bytes, routing->links.count);
    for (size_t i = 0; i < routing->links.count; i++) {
        const struct virtual_link *link = &routing->links.items[i];
        put_varint(bytes, link->input);
        put_varint(bytes, link->output);
        put_varint(bytes, link->link);
        put_varint(bytes, link->header_size);
        put_varint(bytes, link->header_tail);
        put_varint(bytes, link->is_sending);
        put_varint(bytes, link->was_asked);
        put_varint(bytes, link->holds_packet);
    }
}

void postmortem_write(struct buffer *bytes, const struct postmortem *postmortem)
{
    put_varint(bytes, postmortem->host);
    put_varint(bytes, postmortem->stop.time);
    put_varint(bytes, postmortem->stop.signal);
    put_varint(bytes, postmortem->stop.latency);
    put_varint(bytes, postmortem->stop.was_overdue);
    put_processes(bytes, postmortem);
    put_varint(bytes, postmortem->has_map);
    put_routing(bytes, &postmortem->routing);
    put_varint(bytes, postmortem->heaviest);
    put_varint(bytes, postmortem->weights.count);
    for (size_t i = 0; i < postmortem->weights.count; i++)
        put_varint(bytes, postmortem->weights.items[i]);
    put_varint(bytes, postmortem->samples.count);
    for (size_t i = 0; i < postmortem->samples.count; i++) {
        put_varint(bytes, postmortem->samples.items[i].time);
        put_varint(bytes, postmortem->samples.items[i].entry);
    }
    put_varint(bytes, postmortem->wakes_from);
    put_varint(bytes, postmortem->wakes.count);
    for (size_t i = 0; i < postmortem->wakes.count; i++)
        put_varint(bytes, postmortem->wakes.items[i]);
}

static const char *get_text(struct input *bytes, struct names *texts)
{
    return names_text(texts, get_name(bytes, texts));
}

static uint32_t get_number(struct input *bytes, uint64_t most)
{
    return (uint32_t)get_bounded(bytes, MIN(most, UINT32_MAX));
}

static bool get_wait(struct postmortem *postmortem, struct input *bytes, struct names *texts)
{
    struct postmortem_wait wait = {.kind = get_number(bytes, WAIT_UNKNOWN)};
    wait.link = get_id(bytes);
    wait.channel = get_number(bytes, UINT32_MAX);
    wait.name = get_text(bytes, texts);
    wait.gives = get_number(bytes, true);
    wait.is_semaphore = get_number(bytes, true);
    if (wait.link != NET_NONE && (wait.link >= VPMT_T_LINKS || wait.kind > WAIT_RECEIVE))
        input_fail(bytes);
    return array_push(&postmortem->waits, wait);
}

static bool get_process(struct postmortem *postmortem, struct input *bytes, struct names *texts)
{
    struct postmortem_process process = {.name = get_text(bytes, texts)};
    process.source = get_text(bytes, texts);
    process.status = get_number(bytes, TASK_HALTED);
    process.is_high = get_number(bytes, true);
    process.is_alt = get_number(bytes, true);
    process.reach = get_number(bytes, REACH_ALL);
    const char *reason = get_text(bytes, texts);
    process.reason = *reason ? reason : NULL;
    process.wait_count = get_number(bytes, input_left(bytes));
    bool ok = true;
    for (uint32_t i = 0; ok && i < process.wait_count; i++)
        ok = get_wait(postmortem, bytes, texts);
    process.use_count = get_number(bytes, input_left(bytes));
    for (uint32_t i = 0; ok && i < process.use_count; i++) {
        const uint32_t channel = get_number(bytes, UINT32_MAX);
        ok = array_push(&postmortem->uses,
                        (struct postmortem_use){channel, get_number(bytes, true)});
    }
    return ok && array_push(&postmortem->processes, process);
}

static bool get_routing(struct postmortem_routing *routing, struct input *bytes)
{
    bool ok = true;
    routing->host_replies = get_number(bytes, UINT32_MAX);
    routing->host_requests = get_number(bytes, UINT32_MAX);
    for (uint32_t left = get_number(bytes, MOST_VIRTUAL_LINKS); ok && left > 0; left--) {
        struct virtual_link link = {.input = get_number(bytes, UINT32_MAX)};
        link.output = get_number(bytes, UINT32_MAX);
        link.link = get_number(bytes, VPMT_T_LINKS - 1);
        link.header_size = get_number(bytes, UINT8_MAX);
        link.header_tail = get_number(bytes, UINT16_MAX);
        link.is_sending = get_number(bytes, true);
        link.was_asked = get_number(bytes, true);
        link.holds_packet = get_number(bytes, true);
        ok = array_push(&routing->links, link);
    }
    return ok;
}

static bool get_profile(struct postmortem *postmortem, struct input *bytes)
{
    bool ok = true;
    postmortem->heaviest = get_bounded(bytes, LOG_LATEST_TIME);
    for (uint32_t left = get_number(bytes, PROFILE_MOST_ENTRIES); ok && left > 0; left--)
        ok = array_push(&postmortem->weights, get_bounded(bytes, LOG_LATEST_TIME));
    const size_t count = postmortem->weights.count;
    for (uint32_t left = get_number(bytes, count ? input_left(bytes) : 0); ok && left > 0; left--) {
        const uint64_t time = get_bounded(bytes, LOG_LATEST_TIME);
        ok = array_push(&postmortem->samples,
                        (struct postmortem_sample){time, get_number(bytes, count - 1)});
    }
    return ok;
}

bool postmortem_read(struct postmortem *postmortem, struct input *bytes, struct names *texts)
{
    *postmortem = (struct postmortem){.host = get_number(bytes, HOST_TOLD_FAILURE)};
    postmortem->stop.time = get_bounded(bytes, LOG_LATEST_TIME);
    postmortem->stop.signal = get_number(bytes, STOPPED_BY_ROOT);
    postmortem->stop.latency = get_number(bytes, UINT32_MAX);
    postmortem->stop.was_overdue = get_number(bytes, true);
    postmortem->has_processes = get_number(bytes, true);
    const char *reason = get_text(bytes, texts);
    postmortem->halt_reason = *reason ? reason : NULL;
    bool ok = true;
    for (uint32_t left = get_number(bytes, RUN_MOST_TASKS); ok && left > 0; left--)
        ok = get_process(postmortem, bytes, texts);
    postmortem->has_map = get_number(bytes, true);
    ok = ok && get_routing(&postmortem->routing, bytes) && get_profile(postmortem, bytes);
    postmortem->wakes_from = get_varint(bytes);
    for (uint32_t left = get_number(bytes, input_left(bytes)); ok && left > 0; left--)
        ok = array_push(&postmortem->wakes, get_bounded(bytes, LOG_LATEST_TIME));
    return ok;
}

void postmortem_free(struct postmortem *postmortem)
{
    free(postmortem->processes.items);
    free(postmortem->waits.items);
    free(postmortem->uses.items);
    free(postmortem->routing.links.items);
    free(postmortem->weights.items);
    free(postmortem->samples.items);
    free(postmortem->wakes.items);
    *postmortem = (struct postmortem){0};
}

uint32_t postmortem_find_virtual(const struct postmortem_routing *routing, uint32_t channel)
{
    for (uint32_t i = 0; i < routing->links.count; i++)
        if (channel == routing->links.items[i].input || channel == routing->links.items[i].output)
            return i;
    return NET_NONE;
}
