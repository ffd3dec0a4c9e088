/* A task or an interrupt that seems to keep a node's processor for good, and those that it starves.
 */
#ifndef HOST_ANALYSIS_HANGS_HOGS_H
#define HOST_ANALYSIS_HANGS_HOGS_H

#include "host/analysis/hangs/history.h"

enum hog_kind {
    HOG_NONE,
    HOG_SPINS,
    HOG_MASKS, /* the tick has stopped while it runs */
    HOG_STORM, /* an interrupt that takes most of the time, and comes again and again */
};

struct hog {
    enum hog_kind kind;
    struct task_ref ref;
    struct last_stretch stretch;
    double share; /* of a storm, since it began */
};

/* Of a node that has tasks. */
struct hog hog_find(const struct trace *trace, uint32_t node);

/* The same hog if its stretch is suspect, and else none. */
struct hog hog_if_suspect(const struct run *run, struct hog hog);

/* Whether that task of the same node should have run by now. */
bool hog_starves(const struct run *run, const struct hog *hog, uint32_t task);

#endif
