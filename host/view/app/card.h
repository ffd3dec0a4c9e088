/* The card beside the network: a row of tabs, and the page that is chosen. */
#ifndef HOST_VIEW_APP_CARD_H
#define HOST_VIEW_APP_CARD_H

#include "host/view/network/map.h"
#include "host/view/timeline/timeline.h"

enum { CARD_MOST_PAGES = 9 }; /* each has a digit as its key */

struct card {
    struct view *view;
    const struct map *map; /* the card's box depends on this and the timeline */
    const struct timeline *timeline;
    void *states[CARD_MOST_PAGES]; /* by page */
};

extern const struct panel card_panel;
extern const struct binding card_keys[];

/* Set the first three fields before. Call card_free() whatever the result. */
bool card_init(struct card *card, struct error *error);
void card_free(struct card *card);

void *card_state(const struct card *card, const struct page *page);

/* The first page that has alerts, or NULL. */
const struct page *card_alerting_page(const struct card *card);

/* By its name, in any letter case. */
bool card_find_page(const char *name, const struct page **page, struct error *error);

/* What the page gets of the card's box. */
struct box card_page_box(struct box card);

#endif
