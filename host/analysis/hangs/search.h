/* The search for findings, for the files of this folder only. Each cause is released in the wait
 * graph, as if it went on, and the tasks that this releases were starved by it. */
#ifndef HOST_ANALYSIS_HANGS_SEARCH_H
#define HOST_ANALYSIS_HANGS_SEARCH_H

#include "host/analysis/findings/findings.h"
#include "host/analysis/hangs/wait_graph.h"

struct search {
    const struct trace *trace;
    const struct run *run;
    struct findings *findings;
    struct wait_graph graph;
    struct buffer text;    /* of the next finding */
    struct task_ref *refs; /* room for every task */
};

/* The tasks of those vertices, until the next call. */
const struct task_ref *search_refs(struct search *search, const uint32_t *vertices, size_t count);

int64_t search_last_to_stop(const struct search *search, const uint32_t *vertices, size_t count);

/* Releases all that can now go on, and counts the tasks in the released list from `first` on. */
size_t search_spread_from(struct search *search, size_t first);

/* Adds a finding with the text so far. */
void search_add(struct search *search, enum finding_id id, const uint32_t *vertices, size_t count,
                int64_t time);

/* The same for a cause, and then another for the tasks behind it. */
void search_add_cause(struct search *search, enum finding_id id, const uint32_t *vertices,
                      size_t count, int64_t time);

#endif
