#include "host/view/app/card.h"

#include "host/view/graph/graph.h"
#include "host/view/pages/pages.h"

#include <stdlib.h>
#include <strings.h>

static const struct page *const pages[] = {&graph_page, &findings_page, &matrix_page,
                                           &histogram_page};

_Static_assert(COUNT_OF(pages) <= CARD_MOST_PAGES, "the card has no room for so many pages");

static void turn_to(struct key_press press)
{
    press.view->page = pages[(size_t)press.amount];
}

/* The amount is an index into `pages`. */
const struct binding card_keys[] = {
    {"", .help = "Pages"},   {"1", turn_to, 0, "Graph, findings, matrix, histogram"},
    {"2", turn_to, 1, NULL}, {"3", turn_to, 2, NULL},
    {"4", turn_to, 3, NULL}, {0},
};

bool card_init(struct card *card, struct error *error)
{
    card->view->page = pages[0];
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        card->states[i] = calloc(1, pages[i]->state_size);
        if (!card->states[i])
            return fail_memory(error);
        *(struct view **)card->states[i] = card->view;
        if (pages[i]->init && !pages[i]->init(card->states[i], error))
            return false;
    }
    return true;
}

void card_free(struct card *card)
{
    for (size_t i = 0; i < COUNT_OF(pages) && card->states[i]; i++) {
        pages[i]->free(card->states[i]);
        free(card->states[i]);
    }
}

void *card_state(const struct card *card, const struct page *page)
{
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (pages[i] == page)
            return card->states[i];
    return NULL;
}

static size_t count_alerts(const struct card *card, size_t page)
{
    return pages[page]->count_alerts ? pages[page]->count_alerts(card->states[page]) : 0;
}

const struct page *card_alerting_page(const struct card *card)
{
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (count_alerts(card, i) > 0)
            return pages[i];
    return NULL;
}

bool card_find_page(const char *name, const struct page **page, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        *page = pages[i];
        if (strcasecmp(pages[i]->name, name) == 0)
            return true;
    }
    return fail(error, "--page '%s' is unknown; choose graph, findings, matrix or histogram", name);
}

/* Beside the network or below it, whichever leaves the network larger. */
static struct box claim(void *state, struct box *rest)
{
    const struct card *card = state;
    if (timeline_displaces_card(card->timeline, *rest))
        return (struct box){0};
    struct box left = *rest, above = *rest;
    struct box beside =
        box_cut_right(&left, MAX(rest->width * 0.42, rest->width - rest->height * 1.3));
    const struct box below = box_cut_bottom(&above, MAX(rest->height * 0.48, 230));
    const struct map *map = card->map;
    if (beside.width < 300 ||
        map_fit_pitch(map, map->bounds, left) < map_fit_pitch(map, map->bounds, above)) {
        *rest = above;
        return box_inset(below, PANEL_MARGIN, 2);
    }
    *rest = left;
    box_cut_right(&beside, PANEL_MARGIN);
    return box_inset(beside, 0, 2);
}

static struct box cut_tabs(struct box *card)
{
    *card = box_inset(*card, 14, 10);
    return box_cut_top(card, 30);
}

struct box card_page_box(struct box card)
{
    cut_tabs(&card);
    return card;
}

static struct box tab_box(struct box tabs, size_t page)
{
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        total += pages[i]->tab_width;
    const double shrink = MIN(tabs.width / total, 1);
    for (size_t i = 0; i < page; i++)
        box_cut_left(&tabs, pages[i]->tab_width * shrink);
    box_cut_bottom(&tabs, 6);
    return box_cut_left(&tabs, pages[page]->tab_width * shrink);
}

static void draw_tab(const struct card *card, struct canvas *canvas, struct box tab, size_t page)
{
    const struct theme *theme = card->view->theme;
    const bool is_shown = pages[page] == card->view->page;
    const struct style style =
        STYLE(TEXT_NORMAL, is_shown ? theme->text : theme->muted, .align = ALIGN_CENTRE);
    const size_t count = count_alerts(card, page);
    canvas_fill(canvas, box_cut_bottom(&tab, 2), is_shown ? theme->accent : theme->border);
    if (count > 0) {
        const struct style bold =
            STYLE(TEXT_SMALL, theme->ink_on_dark, .align = ALIGN_CENTRE, .is_bold = true);
        const struct phrase number = count > 99 ? phrase("99+") : phrase("%zu", count);
        const double width = label_width(canvas, bold, number.text) + 8;
        tab = box_around(box_centre(tab), label_width(canvas, style, pages[page]->name) + 4 + width,
                         tab.height);
        const struct box badge = box_inset(box_cut_right(&tab, width), 0, 3);
        canvas_round(canvas, badge, 7, theme->halted);
        label_draw(canvas, badge, bold, number.text);
    }
    label_draw(canvas, tab, style, pages[page]->name);
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    const struct card *card = state;
    const struct view *view = card->view;
    canvas_round(canvas, box, 10, view->theme->card);
    const struct box tabs = cut_tabs(&box);
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        draw_tab(card, canvas, tab_box(tabs, i), i);
    view->page->draw(card_state(card, view->page), canvas, box);
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    const struct card *card = state;
    struct view *view = card->view;
    const struct box tabs = cut_tabs(&box);
    for (size_t i = 0; event.action == POINTER_PRESS && i < COUNT_OF(pages); i++)
        if (box_holds(tab_box(tabs, i), event.at))
            view->page = pages[i];
    view->page->on_pointer(card_state(card, view->page), box, event);
}

const struct panel card_panel = {.claim = claim, .draw = draw, .on_pointer = on_pointer};
