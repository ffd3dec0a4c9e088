/* The stacks of firmware under QEMU, against the backtraces that gdb gives. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/text.h"
#include "host/trace/trace.h"
#include "tests/support/background.h"
#include "tests/support/bare.h"

#include <stdio.h>

#define IMAGE "fw/vpmt-firmware.elf"
#define SECRET "ABCDEFGHIJKLMNOP"

enum { MOST_STACKS = 4 };

/* Each is such as "take stuck.c:15, descend stuck.c:30, ", and then any gap's words. */
struct stacks {
    struct phrase texts[MOST_STACKS];
};

static const char *debugger;
static struct listener port;

static void add_frame(struct phrase *text, const char *function, const char *file, unsigned line)
{
    *text = phrase("%s%s %s:%u, ", text->text, function, file, line);
}

/* The backtraces that the commands print, with only the frames of the test's programs. */
static struct stacks ask_gdb(const char *image, const char *commands)
{
    write_text("commands", phrase("set print frame-arguments none\nset print address off\n"
                                  "set filename-display basename\nset remotetimeout 60\n"
                                  "target remote %s\n%s\ndetach\n",
                                  debugger + strlen("gdb:"), commands)
                               .text);
    const char *said = run_expecting(0, "gdb-multiarch", "-nx", "-batch", "-x", "commands", image);
    struct stacks stacks = {0};
    int count = 0;
    for (const char *line = said; (line = strstr(line, "\n#")); line++) {
        char function[64], file[64], number[16];
        count += text_starts_with(line, "\n#0 ");
        if (sscanf(line, " #%*s %63s (%*[^:\n]:%15[0-9]", function, number) == 2 &&
            sscanf(strstr(line, " at "), " at %63[^:]", file) == 1 &&
            strstr("app.c stuck.c faulty.c", file) && count <= MOST_STACKS)
            add_frame(&stacks.texts[count - 1], function, file,
                      (unsigned)strtoul(number, NULL, 10));
    }
    if (strstr(commands, "bt") && !*stacks.texts[0].text)
        fail_msg("gdb gave no backtrace:\n%s", said);
    return stacks;
}

static struct phrase word_stack(const struct run *run, uint32_t stack)
{
    struct phrase text = {""};
    for_each_frame (frame, &run->lists.stacks, stack)
        add_frame(&text, frame->function, frame->file, frame->line);
    const char *gap = stack_gap(&run->lists.stacks, stack);
    return phrase("%s%s", text.text, gap ? gap : "");
}

/* The first node's own, and then those of its tasks. */
static struct stacks read_stacks(void)
{
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    const struct run *run = trace_run(trace);
    struct stacks stacks = {{word_stack(run, run->nodes.items[0].stack)}};
    for (uint32_t task = 0; task < MIN(run->nodes.items[0].tasks.count, MOST_STACKS - 1); task++)
        stacks.texts[task + 1] = word_stack(run, run_task_of(run, 0, task)->stack);
    trace_close(trace);
    return stacks;
}

#define collect(...)                                                                               \
    (unlink("run.vpmt"), run_expecting(0, "vpmt-collect", "-q", "--timeout", "30s", __VA_ARGS__),  \
     read_stacks())

static void assert_same(struct bare_build build, const char *what, struct phrase ours,
                        struct phrase gdbs)
{
    if (strcmp(ours.text, gdbs.text) != 0)
        fail_msg("%s, %s:\n ours: %s\ngdb's: %s", bare_name(build), what, ours.text, gdbs.text);
}

static void assert_all_same(struct bare_build build, const char *what, struct stacks ours,
                            struct stacks gdbs)
{
    for (size_t i = 0; i < MOST_STACKS; i++)
        assert_same(build, what, ours.texts[i], gdbs.texts[i]);
}

/* The runtime is always gcc's, at the same level. */
static void generate(struct bare_build build, const char *monitor)
{
    static const char *const targets[] = {
        [BARE_M0] = "cortex-m0", [BARE_M3] = "cortex-m", [BARE_RV32] = "riscv"};
    write_text("app.c", "void stuck(void);\nvoid vpmt_main(void) {\nstuck();\n}\n");
    write_text("app.net", phrase("node a program=app.c stack=8K\nmonitor %s\n", monitor).text);
    /* With one UART, the collector has no empty ports to wait for. */
    run_expecting(0, "vpmt-net", "generate", "app.net", "--target", targets[build.chip], "-o", "fw",
                  "--uarts", "1", "--board",
                  source_path(build.chip == BARE_RV32 ? "target/ports/riscv/sifive_u.c"
                                                      : "target/ports/cortex-m/mps2-an385.c"));
    bare_compile(build, "-fno-optimize-sibling-calls \"$B/../stuck.c\"");
    run_expecting(0, "make", "-C", "fw", "-f", "vpmt.mk", "VPMT_LIBS=../stuck.o",
                  phrase("VPMT_CFLAGS=%s", build.level).text);
}

static int stop(void **state)
{
    if (port.socket)
        close(port.socket);
    port.socket = 0;
    return bare_stop(state);
}

/* gdb sees each process as it blocks or comes to its end, in the order of read_stacks(). */
static struct stacks run_until(struct bare_build build, const char *ending, const char *function)
{
    static const char *const arm[] = {"qemu-system-arm", "-M",  "mps2-an385",
                                      "-kernel",         IMAGE, "-serial",
                                      "chardev:port",    "-S",  NULL};
    static const char *const riscv[] = {"qemu-system-riscv32",
                                        "-M",
                                        "sifive_u",
                                        "-bios",
                                        "none",
                                        "-device",
                                        "loader,cpu-num=0,file=fw/vpmt-firmware.elf",
                                        "-serial",
                                        "chardev:port",
                                        "-S",
                                        NULL};
    stop(NULL);
    port = listen_on_loopback("tcp");
    debugger = bare_run(build.chip == BARE_RV32 ? riscv : arm, &port);
    const struct stacks seen =
        ask_gdb(IMAGE, phrase("tbreak stuck\nc\nset var ending = %s\ntbreak *vpmt_in\nc\nbt\n"
                              "tbreak *keeper\nc\ntbreak *vpmt_in\nc\nbt\ntbreak *%s\nc\nbt",
                              ending, function)
                           .text);
    return (struct stacks){{seen.texts[2], seen.texts[2], seen.texts[0], seen.texts[1]}};
}

static void assert_no_secret(const char *path)
{
    run_expecting(1, "grep", "-r", SECRET, path);
}

TEST(every_task_has_the_stack_that_gdb_saw)
{
    struct bare_build build;
    for (size_t i = 0; bare_build_at(i, &build); i++) {
        if (build.chip == BARE_M4F) /* the runtime saves no FPU registers */
            continue;
        generate(build, "reserve=16K");
        struct stacks seen = run_until(build, "0", "spin");
        assert_contains(seen.texts[2].text, "take_inline stuck.c");
        assert_all_same(build, "spinning, by a probe", collect(debugger, "--net", "app.net"), seen);
        assert_all_same(build, "spinning, by the agent", collect(port.source, "--net", "app.net"),
                        seen);
        assert_all_same(build, "frozen, by a probe", collect(debugger, "--elf", "fw"), seen);
        seen = run_until(build, "1", "trap");
        assert_all_same(build, "halted, by a probe", collect(debugger, "--elf", IMAGE, "--wait"),
                        seen);
        assert_all_same(build, "halted, by the agent", collect(port.source, "--elf", IMAGE), seen);
    }
}

static const struct bare_build usual[] = {{BARE_M3, false, "-O2"}, {BARE_RV32, false, "-O2"}};

static void check_smashed_stack(struct bare_build build)
{
    run_until(build, "2", "overrun");
    const struct phrase smashed = collect(port.source, "--elf", IMAGE, "--wait").texts[0];
    const char *source = source_path("tests/e2e/programs/stuck.c");
    struct phrase expected = phrase("trap %s, ", place_of(source, "void trap"));
    expected = phrase("%ssmash %s, ", expected.text, place_of(source, "    trap();\n    sink++"));
    assert_same(build, "smashed", smashed,
                phrase("%soverrun %s, the stack is overwritten", expected.text,
                       place_of(source, "smash(bytes +")));
}

static void check_wild_call(struct bare_build build)
{
    run_until(build, "3", "0x30000000");
    const struct phrase wild = collect(port.source, "--elf", IMAGE, "--wait").texts[0];
    const char *call = place_of(source_path("tests/e2e/programs/stuck.c"), "the wild call");
    assert_contains(wild.text, phrase("0x30000000 :0, end %s, stuck ", call).text);
    assert_string_equal(strstr(wild.text, "vpmt_main"), "vpmt_main app.c:3, ");
}

/* The snapshot cannot hold all of the large frame, and so not its caller's either. */
static struct phrase without_keeper(struct stacks seen, const char *gap)
{
    const char *whole = seen.texts[3].text;
    return phrase("%.*s%s", (int)(strstr(whole, "keeper") - whole), whole, gap);
}

static void check_reset_and_what_is_stored(struct bare_build build)
{
    const struct stacks seen = run_until(build, "1", "trap");
    ask_gdb(IMAGE, "tbreak vpmt_serve\nc\nwhile vpmt_this.runtime.status != VPMT_HALTED\ntbreak "
                   "vpmt_serve\nc\n"
                   "end\ndump binary memory dump.bin &vpmt_region (char*)&vpmt_region+16384\n"
                   "monitor system_reset\nmaint flush register-cache\ntbreak vpmt_pause\nc");
    run_expecting(0, "rm", "-rf", "run.vpmt.memory");
    assert_all_same(build, "after a reset", collect(port.source, "--elf", IMAGE, "--append"), seen);
    assert_all_same(build, "kept", collect("run.vpmt.memory"), seen);
    assert_all_same(build, "kept, with its image", collect("run.vpmt.memory", "--elf", IMAGE),
                    seen);
    run_expecting(0, "grep", SECRET, "dump.bin");
    run_expecting(0, "grep", "hold_secret", "run.vpmt");
    assert_no_secret("run.vpmt");
    assert_no_secret("run.vpmt.memory");

    const struct stacks dumped = collect("dump.bin", "--elf", IMAGE);
    assert_same(build, "dumped", dumped.texts[0], seen.texts[0]);
    assert_same(build, "dumped", dumped.texts[3],
                without_keeper(seen, "the rest of the stack was not kept"));

    assert_contains(run_expecting(0, "vpmt-collect", "dump.bin", "--append"), "give --elf");
    assert_contains(read_stacks().texts[0].text, " :0, there is no image");
    assert_no_secret("run.vpmt.memory");
}

static void check_change_after_freeze(struct bare_build build)
{
    const struct stacks seen = run_until(build, "0", "spin");
    assert_all_same(build, "frozen", collect(port.source, "--elf", IMAGE), seen);
    ask_gdb(IMAGE, "set var ((char *)vpmt_firmware.processes[2].stack)[4000] += 1");
    const struct phrase changed =
        without_keeper(seen, "the rest of the stack has changed since the log was frozen");
    assert_same(build, "by the agent", collect(port.source, "--elf", IMAGE).texts[3], changed);
    assert_same(build, "by a probe", collect(debugger, "--elf", IMAGE).texts[3], changed);
}

TEST(a_damaged_stack_ends_in_a_gap_and_a_fault_outlives_the_reset)
{
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        generate(usual[i], "reserve=16K");
        check_smashed_stack(usual[i]);
        check_wild_call(usual[i]);
        check_change_after_freeze(usual[i]);
        check_reset_and_what_is_stored(usual[i]);
    }
}

/* The snapshot has no room for all of the agent's frames, and they are gone when the probe looks.
 */
TEST(a_small_region_has_the_running_tasks_stack_and_says_that_it_has_no_profile)
{
    generate(usual[0], "reserve=8K profile=on");
    const struct stacks seen = run_until(usual[0], "0", "spin");
    assert_contains(
        run_expecting(0, "vpmt-collect", port.source, "--net", "app.net", "--timeout", "30s"),
        "a has no profile; give it a reserve of 16K");
    assert_same(usual[0], "frozen", collect(debugger, "--elf", IMAGE).texts[1], seen.texts[1]);

    run_expecting(0, "arm-none-eabi-strip", IMAGE, "-o", "stripped.elf");
    assert_same(usual[0], "beside a stripped copy",
                collect(port.source, "--elf", "stripped.elf", "--elf", IMAGE).texts[1],
                seen.texts[1]);
    assert_contains(collect(port.source, "--elf", "stripped.elf").texts[2].text,
                    "the image is stripped");
}

TEST(a_log_that_goes_on_after_a_reset_keeps_the_fault_before_it)
{
    generate(usual[0], "reserve=16K on_reset=continue");
    run_until(usual[0], "1", "trap");
    ask_gdb(IMAGE, "tbreak vpmt_serve\nc\nwhile vpmt_this.runtime.status != VPMT_HALTED\ntbreak "
                   "vpmt_serve\nc\nend\n"
                   "monitor system_reset\nmaint flush register-cache\ntbreak *spin\nc");
    const struct phrase note =
        phrase("a halted before a reset, at %s: HardFault: undefined instruction",
               place_of(source_path("tests/e2e/programs/stuck.c"), "void trap"));
    for (int by_probe = 1; by_probe >= 0; by_probe--) {
        assert_contains(collect(by_probe ? debugger : port.source, "--elf", IMAGE).texts[0].text,
                        "spin stuck.c");
        assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), note.text);
    }
}

/* gdb does not cross a RISC-V's trap, so it is asked on either side of it. */
static struct stacks run_faulty(struct bare_build build, const char *flags)
{
    bare_link(build, "faulty.c", phrase("%s \"$0\"/target/monitor/*.c", flags).text);
    stop(NULL);
    debugger = bare_start(build, true);
    return ask_gdb("bare.elf", "tbreak *trap\ntbreak *sit\nc\nbt\nc\nbt 2");
}

TEST(a_probe_needs_nothing_of_firmware_that_sits_in_a_handler)
{
    struct bare_build build;
    for (size_t i = 0; bare_build_at(i, &build); i++) {
        if (build.chip != BARE_M4F && build.chip != BARE_RV32 && !getenv("VPMT_ALL_BUILDS"))
            continue;
        const struct stacks seen = run_faulty(build, "-DON_MAIN_STACK");
        assert_same(build, "in a handler", collect(debugger, "--elf", "bare.elf").texts[0],
                    phrase("%s%s", seen.texts[1].text, seen.texts[0].text));
    }
}

TEST(a_halt_crosses_a_frame_with_the_fpus_registers)
{
    const struct bare_build build = {BARE_M4F, false, "-O2"};
    const struct stacks seen = run_faulty(build, "-DON_MAIN_STACK -DKEEPS_STACKS");
    assert_same(build, "halted", collect(debugger, "--elf", "bare.elf").texts[0], seen.texts[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_task_has_the_stack_that_gdb_saw, stop),
        cmocka_unit_test_teardown(a_damaged_stack_ends_in_a_gap_and_a_fault_outlives_the_reset,
                                  stop),
        cmocka_unit_test_teardown(
            a_small_region_has_the_running_tasks_stack_and_says_that_it_has_no_profile, stop),
        cmocka_unit_test_teardown(a_log_that_goes_on_after_a_reset_keeps_the_fault_before_it, stop),
        cmocka_unit_test_teardown(a_probe_needs_nothing_of_firmware_that_sits_in_a_handler, stop),
        cmocka_unit_test_teardown(a_halt_crosses_a_frame_with_the_fpus_registers, stop),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
