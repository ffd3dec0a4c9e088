/* The section of a region that holds its tasks; see docs/internals/region-format.md. */
#ifndef VPMT_TASK_TABLE_H
#define VPMT_TASK_TABLE_H

#include <vpmt/region.h>

/* Tasks count from 1. This one stands for all that runs and has no record of its own. */
#define VPMT_OTHER_TASKS 0U
#define VPMT_MOST_TASKS 250U

/* A task word is 24 clock bits above a task's number. With this number, it is a marker. */
#define VPMT_TASK_BITS 8
#define VPMT_TASK_MARKER 0xFFU

/* With this number, it is an event of the current task: from bit 8, its kind, its subject, and the
 * ticks since the time that the switches and markers add up to. */
#define VPMT_TASK_EVENT 0xFEU
#define VPMT_TASK_SUBJECT_SHIFT 12
#define VPMT_TASK_EVENT_CLOCK_BITS 12

/* Words that may come just before an event's: how late it is, and the rest of its ticks. */
#define VPMT_TASK_LATE 0xFDU
#define VPMT_TASK_MORE_TICKS 0xFCU

enum vpmt_task_event_kind {
    VPMT_TASK_EVENT_WOKE,      /* it made task `subject`, or woke it in a way that is none below */
    VPMT_TASK_EVENT_MET,       /* that task, which was waiting on the same unbuffered channel */
    VPMT_TASK_EVENT_SUPPLIED,  /* it woke that task, which was waiting to take from an object */
    VPMT_TASK_EVENT_GAVE,      /* to object `subject` */
    VPMT_TASK_EVENT_TOOK,      /* from it */
    VPMT_TASK_EVENT_DUE,       /* a timer or an interrupt woke task `subject` */
    VPMT_TASK_EVENT_TIMED_OUT, /* in one of the first two tries of a poll */
    VPMT_TASK_EVENT_GAVE_UP,   /* it left its poll for a wait with no timer */
    VPMT_TASK_EVENT_CALLED,    /* a process that is not alone began to use lane `subject` */
    /* Its ALT or poll found link `subject`, or with VPMT_MOST_LINKS something on the node. Add
     * what follows, as far as it holds. */
    VPMT_TASK_EVENT_CHOSE,
    VPMT_TASK_EVENT_READ_CLOCK = 15 /* after `subject` times in its turn: 0 or 1 */
};

#define VPMT_TASK_AMONG_SEVERAL 1U  /* it had more than one option */
#define VPMT_TASK_AMONG_THE_REST 2U /* or else: it had one fewer than in its ALT before */
#define VPMT_TASK_AT_ONCE 3U        /* its timeout was 0 */

enum vpmt_task_kind {
    VPMT_TASK_THREAD,    /* of a kernel. It may wait for work for any length of time */
    VPMT_TASK_INTERRUPT, /* a handler */
    VPMT_TASK_JOB,       /* a part of a main loop, which returns before the next one runs */
    VPMT_TASK_PROCESS    /* of the node runtime, where nothing but another process ends a wait */
};

enum vpmt_task_state {
    VPMT_TASK_UNKNOWN, /* it has done nothing since the log began anew */
    VPMT_TASK_READY,   /* or running */
    VPMT_TASK_BLOCKED,
    VPMT_TASK_ENDED
};

enum vpmt_task_flag {
    VPMT_TASK_SERVER = 1,
    VPMT_TASK_HAS_ASKED = 2,  /* it has sent or given something since it began to retry */
    VPMT_TASK_IN_USE = 4,     /* it was made since the last reset, and has not ended */
    VPMT_TASK_TIMED_OUT = 8,  /* its latest wait did */
    VPMT_TASK_POLLS = 16,     /* some wait of it has */
    VPMT_TASK_HAS_EVENTS = 32 /* in record 0: the ring has the events of all tasks */
};

enum vpmt_object_kind {
    VPMT_OBJECT_CHANNEL,
    VPMT_OBJECT_QUEUE,
    VPMT_OBJECT_MUTEX, /* only its holder can give it */
    VPMT_OBJECT_SEMAPHORE,
    VPMT_OBJECT_NOTIFICATION,
    VPMT_OBJECT_EVENTS,
    VPMT_OBJECT_STREAM,
    VPMT_OBJECT_POOL
};

enum vpmt_object_flag {
    VPMT_OBJECT_RETURNED = 1,  /* the task that took it has given it back, as one does a lock */
    VPMT_OBJECT_SIGNALLED = 2, /* another has given it while it was taken */
    VPMT_OBJECT_REPEATED = 4   /* it is no lock, and one task has given to it twice in a row */
};

/* Objects count from 1. This one stands for any that has no record. */
#define VPMT_UNLISTED_OBJECT 0xFFU

/* What a task waits for. Any one of these things is enough. */
struct vpmt_task_wait {
    struct vpmt_wide lanes; /* bit n is lane n */
    uint32_t objects;       /* up to four, a byte each from the lowest */
    uint32_t flags;         /* enum vpmt_wait_flag */
    uint32_t peer;
    uint32_t address; /* of the code, or 0 */
};

/* Lengths of time are packed with vpmt_pack_length(). */
struct vpmt_task {
    uint32_t switches;
    uint32_t sum;           /* see vpmt_task_total() */
    uint32_t stamp;         /* the clock when it last left the processor, or was woken */
    uint32_t longest_delay; /* from ready to running; UINT32_MAX if it was too long to tell */
    uint32_t high;
    struct vpmt_wide wide_stamp; /* an earlier stamp, which the tick has extended */

    uint8_t kind, state, flags;
    uint8_t waker;             /* the task that last woke it, or 0 */
    uint32_t priority;         /* the higher runs first */
    uint32_t entry;            /* the address of its function, or 0 */
    uint32_t lives;            /* how often it was made */
    struct vpmt_wide since;    /* when its state began */
    struct vpmt_wide progress; /* when it last sent, received, gave or took anything but a lock */
    struct vpmt_wide lanes_used;
    struct vpmt_wide lanes_open; /* see vpmt_task_link_begin() */
    uint32_t wakes, uses;
    uint32_t last_wait, longest_wait, longest_sleep;
    uint32_t longest_run; /* from waking to blocking */

    struct vpmt_task_wait wait; /* the present one, or the latest */
    uint32_t wait_check;        /* vpmt_task_wait_check() */

    /* The waits that have timed out `tries` times, with no success since the first began. */
    uint32_t tries;
    struct vpmt_task_wait retried;
    struct vpmt_wide retried_since;

    /* Of an interrupt: its time that the logs do not show yet, on an idle processor and on a busy
     * one. For other tasks, both words are the monitor's own. */
    uint32_t owed[2];

    char name[40];
    char place[44]; /* "file.c:12" for its wait, if the collector has added that */
};

/* So that a number becomes an address in one instruction. */
typedef char vpmt_task_size_is_fixed[sizeof(struct vpmt_task) == 256 ? 1 : -1];

/* Two words follow for every 32 tasks: a bit for each that has given to it or tried to, and a bit
 * for each that has taken from it or tried to. */
struct vpmt_object {
    uint32_t key; /* 0 for a free slot */
    uint8_t kind, flags;
    /* 1 more than the task that took it and has not given it, or 0. If it can be no lock, than the
     * task that last gave to it. */
    uint8_t holder;
    uint8_t is_deleted;
    char name[16];
};

/* A task waited for a lock while tasks of middling priority kept its holder off the processor. */
struct vpmt_inversion {
    uint32_t count;
    uint32_t kept_off; /* in the worst one, of which the rest tells */
    uint32_t length;
    struct vpmt_wide time;
    uint8_t waiter, holder, culprit, object;
};

struct vpmt_task_layout {
    uint32_t capacity; /* of records, the first included */
    uint32_t objects, object_count, object_bytes;
    uint32_t start, end; /* the ring */
    uint32_t seal;       /* vpmt_sum() of the words above */
};

/* The records follow. */
struct vpmt_tasks {
    uint32_t logged_at; /* the clock that the words add up to */
    uint32_t head;
    uint32_t current;   /* the task that has the processor's running time, outside interrupts */
    uint32_t interrupt; /* that is being served, or 0 */
    uint32_t interrupt_since, interrupt_busy;
    uint32_t laps, marker, turn;
    uint32_t next_current; /* what `current` would be, had the log not been frozen */
    uint32_t watched, watched_holder, watched_wakes; /* a wait that may be an inversion */

    uint32_t salt, reset_count; /* of the processor's log and the header, when the ring began */
    struct vpmt_wide began;
    uint32_t count;            /* of records in use */
    uint32_t unlisted;         /* tasks that were made and found no room */
    uint32_t before_reset;     /* 1 more than the task that was running at the last reset, or 0 */
    uint32_t ran_before_reset; /* for how long, since it woke */
    struct vpmt_inversion inversion;
    struct vpmt_task_layout layout;
};

/* How far a task's total lies above its `high`. `busy` is the low word of the processor's total if
 * the task is the current one, and else 0. A switch within an interrupt can put it a little below.
 */
static inline uint32_t vpmt_task_excess(const struct vpmt_task *task, uint32_t busy)
{
    const uint32_t excess = task->sum + busy - (task->high << VPMT_HIGH_SHIFT);
    return excess >> VPMT_HIGH_SHIFT == UINT32_MAX >> VPMT_HIGH_SHIFT ? 0 : excess;
}

static inline uint64_t vpmt_task_total(const struct vpmt_task *task, uint32_t busy)
{
    return ((uint64_t)task->high << VPMT_HIGH_SHIFT) + vpmt_task_excess(task, busy);
}

/* Exact below 2^31, and good to 1 part in 32,768 up to 2^47. It keeps their order. */
static inline uint32_t vpmt_pack_length(uint64_t ticks)
{
    if (!(ticks >> 31))
        return (uint32_t)ticks;
    return ticks >> 47 ? UINT32_MAX : (uint32_t)(ticks >> 16) | 0x80000000U;
}

static inline uint64_t vpmt_unpack_length(uint32_t packed)
{
    return packed >> 31 ? (uint64_t)(packed & 0x7FFFFFFFU) << 16 : packed;
}

/* In 24 bits. Exact below 2^23, and good to 1 part in 32,768 up to 2^31. */
static inline uint32_t vpmt_pack_late(uint32_t ticks)
{
    return ticks >> 23 ? ticks >> 8 | 0x800000U : ticks;
}

static inline uint32_t vpmt_unpack_late(uint32_t packed)
{
    return packed >> 23 ? (packed & 0x7FFFFFU) << 8 : packed;
}

static inline uint32_t vpmt_task_wait_check(const struct vpmt_task_wait *wait)
{
    return VPMT_SUM_START + wait->lanes.low + wait->lanes.high + wait->objects + wait->flags +
           wait->peer + wait->address;
}

#endif
