/* Finds a stopped transputer's processes. Its registers and lowest words lead to some; the rest are
 * in no list, and only the channels on which they wait point to them. */
#ifndef HOST_COLLECT_POSTMORTEM_PROCESSES_H
#define HOST_COLLECT_POSTMORTEM_PROCESSES_H

#include "base/array.h"
#include "host/collect/postmortem/stopped.h"

enum process_state {
    PROCESS_CURRENT,
    PROCESS_INTERRUPTED,
    PROCESS_READY,
    PROCESS_BLOCKED,
    PROCESS_STOPPED_ON_ERROR,
    PROCESS_STOPPED /* by stopp, which also ends a process, or parks it: so it may be long gone */
};

struct process {
    uint32_t wptr;
    uint32_t iptr; /* where it would go on; 0 if that is lost */
    enum process_state state;
    bool is_high, is_alt, sleeps;
    const char *reason; /* why it stopped, unless it met STOP; or NULL */
};

/* A word that holds a waiting process: a link's, Event's, or that of a channel in memory. */
struct channel_wait {
    uint32_t wptr, channel;
    bool gives;
    bool is_semaphore; /* it is in the queue of the one whose count is at `channel` */
};

/* It starts as zeros. */
struct processes {
    ARRAY(struct process) list; /* by workspace, from the highest */
    ARRAY(struct channel_wait) waits;
    bool failed; /* memory ran out */
};

void processes_find(struct processes *processes, const struct stopped_chip *chip);
void processes_free(struct processes *processes);

/* A word that it keeps below its workspace, such as VPMT_T_SLOT_TIME; 0 if that is lost. */
uint32_t process_slot(const struct inmos_memory *memory, uint32_t descriptor, int offset);

#endif
