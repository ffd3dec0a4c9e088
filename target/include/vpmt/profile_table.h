/* The section of a region that holds its profile; see docs/internals/region-format.md. */
#ifndef VPMT_PROFILE_TABLE_H
#define VPMT_PROFILE_TABLE_H

#include <vpmt/task_table.h>

#define VPMT_PROFILE_MOST_ENTRIES 0x8000U

/* In place of the outermost address of a whole stack: its callers are not known. */
#define VPMT_PROFILE_GAP 0xFFFFFFFFU

enum vpmt_profile_kind {
    VPMT_PROFILE_OF_REGISTERS, /* an entry's `caller` is the link register, which may be stale */
    VPMT_PROFILE_OF_STACKS     /* it is the entry of the calling frame, or else that of the task */
};

/* Entry n, below the layout's `task_count`, has all of task n that found no room. */
struct vpmt_profile_entry {
    uint32_t address, caller;
    struct vpmt_wide weight; /* of its samples */
    uint32_t first, last;    /* their times since `opened`, packed with vpmt_pack_length() */
    uint16_t next;           /* with the same hash, or 0 */
    uint16_t task;
    uint32_t callees; /* entries that have this one for their caller */
};

struct vpmt_profile_sample {
    uint32_t time;
    uint16_t wraps; /* of the clock */
    uint16_t entry;
};

struct vpmt_profile_layout {
    uint32_t kind; /* enum vpmt_profile_kind */
    uint32_t task_count;
    uint32_t capacity;             /* of entries */
    uint32_t buckets, bucket_mask; /* an array with the first entry for each hash, in 16 bits */
    uint32_t samples, slots;       /* an array, in no order, of a few samples; `slots` is odd */
    uint32_t slack; /* with whole stacks, an array with a wide for each entry; else 0 */
    uint32_t seal;  /* vpmt_sum() of the words above */
};

/* The entries follow. */
struct vpmt_profile {
    uint32_t salt;          /* of the processor's log, when the table began */
    uint32_t count;         /* of entries in use */
    struct vpmt_wide total; /* of all weights */
    uint32_t heaviest;      /* the largest weight of one sample */
    uint32_t kept;          /* slots in use, from the first */
    uint32_t hand;          /* the entry that was last weighed for its room */
    uint32_t due, stride;   /* the weight until the next sample that is kept, and between two */
    uint32_t slot, step;    /* where the last one went, and how far on the next one goes */
    uint32_t checkpoints;   /* of the processor's log, when the oldest one was taken */
    struct vpmt_profile_layout layout;
};

#endif
