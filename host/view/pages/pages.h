/* The card's pages of findings, the matrix and the histogram. Each is a row in card.c. */
#ifndef HOST_VIEW_PAGES_PAGES_H
#define HOST_VIEW_PAGES_PAGES_H

#include "host/view/widgets/panel.h"

void findings_page_draw(struct view *view, struct canvas *canvas, struct box box);
void findings_page_on_pointer(struct view *view, struct box box, struct pointer_event event);

void matrix_page_draw(struct view *view, struct canvas *canvas, struct box box);
void matrix_page_on_pointer(struct view *view, struct box box, struct pointer_event event);

void histogram_page_draw(struct view *view, struct canvas *canvas, struct box box);
void histogram_page_on_pointer(struct view *view, struct box box, struct pointer_event event);

/* Each is an `act` of keys.h. */
void pages_switch_measure(struct view *view, double unused);
void pages_toggle_selected(struct view *view, double unused);
void pages_ask_for_tag(struct view *view, double unused);
void pages_ask_for_sizes(struct view *view, double unused);
void pages_clear_filters(struct view *view, double unused);

#endif
