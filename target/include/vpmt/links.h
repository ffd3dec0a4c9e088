/* A node's links, and sets of them. */
#ifndef VPMT_LINKS_H
#define VPMT_LINKS_H

#include <stdint.h>

#define VPMT_MOST_LINKS 32U
#define VPMT_NO_LINK 0xFFU /* is stored and sent for a port that is none of the links */

/* The firmware has links 0 to VPMT_LINKS - 1. For more, define it alike for every file. */
#ifndef VPMT_LINKS
#define VPMT_LINKS 4U
#endif

#if VPMT_LINKS < 1 || VPMT_LINKS > VPMT_MOST_LINKS
#error "VPMT_LINKS must be from 1 to 32"
#endif

/* Define it as 1, alike for every file, if the use of a bus is to be logged. */
#ifndef VPMT_BUSES
#define VPMT_BUSES (VPMT_LINKS > 4)
#endif

/* Links are logged in banks of four. A lane is one direction of one link, and each bank has eight:
 * its outputs, then its inputs. */
#define VPMT_BANK_LINKS 4U
#define VPMT_BANK_LANES 8U
#define VPMT_MOST_BANKS (VPMT_MOST_LINKS / VPMT_BANK_LINKS)
#define VPMT_BANKS ((VPMT_LINKS + VPMT_BANK_LINKS - 1) / VPMT_BANK_LINKS)

enum vpmt_direction { VPMT_SENT, VPMT_RECEIVED };

#define VPMT_LANE(direction, link)                                                                 \
    ((link) / VPMT_BANK_LINKS * VPMT_BANK_LANES + (direction)*VPMT_BANK_LINKS +                    \
     (link) % VPMT_BANK_LINKS)

/* A set of lanes: VPMT_OUTPUT(n) and VPMT_INPUT(n), joined with |. */
#if VPMT_BANKS > 1
typedef uint64_t vpmt_lanes;
#define VPMT_FIRST_LANE_BIT 0
#define VPMT_OUTPUT(link) ((vpmt_lanes)1 << VPMT_LANE(VPMT_SENT, link))
#define VPMT_INPUT(link) ((vpmt_lanes)1 << VPMT_LANE(VPMT_RECEIVED, link))
#else
/* The bits stand as in a link word. A higher link gives a bit below them, which the monitor reports
 * instead of taking it for another link. */
typedef uint32_t vpmt_lanes;
#define VPMT_FIRST_LANE_BIT 24
#define VPMT_LANE_BIT(first, link)                                                                 \
    ((uint32_t)(link) < VPMT_BANK_LINKS ? (first) << (link) % VPMT_BANK_LINKS : 0x800000U)

static inline uint32_t vpmt_lane_bit(uint32_t first, uint32_t link)
{
    return VPMT_LANE_BIT(first, link);
}

/* It is a constant if `link` is, and else reads `link` once. */
#define VPMT_LANE_FROM(first, link)                                                                \
    (__builtin_constant_p(link) ? VPMT_LANE_BIT(first, link)                                       \
                                : vpmt_lane_bit(first, (uint32_t)(link)))
#define VPMT_OUTPUT(link) VPMT_LANE_FROM(0x01000000U, link)
#define VPMT_INPUT(link) VPMT_LANE_FROM(0x10000000U, link)
#endif

#endif
