/* Where version 1 of the region differs from <vpmt/region.h>. The monitors on transputers write it,
 * as does firmware that was built with the first release. */
#ifndef VPMT_REGION_V1_H
#define VPMT_REGION_V1_H

#include <vpmt/region.h>

/* Rings start and end on a multiple of this, and are folded a block at a time. */
#define VPMT_V1_BLOCK_BYTES 64U

/* A struct vpmt_config, up to its name. */
#define VPMT_V1_CONFIG_BYTES 64U

/* While the bit is set, its total is the checkpoint's time minus `sum`. */
struct vpmt_v1_lane {
    struct vpmt_wide sum;
    uint32_t edges;
};

/* All that is known of a log before the word at `tail`. Its lanes follow. */
struct vpmt_v1_checkpoint {
    uint32_t tail; /* 0 while an overview slot is being written */
    uint32_t state;
    struct vpmt_wide time;
};

#define VPMT_V1_CHECKPOINT_BYTES(lanes) (16U + 12U * (lanes))

struct vpmt_v1_log {
    uint32_t head; /* plus VPMT_HEAD_FROZEN, in both logs */
    uint32_t state;
    uint32_t start, end;
    uint32_t full;    /* in stop mode: the last block is scratch, and the rest is final */
    uint32_t cursor;  /* the checkpoint at the ring's oldest word */
    uint32_t cursors; /* two checkpoints that take turns as the cursor */
    uint32_t overview, slots;
    uint32_t slot, stride; /* at a stride of 1, only slots below `slot` are in use */
    uint32_t blocks;
    uint32_t seen;  /* the head at the last tick, or 0 if a block has ended since */
    uint32_t since; /* the clock that the words before `seen` add up to */
    uint32_t marker;
};

struct vpmt_v1_place {
    uint32_t address;
    char text[44];
};

struct vpmt_v1_wait {
    uint32_t what; /* lanes as in a link word, and flags */
    uint32_t peer;
    struct vpmt_v1_place place;
};

struct vpmt_v1_sample {
    uint32_t round_trip;
    struct vpmt_wide local, remote;
};

struct vpmt_v1_neighbour {
    uint32_t id, link; /* link 4 is the host's port */
    struct vpmt_v1_sample samples[2];
};

struct vpmt_v1_region {
    uint32_t magic, version, header_bytes;
    uint32_t check; /* vpmt_hash() of the config */
    struct vpmt_wide now;
    uint32_t ticks, status, frozen, collected, wait_count, reset_count;
    struct vpmt_v1_log logs[2];
    struct vpmt_wide opened, started, finished, frozen_at, waiting_since;
    char reason[64];
    struct vpmt_v1_place halt;
    struct vpmt_v1_wait waits[VPMT_WAITS];
    struct vpmt_reset resets[VPMT_RESETS];
    struct vpmt_traffic traffic[2];
    uint32_t events[VPMT_EVENT_LOG_WORDS]; /* a struct vpmt_event_log, with no check */
    struct vpmt_v1_neighbour neighbours[VPMT_BANK_LINKS];
    uint32_t config[VPMT_V1_CONFIG_BYTES / 4];
};

typedef char vpmt_v1_region_size_is_fixed[sizeof(struct vpmt_v1_region) == 924 ? 1 : -1];

/* With VPMT_HAS_SAMPLER this lies at VPMT_SAMPLER_AT. If it has any slots, VPMT_SAMPLER_TABLES has
 * that many struct vpmt_sampled_place, then a ring of half as many wakes, and
 * VPMT_SAMPLER_SPARE_BYTES that are the collector's. A wake is the time, shifted right by
 * VPMT_SAMPLER_WAKE_SHIFT, of a sample that found that a timer of the idle node had ended. */
struct vpmt_sampler {
    uint32_t sampler, watchdog; /* the workspaces in which the monitor's two processes sleep */
    uint32_t shift;             /* the log's time less the clock's */
    uint32_t clock_settings;    /* by the program; each makes the time before it less sure */
    uint32_t longest_period;
    uint32_t place_slots;   /* a power of two, or 0 */
    uint32_t places, wakes; /* ever taken */
};

/* Those that are kept all stand for the same share of the running time. */
struct vpmt_sampled_place {
    uint32_t iptr; /* of the next instruction; 0 if a process of high priority was running */
    uint32_t time;
};

#define VPMT_SAMPLER_AT 1216U
#define VPMT_SAMPLER_TABLES 1280U
#define VPMT_SAMPLER_SPARE_BYTES 1280U
#define VPMT_SAMPLER_WAKE_SHIFT 8

#endif
