/* Draws the app's screens, and hands the keys and the pointer to the right one. */
#include "host/view/app/app.h"
#include "host/view/app/keys.h"
#include "host/view/app/layout.h"

#include <string.h>

void app_draw(struct app *app, struct canvas *canvas)
{
    if (app->count == 0 && app->loading.path)
        canvas_fill(canvas, canvas_box(canvas), app->theme.background);
    else
        layout_draw(app_screen(app), canvas);
    notice_draw(&app->notice, canvas, &app->theme);
    if (app->loading.path)
        loading_draw(&app->loading, canvas, &app->theme);
}

/* Pointing at a run's half makes it the active one. */
static struct screen *screen_under(struct app *app, struct box all, struct point at)
{
    struct screen *active = app_screen(app);
    const struct view *view = &active->view;
    if (!view->partner || view->grabbed || view->prompt.question || active->settings.shows_help)
        return active;
    if (view->partner->grabbed)
        return active->partner;
    for (size_t i = 0; i < app->count; i++) {
        if (box_holds(layout_half(&app->runs[i]->screen, all), at)) {
            app->active = i;
            return app_screen(app);
        }
    }
    return layout_longer_run(active);
}

void app_point(struct app *app, struct box all, struct pointer_event event)
{
    const bool is_leaving = event.action == POINTER_LEAVE;
    struct screen *screen = is_leaving ? app_screen(app) : screen_under(app, all, event.at);
    const struct view *view = &screen->view;
    if (is_leaving && (view->grabbed || (view->partner && view->partner->grabbed)))
        return;
    if (event.action == POINTER_PRESS)
        app->notice.kind = NOTICE_NONE;
    if (view->partner)
        layout_point(screen->partner, all, (struct pointer_event){POINTER_LEAVE, .at = {-1, -1}});
    layout_point(screen, all, event);
    app_sync(app, screen);
}

static bool accepts_key(const struct view *view, const char *key)
{
    static const char *const needing_no_run[] = {"Ctrl+O", "Ctrl+Shift+O", "Ctrl+Q", "Ctrl+T",
                                                 "Ctrl+-", "Ctrl++",       "Ctrl+=", "F11"};
    for (size_t i = 0; i < COUNT_OF(needing_no_run); i++)
        if (strcmp(key, needing_no_run[i]) == 0)
            return true;
    return view->run || view->prompt.question;
}

void app_press(struct app *app, const char *key)
{
    const bool only_dismisses = app->notice.kind == NOTICE_ERROR && strcmp(key, "Escape") == 0;
    app->notice.kind = NOTICE_NONE;
    if (!only_dismisses && accepts_key(app_view(app), key))
        keys_press(app_screen(app), key);
    app_sync(app, app_screen(app));
}

void app_type(struct app *app, const char *text)
{
    app->notice.kind = NOTICE_NONE;
    if (accepts_key(app_view(app), text))
        keys_type(app_screen(app), text);
    app_sync(app, app_screen(app));
}

void app_paste(struct app *app, const char *text)
{
    if (app_view(app)->prompt.question)
        app_type(app, phrase("%.*s", (int)strcspn(text, "\r\n"), text).text);
}
