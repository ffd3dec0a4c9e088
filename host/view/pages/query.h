/* Which part of the run a page counts, and the background job that counts it. */
#ifndef HOST_VIEW_PAGES_QUERY_H
#define HOST_VIEW_PAGES_QUERY_H

#include "host/view/widgets/panel.h"

#define QUERY_WAIT_TEXT "Working it out\u2026"
#define QUERY_ENDED_TEXT "This run had ended by then."

/* What a page counts, in a form that can be compared. */
struct scope {
    struct filter filter;
    uint64_t selection_hash;
};

/* It starts as zeros. */
struct query {
    struct scope counted, wanted;
    int64_t wanted_since; /* by the host's clock; 0 while nothing is wanted */
    struct job job;

    /* Copies for the job to read, since the view goes on changing. */
    const struct rules *rules;
    struct filter filter;
    bool *nodes; /* the filter's */
};

/* The marked range, or else `otherwise`, cut to the run. */
struct scope scope_of_time(const struct view *view, struct range otherwise);

/* The marked or the shown range, and the selection if only that is counted. */
struct scope scope_of_nodes(const struct view *view);

/* "the whole run", or "2 ms to 3 ms (marked)". */
struct phrase scope_time_text(const struct view *view, const struct filter *filter);

/* True if the page should call query_run() now. A gradual view waits until the scope is steady. */
bool query_is_due(struct query *query, struct view *view, struct scope scope);
void query_run(struct query *query, struct view *view, void (*count)(void *page), void *page);

/* Until then, the page must leave alone what `count` writes. */
bool query_is_done(const struct query *query);
void query_free(struct query *query);

/* Cuts a line or two off `rest`, which name the time and every filter in force. */
void query_draw_scope(const struct query *query, const struct view *view, struct canvas *canvas,
                      struct box *rest);

/* Says why there is nothing to draw. */
void query_draw_placeholder(const struct view *view, struct canvas *canvas, struct box box,
                            const char *text);

#endif
