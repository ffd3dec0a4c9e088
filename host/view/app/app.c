#include "host/view/app/app.h"

#include "base/file.h"
#include "host/view/app/browse.h"
#include "host/view/app/screen.h"
#include "host/view/widgets/prompt.h"

#include <stdlib.h>
#include <string.h>

void desk_init(struct desk *desk, bool is_light, bool is_cividis)
{
    *desk = (struct desk){.blank = {.theme = &desk->theme, .scale = 1},
                          .theme = theme_choose(is_light, is_cividis),
                          .is_light = is_light,
                          .is_cividis = is_cividis};
}

void desk_free(struct desk *desk)
{
    while (desk->count > 0)
        open_run_free(desk->runs[--desk->count]);
}

struct view *desk_view(struct desk *desk)
{
    return desk->count > 0 ? &desk->runs[desk->active]->view : &desk->blank;
}

static void introduce_partners(struct desk *desk)
{
    for (size_t i = 0; i < desk->count; i++) {
        struct view *view = &desk->runs[i]->view;
        view->partner = desk->count == DESK_MOST_RUNS ? &desk->runs[1 - i]->view : NULL;
        view->is_on_right = i == 1;
        desk->selection_stamps[i] = share_selection_stamp(view);
    }
}

/* After a run has come or gone, which may have changed how long the whole is. */
static void carry_time(struct desk *desk, const struct view *before, bool was_zoomed)
{
    for (size_t i = 0; i < desk->count; i++) {
        struct view *view = &desk->runs[i]->view;
        share_time(before, view);
        if (!was_zoomed)
            view->range = view_whole_run(view);
    }
}

/* The new run takes up where the desk was, if it is a reload or has a partner. */
static void place(struct desk *desk, size_t index, struct open_run *run, bool is_reload)
{
    struct open_run *old = index < desk->count ? desk->runs[index] : NULL;
    const struct view *before = old ? &old->view : desk_view(desk);
    const bool was_zoomed = desk->count > 0 && view_is_zoomed(before, before->range);
    share_settings(before, &run->view);
    desk->runs[index] = run;
    desk->count += !old;
    const bool has_partner = desk->count == DESK_MOST_RUNS;
    if (is_reload || has_partner)
        share_selection(before, &run->view);
    if (has_partner || (is_reload && old && before->window_length != old->first_window_length &&
                        before->window_length <= view_whole_run(&run->view).to))
        run->view.window_length = before->window_length;
    for (size_t i = 0; i < desk->count; i++)
        if (!is_reload && run->view.replay.pages.findings.cause_count > 0)
            desk->runs[i]->view.graph.page = PAGE_FINDINGS;
    introduce_partners(desk);
    if (is_reload || has_partner)
        carry_time(desk, before, was_zoomed);
    else
        run->view.is_playing = true;
    if (is_reload)
        run->view.graph.counter = before->graph.counter;
    if (is_reload && map_is_alike(&before->replay.map, &run->view.replay.map))
        run->view.lens = before->lens;
    if (is_reload && before->prompt.question)
        prompt_open(&run->view, before->prompt.question, before->prompt.text.text);
    open_run_free(old);
}

static void show_warning(void *context, const char *text)
{
    struct desk *desk = context;
    notice_show(&desk->notice, NOTICE_TROUBLE, "%s", text);
    warn(desk->warnings, "%s", text);
}

/* A shell completes a folder's name with a slash, which would leave the run no title. */
static struct open_run *read_run(struct desk *desk, const char *path, struct error *error)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    char *trimmed = strndup(path, length);
    struct read_options options = desk->reading;
    options.warnings = &(struct warnings){show_warning, desk};
    path = trimmed ? trimmed : path;
    struct open_run *run = desk->waiter.wait ? loading_run(path, &options, desk->waiter, error)
                                             : open_run_load(path, &options, error);
    free(trimmed);
    return run;
}

static bool load(struct desk *desk, size_t index, const char *path, bool is_reload,
                 struct error *error)
{
    desk->notice.kind = NOTICE_NONE;
    struct open_run *run = read_run(desk, path, error);
    if (run && index < desk->count && trace_is_damaged(run->trace)) {
        error_format(error,
                     "%s is damaged or cut short; to see what is left of it, close this run with "
                     "Ctrl+W and then open it",
                     path);
        open_run_free(run);
        run = NULL;
    }
    if (!run) {
        notice_show(&desk->notice, NOTICE_TROUBLE, "%s%s", error->text,
                    is_reload ? ". This is still the earlier run." : "");
        return false;
    }
    if (is_reload && desk->notice.kind == NOTICE_NONE)
        notice_show(&desk->notice, NOTICE_NEWS, "Reloaded %s", run->view.replay.title);
    place(desk, index, run, is_reload);
    return true;
}

bool desk_open(struct desk *desk, const char *path, bool is_beside, struct error *error)
{
    const size_t index = is_beside && desk->count > 0 ? 1 - desk->active : desk->active;
    if (!load(desk, index, path, false, error))
        return false;
    desk->active = index;
    return true;
}

static void close_run(struct desk *desk, size_t index)
{
    struct open_run *old = desk->runs[index];
    const bool was_zoomed = view_is_zoomed(&old->view, old->view.range);
    if (desk->count == DESK_MOST_RUNS && index == 0)
        desk->runs[0] = desk->runs[1];
    desk->count = desk->count == DESK_MOST_RUNS ? 1 : 0;
    desk->active = 0;
    share_settings(&old->view, desk_view(desk));
    introduce_partners(desk);
    carry_time(desk, &old->view, was_zoomed);
    open_run_free(old);
}

bool desk_close_overwritten(struct desk *desk)
{
    const size_t before = desk->count;
    for (size_t i = desk->count; i-- > 0;) {
        struct error error;
        if (!trace_check_file(desk->runs[i]->trace, &error)) {
            notice_show(&desk->notice, NOTICE_TROUBLE, "%s", error.text);
            close_run(desk, i);
        }
    }
    return desk->count < before;
}

bool desk_refresh(struct desk *desk)
{
    bool has_changed = false;
    for (size_t i = 0; i < desk->count; i++) {
        struct error error;
        if (open_run_notice_change(desk->runs[i])) {
            load(desk, i, desk->runs[i]->path, true, &error);
            has_changed = true;
        }
    }
    return desk_close_overwritten(desk) || has_changed;
}

static void browse(struct desk *desk, bool is_beside)
{
    const char *path = desk->count > 0 ? desk->runs[desk->active]->path : "";
    browse_open(desk_view(desk), phrase("%.*s", (int)(path_name(path) - path), path).text,
                is_beside && desk->count > 0);
}

static void do_errand(struct desk *desk, const struct errand *errand)
{
    struct error error;
    switch (errand->kind) {
    case ERRAND_NONE:
        break;
    case ERRAND_BROWSE:
    case ERRAND_BROWSE_BESIDE:
        browse(desk, errand->kind == ERRAND_BROWSE_BESIDE);
        break;
    case ERRAND_OPEN:
    case ERRAND_OPEN_BESIDE:
        if (!desk_open(desk, errand->path.text, errand->kind == ERRAND_OPEN_BESIDE, &error))
            browse_open(desk_view(desk), errand->path.text, errand->kind == ERRAND_OPEN_BESIDE);
        break;
    case ERRAND_CLOSE:
        if (desk->count > 0)
            close_run(desk, desk->active);
        break;
    case ERRAND_SAVE_PICTURE:
        desk->wants_picture = true;
        break;
    case ERRAND_SWITCH_THEME:
    case ERRAND_SWITCH_RAMP:
        desk->is_light ^= errand->kind == ERRAND_SWITCH_THEME;
        desk->is_cividis ^= errand->kind == ERRAND_SWITCH_RAMP;
        desk->theme = theme_choose(desk->is_light, desk->is_cividis);
        break;
    }
}

static void keep_in_step(struct desk *desk, const struct view *changed)
{
    struct view *other = &desk->runs[!changed->is_on_right]->view;
    share_settings(changed, other);
    share_time(changed, other);
    other->window_length = changed->window_length;
    other->hovered_time = changed->hovered_time;
    if (share_selection_stamp(changed) != desk->selection_stamps[changed->is_on_right]) {
        share_selection(changed, other);
        introduce_partners(desk);
    }
    if (changed->prompt.question)
        desk->active = changed->is_on_right;
}

void desk_settle(struct desk *desk, struct view *changed)
{
    const struct errand errand = changed->errand;
    changed->errand.kind = ERRAND_NONE;
    if (changed->partner)
        keep_in_step(desk, changed);
    do_errand(desk, &errand);
}

void desk_advance(struct desk *desk, double seconds)
{
    struct view *view = desk_view(desk);
    notice_age(&desk->notice, seconds);
    if (!view->is_playing || view->grabbed || (view->partner && view->partner->grabbed))
        return;
    view_advance(view, seconds);
    desk_settle(desk, view);
}

struct phrase desk_picture_name(const struct desk *desk)
{
    const char *title = desk->count > 0 ? desk->runs[0]->view.replay.title : "vpmt";
    const char *dot = strrchr(title, '.');
    const int length = (int)MIN(dot && dot > title ? (size_t)(dot - title) : strlen(title), 200);
    for (unsigned number = 1;; number++) {
        const struct phrase name = phrase("%.*s-%u.png", length, title, number);
        struct stat status;
        if (lstat(name.text, &status) != 0)
            return name;
    }
}

struct phrase desk_title(const struct desk *desk)
{
    if (desk->count == 0)
        return phrase("VPMT");
    const struct view *view = &desk->runs[0]->view;
    return phrase("%s%s%s - VPMT", view->replay.title, view->partner ? " and " : "",
                  view->partner ? view->partner->replay.title : "");
}
