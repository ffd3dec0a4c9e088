/* What the pages share: which part of the run they count, and when. */
#ifndef HOST_VIEW_PAGES_SCOPE_H
#define HOST_VIEW_PAGES_SCOPE_H

#include "host/view/widgets/panel.h"

#define SCOPE_WAIT_TEXT "Working it out\u2026"
#define SCOPE_ENDED_TEXT "This run had ended by then."

/* The marked range, or else `otherwise`, cut to the run. */
struct scope scope_of_time(const struct view *view, struct range otherwise);

/* The marked or the shown range, and the selection if the user keeps to it. */
struct scope scope_of_nodes(const struct view *view);

/* True if the page should count `query->counted` now. A window first lets the scope settle. */
bool scope_is_due(struct view *view, struct query *query, struct scope scope);

/* Has that done by `count`, whose context is a struct counting. A window draws on meanwhile. */
void scope_count(struct view *view, struct query *query, void (*count)(void *counting));

/* Until then, the page must leave alone what `count` writes. */
bool scope_is_counted(const struct query *query);

/* "the whole run", or "2 ms to 3 ms (marked)". */
struct phrase scope_time_text(const struct view *view, const struct filter *filter);

/* Cuts a line or two off `rest`, which name the time and every filter in force. */
void scope_draw(const struct view *view, struct canvas *canvas, struct box *rest,
                const struct filter *filter);

bool page_is_pointed_at(const struct view *view, struct box box);
bool page_keeps_to_selection(const struct view *view);

/* Says why there is nothing to draw. */
void page_draw_placeholder(const struct view *view, struct canvas *canvas, struct box box,
                           const char *text);

/* Selects these nodes alone, and brings them into sight. */
void page_select(struct view *view, struct node_list list);

#endif
