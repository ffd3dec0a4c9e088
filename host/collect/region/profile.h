/* A region's profile, checked so that all which it points to can be read. */
#ifndef HOST_COLLECT_REGION_PROFILE_H
#define HOST_COLLECT_REGION_PROFILE_H

#include "host/collect/region/region.h"

#include <vpmt/profile_table.h>

struct region_profile {
    struct vpmt_profile head;
    const struct vpmt_profile_entry *entries;  /* head.count of them */
    const struct vpmt_profile_sample *samples; /* head.kept */
    const struct vpmt_wide *slack; /* by entry, but for those of tasks; NULL if it is not kept */
    struct part table, kept, slack_part;
};

/* False if the region has no such section, or it is of an earlier run, or it is damaged; in that
 * case only, *damage gets DAMAGED_PROFILE. The region must hold its sections. */
bool region_read_profile(const struct region *region, struct region_profile *profile,
                         uint32_t *damage);

/* Whether the entries are as the monitor would have left them. The region must hold them. */
bool region_profile_adds_up(const struct region_profile *profile);

/* An entry's addresses, innermost first, up to `room`; VPMT_PROFILE_GAP may be the last. A profile
 * of registers gives only one, and a task's "other" none. Returns their count. */
uint32_t region_profile_addresses(const struct region_profile *profile, uint32_t entry,
                                  uint32_t *addresses, uint32_t room);

#endif
