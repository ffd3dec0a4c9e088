#include "host/view/app/layout.h"

#include "host/view/app/keys.h"
#include "host/view/app/panels.h"
#include "host/view/timeline/scene.h"
#include "host/view/widgets/prompt.h"

/* A press that moves less than this is a click. */
#define LEAST_DRAG 4.0

/* In order of claiming space and of drawing. */
static const struct {
    const struct panel *panel;
    enum owner owner;
} panels[] = {
    {&welcome_panel, OWNER_VIEW},    {&comparison_panel, OWNER_VIEW},
    {&header_panel, OWNER_VIEW},     {&transport_panel, OWNER_VIEW},
    {&strip_panel, OWNER_GRAPH},     {&timeline_panel, OWNER_TIMELINE},
    {&legend_panel, OWNER_SCREEN},   {&card_panel, OWNER_CARD},
    {&network_panel, OWNER_NETWORK}, {&help_panel, OWNER_SCREEN},
    {&prompt_panel, OWNER_VIEW},
};

static void *state_of(struct screen *screen, const struct panel *panel)
{
    for (size_t i = 0; i < COUNT_OF(panels); i++)
        if (panels[i].panel == panel)
            return screen_state(screen, panels[i].owner);
    return NULL;
}

static struct box claim(struct screen *screen, const struct panel *panel, struct box *rest)
{
    return panel->claim(state_of(screen, panel), rest);
}

static bool is_hidden(struct box box)
{
    return box.width <= 0 || box.height <= 0;
}

struct box layout_half(struct screen *screen, struct box all)
{
    for (size_t i = 0; i < COUNT_OF(panels); i++)
        if (panels[i].panel->layer == LAYER_SHARED)
            claim(screen, panels[i].panel, &all);
    return (screen->view.is_on_right ? box_cut_right : box_cut_left)(&all, all.width / 2);
}

struct box layout_box(struct screen *screen, struct box all, const struct panel *panel)
{
    const struct view *view = &screen->view;
    if (!view->run && panel != &welcome_panel && panel != &prompt_panel)
        return (struct box){0};
    struct box rest = view->partner && panel->layer == LAYER_RUN ? layout_half(screen, all) : all;
    for (size_t i = 0; panel->layer != LAYER_OVERLAY && panels[i].panel != panel; i++)
        if (!view->partner || panels[i].panel->layer == panel->layer)
            claim(screen, panels[i].panel, &rest);
    return claim(screen, panel, &rest);
}

void layout_align(struct screen *screen, struct box all)
{
    if (!screen->view.run)
        return;
    const struct box box = layout_box(screen, all, &timeline_panel);
    screen->timeline.has_right_margin = *screen->graph->counter.text;
    screen->graph->time_axis =
        box.height > 0 ? scene_plot_box(&screen->timeline, box) : (struct box){0};
}

static void draw_layer(struct screen *screen, struct canvas *canvas, enum layer layer)
{
    for (size_t i = 0; i < COUNT_OF(panels); i++) {
        const struct panel *panel = panels[i].panel;
        const struct box box = layout_box(screen, canvas_box(canvas), panel);
        if (panel->layer != layer || is_hidden(box))
            continue;
        const struct pixel_box clip = canvas_clip(canvas, box);
        screen->view.drawing = panel;
        panel->draw(state_of(screen, panel), canvas, box);
        canvas->clip = clip;
    }
}

struct screen *layout_longer_run(struct screen *screen)
{
    if (!screen->partner)
        return screen;
    const int64_t lead = screen->view.run->duration - screen->partner->view.run->duration;
    return lead > 0 || (lead == 0 && !screen->view.is_on_right) ? screen : screen->partner;
}

void layout_draw(struct screen *active, struct canvas *canvas)
{
    struct screen *const screens[] = {active, active->partner, NULL};
    const struct theme *theme = active->view.theme;
    const struct box all = canvas_box(canvas);
    canvas_fill(canvas, all, theme->background);
    for (size_t i = 0; screens[i]; i++) {
        screens[i]->view.tooltip.count = screens[i]->view.highlighted.count = 0;
        layout_align(screens[i], all);
        draw_layer(screens[i], canvas, LAYER_RUN);
    }
    if (active->partner) {
        struct box half = box_inset(layout_half(active, all), PANEL_MARGIN, 0);
        canvas_fill(canvas, (struct box){all.width / 2, half.y, 1, half.height}, theme->border);
        canvas_fill(canvas, box_cut_top(&half, 2), theme->accent);
    }
    draw_layer(layout_longer_run(active), canvas, LAYER_SHARED);
    draw_layer(active, canvas, LAYER_OVERLAY);
    for (size_t i = 0; screens[i]; i++)
        tooltip_draw(&screens[i]->view.tooltip, canvas, theme, screens[i]->view.pointer);
}

static const struct panel *panel_at(struct screen *screen, struct box all, struct point point)
{
    for (size_t i = COUNT_OF(panels); i-- > 0;)
        if (box_holds(layout_box(screen, all, panels[i].panel), point))
            return panels[i].panel;
    return NULL;
}

void layout_point(struct screen *screen, struct box all, struct pointer_event event)
{
    struct view *view = &screen->view;
    layout_align(screen, all);
    /* A key may have hidden the panel while a button was down. */
    if (view->grabbed && is_hidden(layout_box(screen, all, view->grabbed)))
        view->grabbed = NULL;
    const struct panel *panel = view->grabbed;
    if (!panel && event.action != POINTER_LEAVE)
        panel = panel_at(screen, all, event.at);
    event.moved = (struct point){event.at.x - view->pointer.x, event.at.y - view->pointer.y};
    view->pointer = event.at;
    view->hovered = panel;
    view->hovered_time = RUN_UNKNOWN;
    view->clicked_key = NULL;
    if (event.action == POINTER_PRESS) {
        view->grabbed = panel;
        view->press = event;
        view->is_dragging = false;
    }
    view->is_dragging |= view->grabbed && point_distance(event.at, view->press.at) >= LEAST_DRAG;
    if (panel && panel->on_pointer)
        panel->on_pointer(state_of(screen, panel), layout_box(screen, all, panel), event);
    if (view->clicked_key)
        keys_press(screen, view->clicked_key);
    if (event.action == POINTER_RELEASE) {
        view->grabbed = NULL;
        view->is_dragging = false;
    }
}

double layout_fit_scale(double wanted, double width, double height)
{
    return fmin(wanted, fmax(fmin(width / LAYOUT_LEAST_WIDTH, height / LAYOUT_LEAST_HEIGHT), 1));
}
