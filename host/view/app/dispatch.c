#include "host/view/app/dispatch.h"

#include "host/view/app/keys.h"
#include "host/view/app/layout.h"

#include <string.h>

/* The panels that two runs share are drawn from the longer one. */
static struct view *longer_run(struct app *app)
{
    if (app->count < APP_MOST_RUNS)
        return app_view(app);
    struct view *left = &app->runs[0]->view, *right = &app->runs[1]->view;
    return right->replay.run->duration > left->replay.run->duration ? right : left;
}

static void draw_pair(struct app *app, struct canvas *canvas)
{
    const struct box left = screen_half(&app->runs[0]->view, canvas_box(canvas));
    const struct box active = box_inset(screen_half(app_view(app), canvas_box(canvas)), 16, 0);
    canvas_fill(canvas, canvas_box(canvas), app->theme.background);
    for (size_t i = 0; i < app->count; i++) {
        app->runs[i]->view.tooltip.count = 0;
        screen_draw_layer(&app->runs[i]->view, canvas, LAYER_RUN);
    }
    canvas_fill(canvas, (struct box){left.x + left.width, left.y, 1, left.height},
                app->theme.border);
    canvas_fill(canvas, (struct box){active.x, active.y, active.width, 2}, app->theme.accent);
    screen_draw_layer(longer_run(app), canvas, LAYER_SHARED);
    screen_draw_layer(app_view(app), canvas, LAYER_OVERLAY);
    for (size_t i = 0; i < app->count; i++) {
        const struct view *view = &app->runs[i]->view;
        tooltip_draw(&view->tooltip, canvas, view->theme, view->pointer);
    }
}

void app_draw(struct app *app, struct canvas *canvas)
{
    if (app->count == APP_MOST_RUNS)
        draw_pair(app, canvas);
    else if (app->count == 0 && app->loading.path)
        canvas_fill(canvas, canvas_box(canvas), app->theme.background);
    else
        screen_draw(app_view(app), canvas);
    notice_draw(&app->notice, canvas, &app->theme);
    if (app->loading.path)
        loading_draw(&app->loading, canvas, &app->theme);
}

/* Pointing at a run's half makes it the active one. */
static struct view *view_under(struct app *app, struct box screen, struct point at)
{
    struct view *active = app_view(app);
    if (!active->partner || active->grabbed || active->prompt.question || active->shows_help)
        return active;
    if (active->partner->grabbed)
        return &app->runs[1 - app->active]->view;
    for (size_t i = 0; i < app->count; i++) {
        if (box_holds(screen_half(&app->runs[i]->view, screen), at)) {
            app->active = i;
            return app_view(app);
        }
    }
    return longer_run(app);
}

void app_point(struct app *app, struct box screen, struct pointer_event event)
{
    const bool is_leaving = event.action == POINTER_LEAVE;
    struct view *view = is_leaving ? app_view(app) : view_under(app, screen, event.at);
    if (is_leaving && (view->grabbed || (view->partner && view->partner->grabbed)))
        return;
    if (event.action == POINTER_PRESS)
        app->notice.kind = NOTICE_NONE;
    if (view->partner)
        screen_point(&app->runs[!view->is_on_right]->view, screen,
                     (struct pointer_event){POINTER_LEAVE, .at = {-1, -1}});
    screen_point(view, screen, event);
    app_sync(app, view);
}

static bool accepts_key(const struct view *view, const char *key)
{
    static const char *const needing_no_run[] = {"Ctrl+O", "Ctrl+Shift+O", "Ctrl+Q", "Ctrl+T",
                                                 "Ctrl+-", "Ctrl++",       "Ctrl+=", "F11"};
    for (size_t i = 0; i < COUNT_OF(needing_no_run); i++)
        if (strcmp(key, needing_no_run[i]) == 0)
            return true;
    return view->replay.run || view->prompt.question;
}

void app_press(struct app *app, const char *key)
{
    struct view *view = app_view(app);
    const bool only_dismisses = app->notice.kind == NOTICE_ERROR && strcmp(key, "Escape") == 0;
    app->notice.kind = NOTICE_NONE;
    if (!only_dismisses && accepts_key(view, key))
        keys_press(view, key);
    app_sync(app, view);
}

void app_type(struct app *app, const char *text)
{
    struct view *view = app_view(app);
    app->notice.kind = NOTICE_NONE;
    if (accepts_key(view, text))
        keys_type(view, text);
    app_sync(app, view);
}

void app_paste(struct app *app, const char *text)
{
    if (app_view(app)->prompt.question)
        app_type(app, phrase("%.*s", (int)strcspn(text, "\r\n"), text).text);
}
