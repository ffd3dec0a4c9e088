/* The card beside the network shows one page at a time. To add one, give it a row in card.c. */
#ifndef HOST_VIEW_APP_CARD_H
#define HOST_VIEW_APP_CARD_H

#include "host/view/widgets/panel.h"

struct page {
    const char *name;
    double tab_width; /* where there is room */
    void (*draw)(struct view *view, struct canvas *canvas, struct box box);
    void (*on_pointer)(struct view *view, struct box box, struct pointer_event event);
};

/* An `act` of keys.h, for an enum page_number. */
void card_turn_to(struct view *view, double page);

/* By its name, in any letter case. */
bool card_find_page(const char *name, size_t *page, struct error *error);

/* What the page gets of the card's box. */
struct box card_page_box(struct box card);

struct graph_parts {
    struct box title, buttons, summary, source, reason, legend, levels, plot, counts, ruler, key;
};

struct graph_parts graph_parts_of(struct view *view, struct box page);
void graph_draw(struct view *view, struct canvas *canvas, struct box page);
void graph_on_pointer(struct view *view, struct box page, struct pointer_event event);

#endif
