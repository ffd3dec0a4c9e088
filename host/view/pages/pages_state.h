/* What the card's pages remember: of the user's choices, and of one run. */
#ifndef HOST_VIEW_PAGES_PAGES_STATE_H
#define HOST_VIEW_PAGES_PAGES_STATE_H

#include "host/analysis/diagnosis.h"
#include "host/analysis/messages/matrix.h"
#include "host/analysis/time/histogram.h"
#include "host/view/draw/axis.h"
#include "host/view/job.h"

enum page_number { PAGE_GRAPH, PAGE_FINDINGS, PAGE_MATRIX, PAGE_HISTOGRAM };

/* Starts as zeros. */
struct page_choices {
    const struct rules *rules; /* not owned; may be NULL */
    bool counts_messages;      /* the matrix; otherwise bytes */
    bool counts_time;          /* the histogram; otherwise stretches */
    bool only_selected;
    struct filter filter; /* only its tag and sizes */
};

/* What a page counts, in a form that can be compared. */
struct scope {
    struct filter filter;
    uint64_t selection_hash;
    bool needs_messages;
};

/* All that a page's job may read, since the view goes on changing. */
struct counting {
    struct job job;
    struct pages *pages;
    const struct trace *trace;
    const struct messages *messages; /* NULL if they are unread, or memory ran out */
    const struct rules *rules;
    struct filter filter;
    bool *nodes; /* the filter's */
};

/* Keeps a page from counting again while its scope still changes. */
struct query {
    struct scope counted, wanted;
    bool has_counted, has_wanted;
    int64_t wanted_since; /* by the host's clock */
    struct counting counting;
};

struct node_list {
    const uint32_t *nodes;
    size_t count;
};

enum entry_kind {
    ENTRY_HEADING,
    ENTRY_REMARK,
    ENTRY_CAUSE,
    ENTRY_EFFECT,
    ENTRY_WARNING,
    ENTRY_SHARE
};

/* A paragraph of the findings. */
struct entry {
    enum entry_kind kind;
    char *text;
    const char *label; /* the kind of a cause, an effect or a doubt */
    double share;      /* for a bar */
    struct node_list about;
    int64_t time;       /* or RUN_UNKNOWN */
    double top, height; /* in the list, as last drawn */
};

enum { FINDINGS_MOST_BLAMED = 3 };

struct findings_page {
    struct findings stalls;
    size_t cause_count; /* 0 unless the run stopped badly */
    struct query query;
    struct diagnosis diagnosis;
    size_t unmatched_count; /* the first of its problems; the rest are the rules' */
    bool is_diagnosed, has_applied_rules;
    struct error error; /* if either is false */
    bool is_worded;     /* the entries tell of the diagnosis */
    uint32_t blamed[FINDINGS_MOST_BLAMED];
    ARRAY(struct entry) entries;
    bool lacks_memory;
    double scroll, height;
};

struct matrix_bin {
    double messages, bytes, received;
    size_t pairs;
};

struct matrix_page {
    struct query query;
    struct matrix matrix;
    bool lacks_memory;
    ARRAY(uint32_t) axis; /* the nodes along either side */
    uint32_t *axis_index; /* on the axis, by node */

    struct matrix_bin *bins; /* row by row; NULL until drawn */
    size_t side, nodes_per_bin;
    struct matrix_bin most;
    struct box plot; /* as last drawn */
    uint32_t pair[2];
};

struct histogram_page {
    struct query query;
    struct histogram histogram;
};

struct pages {
    struct findings_page findings;
    struct matrix_page matrix;
    struct histogram_page histogram;
    struct node_list highlighted; /* in the network, while the pointer is over the card */
};

/* Finds only why the run stopped; the rest waits until it is shown. Call pages_free() whatever
 * the result. */
bool pages_init(struct pages *pages, const struct trace *trace, struct error *error);
void pages_free(struct pages *pages);

void findings_page_clear_entries(struct findings_page *page);
void matrix_page_clear(struct matrix_page *page);

#endif
