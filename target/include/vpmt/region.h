/* The bytes that a monitor keeps in a node's memory, and that the collector reads; see
 * docs/internals/region-format.md. Every field is a little-endian 32-bit word or text. Offsets
 * count bytes from the region's start, and times count ticks of the node's clock. */
#ifndef VPMT_REGION_H
#define VPMT_REGION_H

#include <vpmt/links.h>

#define VPMT_MAGIC 0x524D5056U /* "VPMR" */
#define VPMT_REGION_VERSION 1U
#define VPMT_DEFAULT_RESERVE 102400U
#define VPMT_MIN_RESERVE 2048U
#define VPMT_MAX_RESERVE 0x40000000U

#define VPMT_NO_PEER 0xFFFFFFFFU

/* A link word: eight state bits above 24 clock bits. */
#define VPMT_LINK_CLOCK_BITS 24
#define VPMT_LINK_CLOCK_MASK 0x00FFFFFFU

/* A marker stands for quiet time, in steps of a quarter of its log's wrap. A link word is a
 * marker if it repeats the state; a processor word, if it steps the clock back. */
#define VPMT_PROCESSOR_STEP_BITS 30
#define VPMT_LINK_STEP_BITS 22
#define VPMT_STEP_BACK 0x80000000U

/* The most clock ticks that may pass between two periodic calls. */
#define VPMT_TICK_LIMIT 0x800000U

/* Rings start and end on a multiple of this, and are folded a block at a time. */
#define VPMT_BLOCK_BYTES 64U

/* Stored low word first, so that a half-written time is early and never late. */
struct vpmt_wide {
    uint32_t low, high;
};

enum vpmt_option {
    VPMT_MODE_STOP = 1,         /* keep the start of the run instead of its end */
    VPMT_EVENTS = 2,            /* give half of the region to the event log */
    VPMT_CONTINUE_ON_RESET = 4, /* the firmware calls vpmt_monitor_continue() */
    VPMT_PAIRED_TRANSFERS = 8,  /* a link bit falls once a transfer, at both ends within `skew` */
    VPMT_COUNTS_TRAFFIC = 16,   /* the firmware calls vpmt_monitor_count() */
    VPMT_SIMULATED = 32,        /* the node is not real */
    VPMT_OBSERVED = 64,         /* the monitor was driven from outside the node */
    VPMT_MPI_RANK = 128         /* the region has the additions of <vpmt/rank.h> */
};

/* What the firmware says about itself. It does not change during a run. */
struct vpmt_config {
    uint32_t size; /* of the whole region */
    uint32_t id;
    uint32_t build; /* any number that differs between builds */
    uint32_t clock_hz;
    uint32_t options;       /* enum vpmt_option */
    uint32_t tick_hz;       /* how often vpmt_monitor_tick() is called; 0 if not regularly */
    uint32_t sample_period; /* 0 for a port with hooks */
    uint32_t skew;
    char name[32]; /* UTF-8; like all text here, ended by a NUL unless it fills the field */
};

/* One bit's history. While the bit is set, its total is the checkpoint's time minus `sum`. */
struct vpmt_lane {
    struct vpmt_wide sum;
    uint32_t edges;
};

/* All that is known of a log before the word at `tail`. One lane follows in the processor log,
 * and eight in the link log. */
struct vpmt_checkpoint {
    uint32_t tail; /* 0 while an overview slot is being written */
    uint32_t state;
    struct vpmt_wide time;
};

#define VPMT_CHECKPOINT_BYTES(lanes) (16U + 12U * (lanes))

#define VPMT_HEAD_FROZEN 1U
#define VPMT_HEAD_RUNNING 4U /* in the processor log, an odd number of words means running */

enum vpmt_log_index { VPMT_PROCESSOR_LOG, VPMT_LINK_LOG };

struct vpmt_log {
    uint32_t head;       /* where the next word goes, plus VPMT_HEAD_FROZEN */
    uint32_t state;      /* the link log's present bits, as they stand in a word */
    uint32_t start, end; /* the ring */
    uint32_t full;       /* in stop mode: the last block is scratch, and the rest is final */
    uint32_t cursor;     /* the checkpoint at the ring's oldest word */
    uint32_t cursors;    /* two checkpoints that take turns as the cursor */
    uint32_t overview, slots;
    uint32_t slot;   /* the overview's slot for the next block */
    uint32_t stride; /* blocks between checkpoints; at 1, only slots below `slot` are in use */
    uint32_t blocks; /* folded so far */
    uint32_t seen;   /* the head at the last tick */
    uint32_t since;  /* the clock that the words before `seen` add up to */
    uint32_t marker; /* the marker that quiet time is added to, or 0 */
};

enum vpmt_status { VPMT_BOOTING, VPMT_STARTED, VPMT_FINISHED, VPMT_HALTED };

enum vpmt_freeze_cause {
    VPMT_NOT_FROZEN,
    VPMT_FROZEN_BY_HOST,
    VPMT_FROZEN_BY_PROGRAM, /* vpmt_freeze(), or a halt */
    VPMT_FROZEN_BY_RESET
};

/* These go with VPMT_OUTPUT() and VPMT_INPUT() bits in a wait. */
enum vpmt_wait_flag {
    VPMT_WAIT_ANY = 1,         /* one of the links is enough */
    VPMT_WAIT_TIMER = 2,       /* a timer will end the wait */
    VPMT_WAIT_LOCAL = 4,       /* another process on this node can end it */
    VPMT_WAIT_SEND = 8,        /* to node `peer` */
    VPMT_WAIT_RECEIVE = 16,    /* from node `peer`, or from any if that is VPMT_NO_PEER */
    VPMT_WAIT_COLLECTIVE = 32, /* for the rest of group `peer` */
    VPMT_WAIT_MERGED = 64,     /* stands for several waits that had no slot of their own */
    VPMT_WAIT_ARRIVING = 128,  /* at the freeze, its input was on the way over a buffered link */
    /* The node runtime gives each wait one of these. */
    VPMT_WAIT_SERVER = 256,   /* the process called vpmt_server() */
    VPMT_WAIT_LISTENER = 512, /* it did not, but it only waits for more input */
    VPMT_WAIT_CLIENT = 1024   /* any other */
};

struct vpmt_place {
    uint32_t address; /* of the code, or 0 */
    char text[44];    /* "file.c:12", or empty */
};

#define VPMT_WAITS 4U

/* What one process waits for. The node runs again when any of its waits ends. */
struct vpmt_wait {
    uint32_t what;
    uint32_t peer;
    struct vpmt_place place;
};

/* The peer's clock read `remote` between `local` and `local + round_trip` on ours. */
struct vpmt_sample {
    uint32_t round_trip; /* rounded up; 0 if there is no sample */
    struct vpmt_wide local, remote;
};

enum vpmt_sync_phase { VPMT_SYNC_BEFORE, VPMT_SYNC_AFTER };

struct vpmt_neighbour {
    uint32_t id, link; /* the far end; valid once there is a sample */
    struct vpmt_sample samples[2];
};

#define VPMT_RESETS 4U

/* A boot marker. Time rises across a reset, but from `down` to `up` it has no real length. */
struct vpmt_reset {
    struct vpmt_wide down, up;
};

struct vpmt_traffic {
    struct vpmt_wide messages, bytes;
};

enum vpmt_event_kind {
    VPMT_EVENT_SEND = 1, /* a call began */
    VPMT_EVENT_SENT,     /* it ended */
    VPMT_EVENT_RECEIVE,
    VPMT_EVENT_RECEIVED,
    VPMT_EVENT_PHASE, /* a phase began, and the last one ended; site 0 only ends it */
    VPMT_EVENT_COUNTER,
    VPMT_EVENT_MARK
};

struct vpmt_event {
    struct vpmt_wide time;
    uint32_t what;    /* the kind in bits 0-7, and the site in bits 16-31; sites count from 1 */
    uint32_t peer;    /* a node's id, or VPMT_NO_PEER for whichever is on link `channel` */
    uint32_t channel; /* a link or a communicator */
    uint32_t serial;  /* earlier messages in this direction, with this peer and channel */
    uint32_t tag;
    struct vpmt_wide value; /* bytes, or a counter's signed value */
};

/* A name and a place in the source, kept once for all the events that use them. */
struct vpmt_site {
    uint32_t hash; /* 0 for a free slot */
    uint32_t line;
    char name[32];
    char file[24];
};

#define VPMT_SITE_PROBES 64U

static inline uint32_t vpmt_site_slot(uint32_t hash, uint32_t line, uint32_t probe, uint32_t count)
{
    return ((hash >> 8) + line + probe) % count;
}

/* A site's hash is odd. A name that fills its field may go on in sites whose hash is 1 less, and
 * whose lines count its further parts from 1. */
#define VPMT_NAME_PARTS 8U

struct vpmt_event_log {
    uint32_t head, start, end; /* all 0 without VPMT_EVENTS */
    uint32_t record_bytes;
    uint32_t full; /* the ring has come round; in stop mode, it has ended */
    uint32_t sites, site_count;
};

struct vpmt_region {
    uint32_t magic; /* stored last, when the rest is valid */
    uint32_t version;
    uint32_t header_bytes;
    uint32_t check; /* vpmt_config_check() of `config` */
    /* The most used fields come first, where short instructions reach them. */
    struct vpmt_wide now; /* at the last tick */
    uint32_t ticks;       /* periods of vpmt_monitor_tick() since `opened` */
    uint32_t status;      /* enum vpmt_status */
    uint32_t frozen;      /* enum vpmt_freeze_cause */
    uint32_t collected;   /* the host has it all, so the next reset may start afresh */
    uint32_t wait_count;
    uint32_t reset_count;
    struct vpmt_log logs[2];
    struct vpmt_wide opened, started, finished, frozen_at, waiting_since;
    char reason[64];
    struct vpmt_place halt;
    struct vpmt_wait waits[VPMT_WAITS];
    struct vpmt_reset resets[VPMT_RESETS]; /* reset n, from 0, is at n % VPMT_RESETS */
    struct vpmt_traffic traffic[2];
    struct vpmt_event_log events;
    /* Re-arming keeps these, and `now`. */
    struct vpmt_neighbour neighbours[VPMT_BANK_LINKS];
    struct vpmt_config config;
};

/* C99 has no _Static_assert. */
typedef char vpmt_region_size_is_fixed[sizeof(struct vpmt_region) == 924 ? 1 : -1];

static inline uint64_t vpmt_wide_get(const volatile struct vpmt_wide *wide)
{
    return (uint64_t)wide->high << 32 | wide->low;
}

/* Moves *time past the word at `offset`, and gives the state after it, a bit for each lane. */
static inline uint32_t vpmt_read_word(int is_link, uint32_t offset, uint32_t word, uint32_t state,
                                      uint64_t *time)
{
    uint32_t step = word - (uint32_t)*time, step_bits;
    if (is_link) {
        if (word >> VPMT_LINK_CLOCK_BITS != state) {
            *time += step & VPMT_LINK_CLOCK_MASK;
            return word >> VPMT_LINK_CLOCK_BITS;
        }
        step = word & VPMT_LINK_CLOCK_MASK;
        step_bits = VPMT_LINK_STEP_BITS;
    } else {
        if (!(step & VPMT_STEP_BACK)) {
            *time += step;
            return !(offset & VPMT_HEAD_RUNNING);
        }
        step -= VPMT_STEP_BACK;
        step_bits = VPMT_PROCESSOR_STEP_BITS;
    }
    *time += (uint64_t)(step >> (32 - step_bits)) << 32 | step << step_bits;
    return state;
}

/* The bytes of words that a ring holds, from `tail` on and round its end. */
static inline uint32_t vpmt_log_used(const volatile struct vpmt_log *log, uint32_t tail)
{
    const uint32_t head = log->head & ~VPMT_HEAD_FROZEN;
    if (log->full)
        return log->end - log->start - VPMT_BLOCK_BYTES;
    if (head > tail || (head == tail && head == log->start))
        return head - tail;
    return log->end - tail + head - log->start;
}

static inline uint32_t vpmt_hash_step(uint32_t hash, uint8_t byte)
{
    return (hash ^ byte) * 16777619U; /* FNV-1a, started from VPMT_MAGIC */
}

static inline uint32_t vpmt_config_check(const struct vpmt_config *config)
{
    uint32_t hash = VPMT_MAGIC;
    for (uint32_t i = 0; i < sizeof *config; i++)
        hash = vpmt_hash_step(hash, ((const uint8_t *)config)[i]);
    return hash;
}

#endif
