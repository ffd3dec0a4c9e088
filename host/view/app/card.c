#include "host/view/app/card.h"
#include "host/view/pages/pages.h"
#include "host/view/timeline/panel.h"

#include <strings.h>

static const struct page pages[] = {
    [PAGE_GRAPH] = {"Graph", 64, graph_draw, graph_on_pointer},
    [PAGE_FINDINGS] = {"Findings", 112, findings_page_draw, findings_page_on_pointer},
    [PAGE_MATRIX] = {"Matrix", 66, matrix_page_draw, matrix_page_on_pointer},
    [PAGE_HISTOGRAM] = {"Histogram", 98, histogram_page_draw, histogram_page_on_pointer},
};

void card_turn_to(struct view *view, double page)
{
    view->graph.page = (size_t)page;
}

bool card_find_page(const char *name, size_t *page, struct error *error)
{
    for (*page = 0; *page < COUNT_OF(pages); ++*page)
        if (strcasecmp(pages[*page].name, name) == 0)
            return true;
    return fail(error, "--page '%s' is unknown; choose graph, findings, matrix or histogram", name);
}

/* Beside the network or below it, whichever leaves the network larger. */
static struct box claim(const struct view *view, struct box *rest)
{
    if (timeline_displaces_graph(view, *rest))
        return (struct box){0};
    struct box left = *rest, above = *rest;
    struct box beside =
        box_cut_right(&left, MAX(rest->width * 0.42, rest->width - rest->height * 1.3));
    const struct box below = box_cut_bottom(&above, MAX(rest->height * 0.48, 230));
    const struct map *map = &view->replay.map;
    if (beside.width < 300 || map_fit(map, left).pitch < map_fit(map, above).pitch) {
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
        total += pages[i].tab_width;
    const double shrink = MIN(tabs.width / total, 1);
    for (size_t i = 0; i < page; i++)
        box_cut_left(&tabs, pages[i].tab_width * shrink);
    box_cut_bottom(&tabs, 6);
    return box_cut_left(&tabs, pages[page].tab_width * shrink);
}

static void draw_tab(const struct view *view, struct canvas *canvas, struct box tab, size_t page)
{
    const struct theme *theme = view->theme;
    const bool is_shown = page == view->graph.page;
    const struct style style =
        STYLE(TEXT_NORMAL, is_shown ? theme->text : theme->muted, .align = ALIGN_CENTRE);
    const size_t count = page == PAGE_FINDINGS ? view->replay.pages.findings.cause_count : 0;
    canvas_fill(canvas, box_cut_bottom(&tab, 2), is_shown ? theme->accent : theme->border);
    if (count > 0) {
        const struct style bold =
            STYLE(TEXT_SMALL, theme->ink_on_dark, .align = ALIGN_CENTRE, .is_bold = true);
        const struct phrase number = count > 99 ? phrase("99+") : phrase("%zu", count);
        const double width = label_width(canvas, bold, number.text) + 8;
        tab = box_around(box_centre(tab), label_width(canvas, style, pages[page].name) + 4 + width,
                         tab.height);
        const struct box badge = box_inset(box_cut_right(&tab, width), 0, 3);
        canvas_round(canvas, badge, 7, theme->halted);
        label_draw(canvas, badge, bold, number.text);
    }
    label_draw(canvas, tab, style, pages[page].name);
}

static void draw(struct view *view, struct canvas *canvas, struct box box)
{
    canvas_round(canvas, box, 10, view->theme->card);
    const struct box tabs = cut_tabs(&box);
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        draw_tab(view, canvas, tab_box(tabs, i), i);
    pages[view->graph.page].draw(view, canvas, box);
}

static void on_pointer(struct view *view, struct box box, struct pointer_event event)
{
    const struct box tabs = cut_tabs(&box);
    for (size_t i = 0; event.action == POINTER_PRESS && i < COUNT_OF(pages); i++)
        if (box_holds(tab_box(tabs, i), event.at))
            view->graph.page = i;
    pages[view->graph.page].on_pointer(view, box, event);
}

const struct panel card_panel = {.claim = claim, .draw = draw, .on_pointer = on_pointer};
