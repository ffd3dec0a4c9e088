/* The hooks keep a log's totals as they go. At the end of each segment of its ring, those are
 * copied into a checkpoint, from which a reader can go on through the words. */
#include "internal.h"

#include <stddef.h>

static VPMT_SHARED int wrap(vpmt_monitor *monitor, struct vpmt_log *log)
{
    if (log->head != log->layout.end)
        return 1;
    log->laps++;
    vpmt_fence();
    if (monitor->config.options & VPMT_MODE_STOP) {
        log->head -= VPMT_SCRATCH_BYTES;
        return 0;
    }
    const uint32_t start = log->layout.start;
    log->limit = start;
    vpmt_fence();
    log->head = start;
    return 1;
}

int vpmt_wrap(vpmt_monitor *monitor, struct vpmt_log *log)
{
    return wrap(monitor, log);
}

void vpmt_append(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t word)
{
    *vpmt_word(monitor, log->head) = word;
    vpmt_fence();
    log->head += 4;
    vpmt_fence();
    wrap(monitor, log);
}

/* A compiler copies this much at once, with no call of memcpy(). */
struct four_lanes {
    struct vpmt_lane lanes[VPMT_BANK_LINKS];
};

/* From the peak on, a log and a checkpoint hold the same. */
static inline void copy_totals(struct vpmt_checkpoint *checkpoint, struct vpmt_log *log,
                               uint32_t bytes)
{
    struct vpmt_lane *to = (struct vpmt_lane *)(checkpoint + 1);
    const struct vpmt_lane *from = vpmt_lanes_of(log);
    if (VPMT_IS_SMALL_BUILD) {
        vpmt_copy_words(&checkpoint->peak, &log->peak,
                        (bytes - (uint32_t)offsetof(struct vpmt_checkpoint, peak)) / 4);
        return;
    }
    checkpoint->peak = log->peak;
    checkpoint->state = log->state;
    checkpoint->check = log->check;
    if (bytes == VPMT_CHECKPOINT_BYTES(1)) {
        *to = *from;
    } else {
        ((struct four_lanes *)to)[0] = ((const struct four_lanes *)from)[0];
        ((struct four_lanes *)to)[1] = ((const struct four_lanes *)from)[1];
    }
}

/* Checkpoint n of the overview goes in slot (n - 1) % slots. That count is odd, so when the stride
 * doubles, the new ones land on every other old one, whose peak passes to the next. */
static VPMT_INLINE void take_checkpoint(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t bytes)
{
    const uint32_t count = log->count, stride = log->stride,
                   has_peak = VPMT_IS_SMALL_BUILD || bytes == VPMT_CHECKPOINT_BYTES(1);
    const int is_kept = ((count + 1) & (stride - 1)) == 0 && stride;
    uint8_t *first = vpmt_draft(monitor, log->layout.checkpoints);
    uint32_t slots = log->layout.segments;
    if (is_kept) {
        first += slots * bytes;
        slots = log->layout.slots;
    }
    const uint32_t slot = count % slots;
    struct vpmt_checkpoint *checkpoint = (struct vpmt_checkpoint *)(first + slot * bytes);
    if (is_kept) {
        struct vpmt_checkpoint *next =
            (struct vpmt_checkpoint *)(first + (slot + stride / 2) % slots * bytes);
        if (has_peak && next->peak < checkpoint->peak)
            next->peak = checkpoint->peak;
        if (slot + 1 == slots)
            log->stride = 2 * stride;
    }
    const uint32_t head = log->head, clock = log->since;
    vpmt_fence();
    checkpoint->tail = 0;
    vpmt_fence();
    checkpoint->number = count + 1;
    checkpoint->time = (struct vpmt_wide){clock, vpmt_wraps_at(monitor, clock)};
    checkpoint->seal = vpmt_checkpoint_seal(checkpoint, head, log->layout.salt);
    copy_totals(checkpoint, log, bytes);
    vpmt_fence();
    checkpoint->tail = head;
    vpmt_fence();
    log->count = count + 1;
    if (has_peak && is_kept)
        log->peak = 0;
}

void vpmt_end_segment(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t saved)
{
    log->marker = 0; /* or a whole lap of the ring would look like no change */
    if (wrap(monitor, log)) {
        log->limit += log->layout.segment;
        if (VPMT_IS_SMALL_BUILD)
            take_checkpoint(monitor, log, log->layout.checkpoint_bytes);
        else if (vpmt_is_link_log(log))
            take_checkpoint(monitor, log, VPMT_CHECKPOINT_BYTES(VPMT_BANK_LANES));
        else
            take_checkpoint(monitor, log, VPMT_CHECKPOINT_BYTES(1));
    }
    vpmt_port_unlock(saved);
}
