/* One run of 256 nodes and 5 million changes of state, in each peer's format. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/view/app/app.h"
#include "host/view/sdl/fonts.h"
#include "tests/support/bench.h"

#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <time.h>

#define NODES 256
#define CHANGES 5000000

/* In order of time. Each node begins to run at 0, and then waits and runs in turn. */
static struct change {
    int64_t start, end;
    uint32_t node;
    bool is_running;
} * changes;
static int64_t duration, busy[NODES];

static void invent_run(void)
{
    struct change *latest[NODES];
    uint64_t seed = 1;
    changes = malloc(CHANGES * sizeof *changes);
    assert_non_null(changes);
    for (uint32_t i = 0; i < CHANGES; i++) {
        const uint32_t node = i < NODES ? i : (uint32_t)random_below(&seed, NODES);
        duration += i < NODES ? 0 : 1 + (int64_t)random_below(&seed, 800);
        changes[i] = (struct change){duration, 0, node, i < NODES || !latest[node]->is_running};
        if (i >= NODES)
            latest[node]->end = duration;
        latest[node] = &changes[i];
    }
    duration += 1000;
    for (uint32_t node = 0; node < NODES; node++)
        latest[node]->end = duration;
    for (const struct change *change = changes; change < changes + CHANGES; change++)
        busy[change->node] += change->is_running ? change->end - change->start : 0;
}

static void write_paraver(void)
{
    FILE *file = fopen("run.prv", "w");
    assert_non_null(file);
    fprintf(file, "#Paraver (01/01/2000 at 00:00):%" PRId64 "_ns:1(%d):1:%d(", duration, NODES,
            NODES);
    for (int node = 1; node <= NODES; node++)
        fputs(node < NODES ? "1:1," : "1:1)\n", file);
    for (const struct change *change = changes; change < changes + CHANGES; change++)
        fprintf(file, "1:%u:1:%u:1:%" PRId64 ":%" PRId64 ":%d\n", change->node + 1,
                change->node + 1, change->start, change->end, change->is_running ? 1 : 3);
    assert_int_equal(fclose(file), 0);
}

static void write_paje(void)
{
    FILE *file = fopen("run.trace", "w");
    assert_non_null(file);
    fputs(
        "%EventDef PajeDefineContainerType 0\n% Alias string\n% Type string\n% Name "
        "string\n%EndEventDef\n"
        "%EventDef PajeDefineStateType 1\n% Alias string\n% Type string\n% Name "
        "string\n%EndEventDef\n"
        "%EventDef PajeCreateContainer 2\n% Time date\n% Alias string\n% Type string\n"
        "% Container string\n% Name string\n%EndEventDef\n"
        "%EventDef PajeSetState 3\n% Time date\n% Type string\n% Container string\n% Value string\n"
        "%EndEventDef\n0 N 0 node\n1 S N state\n",
        file);
    for (int node = 0; node < NODES; node++)
        fprintf(file, "2 0 n%d N 0 n%d\n", node, node);
    for (const struct change *change = changes; change < changes + CHANGES; change++)
        fprintf(file, "3 %.9f S n%u %s\n", (double)change->start / 1e9, change->node,
                change->is_running ? "run" : "wait");
    assert_int_equal(fclose(file), 0);
}

static OTF2_FlushType always(void *context, OTF2_FileType type, OTF2_LocationRef location,
                             void *caller, bool is_last)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

static void write_otf2(void)
{
    static const OTF2_FlushCallbacks flush = {always, NULL};
    OTF2_Archive *archive =
        OTF2_Archive_Open("otf2", "run", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_EvtWriter *writers[NODES];
    for (uint32_t node = 0; node < NODES; node++)
        writers[node] = OTF2_Archive_GetEvtWriter(archive, node);
    for (const struct change *change = changes + NODES; change < changes + CHANGES; change++)
        (change->is_running ? OTF2_EvtWriter_Leave : OTF2_EvtWriter_Enter)(
            writers[change->node], NULL, (uint64_t)change->start, 0);
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, (uint64_t)duration, 0);
    OTF2_GlobalDefWriter_WriteString(out, 0, "MPI_Wait");
    OTF2_GlobalDefWriter_WriteRegion(out, 0, 0, 0, 0, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI,
                                     0, 0, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, UINT32_MAX);
    for (uint32_t node = 0; node < NODES; node++) {
        uint64_t count = 0;
        OTF2_EvtWriter_GetNumberOfEvents(writers[node], &count);
        OTF2_Archive_CloseEvtWriter(archive, writers[node]);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, node));
        OTF2_GlobalDefWriter_WriteLocationGroup(out, node, 0, 1, 0, UINT32_MAX);
        OTF2_GlobalDefWriter_WriteLocation(out, node, 0, 1, count, node);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    assert_int_equal(OTF2_Archive_Close(archive), OTF2_SUCCESS);
}

static void check_answer(void)
{
    const char *report = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    assert_near(json_figure(report, "duration_ns"), duration, 0);
    for (uint32_t node = 0; node < NODES; node++) {
        report = strstr(report, "\"busy_ns\"");
        assert_non_null(report);
        assert_near(json_figure(report++, "busy_ns"), busy[node], 0);
    }
}

/* CPU seconds for what the viewer does before it shows its first frame. */
static double first_frame(void)
{
    static struct app app;
    struct canvas canvas = {0};
    struct error error;
    const clock_t start = clock();
    struct glyphs glyphs = {.draw = fonts_draw_glyph, .context = fonts_open(&error)};
    app_init(&app, false, false);
    assert_ok(glyphs.context && canvas_resize(&canvas, 1600, 1000, 1, &error) &&
              app_open(&app, "run.vpmt", false, &error));
    canvas.glyphs = &glyphs;
    app_view(&app)->is_gradual = true;
    app_draw(&app, &canvas);
    const clock_t end = clock();
    app_free(&app);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
    fonts_close(glyphs.context);
    return (double)(end - start) / CLOCKS_PER_SEC;
}

static void compare(const char *what, double theirs, double ours, double target)
{
    bench_at_least(what, theirs / ours, target, "%.3f s and %.3f s", theirs, ours);
}

int main(void)
{
    if (scratch_enter(NULL) != 0 || setenv("QT_QPA_PLATFORM", "offscreen", 1) != 0)
        return EXIT_FAILURE;
    puts("A run of 256 nodes and 5 million changes of state");
    invent_run();
    write_paraver();
    write_paje();
    write_otf2();
    free(changes);
    const struct cost read = cost_of(3, "vpmt-convert", "run.prv", "run.vpmt");
    check_answer();
    const struct cost paje = cost_of(1, "pj_dump", "-q", "run.trace");
    compare("pj_dump's CPU time, over ours to read the .prv", paje.cpu, read.cpu, 15);
    compare("otf2-print's, over the same",
            cost_of(3, "otf2-print", "--silent", "otf2/run.otf2").cpu, read.cpu, 2);
    bench_at_most("bytes of RAM an event", read.bytes / CHANGES, 16, "%.0f MB", read.bytes / 1e6);
    bench_at_most("bytes of .vpmt a change", file_bytes("run.vpmt") / CHANGES, 5,
                  "with its index and named states");
    compare("pj_dump's CPU time, over vpmt-report's", paje.cpu,
            cost_of(5, "vpmt-report", "run.vpmt").cpu, 50);
    /* With a short interval, ViTE reads everything and draws almost nothing. */
    const struct cost vite =
        cost_of(1, "vite", "-f", "run.trace", "-t", "0:0.00001", "-e", "run.svg");
    const double start_up = cost_of(5, "vpmt-view", "--version").cpu;
    compare("ViTE's CPU time to load, over our first frame's", vite.cpu, start_up + first_frame(),
            100);
    return scratch_leave(NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
