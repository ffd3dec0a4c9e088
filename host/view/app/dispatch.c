#include "host/view/app/dispatch.h"

#include "host/view/app/keys.h"
#include "host/view/app/layout.h"

#include <string.h>

/* The panels that two runs share are drawn from the longer one. */
static struct view *leader(struct desk *desk)
{
    if (desk->count < DESK_MOST_RUNS)
        return desk_view(desk);
    struct view *left = &desk->runs[0]->view, *right = &desk->runs[1]->view;
    return right->replay.run->duration > left->replay.run->duration ? right : left;
}

static void draw_pair(struct desk *desk, struct canvas *canvas)
{
    const struct box left = screen_half(&desk->runs[0]->view, canvas_box(canvas));
    const struct box active = box_inset(screen_half(desk_view(desk), canvas_box(canvas)), 16, 0);
    canvas_fill(canvas, canvas_box(canvas), desk->theme.background);
    for (size_t i = 0; i < desk->count; i++) {
        desk->runs[i]->view.tooltip.count = 0;
        screen_draw_layer(&desk->runs[i]->view, canvas, LAYER_RUN);
    }
    canvas_fill(canvas, (struct box){left.x + left.width, left.y, 1, left.height},
                desk->theme.border);
    canvas_fill(canvas, (struct box){active.x, active.y, active.width, 2}, desk->theme.accent);
    screen_draw_layer(leader(desk), canvas, LAYER_SHARED);
    screen_draw_layer(desk_view(desk), canvas, LAYER_OVERLAY);
    for (size_t i = 0; i < desk->count; i++) {
        const struct view *view = &desk->runs[i]->view;
        tooltip_draw(&view->tooltip, canvas, view->theme, view->pointer);
    }
}

void desk_draw(struct desk *desk, struct canvas *canvas)
{
    if (desk->count == DESK_MOST_RUNS)
        draw_pair(desk, canvas);
    else if (desk->count == 0 && desk->loading.path)
        canvas_fill(canvas, canvas_box(canvas), desk->theme.background);
    else
        screen_draw(desk_view(desk), canvas);
    notice_draw(&desk->notice, canvas, &desk->theme);
    if (desk->loading.path)
        loading_draw(&desk->loading, canvas, &desk->theme);
}

/* Pointing at a run's half makes it the active one. */
static struct view *aim(struct desk *desk, struct box screen, struct point at)
{
    struct view *active = desk_view(desk);
    if (!active->partner || active->grabbed || active->prompt.question || active->shows_help)
        return active;
    if (active->partner->grabbed)
        return &desk->runs[1 - desk->active]->view;
    for (size_t i = 0; i < desk->count; i++) {
        if (box_holds(screen_half(&desk->runs[i]->view, screen), at)) {
            desk->active = i;
            return desk_view(desk);
        }
    }
    return leader(desk);
}

void desk_point(struct desk *desk, struct box screen, struct pointer_event event)
{
    const bool is_leaving = event.action == POINTER_LEAVE;
    struct view *view = is_leaving ? desk_view(desk) : aim(desk, screen, event.at);
    if (is_leaving && (view->grabbed || (view->partner && view->partner->grabbed)))
        return;
    if (event.action == POINTER_PRESS)
        desk->notice.kind = NOTICE_NONE;
    if (view->partner)
        screen_point(&desk->runs[!view->is_on_right]->view, screen,
                     (struct pointer_event){POINTER_LEAVE, .at = {-1, -1}});
    screen_point(view, screen, event);
    desk_settle(desk, view);
}

static bool can_take(const struct view *view, const char *key)
{
    static const char *const needing_no_run[] = {"Ctrl+O", "Ctrl+Shift+O", "Ctrl+Q", "Ctrl+T",
                                                 "Ctrl+-", "Ctrl++",       "Ctrl+=", "F11"};
    for (size_t i = 0; i < COUNT_OF(needing_no_run); i++)
        if (strcmp(key, needing_no_run[i]) == 0)
            return true;
    return view->replay.run || view->prompt.question;
}

void desk_press(struct desk *desk, const char *key)
{
    struct view *view = desk_view(desk);
    const bool only_dismisses = desk->notice.kind == NOTICE_TROUBLE && strcmp(key, "Escape") == 0;
    desk->notice.kind = NOTICE_NONE;
    if (!only_dismisses && can_take(view, key))
        keys_press(view, key);
    desk_settle(desk, view);
}

void desk_type(struct desk *desk, const char *text)
{
    struct view *view = desk_view(desk);
    desk->notice.kind = NOTICE_NONE;
    if (can_take(view, text))
        keys_type(view, text);
    desk_settle(desk, view);
}

void desk_paste(struct desk *desk, const char *text)
{
    if (desk_view(desk)->prompt.question)
        desk_type(desk, phrase("%.*s", (int)strcspn(text, "\r\n"), text).text);
}
