/* A copy of a region whose node runs on. The words behind a log's head stay as they are until the
 * ring comes round, so each is read only once. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_SNAPSHOT_H
#define HOST_COLLECT_SOURCES_SERIAL_SNAPSHOT_H

#include "host/collect/sources/serial/exchange.h"
#include "host/collect/sources/serial/region_copy.h"

/* It starts as zeros. */
struct snapshot {
    struct region_copy copy;
    bool is_sound;     /* if not, the node changed it as it was read, and it must not be decoded */
    int64_t ticked_at; /* when its count of ticks was first seen to be what it is */

    /* As they were when the words that are present were wanted. */
    struct region_log logs[VPMT_MOST_LOGS];
    struct vpmt_tasks tasks;
};

/* Reads the header, the tasks and the newest words. Each of these two is false if the node fell
 * silent, or the exchange stopped. */
bool snapshot_take(struct snapshot *snapshot, struct exchange *exchange, struct route *route);

/* Adds the logs' older words and checkpoints. Their checks show if they are gone by then. */
bool snapshot_complete(struct snapshot *snapshot, struct exchange *exchange, struct route *route);

/* Gives a later copy, which has its sections, the words that cannot have changed since. */
void snapshot_pass_on(struct snapshot *snapshot, struct region_copy *later);

void snapshot_free(struct snapshot *snapshot);

#endif
