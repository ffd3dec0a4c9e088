#include "host/view/app/layout.h"

#include "host/view/timeline/panel.h"

/* In order of claiming space and of drawing. */
static const struct panel *const panels[] = {
    &welcome_panel, &comparison_panel, &header_panel, &transport_panel,
    &strip_panel,   &timeline_panel,   &legend_panel, &card_panel,
    &network_panel, &help_panel,       &prompt_panel,
};

static bool is_hidden(struct box box)
{
    return box.width <= 0 || box.height <= 0;
}

static enum layer layer_of(const struct panel *panel)
{
    if (panel->is_overlay)
        return LAYER_OVERLAY;
    const bool is_shared = panel == &comparison_panel || panel == &transport_panel ||
                           panel == &strip_panel || panel == &legend_panel;
    return is_shared ? LAYER_SHARED : LAYER_RUN;
}

struct box screen_half(const struct view *view, struct box screen)
{
    for (size_t i = 0; i < COUNT_OF(panels); i++)
        if (layer_of(panels[i]) == LAYER_SHARED)
            panels[i]->claim(view, &screen);
    return (view->is_on_right ? box_cut_right : box_cut_left)(&screen, screen.width / 2);
}

struct box screen_panel_box(const struct view *view, struct box screen, const struct panel *panel)
{
    const enum layer layer = layer_of(panel);
    if (!view->replay.run && panel != &welcome_panel && panel != &prompt_panel)
        return (struct box){0};
    struct box rest = view->partner && layer == LAYER_RUN ? screen_half(view, screen) : screen;
    for (size_t i = 0; layer != LAYER_OVERLAY && i < COUNT_OF(panels) && panels[i] != panel; i++)
        if (view->partner ? layer_of(panels[i]) == layer : !panels[i]->is_overlay)
            panels[i]->claim(view, &rest);
    return panel->claim(view, &rest);
}

void screen_draw_layer(struct view *view, struct canvas *canvas, enum layer layer)
{
    view->screen = canvas_box(canvas);
    for (size_t i = 0; i < COUNT_OF(panels); i++) {
        if (layer_of(panels[i]) != layer)
            continue;
        const struct box box = screen_panel_box(view, canvas_box(canvas), panels[i]);
        const struct pixel_box clip = canvas_clip(canvas, box);
        if (!is_hidden(box))
            panels[i]->draw(view, canvas, box);
        canvas->clip = clip;
    }
}

void screen_draw(struct view *view, struct canvas *canvas)
{
    canvas_fill(canvas, canvas_box(canvas), view->theme->background);
    view->tooltip.count = 0;
    for (enum layer layer = LAYER_RUN; layer <= LAYER_OVERLAY; layer++)
        screen_draw_layer(view, canvas, layer);
    tooltip_draw(&view->tooltip, canvas, view->theme, view->pointer);
}

static const struct panel *panel_at(const struct view *view, struct box screen, struct point point)
{
    for (size_t i = COUNT_OF(panels); i-- > 0;)
        if (box_holds(screen_panel_box(view, screen, panels[i]), point))
            return panels[i];
    return NULL;
}

void screen_point(struct view *view, struct box screen, struct pointer_event event)
{
    /* A key may have hidden the panel while a button was down. */
    if (view->grabbed && is_hidden(screen_panel_box(view, screen, view->grabbed)))
        view->grabbed = NULL;
    const struct panel *panel = view->grabbed;
    if (!panel && event.action != POINTER_LEAVE)
        panel = panel_at(view, screen, event.at);
    event.moved = (struct point){event.at.x - view->pointer.x, event.at.y - view->pointer.y};
    view->pointer = event.at;
    view->hovered = panel;
    view->hovered_time = RUN_UNKNOWN;
    if (event.action == POINTER_PRESS) {
        view->grabbed = panel;
        view->press = event;
        view->is_dragging = false;
    }
    view->is_dragging |= view->grabbed && point_distance(event.at, view->press.at) >= LEAST_DRAG;
    if (panel && panel->on_pointer)
        panel->on_pointer(view, screen_panel_box(view, screen, panel), event);
    if (event.action == POINTER_RELEASE) {
        view->grabbed = NULL;
        view->is_dragging = false;
    }
}

double screen_fit_scale(double wanted, double width, double height)
{
    return fmin(wanted, fmax(fmin(width / SCREEN_LEAST_WIDTH, height / SCREEN_LEAST_HEIGHT), 1));
}
