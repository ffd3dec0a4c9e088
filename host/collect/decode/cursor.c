#include "host/collect/decode/cursor.h"

#include <stdlib.h>

struct candidate {
    uint32_t offset; /* 0 for the log's beginning */
    uint32_t age;    /* in checkpoints */
    uint32_t left;   /* bytes of words after it */
    struct checkpoint checkpoint;
};

typedef ARRAY(struct candidate) candidate_list;

static bool add_candidates(const struct region *region, const struct region_log *log,
                           struct part part, candidate_list *list)
{
    const uint32_t segments = (log->end - log->start) / log->segment;
    for (uint32_t at = 0; at < part.size; at += log->checkpoint_bytes) {
        const uint32_t offset = part.offset + at;
        struct candidate candidate = {
            offset, .age = log->count -
                           region_word(region, offset + offsetof(struct vpmt_checkpoint, number))};
        if (candidate.age < segments &&
            region->header.format->read_checkpoint(region, log, offset, &candidate.checkpoint) &&
            !array_push(list, candidate))
            return false;
    }
    return true;
}

static int newest_first(const void *a, const void *b)
{
    return ORDER(((const struct candidate *)a)->age, ((const struct candidate *)b)->age);
}

/* Those whose words are all still in the ring, the newest first. */
static bool list_candidates(const struct region *region, const struct region_log *log,
                            candidate_list *list)
{
    if (!add_candidates(region, log, log->recent, list) ||
        !add_candidates(region, log, log->overview, list))
        return false;
    array_sort(list, newest_first);
    const uint32_t ring = log->end - log->start;
    size_t kept = 0;
    for (uint32_t left = 0, next = log->head, i = 0; i < list->count; i++) {
        struct candidate candidate = list->items[i];
        const uint32_t tail = candidate.checkpoint.tail;
        if (!log->has_wrapped && tail > next)
            continue;
        left += tail <= next ? next - tail : ring - (tail - next);
        if (left >= ring)
            break;
        candidate.left = left;
        list->items[kept++] = candidate;
        next = tail;
    }
    list->count = kept;
    struct candidate beginning = {.left = log->head - log->start};
    log_read_cursor(region, log, &beginning.checkpoint);
    return log->has_wrapped || array_push(list, beginning);
}

/* It is inlined for each kind of log, and reads a copy, so that the loop stays in registers. */
static inline __attribute__((always_inline)) uint32_t add_changes(struct log_reader *shared,
                                                                  bool is_link)
{
    struct log_reader reader = *shared;
    uint32_t sum = 0;
    reader.is_link = is_link;
    for (uint32_t old = reader.state; log_next(&reader); old = reader.state) {
        const uint32_t clock = (uint32_t)reader.time;
        uint32_t changed = old ^ reader.state;
        do
            sum += old & changed & -changed ? clock + is_link : -clock;
        while (is_link && (changed &= changed - 1));
    }
    *shared = reader;
    return sum;
}

struct replay {
    struct log_reader reader;
    uint32_t sum;
};

static void replay_more(struct replay *replay, uint32_t bytes)
{
    struct log_reader *reader = &replay->reader;
    reader->left = bytes;
    replay->sum += reader->is_link ? add_changes(reader, true) : add_changes(reader, false);
}

static struct replay replay_from(const struct region *region, const struct region_log *log,
                                 const struct candidate *from, uint32_t bytes)
{
    struct replay replay = {log_reader_at(region, log, &from->checkpoint), from->checkpoint.sum};
    replay_more(&replay, bytes);
    return replay;
}

/* Link words that were written while the tick had stopped can slip by whole wraps of their clock.
 */
static bool has_reached(const struct replay *replay, uint32_t sum, uint32_t lanes_on)
{
    const uint32_t mask = replay->reader.is_link ? VPMT_LINK_CLOCK_MASK : UINT32_MAX;
    return ((replay->sum - sum) & mask) == 0 && replay->reader.state == lanes_on;
}

static bool leads_to(const struct region *region, const struct region_log *log,
                     const struct candidate *from, const struct candidate *to)
{
    const struct replay replay = replay_from(region, log, from, from->left - to->left);
    const uint64_t slip = to->checkpoint.time - replay.reader.time;
    const bool may_slip = replay.reader.is_link && region->header.longest_gap > VPMT_TICK_LIMIT;
    return has_reached(&replay, to->checkpoint.sum, to->checkpoint.lanes_on) &&
           (may_slip ? slip & VPMT_LINK_CLOCK_MASK : slip) == 0;
}

/* A node may have stopped before it added its last word to the totals, so this adds it. A rank goes
 * on while its header is copied. */
static bool leads_to_head(const struct region *region, struct region_log *log,
                          const struct candidate *from)
{
    const struct region_header *header = &region->header;
    if (!log->has_sum || log->is_full ||
        (region_is_of_rank(region) && header->status != VPMT_FINISHED))
        return true;
    const uint32_t last_word = MIN(from->left, 4);
    struct replay replay = replay_from(region, log, from, from->left - last_word);
    const uint32_t lanes_before = replay.reader.is_link ? log->lanes_on : replay.reader.state;
    const bool lacks_word =
        !region_is_stamped(header) && has_reached(&replay, log->sum, lanes_before);
    replay_more(&replay, last_word);
    if (lacks_word)
        log->sum = replay.sum;
    return lacks_word || has_reached(&replay, log->sum, log->lanes_on);
}

bool cursor_choose(const struct region *region, struct region_log *log, uint32_t *damage,
                   struct error *error)
{
    candidate_list list = {0};
    const bool ok =
        (list_candidates(region, log, &list) || fail_memory(error)) &&
        ((list.count > 0 && leads_to_head(region, log, list.items)) || log_fail_sum(log, error));
    size_t oldest = 0;
    while (ok && oldest + 1 < list.count &&
           leads_to(region, log, &list.items[oldest + 1], &list.items[oldest]))
        oldest++;
    if (ok) {
        log->cursor = list.items[oldest].offset;
        *damage |= oldest + 1 < list.count ? DAMAGED_WORDS : 0;
    }
    free(list.items);
    return ok;
}
