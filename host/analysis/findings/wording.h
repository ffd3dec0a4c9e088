/* The words for how nodes ended, and for the findings on that. Each function appends to `text`. */
#ifndef HOST_ANALYSIS_FINDINGS_WORDING_H
#define HOST_ANALYSIS_FINDINGS_WORDING_H

#include "host/analysis/findings/findings.h"
#include "host/trace/model/run.h"

enum { WORD_MOST_NAMES = 4 };

/* "a, b and c", or "a, b and 7 more" if there are more than `most`. */
void word_names(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                size_t most);

/* "1 node halted, 2 finished" */
void word_statuses(struct buffer *text, const struct run *run);

/* "and 3 more notes; --all lists them" */
void word_left_out(struct buffer *text, size_t count, const char *thing);

/* "w[1] waits to send to w[2] on link 1 at ring.c:12", "w[2] halted after 3 ms at ring.c:9: ..." */
void word_ending(struct buffer *text, const struct run *run, uint32_t node);

/* How two nodes that wait only for each other do so. */
enum pair_fault { PAIR_NONE, PAIR_BOTH_SEND, PAIR_BOTH_RECEIVE, PAIR_WRONG_LINK, PAIR_WRONG_TAG };

/* The first `cycle_length` of the nodes each wait for the next, since `time`. */
void word_deadlock(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                   size_t cycle_length, int64_t time, enum pair_fault fault);

/* Nodes that wait behind another finding. */
void word_starved(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                  const struct finding *cause);

/* A node that waits for one that will never serve it. */
void word_dead_end(struct buffer *text, const struct run *run, uint32_t node);

/* `ready` is a wait of `neighbour` that would match on another link, or NULL. */
void word_unwired(struct buffer *text, const struct run *run, uint32_t node, uint32_t neighbour,
                  const struct run_wait *ready);

void word_spinning(struct buffer *text, const struct run_node *node, int64_t start, int64_t length,
                   int64_t longest_before);
void word_reset(struct buffer *text, const struct run_node *node, int64_t time);
void word_lost_tick(struct buffer *text, const struct run_node *node);

/* A silent peer has finished with no send to the node on record. For the first, it may be NET_NONE.
 */
void word_left_waiting(struct buffer *text, const struct run *run, uint32_t node,
                       uint32_t silent_peer);
void word_silent_peer(struct buffer *text, const struct run *run, uint32_t node, uint32_t peer);

/* Nodes whose waits depend on `unknown`, which may be the first of them. */
void word_unknown(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                  uint32_t unknown);

void word_incomplete(struct buffer *text, const struct run *run, const uint32_t *missing,
                     size_t count, bool is_damaged);

#endif
