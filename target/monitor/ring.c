/* The rings and the overview. Just before a block is overwritten, it is folded into the cursor,
 * so the cursor and the words that remain always add up to the whole run. */
#include "internal.h"

void vpmt_copy_record(volatile void *to, const volatile void *from, uint32_t size)
{
    *(volatile uint32_t *)to = 0;
    do {
        size -= 4;
        *(volatile uint32_t *)((volatile uint8_t *)to + size) =
            *(const volatile uint32_t *)((const volatile uint8_t *)from + size);
    } while (size > 0);
}

/* Calling this at a rise and at the next fall adds the time between them. */
static inline void flip_lane(struct vpmt_lane *lane, uint64_t time)
{
    const uint64_t sum = time - ((uint64_t)lane->sum.high << 32 | lane->sum.low);
    lane->sum = (struct vpmt_wide){(uint32_t)sum, (uint32_t)(sum >> 32)};
    lane->edges++;
}

/* Moves the cursor past one block. */
static VPMT_SHARED void fold_block(const uint8_t *restrict region,
                                   struct vpmt_checkpoint *restrict cursor, int is_link)
{
    uint64_t time = (uint64_t)cursor->time.high << 32 | cursor->time.low;
    uint32_t state = cursor->state, offset = cursor->tail;
    do {
        const uint32_t old = state;
        state = vpmt_read_word(is_link, offset, *(const uint32_t *)(region + offset), old, &time);
        struct vpmt_lane *lane = (struct vpmt_lane *)(cursor + 1);
        uint32_t changed = state ^ old;
        do {
            if (changed & 1)
                flip_lane(lane, time);
            lane++;
        } while (is_link && (changed >>= 1));
        offset += 4;
    } while (offset % VPMT_BLOCK_BYTES);
    *cursor = (struct vpmt_checkpoint){offset, state, {(uint32_t)time, (uint32_t)(time >> 32)}};
}

/* The checkpoint after block n goes in slot (n - 1) % slots. That count is odd, so when the
 * stride doubles, the new checkpoints land on every other old one: thinning moves nothing. */
static void keep_checkpoint(vpmt_monitor *monitor, vpmt_live_log *log, const void *cursor,
                            uint32_t size)
{
    const uint32_t slot = log->slot, stride = log->stride;
    const uint32_t next = slot + 1 == log->slots ? 0 : slot + 1;
    if ((++log->blocks & (stride - 1)) == 0) {
        vpmt_copy_record(vpmt_at(monitor, log->overview + slot * size), cursor, size);
        if (next == 0)
            log->stride = stride * 2;
    }
    log->slot = next;
}

static void free_oldest_block(vpmt_monitor *monitor, vpmt_live_log *log, uint32_t old)
{
    const int is_link = vpmt_is_link_log(monitor, log);
    const uint32_t size = is_link ? VPMT_CHECKPOINT_BYTES(8) : VPMT_CHECKPOINT_BYTES(1);
    const uint32_t spare = 2 * log->cursors + size - old;
    struct vpmt_checkpoint *cursor = vpmt_draft(monitor, spare);
    vpmt_copy_record(cursor, vpmt_at(monitor, old), size);
    vpmt_fence();
    if (is_link) /* as a constant, so that a fast build has a loop for each log */
        fold_block(vpmt_draft(monitor, 0), cursor, 1);
    else
        fold_block(vpmt_draft(monitor, 0), cursor, 0);
    if (cursor->tail == log->end)
        cursor->tail = log->start;
    vpmt_fence();
    log->cursor = spare;
    keep_checkpoint(monitor, log, cursor, size);
}

void vpmt_log_end_block(vpmt_monitor *monitor, vpmt_live_log *log)
{
    uint32_t head = log->head;
    log->seen = 0; /* or a whole lap of the ring would look like no change */
    if (head == log->end) {
        if (monitor->config.options & VPMT_MODE_STOP) {
            /* The hooks go on into a scratch block, which keeps the live state true. */
            log->full = 1;
            head -= VPMT_BLOCK_BYTES;
        } else {
            head = log->start;
        }
    }
    const uint32_t cursor = log->cursor;
    if (head == *vpmt_word(monitor, cursor))
        free_oldest_block(monitor, log, cursor);
    log->head = head;
}

void vpmt_log_append(vpmt_monitor *monitor, vpmt_live_log *log, uint32_t word)
{
    uint32_t head = log->head;
    *vpmt_word(monitor, head) = word;
    log->head = head += 4;
    if (head % VPMT_BLOCK_BYTES == 0)
        vpmt_log_end_block(monitor, log);
}
