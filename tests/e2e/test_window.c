/* Drives the real window with xdotool, and looks at Xvfb's screen, which is a file. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/process.h"
#include "tests/support/background.h"
#include "tests/support/view_rig.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 1000, HEIGHT = 700, DURATION = 1000000 };

#define xdotool(...) run_expecting(0, "xdotool", __VA_ARGS__)

static pid_t server, viewer;
static struct mapping screen_file;
static struct view_rig rig; /* the same run at the same size, to tell where things are */
static struct error error;

/* The first node works for the first `busy` of the run, and then idles. */
static struct trace_builder make_run(int64_t busy)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe stage 3", DURATION);
    builder_load(&builder, 0, DURATION, busy);
    builder_load(&builder, 1, 1000, 500);
    builder_load(&builder, 2, 1000, 500);
    return builder;
}

static void collect(int64_t busy)
{
    struct trace_builder builder = make_run(busy);
    builder_save(&builder, "run.vpmt");
}

static int start_server(void **state)
{
    int ends[2];
    if (scratch_enter(state) != 0 || pipe(ends) != 0)
        return -1;
    const struct phrase size = phrase("%dx%dx24", WIDTH, HEIGHT);
    const char *const arguments[] = {"Xvfb",     "-displayfd", "1",       "-nolisten", "tcp",
                                     "-noreset", "-nocursor",  "-screen", "0",         size.text,
                                     "-fbdir",   ".",          NULL};
    assert_ok(process_start(arguments, (int[]){-1, ends[1], -1}, &server, &error));
    close(ends[1]);
    char display[16] = ":";
    for (size_t i = 1; i < sizeof display - 1 && !strchr(display, '\n'); i++)
        assert_int_equal(read(ends[0], &display[i], 1), 1);
    close(ends[0]);
    display[strcspn(display, "\n")] = '\0';
    setenv("DISPLAY", display, 1);
    setenv("SDL_VIDEODRIVER", "x11", 1);
    /* OpenGL drivers and input methods have threads and leaks of their own. */
    setenv("SDL_RENDER_DRIVER", "software", 1);
    setenv("SDL_FRAMEBUFFER_ACCELERATION", "0", 1);
    setenv("XMODIFIERS", "@im=none", 1);
    /* SDL loads libdbus and never shuts it down. Any other leak still fails the test. */
    write_text("leaks", "leak:libdbus-1.so\n");
    setenv("LSAN_OPTIONS", "suppressions=leaks:print_suppressions=0", 1);
    assert_ok(file_map("Xvfb_screen0", &screen_file, &error));
    mapping_allow_writes(&screen_file);
    return 0;
}

static int stop_server(void **state)
{
    stop_process(&server, SIGTERM);
    file_unmap(&screen_file);
    return scratch_leave(state);
}

static int prepare(__attribute__((unused)) void **state)
{
    struct trace_builder builder = make_run(DURATION / 2);
    rig_open(&rig, &builder);
    layout_draw(rig.screen, &rig.canvas);
    collect(DURATION / 2);
    return 0;
}

static int clear_away(__attribute__((unused)) void **state)
{
    stop_process(&viewer, SIGKILL);
    rig_close(&rig);
    return 0;
}

/* The pixels are the last thing in the file. */
static size_t shown(struct box box, uint32_t colour)
{
    const size_t count = (size_t)WIDTH * HEIGHT;
    memcpy(rig.canvas.pixels, screen_file.data + screen_file.size - 4 * count, 4 * count);
    for (size_t i = 0; i < count; i++)
        rig.canvas.pixels[i] &= 0xFFFFFF;
    return pixels_with(&rig.canvas, box, colour);
}

static bool first_node_shows(double efficiency)
{
    return shown(box_around(rig_node_point(&rig, 0), 40, 40),
                 theme_efficiency(&theme_dark, efficiency)) > 200;
}

static bool is_dark(void)
{
    return shown(canvas_box(&rig.canvas), theme_dark.background) > WIDTH * HEIGHT / 10;
}

static void click(struct point at)
{
    xdotool("mousemove", phrase("%.0f", at.x).text, phrase("%.0f", at.y).text, "click", "1");
}

/* `path` may be NULL. With no window manager, the focus has to be given. */
static void start_viewer(const char *path)
{
    const struct phrase size = phrase("%dx%d", WIDTH, HEIGHT);
    const char *const arguments[] = {"vpmt-view", "--size", size.text, "--at", "100us", path, NULL};
    wait_until(!is_dark());
    assert_ok(process_start(arguments, (int[]){-1, -1, -1}, &viewer, &error));
    wait_until(is_dark());
    xdotool("search", "--onlyvisible", "--name", "VPMT", "windowfocus", "--sync");
    click((struct point){2, 2});
}

static void answer(const char *text)
{
    xdotool("type", text);
    xdotool("key", "Return");
}

static void quit(void)
{
    int status = 0;
    xdotool("key", "ctrl+q");
    wait_until(waitpid(viewer, &status, WNOHANG) == viewer);
    viewer = 0;
    assert_int_equal(status, 0);
}

static long viewer_ticks(void)
{
    const char *field = strrchr(read_text(phrase("/proc/%d/stat", viewer).text), ')');
    for (int i = 0; field && i < 12; i++)
        field = strchr(field + 1, ' ');
    assert_non_null(field);
    char *next;
    const long in_program = strtol(field, &next, 10);
    return in_program + strtol(next, NULL, 10);
}

/* Whether a second in which it could have run cost it nothing. */
static bool rests(void)
{
    const long before = viewer_ticks();
    sleep(1);
    return viewer_ticks() == before;
}

TEST(click_play_seek_reload_and_quit)
{
    start_viewer("run.vpmt");
    wait_until(first_node_shows(1));
    assert_int_equal(shown(rig_box(&rig, &card_panel), theme_dark.node_curve), 0);
    click(rig_node_point(&rig, 1));
    selection_set(&rig.view->selection, 1);
    wait_until(shown(rig_box(&rig, &card_panel), theme_dark.node_curve) > 100);

    const struct box strip = rig_box(&rig, &strip_panel);
    click((struct point){strip.x + strip.width * 0.8, box_centre(strip).y});
    wait_until(first_node_shows(0));
    xdotool("key", "Home");
    wait_until(first_node_shows(1));
    xdotool("key", "braceright", "braceright", "braceright", "space");
    wait_until(shown(rig_box(&rig, &network_panel), theme_dark.finished) > 200);

    answer("g800us");
    wait_until(first_node_shows(0));
    wait_until(rests());
    collect(DURATION - 1000);
    wait_until(first_node_shows(1));
    wait_until(shown(rig_box(&rig, &card_panel), theme_dark.node_curve) > 100);
    quit();
}

TEST(a_bad_file_is_a_message_and_another_can_be_opened_and_pictured)
{
    const struct box bottom = {0, HEIGHT - 200, WIDTH, 200};
    write_text("bad.vpmt", "not a run");
    start_viewer("bad.vpmt");
    xdotool("key", "ctrl+o");
    answer("bad.vpmt");
    wait_until(shown(bottom, theme_dark.halted) > 0);
    xdotool("key", "Escape", "Escape", "ctrl+o");
    xdotool("key", "r", "u", "Tab", "Return");
    run_expecting(0, "timeout", "90", "xdotool", "search", "--sync", "--name", "run.vpmt - VPMT");
    xdotool("key", "ctrl+shift+o");
    answer("run.vpmt");
    run_expecting(0, "timeout", "90", "xdotool", "search", "--sync", "--name",
                  "run.vpmt and run.vpmt");
    xdotool("key", "ctrl+t", "ctrl+s");
    wait_until(!is_dark() && access("run-1.png", F_OK) == 0);
    quit();
}

static bool shows_bar_at(double y)
{
    return shown((struct box){0, y - 20, WIDTH, 40}, theme_dark.accent) > 400;
}

/* A pipe loads for as long as nobody writes to it. */
TEST(the_window_answers_while_a_trace_loads)
{
    assert_int_equal(mkfifo("slow.vef", 0600), 0);
    start_viewer("slow.vef");
    wait_until(shows_bar_at(HEIGHT / 2.0));
    xdotool("search", "--name", "VPMT", "windowsize", "800", "500");
    wait_until(shows_bar_at(250) && !shows_bar_at(HEIGHT / 2.0));
    write_text("slow.vef", "VEF3 2 1 0 0 0 0 1000\n0 0 1 8 0 500000 -1\n");
    run_expecting(0, "timeout", "90", "xdotool", "search", "--sync", "--name", "slow.vef - VPMT");
    xdotool("key", "ctrl+o", "s", "l", "Tab", "Return");
    wait_until(shows_bar_at(250) &&
               shown(canvas_box(&rig.canvas), theme_efficiency(&theme_dark, 1)) == 0);
    quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(click_play_seek_reload_and_quit, prepare, clear_away),
        cmocka_unit_test_setup_teardown(
            a_bad_file_is_a_message_and_another_can_be_opened_and_pictured, prepare, clear_away),
        cmocka_unit_test_setup_teardown(the_window_answers_while_a_trace_loads, prepare,
                                        clear_away),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
