/* The viewer's whole frame, through SDL's software renderer: with 100 times the events, and beside
 * a bare loop. Each round times all that is compared in turn, and the best round counts. */
#include "tests/support/test.h"

#include "base/progress.h"
#include "base/random.h"
#include "base/units.h"
#include "host/trace/file/writer.h"
#include "host/view/app/app.h"
#include "host/view/sdl/fonts.h"
#include "host/view/widgets/time_axis.h"
#include "tests/support/bench.h"
#include "tests/support/trace_builder.h"

#include <SDL.h>
#include <time.h>

enum { WIDTH = 1600, HEIGHT = 1000, ROUNDS = 7, FRAMES = 3, MORE = 100, SPANS_A_MESSAGE = 20 };

#define DURATION (2 * NS_PER_S)
#define FRAME_SECONDS (1.0 / 60)

struct mesh {
    uint32_t side, spans; /* of each node */
    bool has_messages;    /* and link states */
    uint32_t tasks;       /* of each node, whose rows are open */
    uint32_t *ends;       /* of each node's spans in turn; the even ones run */
    struct phrase path;
    struct app app;
};

struct scenario {
    double zoom;
    bool pans; /* which leaves no cache of any use; otherwise it plays */
    bool has_selection;
};

static SDL_Renderer *renderer;
static SDL_Texture *texture;
static struct canvas canvas;

struct stopwatch {
    int64_t wall;
    clock_t cpu;
};

/* How long this thread has queued for a core, where Linux tells that. */
static int64_t queued_ns(void)
{
    char text[80] = "", *rest = text;
    FILE *stream = fopen("/proc/thread-self/schedstat", "r");
    if (stream && fgets(text, sizeof text, stream))
        rest += strcspn(text, " ");
    if (stream)
        fclose(stream);
    return strtoll(rest, NULL, 10);
}

/* The clock, less that. Being put off between the two readings would make it jump. */
static int64_t unqueued_ns(void)
{
    for (;;) {
        const int64_t queued = queued_ns(), now = monotonic_ns();
        if (queued_ns() == queued)
            return now - queued;
    }
}

static struct stopwatch start_watch(void)
{
    return (struct stopwatch){unqueued_ns(), clock()};
}

/* On a busy machine our other thread queues too, and then the CPU time of both is the less. */
static double ms_since(struct stopwatch start)
{
    return fmin((double)(unqueued_ns() - start.wall) / NS_PER_MS,
                (double)(clock() - start.cpu) * 1000 / CLOCKS_PER_SEC);
}

/* To the next node in the row, from the previous one. */
static void write_messages(struct trace_writer *writer, const struct mesh *mesh, uint32_t node,
                           uint32_t serial, struct span span)
{
    const uint32_t column = node % mesh->side;
    struct event event = {.start = span.start, .end = span.end, .channel = 1, .serial = serial};
    event.value = 64;
    event.peer = node + 1;
    if (column + 1 < mesh->side)
        trace_write_event(writer, node, &event);
    event.kind = EVENT_RECEIVE;
    event.peer = node - 1;
    if (column > 0)
        trace_write_event(writer, node, &event);
}

static void write_node(struct trace_writer *writer, struct mesh *mesh, uint32_t node)
{
    const int64_t step = DURATION / mesh->spans;
    uint64_t seed = node;
    struct span span = {0};
    for (uint32_t i = 0; i < mesh->spans; i++) {
        const int64_t early = (int64_t)random_below(&seed, (uint64_t)step / 2);
        span.start = span.end;
        span.end = i + 1 == mesh->spans ? DURATION : (i + 1) * step - early;
        span.value = i % 2 ? SPAN_IDLE : SPAN_RUNNING;
        mesh->ends[(size_t)node * mesh->spans + i] = (uint32_t)span.end;
        trace_write_span(writer, node, TRACK_PROCESSOR, &span);
        if (mesh->tasks > 0)
            trace_write_turn(writer, node, span.start, span.end, i / 2 % mesh->tasks);
        if (!mesh->has_messages)
            continue;
        span.value = i % 2 ? 1U << LANE_OUTPUT(1) | 1U << LANE_INPUT(3) : 0;
        trace_write_span(writer, node, TRACK_LINKS, &span);
        if (i % SPANS_A_MESSAGE == 1)
            write_messages(writer, mesh, node, i / SPANS_A_MESSAGE, span);
    }
    trace_writer_end_node(writer, node);
}

static void write_mesh(struct mesh *mesh)
{
    struct trace_builder builder;
    struct error error;
    builder_begin(&builder, phrase("mesh g %ux%u", mesh->side, mesh->side).text, DURATION);
    const size_t count = builder.run.nodes.count;
    if (count == 0)
        fail_msg("the mesh has no nodes");
    for (size_t i = 0; mesh->has_messages && i < count; i++)
        builder.run.nodes.items[i].events_to = DURATION;
    for (uint32_t i = 0; i < count * mesh->tasks; i++)
        builder_task(&builder, i / mesh->tasks,
                     (struct run_task){"task", 1 + i % mesh->tasks, .busy = RUN_UNKNOWN});
    mesh->path = phrase("%u-%u.vpmt", mesh->side, mesh->spans);
    mesh->ends = malloc(count * mesh->spans * sizeof *mesh->ends);
    FILE *stream = fopen(mesh->path.text, "wb");
    assert_true(mesh->ends && stream);
    struct trace_writer *writer = trace_writer_begin(stream, &builder.run, &error);
    assert_ok(writer);
    for (uint32_t node = 0; node < count; node++)
        write_node(writer, mesh, node);
    assert_ok(trace_writer_finish(writer, &error));
    assert_int_equal(fclose(stream), 0);
    builder_free(&builder);
}

static void blit(void)
{
    assert_int_equal(SDL_UpdateTexture(texture, NULL, canvas.pixels, WIDTH * 4), 0);
    assert_int_equal(SDL_RenderCopy(renderer, texture, NULL, NULL), 0);
    SDL_RenderPresent(renderer);
}

/* As the window does. False if it left work for later frames. */
static bool draw_frame(struct app *app)
{
    struct view *view = app_view(app);
    view->is_gradual = true;
    view->is_unfinished = false;
    app_draw(app, &canvas);
    blit();
    return !view->is_unfinished;
}

/* Returns the longest frame. */
static double finish(struct app *app)
{
    double longest = 0;
    for (bool is_finished = false; !is_finished;) {
        const struct stopwatch start = start_watch();
        is_finished = draw_frame(app);
        longest = fmax(longest, ms_since(start));
    }
    return longest;
}

struct opening {
    double file, frame; /* until the run is open; from then to the first frame */
    double longest;     /* of the frames until all is worked out */
};

static void open_mesh(struct mesh *mesh, struct opening *best)
{
    struct error error;
    app_free(&mesh->app);
    app_init(&mesh->app, false, false);
    struct stopwatch start = start_watch();
    assert_ok(app_open(&mesh->app, mesh->path.text, false, &error));
    best->file = fmin(best->file, ms_since(start));
    app_screen(&mesh->app)->timeline.settings.visibility = TIMELINE_SHOWN;
    rows_open_tasks(&app_screen(&mesh->app)->timeline.rows, NULL);
    app_view(&mesh->app)->options.splits_by_task = true;
    start = start_watch();
    draw_frame(&mesh->app);
    best->frame = fmin(best->frame, ms_since(start));
    best->longest = fmin(best->longest, finish(&mesh->app));
}

static void compare_opening(struct mesh meshes[2], int rounds)
{
    struct opening best[2] = {{INFINITY, INFINITY, INFINITY}, {INFINITY, INFINITY, INFINITY}};
    for (int i = 0; i < 2 * rounds; i++)
        open_mesh(&meshes[i % 2], &best[i % 2]);
    bench_at_most("the first frame, once the run is open", best[1].frame / best[0].frame, 1.5,
                  "%.1f and %.1f ms, after %.0f and %.0f ms", best[1].frame, best[0].frame,
                  best[1].file, best[0].file);
    bench_at_most("the longest frame until all is worked out, in ms", best[1].longest, 100,
                  "%.1f with few events", best[0].longest);
}

static void set_scene(struct app *app, struct scenario scenario)
{
    struct view *view = app_view(app);
    const int64_t length = (int64_t)(DURATION / scenario.zoom), from = (DURATION - length) / 2;
    time_axis_show(view, (struct range){from, from + length});
    view_seek(view, from + length / 3);
    selection_set(&view->selection, scenario.has_selection ? 5 : NET_NONE);
    view->playback.is_playing = !scenario.pans;
    if (scenario.pans)
        draw_frame(app);
    else
        finish(app);
}

static double time_frames(struct app *app, struct scenario scenario)
{
    const struct stopwatch start = start_watch();
    for (int i = 0; i < FRAMES; i++) {
        if (scenario.pans)
            time_axis_pan(app_view(app), 0.001);
        app_advance(app, FRAME_SECONDS);
        draw_frame(app);
    }
    return ms_since(start) / FRAMES;
}

static void compare_frames(struct mesh meshes[2], struct scenario scenario)
{
    double best[2] = {INFINITY, INFINITY};
    for (int i = 0; i < 2; i++)
        set_scene(&meshes[i].app, scenario);
    for (int i = 0; i < 2 * ROUNDS; i++)
        best[i % 2] = fmin(best[i % 2], time_frames(&meshes[i % 2].app, scenario));
    bench_at_most(phrase("%s at zoom %g%s", scenario.pans ? "panning" : "playing", scenario.zoom,
                         scenario.has_selection ? ", a node selected" : "")
                      .text,
                  best[1] / best[0], 1.5, "%.1f and %.1f ms", best[1], best[0]);
}

/* One binary search a node, a square of 3 by 3 pixels for the answer, and the blit. */
static void draw_bare_frame(const struct mesh *mesh, int64_t time)
{
    for (uint32_t node = 0; node < mesh->side * mesh->side; node++) {
        const uint32_t *ends = &mesh->ends[(size_t)node * mesh->spans];
        uint32_t low = 0, high = mesh->spans;
        while (low < high) {
            const uint32_t middle = (low + high) / 2;
            if (ends[middle] <= time)
                low = middle + 1;
            else
                high = middle;
        }
        uint32_t *corner = &canvas.pixels[node / mesh->side * 3 * WIDTH + node % mesh->side * 3];
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++)
                corner[y * WIDTH + x] = low % 2 ? 0x000040 : 0xFFFF00;
    }
    blit();
}

static void compare_with_bare_loop(struct mesh *mesh, struct scenario scenario)
{
    const struct view *view = app_view(&mesh->app);
    double ours = INFINITY, bare = INFINITY;
    set_scene(&mesh->app, scenario);
    for (int round = 0; round < ROUNDS; round++) {
        const struct stopwatch start = start_watch();
        for (int i = 0; i < FRAMES; i++)
            draw_bare_frame(mesh, view->playhead + (int64_t)(i * FRAME_SECONDS * view_pace(view)));
        bare = fmin(bare, ms_since(start) / FRAMES);
        ours = fmin(ours, time_frames(&mesh->app, scenario));
    }
    bench_at_most(phrase("playing %u changes a node, over a bare loop", mesh->spans).text,
                  ours / bare, 2, "%.1f and %.1f ms", ours, bare);
}

static void compare_sizes(struct mesh few, const struct scenario *scenarios, int openings)
{
    static struct mesh meshes[2];
    meshes[0] = meshes[1] = few;
    meshes[1].spans *= MORE;
    printf("Frames of %u nodes%s: %u changes a node, over %u\n", few.side * few.side,
           few.has_messages ? " with links and messages"
           : few.tasks      ? " with their tasks"
                            : "",
           meshes[1].spans, few.spans);
    for (int i = 0; i < 2; i++)
        write_mesh(&meshes[i]);
    compare_opening(meshes, openings);
    for (; scenarios->zoom > 0; scenarios++)
        compare_frames(meshes, *scenarios);
    for (int i = 0; i < 2; i++) {
        if (!few.has_messages && !few.tasks)
            compare_with_bare_loop(&meshes[i], (struct scenario){.zoom = 1});
        app_free(&meshes[i].app);
        free(meshes[i].ends);
    }
}

int main(void)
{
    static const struct scenario small[] = {
        {1, false, false},  {1, false, true},  {30, false, false}, {1000, false, true},
        {1.1, true, false}, {1.1, true, true}, {5, true, true},    {30, true, true},
        {1000, true, true}, {0, false, false}};
    static const struct scenario large[] = {{1, false, false},
                                            {1, false, true},
                                            {1.1, true, true},
                                            {30, true, false},
                                            {0, false, false}};
    static const struct scenario with_tasks[] = {
        {1, false, true}, {1.1, true, true}, {0, false, false}};
    struct error error;
    SDL_Window *window = NULL;
    if (scratch_enter(NULL) != 0)
        return EXIT_FAILURE;
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    setenv("SDL_RENDER_DRIVER", "software", 1);
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer) != 0)
        fail_msg("%s", SDL_GetError());
    texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING,
                                WIDTH, HEIGHT);
    struct glyphs glyphs = {.draw = fonts_draw_glyph, .context = fonts_open(&error)};
    assert_ok(glyphs.context && canvas_resize(&canvas, WIDTH, HEIGHT, 1, &error));
    canvas.glyphs = &glyphs;
    compare_sizes((struct mesh){.side = 16, .spans = 200, .has_messages = true}, small, 3);
    compare_sizes((struct mesh){.side = 256, .spans = 5}, large, 1);
    compare_sizes((struct mesh){.side = 3, .spans = 20000, .tasks = 6}, with_tasks, 1);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
    fonts_close(glyphs.context);
    SDL_Quit();
    return scratch_leave(NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
