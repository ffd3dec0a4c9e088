#include "host/view/sdl/window.h"

#include "base/progress.h"
#include "base/units.h"
#include "host/view/app/layout.h"
#include "host/view/sdl/events.h"
#include "host/view/sdl/picture.h"
#include "host/view/sdl/watcher.h"

enum { FRAME_MS = 16 };

struct window {
    SDL_Window *handle;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    struct app *app;
    struct canvas *canvas;
    struct events events;
    struct watcher watcher;
    int first_width, first_height;
    int64_t last_wait; /* when a load last blocked it */
    bool is_fullscreen;
    bool is_unfinished; /* the last frame left work for the next */
};

static bool fail_window(struct error *error)
{
    return fail(error, "cannot show the window: %s; --screenshot FILE.png needs none",
                SDL_GetError());
}

/* With no display SDL falls back on a driver whose windows nobody can see. */
static bool connect_to_display(struct error *error)
{
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    /* Without these, trying Wayland would only print a complaint. */
    if (!getenv("XDG_RUNTIME_DIR") && !getenv("WAYLAND_DISPLAY"))
        SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11");
    if (SDL_Init(SDL_INIT_VIDEO) == 0 &&
        (getenv("SDL_VIDEODRIVER") || strcmp(SDL_GetCurrentVideoDriver(), "offscreen") != 0))
        return true;
    return fail(error, "there is no display to open a window on; add --screenshot FILE.png to "
                       "write a picture instead");
}

static bool open_window(struct window *window, struct error *error)
{
    if (window->handle)
        return true;
    int width = window->first_width, height = window->first_height;
    if (width == 0) {
        SDL_Rect desktop = {0, 0, 1920, 1080};
        SDL_GetDisplayUsableBounds(0, &desktop);
        width = (int)MIN(1400 * app_screen(window->app)->settings.scale, desktop.w * 0.9);
        height = (int)MIN(900 * app_screen(window->app)->settings.scale, desktop.h * 0.9);
    }
    window->handle = SDL_CreateWindow(app_title(window->app).text, SDL_WINDOWPOS_CENTERED,
                                      SDL_WINDOWPOS_CENTERED, width, height,
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window->handle)
        return fail_window(error);
    SDL_SetWindowMinimumSize(window->handle, MIN(width, LAYOUT_LEAST_WIDTH),
                             MIN(height, LAYOUT_LEAST_HEIGHT));
    return true;
}

/* If gradual, a large network's curves arrive over several frames. False until they all have. */
static bool draw_app(struct app *app, struct canvas *canvas, bool is_gradual)
{
    bool is_finished = true;
    for (size_t i = 0; i < app->count; i++) {
        app->runs[i]->screen.view.is_gradual = is_gradual;
        app->runs[i]->screen.view.is_unfinished = false;
    }
    app_draw(app, canvas);
    for (size_t i = 0; i < app->count; i++)
        is_finished &= !app->runs[i]->screen.view.is_unfinished;
    return is_finished;
}

static void save_picture(struct app *app, struct canvas *canvas)
{
    const struct phrase name = app_picture_name(app);
    struct error error;
    app->wants_picture = false;
    draw_app(app, canvas, false);
    if (!picture_save(canvas, name.text, &error)) {
        notice_show(&app->notice, NOTICE_ERROR, "%s", error.text);
        return;
    }
    char *whole = realpath(name.text, NULL);
    notice_show(&app->notice, NOTICE_INFO, "Saved %s", whole ? whole : name.text);
    free(whole);
}

static bool draw_frame(struct window *window, struct error *error)
{
    struct canvas *canvas = window->canvas;
    if (window->is_fullscreen != app_screen(window->app)->settings.is_fullscreen) {
        window->is_fullscreen = app_screen(window->app)->settings.is_fullscreen;
        SDL_SetWindowFullscreen(window->handle,
                                window->is_fullscreen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    }
    if (!window->renderer)
        window->renderer = SDL_CreateRenderer(window->handle, -1, 0);
    int width, height, units;
    if (!window->renderer || SDL_GetRendererOutputSize(window->renderer, &width, &height) != 0)
        return fail_window(error);
    SDL_GetWindowSize(window->handle, &units, NULL);
    const double density = (double)width / MAX(units, 1);
    if (window->texture && (width != canvas->width || height != canvas->height)) {
        SDL_DestroyTexture(window->texture);
        window->texture = NULL;
    }
    if (!window->texture)
        window->texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB888,
                                            SDL_TEXTUREACCESS_STREAMING, width, height);
    const double scale =
        layout_fit_scale(app_screen(window->app)->settings.scale, units, height / density);
    if (!canvas_resize(canvas, width, height, density * scale, error))
        return false;
    window->events.screen = canvas_box(canvas);
    window->events.units = density / canvas->scale;
    if (window->app->wants_picture)
        save_picture(window->app, canvas);
    window->is_unfinished = !draw_app(window->app, canvas, true);
    if (SDL_UpdateTexture(window->texture, NULL, canvas->pixels, width * 4) != 0 ||
        SDL_RenderCopy(window->renderer, window->texture, NULL, NULL) != 0)
        return fail_window(error);
    SDL_RenderPresent(window->renderer);
    return true;
}

/* The title and the watched folders follow the open runs. */
static void follow_runs(struct window *window)
{
    const struct phrase title = app_title(window->app);
    if (strcmp(title.text, SDL_GetWindowTitle(window->handle)) != 0)
        SDL_SetWindowTitle(window->handle, title.text);
    for (size_t i = 0; i < window->app->count; i++)
        watcher_add(&window->watcher, window->app->runs[i]->path.text);
}

/* False if the picture cannot have changed. */
static bool handle_events(struct window *window)
{
    bool has_changed = false;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_RENDER_DEVICE_RESET) {
            SDL_DestroyTexture(window->texture);
            window->texture = NULL;
        }
        has_changed |= events_handle(&window->events, &event);
    }
    if (has_changed)
        follow_runs(window);
    return has_changed;
}

/* Paused, this sleeps until something happens. True if time alone may change the picture. */
static bool wait_for_frame(struct app *app, int64_t last_frame)
{
    const int64_t spent_ms = (monotonic_ns() - last_frame) / NS_PER_MS;
    if (app_view(app)->playback.is_playing) {
        SDL_Delay((Uint32)MAX(FRAME_MS - spent_ms, 0));
        return true;
    }
    const bool fades = app->notice.kind == NOTICE_INFO;
    SDL_WaitEventTimeout(NULL, fades ? (int)(app->notice.seconds_left * 1000) + 1 : -1);
    return fades;
}

static bool run_frames(struct window *window, struct error *error)
{
    struct app *app = window->app;
    follow_runs(window);
    app_refresh(app); /* it may have changed before the watch began */
    /* The first frame fills the caches, so playback's clock starts after it. */
    if (!draw_frame(window, error))
        return false;
    for (int64_t before = monotonic_ns(); !app_screen(app)->settings.wants_to_quit;) {
        const bool moves = window->is_unfinished || wait_for_frame(app, before);
        const int64_t now = monotonic_ns();
        app_advance(app, (double)(now - MAX(before, window->last_wait)) / NS_PER_S);
        before = now;
        const bool has_events = handle_events(window);
        if ((app_close_overwritten(app) || has_events || moves) && !draw_frame(window, error))
            return false;
    }
    return true;
}

/* Other input stays queued during a load. A failure to draw is ignored here, as it will recur. */
static bool show_loading(void *context, const struct load_status *status)
{
    struct window *window = context;
    struct error error;
    window->app->loading = *status;
    if (open_window(window, &error))
        draw_frame(window, &error);
    window->app->loading.path = NULL;
    window->last_wait = monotonic_ns();
    app_screen(window->app)->settings.wants_to_quit |= events_ask_to_quit();
    return !app_screen(window->app)->settings.wants_to_quit;
}

struct window *window_new(struct app *app, struct canvas *canvas, int width, int height,
                          struct error *error)
{
    struct window *window = malloc(sizeof *window);
    if (!(window ? connect_to_display(error) : fail_memory(error))) {
        free(window);
        SDL_Quit();
        return NULL;
    }
    *window = (struct window){.app = app,
                              .canvas = canvas,
                              .events.app = app,
                              .first_width = width,
                              .first_height = height};
    app->observer = (struct load_observer){show_loading, window};
    return window;
}

void window_free(struct window *window)
{
    if (!window)
        return;
    window->app->observer = (struct load_observer){0};
    if (window->renderer)
        SDL_DestroyRenderer(window->renderer);
    if (window->handle)
        SDL_DestroyWindow(window->handle);
    SDL_Quit();
    free(window);
}

bool window_run(struct window *window, struct error *error)
{
    if (!watcher_start(&window->watcher, error))
        notice_show(&window->app->notice, NOTICE_ERROR, "%s", error->text);
    const bool is_done = open_window(window, error) && run_frames(window, error);
    watcher_stop(&window->watcher);
    return is_done;
}
