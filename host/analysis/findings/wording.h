/* The words for how nodes and tasks ended, and for the findings on that. Each function appends to
 * `text`. */
#ifndef HOST_ANALYSIS_FINDINGS_WORDING_H
#define HOST_ANALYSIS_FINDINGS_WORDING_H

#include "host/analysis/findings/findings.h"
#include "host/trace/model/run.h"

enum { WORD_MOST_NAMES = 4 };

/* "a, b and c", or "a, b and 7 more" if there are more than `most`. */
void word_names(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                size_t most);

/* "w[1]/blink", or "w[1]" if that is its node's only task. */
void word_task(struct buffer *text, const struct run *run, struct task_ref ref);

/* Like word_names(). Only the first `most` are read. */
void word_tasks(struct buffer *text, const struct run *run, const struct task_ref *refs,
                size_t count, size_t most);

/* "mutex spi". The object may be NULL. */
void word_object(struct buffer *text, const struct run_object *object);

/* What the wait is on, as the one that could end it knows it: "link 2", "queue jobs". */
void word_far_side(struct buffer *text, const struct run *run, uint32_t node,
                   const struct run_wait *wait);

/* "1 node halted, 2 finished" */
void word_statuses(struct buffer *text, const struct run *run);

/* "and 3 more notes; --all lists them" */
void word_left_out(struct buffer *text, size_t count, const char *thing);

/* "w[1] waits to send to w[2] on link 1 at ring.c:12", "w[2] halted after 3 ms at ring.c:9: ..." */
void word_ending(struct buffer *text, const struct run *run, uint32_t node);

/* The same for one task. */
void word_task_ending(struct buffer *text, const struct run *run, struct task_ref ref);

/* " waits to send to w[2] on link 1 at ring.c:12" */
void word_waits_without_callers(struct buffer *text, const struct run *run, struct task_ref ref);

/* How two tasks that wait only for each other do so. */
enum pair_fault { PAIR_NONE, PAIR_BOTH_SEND, PAIR_BOTH_RECEIVE, PAIR_WRONG_LINK, PAIR_WRONG_TAG };

/* The first `cycle_length` of the tasks each wait for the next, since `time`. */
void word_deadlock(struct buffer *text, const struct run *run, const struct task_ref *refs,
                   size_t count, size_t cycle_length, int64_t time, enum pair_fault fault);

/* Tasks that wait behind another finding; the first of them, it may be, only for the processor. */
void word_starved(struct buffer *text, const struct run *run, const struct task_ref *refs,
                  size_t count, const struct finding *cause, bool wants_processor);

/* A task that waits for one that will never serve it. The partner's node may be NET_NONE. */
void word_dead_end(struct buffer *text, const struct run *run, struct task_ref ref,
                   struct task_ref partner);

/* `ready` is a wait of `neighbour` that would match on another link, or NULL. */
void word_unwired(struct buffer *text, const struct run *run, struct task_ref ref,
                  uint32_t neighbour, const struct run_wait *ready);

void word_reset(struct buffer *text, const struct run *run, uint32_t index, int64_t time);
void word_lost_tick(struct buffer *text, const struct run_node *node);

/* A silent peer has finished with no send to the node on record. For the first, it may be NET_NONE.
 */
void word_left_waiting(struct buffer *text, const struct run *run, struct task_ref ref,
                       struct task_ref partner, uint32_t silent_peer);
void word_silent_peer(struct buffer *text, const struct run *run, uint32_t node, uint32_t peer);

/* Tasks whose waits depend on `unknown`, which may be the first of them. */
void word_unknown(struct buffer *text, const struct run *run, const struct task_ref *refs,
                  size_t count, struct task_ref unknown);

void word_incomplete(struct buffer *text, const struct run *run, const uint32_t *missing,
                     size_t count, bool is_damaged);

#endif
