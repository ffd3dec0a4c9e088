/* Replays a run in a window, or saves a picture or a movie of it. */
#include "base/command.h"
#include "base/file.h"
#include "base/output.h"
#include "base/units.h"
#include "host/analysis/rules/rules.h"
#include "host/view/app/keys.h"
#include "host/view/app/layout.h"
#include "host/view/app/movie.h"
#include "host/view/app/playback.h"
#include "host/view/network/search.h"
#include "host/view/sdl/fonts.h"
#include "host/view/sdl/picture.h"
#include "host/view/sdl/window.h"
#include "host/view/widgets/time_axis.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SIDE = 200, MOST_SIDE = 16384, PICTURE_WIDTH = 1600, PICTURE_HEIGHT = 1000 };
enum { MOST_FPS = 240 };

static volatile sig_atomic_t is_interrupted;

struct request {
    int64_t at, window;
    struct option_list select, rules;
    const char *page_name;
    const struct page *page;
    const char *counter, *screenshot, *movie, *size, *theme, *colours;
    int64_t fps, length;
    double scale;
    const char *range_text;
    struct range range;
    bool shows_timeline, hides_timeline, shows_tasks;
    bool loops;
    struct read_options reading;
    int width, height; /* 0 if no size was given */
};

static void print_keys(FILE *stream, const struct binding *binding)
{
    while (binding->key) {
        const char *help = binding->help;
        if (!*binding->key) {
            fprintf(stream, " %s\n", (binding++)->help);
            continue;
        }
        int width = 0;
        do
            width += fprintf(stream, "  %s", (binding++)->key);
        while (binding->key && !binding->help);
        fprintf(stream, "%*s%s\n", MAX(28 - width, 2), "", help);
    }
}

static void print_formats_and_keys(FILE *stream)
{
    import_print_formats(stream);
    fputs("\nKeys:\n", stream);
    for (const struct key_table *table = key_tables; table->rows; table++)
        print_keys(stream, table->rows);
}

static bool parse_window_size(struct request *request)
{
    char *end;
    const long width = strtol(request->size, &end, 10);
    const long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || MIN(width, height) < LEAST_SIDE || MAX(width, height) > MOST_SIDE)
        return false;
    request->width = (int)width;
    request->height = (int)height;
    return true;
}

static void on_interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

static bool save_movie(struct app *app, struct canvas *canvas, const struct request *request,
                       struct error *error)
{
    const double frames = (double)request->length / NS_PER_S * (double)request->fps;
    const struct movie movie = {request->movie, request->fps, MAX(llround(frames), 1),
                                &is_interrupted};
    struct view *view = app_view(app);
    playback_set_speed(view, (double)(view_whole_run(view).to - view->playhead) /
                                 (double)MAX(view_whole_run(view).to, 1) * VIEW_PLAY_SECONDS *
                                 NS_PER_S / (double)request->length);
    view->playback.is_playing = true;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    return movie_save(&movie, app, canvas, error);
}

static bool save_screenshot(struct app *app, struct canvas *canvas, const struct request *request,
                            struct error *error)
{
    struct view *view = app_view(app);
    if (request->at == RUN_UNKNOWN && app->count > 0) {
        moment_find_interesting(&view->moment, view->window_length);
        view_seek(view, CLAMP(view->moment.time, view->range.from, view->range.to));
        app_sync(app, app_screen(app));
    }
    app_draw(app, canvas);
    return picture_save(canvas, request->screenshot, error);
}

static bool export(struct app *app, struct canvas *canvas, const struct request *request,
                   struct error *error)
{
    const int width = request->size ? request->width : (int)(PICTURE_WIDTH * request->scale);
    const int height = request->size ? request->height : (int)(PICTURE_HEIGHT * request->scale);
    app->notice.kind = NOTICE_NONE; /* it has gone to standard error */
    return canvas_resize(canvas, width, height, layout_fit_scale(request->scale, width, height),
                         error) &&
           (request->movie ? save_movie : save_screenshot)(app, canvas, request, error);
}

static bool has_window(const struct request *request)
{
    return !request->screenshot && !request->movie;
}

/* A name may be in only one of two runs. */
static bool select_all(struct app *app, const struct option_list *patterns, struct error *error)
{
    for (size_t i = 0; i < patterns->count; i++) {
        bool is_found = false;
        for (size_t run = 0; run < app->count; run++)
            is_found |= search_select(&app->runs[run]->screen.view, patterns->items[i], error);
        if (!is_found)
            return false;
    }
    return true;
}

/* Of the selected nodes or, with none, of all. The graph is then of the first with several. */
static bool show_tasks(struct screen *screen)
{
    struct view *view = &screen->view;
    const bool takes_all = view->selection.count == 0;
    view->options.splits_by_task = true;
    rows_open_tasks(&screen->timeline.rows, takes_all ? NULL : view->selection.has);
    for (uint32_t node = 0; view->selection.count == 0 && node < view->run->nodes.count; node++)
        if (screen->timeline.rows.nodes[node].is_open)
            selection_set(&view->selection, node);
    return screen->timeline.rows.task_count > 0;
}

static bool apply_options(const struct command *command, struct app *app,
                          const struct request *request, struct error *error)
{
    struct view *view = app_view(app);
    const int64_t end = view_whole_run(view).to;
    if (request->at > end)
        command_say(command, "the run ends at %s, before %s; showing its end",
                    format_time(end).text, format_time(request->at).text);
    view->playback.loops = request->loops;
    if (request->window > 0)
        view->window_length = MIN(request->window, MAX(end, 1));
    view->playback.is_playing = request->at == RUN_UNKNOWN && has_window(request);
    view_seek(view, request->at == RUN_UNKNOWN ? request->range.from : request->at);
    if (request->range_text && request->range.from >= end)
        return fail(error, "the run ends at %s, before --range %s; choose an earlier range",
                    format_time(end).text, request->range_text);
    if (request->range_text)
        time_axis_show(view, (struct range){request->range.from, MIN(request->range.to, end)});
    if (request->shows_timeline || request->hides_timeline || request->shows_tasks)
        app_screen(app)->timeline.settings.visibility =
            request->hides_timeline ? TIMELINE_HIDDEN : TIMELINE_SHOWN;
    if (request->page_name || request->select.count > 0 || request->counter || request->shows_tasks)
        view->page = request->page;
    app_sync(app, app_screen(app));
    for (size_t i = 0; request->counter && i < app->count; i++)
        if (!graph_choose_counter(app->runs[i]->screen.graph, request->counter, error))
            return false;
    if (!select_all(app, &request->select, error))
        return false;
    for (size_t i = 0; request->shows_tasks && i < app->count; i++)
        if (!show_tasks(&app->runs[i]->screen))
            command_say(command, "--tasks: no %snode of %s has several tasks",
                        request->select.count > 0 ? "selected " : "",
                        app->runs[i]->screen.view.title);
    return true;
}

/* A window says for itself which file would not open. */
static bool open_runs(const struct command *command, struct app *app, struct operands paths,
                      bool is_in_window, struct error *error)
{
    struct notice last_error = {0};
    for (size_t i = 0; i < paths.count && !app_screen(app)->settings.wants_to_quit; i++) {
        if (!app_open(app, paths.items[i], true, error)) {
            if (!is_in_window)
                return false;
            command_say(command, "%s", error->text);
        }
        if (app->notice.kind == NOTICE_ERROR)
            last_error = app->notice;
    }
    app->notice = last_error;
    return true;
}

static bool show(const struct command *command, struct app *app, struct operands paths,
                 const struct request *request, struct error *error)
{
    struct glyphs glyphs = {.draw = fonts_draw_glyph, .context = fonts_open(error)};
    struct canvas canvas = {.glyphs = &glyphs};
    if (!glyphs.context)
        return false;
    struct window *window = has_window(request)
                                ? window_new(app, &canvas, request->width, request->height, error)
                                : NULL;
    const bool is_shown =
        open_runs(command, app, paths, window, error) && (window || !has_window(request)) &&
        (app->count == 0 || apply_options(command, app, request, error)) &&
        (window ? window_run(window, error) : export(app, &canvas, request, error));
    window_free(window);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
    fonts_close(glyphs.context);
    return is_shown;
}

static bool load_rules(struct rules *rules, const struct option_list *paths, struct error *error)
{
    bool is_loaded = rules_load_shipped(rules, error);
    for (size_t i = 0; is_loaded && i < paths->count; i++)
        is_loaded = rules_load(rules, paths->items[i], error);
    return is_loaded;
}

static int view_files(const struct command *command, struct operands paths,
                      const struct request *request)
{
    const struct warnings warnings = command_warnings(command);
    struct error error;
    struct rules rules = {0};
    if (!load_rules(&rules, &request->rules, &error)) {
        rules_free(&rules);
        return command_failed(command, &error);
    }
    struct app app;
    app_init(&app, strcmp(request->theme, "light") == 0, strcmp(request->colours, "cividis") == 0);
    struct progress progress = {0};
    app.warnings = &warnings;
    app.reading = request->reading;
    app.reading.progress = &progress;
    app.blank.view.options.rules = &rules;
    app.blank.settings.scale = request->scale;
    mapping_catch_losses(NULL); /* the window stays, and closes that run */
    const bool is_done = show(command, &app, paths, request, &error);
    app_free(&app);
    rules_free(&rules);
    return is_done ? command_finish(command, EXIT_SUCCESS) : command_failed(command, &error);
}

static bool check_export(const struct request *request, struct operands paths, struct error *error)
{
    const char *target = request->movie ? request->movie : request->screenshot;
    if (request->movie && request->screenshot)
        return fail(error, "--movie and --screenshot do not go together; choose one");
    if (request->movie && paths.count == 0)
        return fail(error, "--movie needs a run to replay; name one");
    if (request->fps < 1 || request->fps > MOST_FPS)
        return fail(error, "--fps is out of range; choose from 1 to %d", MOST_FPS);
    if (request->length == 0)
        return fail(error, "--length needs a length of time, such as 10s");
    for (size_t i = 0; target && i < paths.count; i++)
        if (file_is_same(target, paths.items[i]))
            return fail(error, "the picture would replace the run; name another file");
    return !request->screenshot || output_check_kind(request->screenshot, OUTPUT_PICTURE, error);
}

static bool check_choice(const char *option, const char *value, const char *one, const char *other,
                         struct error *error)
{
    return strcmp(value, one) == 0 || strcmp(value, other) == 0 ||
           fail(error, "%s '%s' is unknown; choose %s or %s", option, value, one, other);
}

static bool check_request(struct request *request, struct operands paths, struct error *error)
{
    if (request->size && !parse_window_size(request))
        return fail(
            error,
            "--size '%s' is not a size; write it like 1280x800, with each side from %d to %d",
            request->size, LEAST_SIDE, MOST_SIDE);
    if (request->scale < SCREEN_LEAST_SCALE || request->scale > SCREEN_MOST_SCALE)
        return fail(error, "--scale %g is out of range; choose from %g to %g", request->scale,
                    SCREEN_LEAST_SCALE, SCREEN_MOST_SCALE);
    if (request->window == 0)
        return fail(error, "--window needs a length of time, such as 20ms");
    if (request->shows_timeline && request->hides_timeline)
        return fail(error, "--timeline and --no-timeline do not go together; choose one");
    if (request->range_text && !range_parse(request->range_text, &request->range, error))
        return fail(error, "--range: %s", error->text);
    return check_export(request, paths, error) &&
           (!request->page_name || card_find_page(request->page_name, &request->page, error)) &&
           check_choice("--theme", request->theme, "dark", "light", error) &&
           check_choice("--colours", request->colours, "viridis", "cividis", error);
}

int main(int argc, char **argv)
{
    struct request request = {.at = RUN_UNKNOWN,
                              .window = RUN_UNKNOWN,
                              .page = &graph_page,
                              .scale = 1,
                              .theme = "dark",
                              .colours = "viridis",
                              .fps = 30,
                              .reading = READ_DEFAULTS,
                              .length = (int64_t)VIEW_PLAY_SECONDS * NS_PER_S};
    const struct option_row options[] = {
        {0, "at", "TIME", OPTION_TIME, &request.at, "open paused at this time, such as 1.5s"},
        {0, "select", "NODE", OPTION_LIST, &request.select,
         "select this node, or all that match * and ?; may be repeated"},
        {0, "window", "TIME", OPTION_TIME, &request.window, "measure efficiency over this long"},
        {0, "counter", "NAME", OPTION_TEXT, &request.counter, "plot this counter in the graph"},
        {0, "tasks", NULL, OPTION_FLAG, &request.shows_tasks,
         "open the timeline's rows to their tasks, and split the graph by task"},
        {0, "page", "NAME", OPTION_TEXT, &request.page_name,
         "open on this page: graph, findings, matrix or histogram"},
        {0, "rules", "FILE", OPTION_LIST, &request.rules,
         "also look for the problems in this file; may be repeated"},
        {0, "range", "FROM..TO", OPTION_TEXT, &request.range_text,
         "zoom to this stretch of time, such as 2ms..3.5ms"},
        {0, "timeline", NULL, OPTION_FLAG, &request.shows_timeline,
         "show the timeline, even in a small window"},
        {0, "no-timeline", NULL, OPTION_FLAG, &request.hides_timeline,
         "hide it, even in a large one"},
        {0, "screenshot", "FILE.png", OPTION_TEXT, &request.screenshot,
         "write a picture and exit; needs no display"},
        {0, "movie", "FILE.mp4", OPTION_TEXT, &request.movie,
         "write the replay through ffmpeg and exit; also .webm, .mkv, .mov, .gif"},
        {0, "fps", "N", OPTION_INTEGER, &request.fps, "the movie's frames a second (30)"},
        {0, "length", "TIME", OPTION_TIME, &request.length, "how long the movie lasts (20s)"},
        {0, "theme", "NAME", OPTION_TEXT, &request.theme, "dark or light"},
        {0, "colours", "NAME", OPTION_TEXT, &request.colours, "viridis or cividis, for efficiency"},
        {0, "size", "WxH", OPTION_TEXT, &request.size, "the size of the window or the picture"},
        {0, "scale", "X", OPTION_REAL, &request.scale, "draw everything X times as large"},
        {0, "loop", NULL, OPTION_FLAG, &request.loops, "start again at the end of the run"},
        READ_OPTION_ROWS(request.reading),
        {0},
    };
    const struct command command = {
        .name = "vpmt-view",
        .summary = "Replays a run on the network's own shape. Colour is efficiency.",
        .examples = "  vpmt-view run.vpmt\n"
                    "  vpmt-view run.vpmt --at 250ms --select 'w[3]'\n"
                    "  vpmt-view run.vpmt --screenshot run.png --size 1920x1080\n"
                    "  vpmt-view before.vpmt after.vpmt\n"
                    "  vpmt-view run.vpmt --movie run.mp4 --length 10s\n",
        .usage = "[RUN [OTHER_RUN]] [OPTION]...",
        .options = options,
        .print_more_help = print_formats_and_keys,
        .max_operands = APP_MOST_RUNS,
    };
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    struct error error;
    if (!check_request(&request, operands, &error))
        return command_misused(&command, "%s", error.text);
    return view_files(&command, operands, &request);
}
