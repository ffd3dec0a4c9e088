/* The bytes that a monitor keeps in a node's memory, and that the collector reads; see
 * docs/internals/region-format.md. Every field is a little-endian 32-bit word or text. Offsets
 * count bytes from the region's start, and times count ticks of the node's clock. */
#ifndef VPMT_REGION_H
#define VPMT_REGION_H

#include <vpmt/links.h>

#define VPMT_MAGIC 0x524D5056U /* "VPMR" */
#define VPMT_REGION_VERSION 2U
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

/* A peak is the highest load in a period of 1 / VPMT_PEAK_HZ seconds, out of VPMT_FULL_LOAD. It is
 * stored in both halves of a word, each as a check on the other. */
#define VPMT_PEAK_HZ 10U
#define VPMT_FULL_LOAD 4000U
#define VPMT_BOTH_HALVES 0x10001U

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
    VPMT_MPI_RANK = 128,        /* the region has the additions of <vpmt/rank.h> */
    VPMT_HAS_SAMPLER = 256      /* or the struct vpmt_sampler of <vpmt/region_v1.h> */
};

/* The bytes of the firmware from an address on, by which the collector knows its ELF file. */
struct vpmt_image {
    uint32_t start, size; /* the size is 0 if nothing is known */
    uint32_t hash;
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
    char name[32];  /* UTF-8; like all text here, ended by a NUL unless it fills the field */
    uint32_t links; /* a bit for each link in use; 0 for all VPMT_LINKS of them */
    uint32_t buses; /* a bit for each link that is on a bus */
    struct vpmt_image image; /* see vpmt_image_of() */
};

/* Follows words that change one at a time. Their vpmt_sum() is one of these two. */
struct vpmt_check {
    uint32_t before, after;
};

/* One bit's history. The low word of its total time is `sum`, plus the clock while the bit is set.
 * The tick keeps `high` a little behind that total, shifted right by VPMT_HIGH_SHIFT. */
struct vpmt_lane {
    uint32_t sum;
    uint32_t falls; /* not counted in the processor log */
    uint32_t high;
};

#define VPMT_HIGH_SHIFT 29

/* A log's totals just after one of its words. Its lanes follow. */
struct vpmt_checkpoint {
    uint32_t tail; /* the offset of the next word; 0 while the checkpoint is being written */
    uint32_t number;
    struct vpmt_wide time;
    uint32_t seal;         /* vpmt_checkpoint_seal() */
    uint32_t peak;         /* since the last checkpoint that went into the overview */
    uint32_t state, check; /* as in the log */
};

#define VPMT_CHECKPOINT_BYTES(lanes) (32U + 12U * (lanes))

/* In the processor log's head. An odd number of words means running. */
#define VPMT_HEAD_FROZEN 1U
#define VPMT_HEAD_RUNNING 4U

/* In stop mode, the hooks go on into this much of the end of a full ring. */
#define VPMT_SCRATCH_BYTES 32U

struct vpmt_layout {
    uint32_t checkpoints; /* an array: `segments` recent ones, then the overview's `slots` */
    uint32_t segments, slots;
    uint32_t checkpoint_bytes;
    uint32_t start, end; /* the ring */
    uint32_t segment;    /* the bytes of it between two checkpoints */
    uint32_t salt;       /* differs from that of the log that was here before */
    uint32_t seal;       /* vpmt_sum() of the words above */
};

struct vpmt_log {
    uint32_t limit;  /* a checkpoint is due when the head gets here */
    uint32_t head;   /* where the next word goes */
    uint32_t since;  /* the clock that the words add up to */
    uint32_t marker; /* what the head is while the last word is a marker */
    uint32_t laps;   /* how often the head has reached the end of the ring */
    uint32_t count;  /* of checkpoints */
    uint32_t turn;   /* the lane whose `high` the next tick raises */
    uint32_t stride; /* the overview takes one of every so many; 0 if there is none */
    struct vpmt_layout layout;
    uint32_t peak;
    uint32_t state; /* a link log's present bits, as they stand in a word */
    uint32_t check; /* vpmt_totals_check() of the lanes, which follow */
};

#define VPMT_PROCESSOR_LOG 0U
#define VPMT_LINK_LOG(bank) (1U + 2U * (bank))
#define VPMT_BUS_LOG(bank) (2U + 2U * (bank))
#define VPMT_MOST_LOGS VPMT_LINK_LOG(VPMT_MOST_BANKS)

enum vpmt_status { VPMT_BOOTING, VPMT_STARTED, VPMT_FINISHED, VPMT_HALTED };

enum vpmt_freeze_cause {
    VPMT_NOT_FROZEN,
    VPMT_FROZEN_BY_HOST,
    VPMT_FROZEN_BY_PROGRAM, /* vpmt_freeze(), or a halt */
    VPMT_FROZEN_BY_RESET
};

/* These go with the lanes of a wait. */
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
    VPMT_WAIT_CLIENT = 1024,  /* any other */
    /* Only a task's wait has these. */
    VPMT_WAIT_TO_GIVE = 2048, /* and not to take from its objects */
    VPMT_WAIT_TASK = 4096     /* for task `peer` to go on */
};

struct vpmt_place {
    uint32_t address; /* of the code, or 0 */
    char text[44];    /* "file.c:12", or empty */
    uint32_t check;   /* vpmt_place_check() */
};

#define VPMT_WAITS 4U

/* What one process waits for. The node runs again when any of its waits ends. */
struct vpmt_wait {
    struct vpmt_wide lanes; /* bit n is lane n */
    uint32_t flags;         /* enum vpmt_wait_flag */
    uint32_t peer;
    uint32_t check; /* vpmt_wait_check() */
    struct vpmt_place place;
};

/* The peer's clock read `remote` between `local` and `local + round_trip` on ours. */
struct vpmt_sample {
    uint32_t round_trip; /* rounded up; 0 if there is no sample */
    struct vpmt_wide local, remote;
    uint32_t id, link; /* of the peer */
    uint32_t check;    /* vpmt_sample_check() */
};

enum vpmt_sync_phase { VPMT_SYNC_BEFORE, VPMT_SYNC_AFTER };

/* The sections that hold logs. The one for the buses of a bank has lanes for the links that wait
 * for the line where the other has outputs, and for those that hold it where that has inputs. */
struct vpmt_processor {
    struct vpmt_log log;
    struct vpmt_lane lane;
};

struct vpmt_bank {
    struct vpmt_log log;
    struct vpmt_lane lanes[VPMT_BANK_LANES];
    struct vpmt_sample samples[VPMT_BANK_LINKS]
                              [2]; /* by enum vpmt_sync_phase; re-arming keeps them */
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

#define VPMT_EVENT_LOG_WORDS 7U /* that its check guards */

struct vpmt_event_log {
    uint32_t head, start, end; /* all 0 without VPMT_EVENTS */
    uint32_t record_bytes;
    uint32_t full; /* the ring has come round; in stop mode, it has ended */
    uint32_t sites, site_count;
    struct vpmt_check check;
};

/* What the logs do not show. */
enum vpmt_unlogged {
    VPMT_UNLOGGED_LINK = 1,  /* a hook was called for a link or a bus that has no log */
    VPMT_UNLOGGED_CHECK = 2, /* one of <vpmt/checks.h> had no room */
    VPMT_HAS_TALLIES = 4,    /* among the sites, though no event names them */
    VPMT_EXPECTS_PEERS = 8   /* the program has declared some */
};

/* Indexes in the directory. A reader skips the kinds that it does not know. */
enum vpmt_section {
    VPMT_SECTION_RANK,
    VPMT_SECTION_TASKS,
    VPMT_SECTION_STACKS,
    VPMT_SECTION_PROFILE,
    VPMT_SECTION_LOGS = 5 /* plus a log's index; the kind before it is kept for later use */
};

#define VPMT_LOGS (VPMT_LINK_LOG(VPMT_BANKS) - !VPMT_BUSES)
#define VPMT_SECTIONS (VPMT_SECTION_LOGS + VPMT_LOGS)

struct vpmt_region {
    uint32_t magic; /* stored last, when the rest is valid */
    uint32_t version;
    uint32_t header_bytes; /* up to the end of the directory */
    uint32_t check;        /* vpmt_config_check() of `config` */
    struct vpmt_wide now;  /* at the last tick */
    uint32_t ticks;        /* periods of vpmt_monitor_tick() since `opened` */
    struct vpmt_check now_check;
    uint32_t collected; /* the host has it all, so the next reset may start afresh */

    /* The facts, from here to their check. */
    uint32_t wait_count;
    uint32_t reset_count;
    uint32_t status;    /* enum vpmt_status */
    uint32_t frozen;    /* enum vpmt_freeze_cause */
    uint32_t run;       /* differs from that of the log that was here before */
    uint32_t more_logs; /* a bit for the index of each log after the first two */
    struct vpmt_wide opened, started, finished, frozen_at, waiting_since;
    struct vpmt_reset resets[VPMT_RESETS]; /* reset n, from 0, is at n % VPMT_RESETS */
    struct vpmt_check facts_check;

    uint32_t unlogged;     /* enum vpmt_unlogged */
    uint32_t longest_gap;  /* between two ticks */
    uint32_t period_start; /* of the load that is being measured for the peak */
    uint32_t period_busy;  /* the processor's total then */
    uint32_t period_check; /* the sum of those two */
    uint32_t task_limit;   /* of the tasks' ring; 0 once frozen, finished or re-armed */
    char reason[64];
    uint32_t reason_check; /* vpmt_text_check() */
    struct vpmt_place halt;
    struct vpmt_wait waits[VPMT_WAITS];
    struct vpmt_traffic traffic[2];
    struct vpmt_check traffic_check;
    struct vpmt_event_log events;
    struct vpmt_config config;
    uint32_t more_bytes;               /* between the logs' sections and their rings */
    uint32_t directory[VPMT_SECTIONS]; /* the offset of each section, or 0 */

    /* The first two sections. The hooks know where they lie; a reader asks the directory. */
    struct vpmt_processor processor;
    struct vpmt_bank first_bank;
};

#define VPMT_NOW_WORDS 3U
#define VPMT_FACTS_WORDS 32U

/* C99 has no _Static_assert. */
typedef char
    vpmt_region_size_is_fixed[sizeof(struct vpmt_region) == 1296 + 4 * VPMT_SECTIONS ? 1 : -1];

/* A bit for each log that a node with such links has. */
static inline uint32_t vpmt_logs_for(uint32_t links, uint32_t buses)
{
    uint32_t logs = 1U << VPMT_PROCESSOR_LOG | 1U << VPMT_LINK_LOG(0);
    for (uint32_t bank = 0; bank < VPMT_BANKS; bank++) {
        const uint32_t bits = ((1U << VPMT_BANK_LINKS) - 1) << bank * VPMT_BANK_LINKS;
        if (!links || (links | buses) & bits)
            logs |= 1U << VPMT_LINK_LOG(bank);
        if (buses & bits)
            logs |= 1U << VPMT_BUS_LOG(bank);
    }
    return logs;
}

#define VPMT_LEAST_LOG_BYTES (VPMT_MIN_RESERVE / 2)

/* A smaller region leaves out the last logs. */
static inline uint32_t vpmt_least_reserve(uint32_t links, uint32_t buses)
{
    uint32_t size = 0;
    for (uint32_t logs = vpmt_logs_for(links, buses); logs; logs &= logs - 1)
        size += VPMT_LEAST_LOG_BYTES;
    return size;
}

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

static inline uint32_t vpmt_peak_period(uint32_t clock_hz)
{
    return (clock_hz - 1) / VPMT_PEAK_HZ + 1;
}

/* The time for which a lane has been on, given the clock if it is on now, and else 0. */
static inline uint64_t vpmt_lane_total(const volatile struct vpmt_lane *lane, uint32_t clock)
{
    const uint64_t least = (uint64_t)lane->high << VPMT_HIGH_SHIFT;
    return least + (uint32_t)(lane->sum + clock - (uint32_t)least);
}

static inline uint32_t vpmt_hash_step(uint32_t hash, uint8_t byte)
{
    return (hash ^ byte) * 16777619U; /* FNV-1a, started from VPMT_MAGIC */
}

static inline uint32_t vpmt_hash(const volatile void *bytes, uint32_t size)
{
    uint32_t hash = VPMT_MAGIC;
    for (uint32_t i = 0; i < size; i++)
        hash = vpmt_hash_step(hash, ((const volatile uint8_t *)bytes)[i]);
    return hash;
}

/* So that a run of zeros does not pass for a checked record. */
#define VPMT_SUM_START 0x5AU

static inline uint32_t vpmt_sum(const volatile void *words, uint32_t count)
{
    uint32_t sum = VPMT_SUM_START;
    while (count > 0)
        sum += ((const volatile uint32_t *)words)[--count];
    return sum;
}

/* Changes a guarded word, so that its check holds after each store and no damage is hidden. */
static inline void vpmt_guarded_store(volatile struct vpmt_check *check, volatile uint32_t *word,
                                      uint32_t value)
{
    const uint32_t change = value - *word;
    check->after += change;
    *word = value;
    check->before += change;
}

/* Of a log or a checkpoint. */
static inline uint32_t vpmt_totals_check(uint32_t salt, uint32_t state,
                                         const struct vpmt_lane *lanes, uint32_t count)
{
    return vpmt_sum(lanes, count * (uint32_t)sizeof *lanes / 4) - VPMT_SUM_START + salt + state;
}

static inline uint32_t vpmt_config_check(const struct vpmt_config *config)
{
    return vpmt_hash(config, sizeof *config);
}

/* The sum of a text's bytes. */
static inline uint32_t vpmt_text_check(const volatile char *text, uint32_t size)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < size && text[i]; i++)
        sum += (uint8_t)text[i];
    return sum;
}

static inline uint32_t vpmt_place_check(const volatile struct vpmt_place *place)
{
    return place->address + vpmt_text_check(place->text, sizeof place->text);
}

static inline uint32_t vpmt_wait_check(const struct vpmt_wait *wait)
{
    return VPMT_SUM_START + wait->lanes.low + wait->lanes.high + wait->flags + wait->peer;
}

static inline uint32_t vpmt_sample_check(const struct vpmt_sample *sample)
{
    return vpmt_sum(sample, sizeof *sample / 4 - 1);
}

static inline uint32_t vpmt_layout_seal(const struct vpmt_layout *layout)
{
    return vpmt_sum(layout, sizeof *layout / 4 - 1);
}

/* The tail is apart, since it is stored last. */
static inline uint32_t vpmt_checkpoint_seal(const struct vpmt_checkpoint *checkpoint, uint32_t tail,
                                            uint32_t salt)
{
    return salt + tail + checkpoint->number + checkpoint->time.low + checkpoint->time.high;
}

#endif
