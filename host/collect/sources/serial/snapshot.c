#include "host/collect/sources/serial/snapshot.h"

#include "host/collect/region/read.h"
#include "host/collect/region/tasks.h"
#include "host/collect/sources/parts.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEWEST_BYTES = 256,      /* of each log; enough to tell what is usual for the node */
    NEWEST_TASK_BYTES = 512, /* enough to show a storm of interrupts */
    MOST_TRIES = 3
};

struct reading {
    struct snapshot *snapshot;
    struct exchange *exchange;
    struct route *route;
    struct region_copy *copy;
    bool was_refused;
};

/* ---- What has changed ---- */

struct ring {
    uint32_t start, end, head;
    bool has_wrapped;
};

static struct ring ring_of_log(const struct region_log *log)
{
    return (struct ring){log->start, log->end, log->head, log->has_wrapped};
}

static struct ring ring_of_tasks(const struct vpmt_tasks *tasks)
{
    return (struct ring){tasks->layout.start, tasks->layout.end, tasks->head, tasks->laps > 0};
}

/* The last `size` bytes of words, or as many as there are. */
static struct log_parts newest_words(struct ring ring, uint32_t size)
{
    const uint32_t near = MIN(size, ring.head - ring.start);
    const uint32_t far = ring.has_wrapped ? MIN(size - near, ring.end - ring.head) : 0;
    return (struct log_parts){{{ring.head - near, near}, {ring.end - far, far}}};
}

/* The two places where each of the newest two may be. */
static struct log_parts newest_checkpoints(const struct region_log *log)
{
    struct log_parts parts = {0};
    const uint32_t each = log->checkpoint_bytes;
    for (size_t age = 0; age < MIN(log->count, 2); age++) {
        const uint32_t index = log->count - 1 - (uint32_t)age;
        if (log->recent.size)
            parts.items[2 * age] =
                (struct part){log->recent.offset + index % (log->recent.size / each) * each, each};
        if (log->slots)
            parts.items[2 * age + 1] =
                (struct part){log->overview.offset + index % log->slots * each, each};
    }
    return parts;
}

/* The word before the old head goes too, since a marker grows in place. */
static void forget_words(struct region_copy *copy, struct ring ring, uint32_t old_head,
                         bool may_have_lapped)
{
    const uint32_t size = ring.end - ring.start;
    const uint32_t written = ring.head - old_head + (ring.head < old_head ? size : 0);
    ring.has_wrapped = true;
    const struct log_parts parts = newest_words(ring, may_have_lapped ? size : written + 4);
    for (size_t i = 0; i < COUNT_OF(parts.items); i++)
        region_copy_forget(copy, parts.items[i]);
}

static bool log_may_have_lapped(const struct region *region, const struct region_log *log,
                                const struct region_log *old, uint64_t old_time)
{
    if (!old->lanes || log->start != old->start || log->end != old->end)
        return true;
    if (log->segment) /* either head may be nearly a segment past its checkpoint */
        return (log->count - old->count + UINT64_C(2)) * log->segment > log->end - log->start;
    struct checkpoint oldest;
    region->header.format->read_checkpoint(region, log, log->cursor, &oldest);
    return oldest.time >= old_time;
}

static void forget_in_log(struct snapshot *snapshot, const struct region *region, uint32_t index)
{
    struct region_copy *copy = &snapshot->copy;
    const struct region_log log = region_read_log(region, index), old = snapshot->logs[index];
    snapshot->logs[index] = log;
    if (!log.lanes)
        return;
    forget_words(copy, ring_of_log(&log), old.head,
                 log_may_have_lapped(region, &log, &old, copy->region.header.now));
    if (log.count != old.count || log.cursor != old.cursor) {
        region_copy_forget(copy, log.recent);
        region_copy_forget(copy, log.overview);
    }
}

static void forget_in_tasks(struct snapshot *snapshot, const struct region *region)
{
    const struct vpmt_tasks old = snapshot->tasks;
    struct region_tasks tasks;
    snapshot->tasks = (struct vpmt_tasks){0};
    if (!region_read_tasks(region, &tasks, &(uint32_t){0}))
        return;
    const struct vpmt_tasks *new = &tasks.head;
    const bool is_same_ring = memcmp(&new->layout, &old.layout, sizeof old.layout) == 0 &&
                              memcmp(&new->began, &old.began, sizeof old.began) == 0;
    forget_words(&snapshot->copy, ring_of_tasks(new), old.head,
                 !is_same_ring || new->laps - old.laps != (new->head < old.head));
    snapshot->tasks = *new;
}

static bool is_same_log(const struct region_header *one, const struct region_header *other)
{
    return memcmp(&one->config, &other->config, sizeof one->config) == 0 &&
           one->run == other->run && one->opened == other->opened &&
           one->reset_count == other->reset_count && one->logs == other->logs;
}

/* Forgets all that may differ in a later reading of the header and sections, of the same size. */
static void forget_changes(struct snapshot *snapshot, const struct region *later)
{
    if (!is_same_log(&snapshot->copy.region.header, &later->header))
        memset(snapshot->copy.present, 0, region_copy_map_size(&later->header));
    for_each_link (index, later->header.logs)
        forget_in_log(snapshot, later, index);
    forget_in_tasks(snapshot, later);
}

static void pass_on_ring(const struct region_copy *from, struct region_copy *to, struct ring ring)
{
    for (uint32_t at = ring.start; at < ring.end; at += 4)
        if (region_copy_has(from, at) && !region_copy_has(to, at))
            region_copy_store(to, at, from->bytes + at, 4);
}

void snapshot_pass_on(struct snapshot *snapshot, struct region_copy *later)
{
    const struct region_header *header = &later->region.header;
    if (!snapshot->is_sound || !header->format->has_checks ||
        !is_same_log(&snapshot->copy.region.header, header))
        return;
    forget_changes(snapshot, &later->region);
    for_each_link (index, header->logs)
        pass_on_ring(&snapshot->copy, later, ring_of_log(&snapshot->logs[index]));
    pass_on_ring(&snapshot->copy, later, ring_of_tasks(&snapshot->tasks));
}

void snapshot_free(struct snapshot *snapshot)
{
    free(snapshot->copy.bytes);
    free(snapshot->copy.present);
    *snapshot = (struct snapshot){0};
}

/* ---- Reading ---- */

static void take_piece(const struct request *request, const uint8_t *bytes)
{
    struct reading *reading = request->context;
    reading->was_refused |= !bytes;
    if (bytes)
        region_copy_store(reading->copy, request->offset, bytes, request->size);
}

/* A part that fits into a reply comes as it was at one moment, unless the line is noisy. */
static void ask_for(struct reading *reading, struct part part)
{
    if (part.size > 0)
        exchange_add(reading->exchange, (struct request){.route = reading->route,
                                                         .kind = VPMT_ASK_READ,
                                                         .offset = part.offset,
                                                         .size = part.size,
                                                         .take = take_piece,
                                                         .context = reading});
}

static void want(struct reading *reading, struct log_parts parts)
{
    for (size_t i = 0; i < COUNT_OF(parts.items); i++)
        for (struct part gap; region_copy_next_gap(reading->copy, &parts.items[i], &gap);)
            ask_for(reading, gap);
}

static bool await_pieces(struct reading *reading)
{
    return exchange_run(reading->exchange, SILENCE_ENDS_ALL) && !reading->was_refused;
}

static bool make_room(struct reading *reading, const struct region_header *header)
{
    struct region_copy *copy = reading->copy;
    if (copy->bytes && copy->region.header.config.size == header->config.size)
        return true;
    snapshot_free(reading->snapshot);
    copy->region = (struct region){.is_live = true, .is_torn = true};
    copy->region.header.config.size = header->config.size;
    copy->region.bytes = copy->bytes = calloc(1, header->config.size);
    copy->present = calloc(1, region_copy_map_size(header));
    return exchange_check_memory(reading->exchange, copy->bytes && copy->present);
}

static bool read_header(struct reading *reading, struct region_header *header)
{
    uint32_t bytes[REGION_HEADER_BYTES / 4];
    uint8_t present[REGION_HEADER_BYTES / 32 + 1] = {0};
    struct reading first = *reading;
    first.copy = &(struct region_copy){.bytes = (uint8_t *)bytes, .present = present};
    ask_for(&first, (struct part){0, sizeof bytes});
    if (!await_pieces(&first) ||
        region_read_header(header, bytes, sizeof bytes, &(struct error){0}) != REGION_FOUND ||
        !make_room(reading, header))
        return false;
    region_copy_store(reading->copy, 0, (const uint8_t *)bytes, sizeof bytes);
    return true;
}

static bool decode_header(const struct reading *reading, struct region *region)
{
    const uint32_t size = reading->copy->region.header.config.size;
    region->bytes = reading->copy->bytes;
    return region_read_header(&region->header, region->bytes, size, &(struct error){0}) ==
               REGION_FOUND &&
           region->header.config.size == size;
}

/* What must agree with itself is then read again, each part in one piece and all close together. */
static bool read_front(struct reading *reading, struct region *region)
{
    const struct region_header *header = &region->header;
    if (!read_header(reading, &region->header))
        return false;
    ask_for(reading, header->sections);
    if (!await_pieces(reading) || !decode_header(reading, region))
        return false;
    ask_for(reading, (struct part){0, REGION_FACTS_BYTES});
    for_each_link (index, header->logs)
        ask_for(reading, region_read_log(region, index).totals);
    if (header->tasks && region_holds(header, header->tasks, sizeof(struct vpmt_tasks)))
        ask_for(reading, (struct part){header->tasks, sizeof(struct vpmt_tasks)});
    return await_pieces(reading) && decode_header(reading, region) &&
           region_check_layout(header, &(struct error){0});
}

static void adopt_front(struct reading *reading, const struct region *later)
{
    struct snapshot *snapshot = reading->snapshot;
    struct region_header *header = &snapshot->copy.region.header;
    const int64_t now = exchange_now(reading->exchange);
    const int64_t patience = region_tick_patience(&later->header);
    if (!is_same_log(header, &later->header) || header->ticks != later->header.ticks)
        snapshot->ticked_at = now;
    forget_changes(snapshot, later);
    *header = later->header;
    header->stands_still = patience > 0 && now - snapshot->ticked_at >= patience;
    header->events = (struct vpmt_event_log){0}; /* no hang depends on them, so they stay unread */
    header->damage |= header->config.options & VPMT_EVENTS ? DAMAGED_EVENTS : 0;
}

static void want_newest(struct reading *reading, uint32_t index)
{
    const struct region_log *log = &reading->snapshot->logs[index];
    if (!log->lanes)
        return;
    if (!log->segment) { /* it can be read only from its oldest word */
        want(reading, parts_of_log(&reading->copy->region, index));
        return;
    }
    const uint32_t since_checkpoint = (log->head - log->start) % log->segment;
    want(reading,
         newest_words(ring_of_log(log),
                      since_checkpoint + (since_checkpoint < NEWEST_BYTES ? log->segment : 0)));
    want(reading, newest_checkpoints(log));
}

static void want_tasks(struct reading *reading)
{
    struct region_tasks tasks;
    if (!region_read_tasks(&reading->copy->region, &tasks, &(uint32_t){0}))
        return;
    want(reading, newest_words(ring_of_tasks(&tasks.head), NEWEST_TASK_BYTES));
    for (uint32_t at = 0; at < tasks.table.size; at += sizeof(struct vpmt_task))
        ask_for(reading, (struct part){tasks.table.offset + at, offsetof(struct vpmt_task, place)});
    ask_for(reading, tasks.objects);
}

/* Task words have no checks, so those that do not lead up to the head become empty markers. */
static void blank_unread_task_words(struct snapshot *snapshot)
{
    const struct ring ring = ring_of_tasks(&snapshot->tasks);
    bool is_unbroken = true;
    for (uint32_t left = ring.end - ring.start, at = ring.head; left > 0; left -= 4) {
        at = (at == ring.start ? ring.end : at) - 4;
        is_unbroken &= region_copy_has(&snapshot->copy, at);
        if (!is_unbroken) {
            vpmt_put32(snapshot->copy.bytes + at, VPMT_TASK_MARKER);
            region_copy_forget(&snapshot->copy, (struct part){at, 4});
        }
    }
}

static bool read_newest(struct reading *reading)
{
    struct region later = {0};
    if (!read_front(reading, &later))
        return false;
    adopt_front(reading, &later);
    want_tasks(reading);
    for_each_link (index, later.header.logs)
        want_newest(reading, index);
    const bool ok = await_pieces(reading);
    blank_unread_task_words(reading->snapshot);
    return ok;
}

static bool is_answering(const struct exchange *exchange)
{
    return !exchange->met_silence && !exchange->is_stopped;
}

bool snapshot_take(struct snapshot *snapshot, struct exchange *exchange, struct route *route)
{
    for (int tries = 1; tries <= MOST_TRIES; tries++) {
        snapshot->is_sound =
            read_newest(&(struct reading){snapshot, exchange, route, .copy = &snapshot->copy});
        /* Version 1 may have overwritten its oldest words meanwhile, and no check would show it. */
        const bool is_done =
            snapshot->is_sound && (snapshot->copy.region.header.format->has_checks || tries > 1);
        if (is_done || !is_answering(exchange))
            break;
    }
    return is_answering(exchange);
}

bool snapshot_complete(struct snapshot *snapshot, struct exchange *exchange, struct route *route)
{
    struct reading reading = {snapshot, exchange, route, .copy = &snapshot->copy};
    if (!snapshot->is_sound)
        return true;
    for_each_link (index, snapshot->copy.region.header.logs)
        want(&reading, parts_of_log(&snapshot->copy.region, index));
    snapshot->is_sound = await_pieces(&reading);
    return is_answering(exchange);
}
