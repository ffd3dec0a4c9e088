/* How nodes ended, in words. Each function appends to `text`. */
#ifndef HOST_ANALYSIS_FINDINGS_WORDING_H
#define HOST_ANALYSIS_FINDINGS_WORDING_H

#include "base/buffer.h"
#include "host/trace/model/run.h"

/* "w[1] waits to send to w[2] on link 1 at ring.c:12", "w[2] halted after 3 ms at ring.c:9: ..." */
void word_ending(struct buffer *text, const struct run *run, uint32_t node);

/* "a, b and c", or "a, b and 7 more" if there are more than `most`. */
void word_names(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                size_t most);

/* Nodes that each wait for the next, and the time that the cycle closed. `remark` is NULL, or says
 * what is amiss between two nodes: "both sending". */
void word_cycle(struct buffer *text, const struct run *run, const uint32_t *nodes, size_t count,
                int64_t time, const char *remark);

#endif
