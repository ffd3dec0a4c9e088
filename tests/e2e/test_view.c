#include "tests/support/test.h"

#include "base/file.h"
#include "base/process.h"
#include "tests/support/background.h"
#include "tests/support/trace_builder.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int make_run(void **state)
{
    if (scratch_enter(state) != 0)
        return -1;
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    unsetenv("XDG_RUNTIME_DIR");
    unsetenv("SDL_VIDEODRIVER");
    struct trace_builder builder;
    builder_begin(&builder, "pipe stage 3", 1000000);
    for (uint32_t node = 0; node < 3; node++)
        builder_load(&builder, node, 1000, 500 + 10 * node);
    builder.run.nodes.items[2].name = "\u8a08\u7b97";
    builder_save(&builder, "run.vpmt");
    return 0;
}

static void assert_picture(const char *path, int width, int height)
{
    struct mapping file;
    struct error error;
    assert_ok(file_map(path, &file, &error));
    assert_true(file.size > 24);
    assert_memory_equal(file.data, "\x89PNG", 4);
    assert_int_equal(file.data[18] << 8 | file.data[19], width);
    assert_int_equal(file.data[22] << 8 | file.data[23], height);
    file_unmap(&file);
}

#define SHOOT(path, ...)                                                                           \
    run_expecting(0, "vpmt-view", "run.vpmt", "--size", "800x600", "--screenshot", path,           \
                  __VA_ARGS__)

TEST(a_screenshot_needs_no_display)
{
    assert_string_equal(run_expecting(0, "vpmt-view", "run.vpmt", "--screenshot", "a.png"), "");
    assert_picture("a.png", 1600, 1000);
}

TEST(tasks_open_for_a_screenshot)
{
    assert_contains(SHOOT("a.png", "--tasks"), "no node of run.vpmt has several tasks");
    struct trace_builder builder;
    builder_begin(&builder, "pipe stage 2", 1000);
    for (uint32_t task = 0; task < 2; task++) {
        builder_task(&builder, 1, (struct run_task){"worker", task + 1, .busy = 500});
        builder_run_task(&builder, 1, 500 * task, 500 * task + 500, task);
    }
    builder_save(&builder, "tasks.vpmt");
    run_expecting(0, "vpmt-view", "tasks.vpmt", "--screenshot", "a.png", "--select", "stage[1]");
    assert_string_equal(
        run_expecting(0, "vpmt-view", "tasks.vpmt", "--screenshot", "b.png", "--tasks"), "");
    run_expecting(1, "cmp", "a.png", "b.png");
    run_expecting(0, "vpmt-view", "tasks.vpmt", "--screenshot", "a.png", "--select", "stage[1]",
                  "--tasks");
    run_expecting(0, "cmp", "a.png", "b.png");
}

TEST(the_picture_follows_the_options_and_nothing_else)
{
    SHOOT("a.png", "--at", "300us");
    assert_picture("a.png", 800, 600);
    SHOOT("b.png", "--at", "0.3ms");
    run_expecting(0, "cmp", "a.png", "b.png");
    SHOOT("b.png", "--at", "300us", "--select", "\u8a08\u7b97");
    run_expecting(1, "cmp", "a.png", "b.png");
    SHOOT("b.png", "--at", "300us", "--scale", "1.5");
    run_expecting(1, "cmp", "a.png", "b.png");
    SHOOT("fitted.png", "--at", "300us", "--scale", "1.25");
    run_expecting(0, "cmp", "fitted.png", "b.png");
    SHOOT("b.png", "--at", "300us", "--timeline");
    run_expecting(1, "cmp", "a.png", "b.png");
    SHOOT("b.png", "--at", "300us", "--range", "0.2ms..0.4ms");
    run_expecting(1, "cmp", "a.png", "b.png");
    SHOOT("b.png", "--at", "300us", "--range", "..5s", "--no-timeline");
    run_expecting(0, "cmp", "a.png", "b.png");
    const char *output = SHOOT("b.png", "--at", "3s");
    assert_contains(output, "the run ends at 1 ms");
    run_expecting(1, "cmp", "a.png", "b.png");
}

static void save_pair(enum node_status second)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", 1000);
    for (uint32_t node = 0; node < 2; node++) {
        builder.run.nodes.items[node].events_to = 1000;
        builder_event(&builder, node,
                      (struct event){node ? EVENT_RECEIVE : EVENT_SEND, .start = 10, .end = 20,
                                     .peer = !node, .value = 4});
    }
    builder.run.nodes.items[1].status = second;
    builder_save(&builder, "pair.vpmt");
}

#define SHOOT_PAIR(path, ...)                                                                      \
    run_expecting(0, "vpmt-view", "pair.vpmt", "--size", "1000x800", "--screenshot", path,         \
                  "--no-timeline", __VA_ARGS__)

TEST(the_findings_page_applies_the_users_rules)
{
    save_pair(NODE_FINISHED);
    write_text("my.rules", "problem \"Mine\" find a type point_to_point severity 50%;");
    SHOOT_PAIR("a.png", "--page", "findings");
    SHOOT_PAIR("b.png", "--page", "findings", "--rules", "my.rules");
    run_expecting(1, "cmp", "a.png", "b.png");
}

TEST(a_crash_opens_on_its_findings_unless_a_page_is_chosen)
{
    save_pair(NODE_HALTED);
    SHOOT_PAIR("a.png", NULL);
    const char *const pages[] = {"graph", "matrix", "histogram", "FINDINGS"};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        SHOOT_PAIR("b.png", "--page", pages[i]);
        run_expecting(i + 1 < COUNT_OF(pages), "cmp", "a.png", "b.png");
    }
    SHOOT_PAIR("a.png", "--select", "p[0]");
    SHOOT_PAIR("b.png", "--select", "p[0]", "--page", "graph");
    run_expecting(0, "cmp", "a.png", "b.png");
    SHOOT("a.png", NULL);
    SHOOT("b.png", "--page", "graph");
    run_expecting(0, "cmp", "a.png", "b.png");
}

TEST(with_no_display_that_is_all_it_says)
{
    const char *output = run_expecting(1, "vpmt-view", "run.vpmt");
    assert_ptr_equal(strstr(output, "vpmt-view: "), output);
    assert_string_equal(strchr(output, '\n'), "\n");
}

TEST(a_movie_has_the_frames_asked_for_under_any_name)
{
    static const char *const cases[][2] = {{"-a:b %d.mp4", "402,302,5\n"},
                                           {"a.gif", "401,301,5\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_expecting(0, "vpmt-view", "run.vpmt", "run.vpmt", "--size", "401x301", "--fps", "10",
                      "--length", "0.5s", "--movie", cases[i][0]);
        assert_int_equal(rename(cases[i][0], "movie"), 0);
        assert_string_equal(run_expecting(0, "ffprobe", "-v", "error", "-count_frames",
                                          "-show_entries", "stream=width,height,nb_read_frames",
                                          "-of", "csv=p=0", "movie"),
                            cases[i][1]);
    }
}

TEST(a_movie_that_fails_or_is_interrupted_leaves_the_old_one)
{
    struct error error;
    assert_ok(file_make_folder("films", &error));
    write_text("films/a.mp4", "old");
    const char *output = run_expecting(1, "sh", "-c",
                                       "viewer=$(command -v vpmt-view); "
                                       "PATH=films \"$viewer\" run.vpmt --movie films/a.mp4");
    assert_contains(output, "cannot find the program ffmpeg");

    pid_t viewer;
    const char *const arguments[] = {"vpmt-view", "run.vpmt", "--size",      "400x300", "--length",
                                     "1h",        "--movie",  "films/a.mp4", NULL};
    assert_ok(process_start(arguments, (int[]){-1, -1, -1}, &viewer, &error));
    char list_open_files[64];
    snprintf(list_open_files, sizeof list_open_files, "ls -l /proc/%ld/fd; true", (long)viewer);
    wait_until(strstr(run_expecting(0, "sh", "-c", list_open_files), "/films/"));
    kill(viewer, SIGINT);
    assert_int_equal(process_wait(viewer), 1);
    assert_string_equal(run_expecting(0, "ls", "-A", "films"), "a.mp4\n");
    assert_string_equal(read_text("films/a.mp4"), "old");
}

TEST(mistakes_are_explained)
{
    static const struct {
        const char *arguments[5];
        int exit_code;
        const char *message;
    } cases[] = {
        {{"run.vpmt"}, 1, "add --screenshot"},
        {{"absent.vpmt", "--screenshot", "no.png"}, 1, "absent.vpmt"},
        {{"run.vpmt", "--screenshot", "no.png", "--select", "stge[1]"}, 1, "mean 'stage[1]'?"},
        {{"run.vpmt", "--screenshot", "no.png", "--select", "root"}, 1, "names like"},
        {{"run.vpmt", "--screenshot", "no/such.png"}, 1, "no/such.png"},
        {{"run.vpmt", "--screenshot", "./run.vpmt"}, 2, "would replace the run"},
        {{"run.vpmt", "--size", "800"}, 2, "like 1280x800"},
        {{"run.vpmt", "--size", "99999x600"}, 2, "to 16384"},
        {{"run.vpmt", "--scale", "0"}, 2, "from 0.5 to 4"},
        {{"run.vpmt", "--at", "5"}, 2, "needs a unit"},
        {{"run.vpmt", "--range", "5ms"}, 2, "like 2ms..3.5ms"},
        {{"run.vpmt", "--screenshot", "no.png", "--range", "5ms.."}, 1, "an earlier range"},
        {{"run.vpmt", "--timeline", "--no-timeline"}, 2, "choose one"},
        {{"absent.vpmt"}, 1, "absent.vpmt"},
        {{"run.vpmt", "--movie", "no.png"}, 1, "end its name in .mp4"},
        {{"--movie", "no.mp4"}, 2, "needs a run"},
        {{"run.vpmt", "--fps", "0"}, 2, "from 1 to 240"},
        {{"run.vpmt", "--theme", "blue"}, 2, "dark or light"},
        {{"run.vpmt", "--page", "rules"}, 2, "choose graph, findings"},
        {{"run.vpmt", "--screenshot", "no.png", "--rules", "bad.rules"}, 1, "bad.rules:2:1: error"},
        {{"--help"}, 0, "Play or pause"},
    };
    write_text("bad.rules", "problem \"Mine\"\nfnd a");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i].arguments;
        const char *output = run_expecting(cases[i].exit_code, "vpmt-view", words[0], words[1],
                                           words[2], words[3], words[4]);
        assert_contains(output, cases[i].message);
    }
    assert_int_equal(access("no.png", F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_screenshot_needs_no_display),
        cmocka_unit_test(tasks_open_for_a_screenshot),
        cmocka_unit_test(the_picture_follows_the_options_and_nothing_else),
        cmocka_unit_test(the_findings_page_applies_the_users_rules),
        cmocka_unit_test(a_crash_opens_on_its_findings_unless_a_page_is_chosen),
        cmocka_unit_test(with_no_display_that_is_all_it_says),
        cmocka_unit_test(a_movie_has_the_frames_asked_for_under_any_name),
        cmocka_unit_test(a_movie_that_fails_or_is_interrupted_leaves_the_old_one),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, make_run, scratch_leave);
}
