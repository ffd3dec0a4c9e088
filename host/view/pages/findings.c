/* The findings page: why the run stopped and where its time went, as a list that scrolls. */
#include "base/units.h"
#include "host/view/draw/paragraph.h"
#include "host/view/pages/findings_text.h"
#include "host/view/pages/pages.h"

#define PADDING 5.0
#define INDENT 16.0
#define LABEL_HEIGHT 17.0
#define BAR_HEIGHT 7.0
#define SCROLLBAR_WIDTH 12.0
#define SCROLL_PER_NOTCH 54.0

static bool has_label(const struct entry *entry)
{
    return entry->kind == ENTRY_CAUSE || entry->kind == ENTRY_EFFECT ||
           entry->kind == ENTRY_WARNING;
}

static struct style style_of(const struct theme *theme, const struct entry *entry)
{
    return STYLE(TEXT_SMALL + 1, entry->kind == ENTRY_REMARK ? theme->muted : theme->text,
                 .is_bold = entry->kind == ENTRY_HEADING);
}

static double indent_of(const struct entry *entry)
{
    return entry->kind == ENTRY_EFFECT ? 2 * INDENT - PADDING : has_label(entry) ? 2 * PADDING : 0;
}

static void lay_out(struct findings_page *page, const struct canvas *canvas, double width)
{
    page->height = 0;
    for (size_t i = 0; i < page->entries.count; i++) {
        struct entry *entry = &page->entries.items[i];
        entry->top = page->height + (i > 0 && entry->kind == ENTRY_HEADING ? 2 * PADDING : 0);
        entry->height = 2 * PADDING + (has_label(entry) ? LABEL_HEIGHT : 0) +
                        (entry->kind == ENTRY_SHARE ? BAR_HEIGHT : 0) +
                        paragraph_height(canvas, width - 2 * PADDING - indent_of(entry),
                                         style_of(page->view->theme, entry), entry->text);
        page->height = entry->top + entry->height;
    }
}

static struct box box_of(const struct findings_page *page, struct box list,
                         const struct entry *entry)
{
    return (struct box){list.x, list.y + entry->top - page->scroll, list.width, entry->height};
}

static const struct entry *entry_at(const struct findings_page *page, struct box list,
                                    struct point at)
{
    for (size_t i = 0; box_holds(list, at) && i < page->entries.count; i++) {
        const struct entry *entry = &page->entries.items[i];
        if (entry->about.count > 0 && box_holds(box_of(page, list, entry), at))
            return entry;
    }
    return NULL;
}

static void draw_entry(const struct theme *theme, struct canvas *canvas, struct box box,
                       const struct entry *entry)
{
    box = box_inset(box, PADDING, PADDING);
    struct box margin = box_cut_left(&box, indent_of(entry));
    if (has_label(entry)) {
        const uint32_t colour = entry->kind == ENTRY_CAUSE    ? theme->halted
                                : entry->kind == ENTRY_EFFECT ? theme->blocked
                                                              : theme->muted;
        struct box line = box_cut_top(&box, LABEL_HEIGHT);
        box_cut_right(&margin, 7);
        canvas_round(canvas, box_cut_right(&margin, 3), 1.5, colour);
        label_flow(canvas, &line, STYLE(TEXT_SMALL + 1, colour, .is_bold = true), 8, entry->label);
        if (entry->time != RUN_UNKNOWN)
            label_draw(canvas, line, STYLE(TEXT_SMALL + 1, theme->muted),
                       phrase("at %s", format_time(entry->time).text).text);
    }
    paragraph_flow(canvas, &box, style_of(theme, entry), entry->text);
    if (entry->kind == ENTRY_SHARE) {
        struct box bar = box_cut_bottom(&box, 3);
        canvas_fill(canvas, bar, theme->grid);
        canvas_fill(canvas, box_cut_left(&bar, bar.width * CLAMP(entry->share, 0, 1)),
                    theme->accent);
    }
}

static void scroll_to(struct findings_page *page, struct box list, double scroll)
{
    page->scroll = CLAMP(scroll, 0, MAX(page->height - list.height, 0));
}

static struct box thumb_of(const struct findings_page *page, struct box bar)
{
    return box_thumb(bar, page->scroll, bar.height, page->height, MIN(24, bar.height / 2));
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct findings_page *page = state;
    struct view *view = page->view;
    findings_text_refresh(page);
    if (page->lacks_memory) {
        paragraph_flow(canvas, &box, STYLE(TEXT_NORMAL, view->theme->muted), "Out of memory.");
        return;
    }
    struct box bar = box_cut_right(&box, SCROLLBAR_WIDTH);
    lay_out(page, canvas, box.width);
    scroll_to(page, box, page->scroll);
    if (page->height > bar.height) {
        const struct box track = box_cut_right(&bar, 5);
        canvas_round(canvas, track, 2.5, view->theme->grid);
        canvas_round(canvas, thumb_of(page, track), 2.5, view->theme->hatch);
    }
    const struct pixel_box clip = canvas_clip(canvas, box);
    const struct entry *hovered =
        view_points_at(view, box) ? entry_at(page, box, view->pointer) : NULL;
    if (hovered) {
        canvas_round(canvas, box_of(page, box, hovered), 6, view->theme->hover);
        view->highlighted = hovered->about;
    }
    for (size_t i = 0; i < page->entries.count; i++) {
        const struct entry *entry = &page->entries.items[i];
        if (entry->top + entry->height > page->scroll && entry->top < page->scroll + box.height)
            draw_entry(view->theme, canvas, box_of(page, box, entry), entry);
    }
    canvas->clip = clip;
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    struct findings_page *page = state;
    struct view *view = page->view;
    const struct box bar = box_cut_right(&box, SCROLLBAR_WIDTH);
    const struct entry *entry = entry_at(page, box, event.at);
    if (event.action == POINTER_WHEEL) {
        scroll_to(page, box, page->scroll - event.wheel.y * SCROLL_PER_NOTCH);
    } else if (view->grabbed && box_holds(bar, view->press.at) && page->height > bar.height) {
        const double thumb = thumb_of(page, bar).height;
        scroll_to(page, box,
                  (event.at.y - bar.y - thumb / 2) / (bar.height - thumb) *
                      (page->height - bar.height));
    } else if (event.action == POINTER_PRESS && entry) {
        view->playback.is_playing = false;
        if (entry->time != RUN_UNKNOWN)
            view_seek(view, entry->time);
        view_select(view, entry->about);
    }
}

static size_t count_causes(const void *state)
{
    const struct findings_page *page = state;
    return page->cause_count;
}

const struct page findings_page = {.name = "Findings",
                                   .tab_width = 112,
                                   .state_size = sizeof(struct findings_page),
                                   .init = findings_text_init,
                                   .free = findings_text_free,
                                   .draw = draw,
                                   .on_pointer = on_pointer,
                                   .count_alerts = count_causes};
