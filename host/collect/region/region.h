/* One node's region, as the collector holds it, whichever version the node wrote. */
#ifndef HOST_COLLECT_REGION_REGION_H
#define HOST_COLLECT_REGION_REGION_H

#include "base/units.h"

#include <stddef.h>
#include <vpmt/region_v1.h>
#include <vpmt/task_table.h>

/* No true time is later, so sums of times cannot overflow. */
#define LOG_LATEST_TIME (UINT64_C(1) << 61)

#define REGION_OVERWRITTEN "check that the program does not write into the reserve"

/* What a stray write has made unknown, while the rest of the region is of use. */
enum region_damage {
    DAMAGED_OVERVIEW = 1,
    DAMAGED_WORDS = 2,
    DAMAGED_WAITS = 4,
    DAMAGED_TRAFFIC = 8,
    DAMAGED_EVENTS = 16,
    DAMAGED_SAMPLES = 32,
    DAMAGED_LINKS = 64,
    DAMAGED_TASKS = 128,
    DAMAGED_TASK_TOTALS = 256,
    DAMAGED_PROFILE = 512,
};

/* In a copy that the collector keeps, this value of `collected` stands for `stands_still`. */
#define REGION_STOOD_STILL 0x4C495453U

/* The flags of a wait of which nothing is known. */
#define WAIT_OF_UNKNOWN_KIND (VPMT_WAIT_RECEIVE | VPMT_WAIT_MERGED)

struct part {
    uint32_t offset, size; /* the size may be 0 */
};

struct region_log {
    uint32_t lanes; /* 0 if there is no such log, or it does not lie inside the region */
    uint32_t start, end;
    uint32_t head;     /* where its words end */
    uint32_t lanes_on; /* now, even if it is full */
    uint32_t since;    /* the low word of the time that its words added up to at the last tick */
    bool is_full;      /* it kept the start of the run, and stopped */
    bool has_wrapped;
    uint32_t checkpoint_bytes;
    struct part recent, overview; /* of checkpoints; all of the second have been written */
    uint32_t cursor; /* the checkpoint from which words are read; 0 for the log's beginning */

    /* Where the monitor keeps totals as it goes, the collector chooses the cursor: */
    struct part totals; /* its section, as far as the hooks change it */
    uint32_t count, salt, segment, slots;
    uint32_t next_slot; /* the checkpoint in the overview that may be half written */
    bool has_sum;
    uint32_t sum; /* as a checkpoint's, after all the words or all but the last */
};

struct checkpoint {
    uint64_t time;
    uint64_t totals[VPMT_BANK_LANES]; /* time with each lane on, since the log began */
    uint32_t falls[VPMT_BANK_LANES];
    uint32_t tail, lanes_on;
    uint32_t number;
    uint32_t sum; /* the clock and 1 for each fall so far, less the clock for each rise */
    double peak;  /* the highest load since the overview's last checkpoint; 0 if it is not known */
};

/* The peer's clock read `remote` between `local` and `local + round_trip` on the node's. */
struct clock_sample {
    uint32_t round_trip; /* 0 if there is no sample */
    uint32_t id, link;   /* of the peer */
    uint64_t local, remote;
};

/* It is a copy, so that a node that still runs cannot change it. What has failed its check is left
 * out, so the checks within it mean nothing. */
struct region_header {
    const struct region_format *format;
    struct vpmt_config config;
    uint32_t run;         /* differs between runs; 0 if nothing tells them apart */
    uint32_t logs;        /* a bit for the index of each */
    uint32_t rank;        /* the offset of a struct vpmt_rank, or 0 */
    uint32_t tasks;       /* likewise of a struct vpmt_tasks */
    uint32_t stacks;      /* and of a struct vpmt_stacks */
    uint32_t profile;     /* and of a struct vpmt_profile */
    struct part sections; /* what must be read, beside this, before the logs can be */
    bool is_damaged;      /* so that only the config is of use */
    uint32_t damage;      /* enum region_damage */
    bool has_unlogged;    /* the firmware used a link or a bus that has no log */
    uint32_t checks;      /* the other bits of enum vpmt_unlogged */

    uint64_t now, opened, started, finished, frozen_at, waiting_since;
    uint32_t ticks, longest_gap; /* between two of them; 0 if that was not recorded */
    bool stands_still;           /* a source saw no tick come for a while, though the node ran */
    uint32_t status, frozen, collected, wait_count, reset_count;
    char reason[64];
    struct vpmt_place halt;
    struct earlier_halt {
        char reason[64]; /* empty unless it halted, was reset, and logged on */
        struct vpmt_place place;
    } earlier_halt;
    struct vpmt_wait waits[VPMT_WAITS];
    struct vpmt_reset resets[VPMT_RESETS];
    struct vpmt_traffic traffic[2];
    struct vpmt_event_log events;
    struct vpmt_sampler sampler; /* zeros unless the config has VPMT_HAS_SAMPLER */
    struct region_log first_logs[2];
};

/* Whether the node's program is a certain file, or one of several. */
enum image_match {
    IMAGE_NONE,    /* no file has been tried */
    IMAGE_UNKNOWN, /* it may be */
    IMAGE_SAME,
    IMAGE_OTHER,
    IMAGE_DOUBTFUL /* it may be, but too much speaks against using it */
};

struct image_choice {
    enum image_match match;
    const char *path; /* for IMAGE_UNKNOWN and IMAGE_SAME; or else NULL */
};

struct region {
    struct region_header header;
    const uint8_t *bytes;                /* the whole region, aligned to 4 */
    const uint8_t *mapped;               /* the same, if they lie in a mapped file */
    const struct vpmt_task *named_tasks; /* a copy of its records that --elf has named, or NULL */
    const uint8_t *places; /* its stacks, as host/collect/region/places.h has them; or NULL */
    size_t places_size;
    const struct raw_stacks *raw_stacks; /* if a source has read more than its snapshot holds */
    bool is_live;  /* it came through the agents, from a network that is wired so */
    bool is_torn;  /* it was read piece by piece while the node ran */
    bool was_kept; /* by an earlier command with --append */
    struct image_choice image;
};

/* All that knows the bytes of one version. */
struct region_format {
    uint32_t version;
    bool has_checks; /* on its checkpoints, which have peaks too */

    /* Given at least REGION_HEADER_BYTES. False if the config fails its check. */
    bool (*read_header)(struct region_header *header, const uint8_t *bytes, size_t size);

    /* For those after the first two. */
    struct region_log (*read_log)(const struct region *region, uint32_t index);

    /* False if there is no sound one at that offset. */
    bool (*read_checkpoint)(const struct region *region, const struct region_log *log,
                            uint32_t offset, struct checkpoint *checkpoint);

    /* The link's bank must have a log. False if the sample is damaged, and so empty. */
    bool (*read_sample)(const struct region *region, uint32_t link, enum vpmt_sync_phase phase,
                        struct clock_sample *sample);

    /* Puts what the collector has added to the header, such as places, into a copy of its bytes. */
    void (*store_additions)(const struct region_header *header, uint8_t *bytes);
};

/* Every version's header lies within this many bytes. */
#define REGION_HEADER_BYTES 924U

/* In every version, these many bytes hold the time, and what a reset or a new run changes. */
#define REGION_FACTS_BYTES 200U

/* The header with its first two logs. No region is smaller. */
#define REGION_FRONT_BYTES VPMT_MIN_RESERVE

/* Whether the part lies in the region, after the words that all versions share. */
bool region_holds(const struct region_header *header, uint32_t offset, uint64_t size);

/* Whether the header is sound, and every offset and count in it stays inside the region. Nothing
 * else may read a region before this has passed. */
bool region_check_layout(const struct region_header *header, struct error *error);

/* Whether they are of one run, which had come as far. What goes on after a freeze does not count.
 */
bool region_headers_match(const struct region_header *one, const struct region_header *other);

/* The header must have that log. */
struct region_log region_read_log(const struct region *region, uint32_t index);

/* The bytes of its words from that offset on, round the ring's end. */
uint32_t region_log_used(const struct region_log *log, uint32_t tail);

/* A bit for each link that has a log, and so may have samples. */
uint32_t region_links(const struct region_header *header);

/* The link's latest. Its round trip is 0 if the node has met nobody there. */
struct clock_sample region_neighbour(const struct region *region, uint32_t link);

/* Call it after each reading, so that memory holds only the regions that are being read. */
void region_set_aside(const struct region *region);

uint32_t region_word(const struct region *region, uint32_t offset);

/* When its logs were frozen, or else its last tick. */
static inline uint64_t region_clock(const struct region_header *header)
{
    return header->frozen ? header->frozen_at : header->now;
}

/* No word is later than region_clock(). */
static inline bool region_is_stamped(const struct region_header *header)
{
    return header->frozen && header->frozen != VPMT_FROZEN_BY_RESET;
}

/* The program froze its log, went on, and halted at `finished`. */
static inline bool region_halted_late(const struct region_header *header)
{
    return header->status == VPMT_HALTED && header->finished > region_clock(header);
}

/* The simulator and MPI bring the clock up to date before each hook, and a sampler is its tick. */
static inline bool region_can_miss_ticks(const struct region_header *header)
{
    return !(header->config.options & (VPMT_SIMULATED | VPMT_MPI_RANK)) &&
           !header->config.sample_period;
}

/* For how many ns a source must see no tick, to say that it stands still; 0 if it never can. */
static inline int64_t region_tick_patience(const struct region_header *header)
{
    enum { PERIODS = 4 };
    const uint32_t hz = header->config.tick_hz;
    const bool goes_on = !header->frozen && header->status == VPMT_STARTED;
    return hz && goes_on && region_can_miss_ticks(header)
               ? NS_PER_S * PERIODS / (hz < PERIODS ? hz : PERIODS)
               : 0;
}

/* The node runtime starts and finishes with a switch, so its words also tell when it did. */
static inline bool region_is_of_runtime(const struct region_header *header)
{
    return (header->config.options & (VPMT_COUNTS_TRAFFIC | VPMT_MPI_RANK)) == VPMT_COUNTS_TRAFFIC;
}

static inline bool region_is_of_rank(const struct region *region)
{
    return region->header.config.options & VPMT_MPI_RANK;
}

/* A text field with its NUL. One that is full counts as cut: an ellipsis shows where, and no part
 * of a character is left. */
struct region_text {
    char text[80];
};

#define region_text(field) region_text_of(field, sizeof(field))
struct region_text region_text_of(const char *field, size_t size);

/* For a field that keeps the end of its text. */
#define region_text_end(field) region_text_end_of(field, sizeof(field))
struct region_text region_text_end_of(const char *field, size_t size);

#endif
