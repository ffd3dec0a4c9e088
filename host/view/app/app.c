#include "host/view/app/app.h"

#include "base/file.h"
#include "host/view/app/browse.h"
#include "host/view/app/playback.h"

#include <string.h>

void app_init(struct app *app, bool is_light, bool is_cividis)
{
    *app = (struct app){
        .blank = {.view = {.theme = &app->theme, .page = &graph_page}, .settings.scale = 1},
        .theme = theme_choose(is_light, is_cividis),
        .is_light = is_light,
        .is_cividis = is_cividis};
}

void app_free(struct app *app)
{
    while (app->count > 0)
        open_run_free(app->runs[--app->count]);
}

struct screen *app_screen(struct app *app)
{
    return app->count > 0 ? &app->runs[app->active]->screen : &app->blank;
}

struct view *app_view(struct app *app)
{
    return &app_screen(app)->view;
}

static void link_partners(struct app *app)
{
    for (size_t i = 0; i < app->count; i++) {
        struct screen *screen = &app->runs[i]->screen;
        const bool is_pair = app->count == APP_MOST_RUNS;
        screen->partner = is_pair ? &app->runs[1 - i]->screen : NULL;
        screen->view.partner = is_pair ? &screen->partner->view : NULL;
        screen->view.is_on_right = i == 1;
        app->selection_hashes[i] = node_set_hash(selection_nodes(&screen->view.selection));
    }
}

/* Call after opening or closing a run, which may change the total duration. */
static void restore_time(struct app *app, const struct view *before, bool was_zoomed)
{
    for (size_t i = 0; i < app->count; i++) {
        struct view *view = &app->runs[i]->screen.view;
        view_copy_time(before, view);
        if (!was_zoomed)
            view->range = view_whole_run(view);
    }
}

/* A run that is reloaded, or opens beside another, keeps the time and the selection. */
static void install_run(struct app *app, size_t index, struct open_run *run, bool is_reload)
{
    struct open_run *old = index < app->count ? app->runs[index] : NULL;
    const struct screen *previous = old ? &old->screen : app_screen(app);
    const struct view *before = &previous->view;
    struct view *view = &run->screen.view;
    const bool was_zoomed = app->count > 0 && view_is_zoomed(before, before->range);
    screen_copy_settings(previous, &run->screen);
    app->runs[index] = run;
    app->count += !old;
    const bool has_partner = app->count == APP_MOST_RUNS;
    if (is_reload || has_partner)
        view_copy_selection(before, view);
    if (has_partner || (is_reload && old && before->window_length != old->first_window_length &&
                        before->window_length <= view_whole_run(view).to))
        view->window_length = before->window_length;
    const struct page *alerting = is_reload ? NULL : card_alerting_page(&run->screen.card);
    for (size_t i = 0; alerting && i < app->count; i++)
        app->runs[i]->screen.view.page = alerting;
    link_partners(app);
    if (is_reload || has_partner)
        restore_time(app, before, was_zoomed);
    else
        view->playback.is_playing = true;
    if (is_reload)
        screen_copy_for_reload(previous, &run->screen);
    open_run_free(old);
}

static void show_warning(void *context, const char *text)
{
    struct app *app = context;
    notice_show(&app->notice, NOTICE_ERROR, "%s", text);
    warn(app->warnings, "%s", text);
}

/* Drops a folder's trailing slash, which would leave the run with no title. */
static struct open_run *read_run(struct app *app, const char *path, struct error *error)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    const struct path trimmed = path_printf("%.*s", (int)length, path);
    struct read_options options = app->reading;
    options.warnings = &(struct warnings){show_warning, app};
    return app->observer.update ? loading_run(trimmed.text, &options, app->observer, error)
                                : open_run_load(trimmed.text, &options, error);
}

static bool load(struct app *app, size_t index, const char *path, bool is_reload,
                 struct error *error)
{
    app->notice.kind = NOTICE_NONE;
    struct open_run *run = read_run(app, path, error);
    if (run && index < app->count && trace_is_damaged(run->trace)) {
        error_format(error,
                     "%s is damaged or cut short; to see what is left of it, close this run with "
                     "Ctrl+W and then open it",
                     path);
        open_run_free(run);
        run = NULL;
    }
    if (!run) {
        notice_show(&app->notice, NOTICE_ERROR, "%s%s", error->text,
                    is_reload ? ". This is still the earlier run." : "");
        return false;
    }
    if (is_reload && app->notice.kind == NOTICE_NONE)
        notice_show(&app->notice, NOTICE_INFO, "Reloaded %s", run->screen.view.title);
    install_run(app, index, run, is_reload);
    return true;
}

bool app_open(struct app *app, const char *path, bool is_beside, struct error *error)
{
    const size_t index = is_beside && app->count > 0 ? 1 - app->active : app->active;
    if (!load(app, index, path, false, error))
        return false;
    app->active = index;
    return true;
}

static void close_run(struct app *app, size_t index)
{
    struct open_run *old = app->runs[index];
    const bool was_zoomed = view_is_zoomed(&old->screen.view, old->screen.view.range);
    if (app->count == APP_MOST_RUNS && index == 0)
        app->runs[0] = app->runs[1];
    app->count = app->count == APP_MOST_RUNS ? 1 : 0;
    app->active = 0;
    screen_copy_settings(&old->screen, app_screen(app));
    link_partners(app);
    restore_time(app, &old->screen.view, was_zoomed);
    open_run_free(old);
}

bool app_close_overwritten(struct app *app)
{
    const size_t before = app->count;
    for (size_t i = app->count; i-- > 0;) {
        struct error error;
        if (!trace_check_file(app->runs[i]->trace, &error)) {
            notice_show(&app->notice, NOTICE_ERROR, "%s", error.text);
            close_run(app, i);
        }
    }
    return app->count < before;
}

bool app_refresh(struct app *app)
{
    bool has_changed = false;
    for (size_t i = 0; i < app->count; i++) {
        struct error error;
        if (open_run_has_changed(app->runs[i])) {
            load(app, i, app->runs[i]->path.text, true, &error);
            has_changed = true;
        }
    }
    return app_close_overwritten(app) || has_changed;
}

static void browse(struct app *app, bool is_beside)
{
    const char *path = app->count > 0 ? app->runs[app->active]->path.text : "";
    browse_open(app_view(app), phrase("%.*s", (int)(path_name(path) - path), path).text,
                is_beside && app->count > 0);
}

static void do_request(struct app *app, const struct app_request *request)
{
    struct error error;
    switch (request->kind) {
    case REQUEST_NONE:
        break;
    case REQUEST_BROWSE:
    case REQUEST_BROWSE_BESIDE:
        browse(app, request->kind == REQUEST_BROWSE_BESIDE);
        break;
    case REQUEST_OPEN:
    case REQUEST_OPEN_BESIDE:
        if (!app_open(app, request->path.text, request->kind == REQUEST_OPEN_BESIDE, &error))
            browse_open(app_view(app), request->path.text, request->kind == REQUEST_OPEN_BESIDE);
        break;
    case REQUEST_CLOSE:
        if (app->count > 0)
            close_run(app, app->active);
        break;
    case REQUEST_SAVE_PICTURE:
        app->wants_picture = true;
        break;
    case REQUEST_SWITCH_THEME:
    case REQUEST_SWITCH_RAMP:
        app->is_light ^= request->kind == REQUEST_SWITCH_THEME;
        app->is_cividis ^= request->kind == REQUEST_SWITCH_RAMP;
        app->theme = theme_choose(app->is_light, app->is_cividis);
        break;
    }
}

static void sync_partner(struct app *app, const struct screen *screen)
{
    const struct view *changed = &screen->view;
    struct screen *partner = screen->partner;
    screen_copy_settings(screen, partner);
    view_copy_time(changed, &partner->view);
    partner->view.window_length = changed->window_length;
    partner->view.hovered_time = changed->hovered_time;
    if (node_set_hash(selection_nodes(&changed->selection)) !=
        app->selection_hashes[changed->is_on_right]) {
        view_copy_selection(changed, &partner->view);
        link_partners(app);
    }
    if (changed->prompt.question)
        app->active = changed->is_on_right;
}

void app_sync(struct app *app, struct screen *changed)
{
    const struct app_request request = changed->request;
    changed->request.kind = REQUEST_NONE;
    if (changed->view.partner)
        sync_partner(app, changed);
    do_request(app, &request);
}

void app_advance(struct app *app, double seconds)
{
    struct view *view = app_view(app);
    notice_age(&app->notice, seconds);
    if (!view->playback.is_playing || view->grabbed || (view->partner && view->partner->grabbed))
        return;
    playback_advance(view, seconds);
    app_sync(app, app_screen(app));
}

struct phrase app_picture_name(const struct app *app)
{
    const char *title = app->count > 0 ? app->runs[0]->screen.view.title : "vpmt";
    const char *dot = strrchr(title, '.');
    const int length = (int)MIN(dot && dot > title ? (size_t)(dot - title) : strlen(title), 200);
    for (unsigned number = 1;; number++) {
        const struct phrase name = phrase("%.*s-%u.png", length, title, number);
        struct stat status;
        if (lstat(name.text, &status) != 0)
            return name;
    }
}

struct phrase app_title(const struct app *app)
{
    if (app->count == 0)
        return phrase("VPMT");
    const struct view *view = &app->runs[0]->screen.view;
    return phrase("%s%s%s - VPMT", view->title, view->partner ? " and " : "",
                  view->partner ? view->partner->title : "");
}
