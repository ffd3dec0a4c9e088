/* A progress bar on standard error: only on a terminal, and only once the work is slow. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* It starts as zeros. Another thread may read the atomic fields, to draw a bar of its own. */
struct progress {
    int64_t next_draw_ns;
    bool is_drawn;
    bool is_silent;         /* nothing goes to the terminal */
    atomic_int thousandths; /* negative while there is no total */
    const char *_Atomic task;
};

/* `progress` may be NULL in each. With a `total` of 0, only the task is shown.
 * A new task wipes the bar of the one before. */
void progress_begin(struct progress *progress, const char *task);
void progress_update(struct progress *progress, uint64_t done, uint64_t total);

/* Wipes the bar. The next update may draw it again, so this also makes way for a message. */
void progress_end(struct progress *progress);

/* A clock that never steps back. */
int64_t monotonic_ns(void);

#endif
