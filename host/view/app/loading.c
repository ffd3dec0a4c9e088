#include "host/view/app/loading.h"

#include "base/file.h"
#include "base/units.h"
#include "host/view/draw/tooltip.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GRACE_NS (200 * NS_PER_MS)
#define POLL_US 2000
#define UPDATE_PERIOD_NS (40 * NS_PER_MS)

struct loading {
    atomic_int references; /* the loader and the caller; the last to release it frees it */
    struct path path;
    struct read_options options;
    struct progress progress;
    struct buffer warnings; /* each ends in a NUL */
    struct error error;
    struct open_run *run;
};

static void release(struct loading *loading)
{
    if (atomic_fetch_sub(&loading->references, 1) > 1)
        return;
    open_run_free(loading->run);
    buffer_free(&loading->warnings);
    free(loading);
}

static void queue_warning(void *warnings, const char *text)
{
    buffer_add(warnings, text, strlen(text) + 1);
}

static void *load(void *context)
{
    struct loading *loading = context;
    struct read_options options = loading->options;
    options.warnings = &(struct warnings){queue_warning, &loading->warnings};
    options.progress = &loading->progress;
    loading->run = open_run_load(loading->path.text, &options, &loading->error);
    release(loading);
    return NULL;
}

/* False if the observer cancelled. */
static bool wait_for(const struct loading *loading, struct load_observer observer)
{
    const int64_t start = monotonic_ns();
    for (int64_t next = start + GRACE_NS; loading->references > 1; usleep(POLL_US)) {
        if (monotonic_ns() < next)
            continue;
        const char *task = loading->progress.task;
        const struct load_status status = {loading->path.text, task ? task : "opening",
                                           task ? loading->progress.thousandths / 1000.0 : -1,
                                           (double)(monotonic_ns() - start) / NS_PER_S};
        if (!observer.update(observer.context, &status))
            return false;
        next = monotonic_ns() + UPDATE_PERIOD_NS;
    }
    return true;
}

struct open_run *loading_run(const char *path, const struct read_options *options,
                             struct load_observer observer, struct error *error)
{
    struct loading *loading = malloc(sizeof *loading);
    pthread_t thread;
    if (loading)
        *loading =
            (struct loading){2, path_printf("%s", path), *options, .progress.is_silent = true};
    if (!loading || pthread_create(&thread, NULL, load, loading) != 0) {
        free(loading);
        return open_run_load(path, options, error);
    }
    struct open_run *run = NULL;
    if (wait_for(loading, observer)) {
        pthread_join(thread, NULL);
        for (size_t at = 0; at < loading->warnings.size;
             at += strlen(loading->warnings.data + at) + 1)
            warn(options->warnings, "%s", loading->warnings.data + at);
        *error = loading->error;
        run = loading->run;
        loading->run = NULL;
    } else {
        pthread_detach(thread);
        error_format(error, "%s was not opened to the end", path);
    }
    release(loading);
    return run;
}

/* While the progress is unknown, a piece of the bar moves back and forth. */
static void draw_bar(const struct load_status *status, struct canvas *canvas,
                     const struct theme *theme, struct box bar)
{
    canvas_round(canvas, bar, bar.height / 2, theme->border);
    if (status->part < 0)
        bar.x += 0.75 * bar.width * (0.5 - 0.5 * cos(3 * status->seconds));
    bar.width = MAX(bar.width * (status->part < 0 ? 0.25 : status->part), bar.height);
    canvas_round(canvas, bar, bar.height / 2, theme->accent);
}

void loading_draw(const struct load_status *status, struct canvas *canvas,
                  const struct theme *theme)
{
    const struct box screen = canvas_box(canvas);
    struct box box = box_around(box_centre(screen), MIN(460, screen.width - 24), 116);
    canvas_fill(canvas, screen, colour_fade(theme->background, 0.7));
    draw_popup(canvas, theme, box);
    box = box_inset(box, 20, 16);
    label_draw(canvas, box_cut_top(&box, 28), STYLE(TEXT_LARGE, theme->text, .is_bold = true),
               open_run_title(status->path));
    draw_bar(status, canvas, theme, box_inset(box_cut_top(&box, 34), 0, 13));
    label_flow(canvas, &box, STYLE(TEXT_NORMAL, theme->muted, .align = ALIGN_RIGHT), 12,
               "Ctrl+Q quits");
    label_draw(canvas, box, STYLE(TEXT_NORMAL, theme->text),
               status->part < 0 ? status->task
                                : phrase("%s, %.0f%%", status->task, 100 * status->part).text);
}
