/* One node's region, as the collector holds it. */
#ifndef HOST_COLLECT_SOURCES_REGION_H
#define HOST_COLLECT_SOURCES_REGION_H

#include "base/error.h"

#include <stddef.h>
#include <vpmt/region.h>

/* No true time is later, so sums of times cannot overflow. */
#define LOG_LATEST_TIME (UINT64_C(1) << 61)

/* Whether the node's program is the file that --elf names. */
enum image_match { IMAGE_UNKNOWN, IMAGE_SAME, IMAGE_OTHER, IMAGE_DOUBTFUL };

struct region {
    struct vpmt_region header; /* a copy, so that a node that still runs cannot change it */
    const uint8_t *bytes;      /* the whole region, aligned to 4 */
    const uint8_t *mapped;     /* the same, if they lie in a mapped file */
    bool has_exact_waits;      /* they were read from the processor, with the network stopped */
    bool is_live;              /* it came through the agents, from a network that is wired so */
    bool was_kept;             /* by an earlier command with --append */
    enum image_match image;
};

enum region_kind {
    REGION_NONE,       /* these bytes are something else */
    REGION_UNREADABLE, /* a header, but of no use; `error` says why */
    REGION_FOUND,      /* its config can be trusted */
};

enum region_kind region_identify(const uint8_t *bytes, size_t size, struct error *error);

/* Whether every offset and count in the header stays inside the region. Nothing else may read a
 * region before this has passed. */
bool region_check_layout(const struct vpmt_region *header, struct error *error);

/* Call it after each reading, so that memory holds only the regions that are being read. */
void region_set_aside(const struct region *region);

uint32_t region_word(const struct region *region, uint32_t offset);
uint32_t log_lanes(enum vpmt_log_index log);

/* How many of the overview's slots, from the first, have been written. */
uint32_t log_slots_used(const struct vpmt_log *log);

/* When its logs were frozen, or else its last tick. */
static inline uint64_t region_clock(const struct vpmt_region *header)
{
    return vpmt_wide_get(header->frozen ? &header->frozen_at : &header->now);
}

/* No word is later than region_clock(). */
static inline bool region_is_stamped(const struct vpmt_region *header)
{
    return header->frozen && header->frozen != VPMT_FROZEN_BY_RESET;
}

/* The program froze its log, went on, and halted at `finished`. */
static inline bool region_halted_late(const struct vpmt_region *header)
{
    return header->status == VPMT_HALTED && vpmt_wide_get(&header->finished) > region_clock(header);
}

/* The simulator and MPI bring the clock up to date before each hook, and a sampler is its tick. */
static inline bool region_can_miss_ticks(const struct vpmt_region *header)
{
    return !(header->config.options & (VPMT_SIMULATED | VPMT_MPI_RANK)) &&
           !header->config.sample_period;
}

/* The node runtime starts and finishes with a switch, so its words also tell when it did. */
static inline bool region_is_of_runtime(const struct vpmt_region *header)
{
    return (header->config.options & (VPMT_COUNTS_TRAFFIC | VPMT_MPI_RANK)) == VPMT_COUNTS_TRAFFIC;
}

static inline bool region_is_of_rank(const struct region *region)
{
    return region->header.config.options & VPMT_MPI_RANK;
}

static inline bool neighbour_was_met(const struct vpmt_neighbour *neighbour)
{
    return neighbour->samples[0].round_trip || neighbour->samples[1].round_trip;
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
