/* examples/own-loop on QEMU, read through its spare UART and through QEMU's GDB server. */
#include "tests/support/test.h"

#include "base/process.h"
#include "base/units.h"
#include "host/trace/trace.h"
#include "tests/support/background.h"
#include "tests/support/loopback.h"
#include "tests/support/task_text.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define WORK_NS (3 * NS_PER_MS)

static struct listener uart, debugger;
static pid_t qemu;

static void boot(const char *defines)
{
    char uart_device[96], debugger_device[96];
    struct error error;
    char *image = string_printf("ELF=%s/sampler.elf", getcwd((char[256]){0}, 256));
    run_expecting(0, "make", "-C", source_path("examples/own-loop"), image, defines);
    free(image);
    unlink("link.txt");
    uart = listen_on_loopback("tcp");
    debugger = listen_on_loopback("gdb");
    snprintf(uart_device, sizeof uart_device, "socket,id=u,fd=%d,server=on,wait=off,nodelay=on",
             uart.socket);
    snprintf(debugger_device, sizeof debugger_device,
             "socket,id=g,fd=%d,server=on,wait=off,nodelay=on", debugger.socket);
    const char *const command[] = {"qemu-system-arm",
                                   "-M",
                                   "mps2-an385",
                                   "-nodefaults",
                                   "-display",
                                   "none",
                                   "-icount",
                                   "shift=6",
                                   "-kernel",
                                   "sampler.elf",
                                   "-serial",
                                   "file:link.txt",
                                   "-chardev",
                                   uart_device,
                                   "-serial",
                                   "chardev:u",
                                   "-chardev",
                                   debugger_device,
                                   "-gdb",
                                   "chardev:g",
                                   NULL};
    assert_ok(process_start(command, (int[]){-1, -1, -1}, &qemu, &error));
}

static int power_off(void **state)
{
    (void)state;
    if (qemu > 0) {
        stop_process(&qemu, SIGKILL);
        close(uart.socket);
        close(debugger.socket);
    }
    return 0;
}

/* Serving the looks of --wait is work too, so those that measure the load first let it send all. */
static void await_samples(size_t count)
{
    wait_until(access("link.txt", F_OK) == 0 &&
               strlen(read_text("link.txt")) == count * strlen("$00001\n"));
}

static void wait_and_collect(void)
{
    run_expecting(0, "vpmt-collect", uart.source, "--wait", "--timeout", "30s", "--elf",
                  "sampler.elf");
}

/* The agent's handler takes as long as the collector keeps it busy. */
static int64_t time_in_handlers(const struct run *run)
{
    int64_t time = 0;
    for (uint32_t task = 0; task < run->nodes.items[0].tasks.count; task++)
        if (run_task_of(run, 0, task)->kind == TASK_INTERRUPT)
            time += run_task_of(run, 0, task)->busy;
    return time;
}

/* Each sample adds about 2% for its hooks and its line of text. */
static void assert_run(enum node_status status, int samples, const char *source)
{
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    const struct run_node *node = &trace_run(trace)->nodes.items[0];
    assert_string_equal(node->name, "sampler");
    assert_int_equal(node->status, status);
    assert_int_equal(node->sent.messages, samples);
    assert_in_range(trace_usage(trace, 0, 0, INT64_MAX).busy, samples * WORK_NS,
                    samples * WORK_NS * 103 / 100 + time_in_handlers(trace_run(trace)));
    assert_near(task_in_run(trace_run(trace), "sample")->busy, samples * WORK_NS,
                samples * WORK_NS * 0.01);
    if (source)
        assert_string_equal(node->source, source);
    trace_close(trace);
}

TEST(a_finished_run_has_its_known_load_by_either_way_out)
{
    boot("DEFINES=");
    await_samples(100);
    wait_and_collect();
    assert_run(NODE_FINISHED, 100, NULL);
    run_expecting(0, "vpmt-collect", debugger.source, "--timeout", "30s"); /* by search */
    assert_run(NODE_FINISHED, 100, NULL);
    wait_and_collect(); /* so the probe left it running */
}

TEST(it_answers_as_a_member_of_a_bus)
{
    boot("DEFINES=-DBUS_ID=3000000000U");
    await_samples(100);
    run_expecting(0, "vpmt-collect", uart.source, "--wait");
    assert_run(NODE_FINISHED, 100, NULL);
}

TEST(a_hard_fault_is_named_with_its_line_by_either_way_out)
{
    const char *source = place_of(source_path("examples/own-loop/main.c"), "__builtin_trap");
    boot("DEFINES=-DCRASH_AT=21");
    await_samples(20);
    wait_and_collect();
    assert_run(NODE_HALTED, 20, source);
    run_expecting(0, "vpmt-collect", debugger.source, "--timeout", "30s", "--elf", "sampler.elf",
                  "--append");
    assert_run(NODE_HALTED, 20, source);
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), "HardFault");
}

TEST(handlers_are_counted_and_named_with_no_hooks_of_their_own)
{
    struct error error;
    boot("DEFINES=");
    wait_and_collect();
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    const struct run_task *tick = task_in_run(trace_run(trace), "on_tick");
    assert_int_equal(tick->kind, TASK_INTERRUPT);
    assert_true(tick->switches >= 100);
    assert_in_range(tick->busy / tick->switches, 5 * NS_PER_US, 50 * NS_PER_US);
    trace_close(trace);
}

TEST(the_job_in_which_it_hangs_is_named)
{
    boot("DEFINES=-DHANG_AT=21");
    wait_and_collect();
    const char *report = unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
    assert_contains(report, "sampler/sample may be in an endless loop");
    assert_contains(report, "sampler/send waits behind");
}

TEST(an_image_that_differs_in_one_constant_names_no_line)
{
    char *other = string_printf("ELF=%s/other.elf", getcwd((char[256]){0}, 256));
    run_expecting(0, "make", "-C", source_path("examples/own-loop"), other,
                  "DEFINES=-DCRASH_AT=22");
    free(other);
    boot("DEFINES=-DCRASH_AT=21");
    const char *said = run_expecting(0, "vpmt-collect", uart.source, "--wait", "--timeout", "30s",
                                     "--elf", "other.elf");
    assert_contains(said, "other.elf is another image");
    assert_null(strstr(run_expecting(0, "vpmt-report", "run.vpmt"), "main.c"));
}

TEST(the_template_compiles_for_arm_and_risc_v)
{
    static const char *const compilers[] = {"arm-none-eabi-gcc", "riscv64-unknown-elf-gcc"};
    char *include = strdup(source_path("target/include"));
    for (int i = 0; i < 2; i++)
        run_expecting(0, compilers[i], "-std=c99", "-ffreestanding", "-pedantic", "-Wall",
                      "-Wextra", "-Werror", "-I", include, "-c",
                      source_path("target/ports/template/vpmt_board.c"));
    free(include);
}

TEST(a_build_for_four_links_takes_no_higher_link_for_one_of_them)
{
    write_text("lanes.c",
               "#include <vpmt/links.h>\n"
               "int main(void) {\n"
               "    for (unsigned n = 0, m = 0; n < 32;) {\n"
               "        const uint32_t bits = VPMT_OUTPUT(n++) | VPMT_INPUT(m++);\n"
               "        if (n <= 4 ? bits != 0x11000000U << (n - 1) : !bits || bits >> 24)\n"
               "            return 1;\n"
               "    }\n"
               "}\n");
    run_expecting(0, "cc", "-O2", "-I", source_path("target/include"), "lanes.c", "-o", "lanes");
    run_expecting(0, "./lanes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_finished_run_has_its_known_load_by_either_way_out, power_off),
        cmocka_unit_test_teardown(it_answers_as_a_member_of_a_bus, power_off),
        cmocka_unit_test_teardown(a_hard_fault_is_named_with_its_line_by_either_way_out, power_off),
        cmocka_unit_test_teardown(handlers_are_counted_and_named_with_no_hooks_of_their_own,
                                  power_off),
        cmocka_unit_test_teardown(the_job_in_which_it_hangs_is_named, power_off),
        cmocka_unit_test_teardown(an_image_that_differs_in_one_constant_names_no_line, power_off),
        cmocka_unit_test(the_template_compiles_for_arm_and_risc_v),
        cmocka_unit_test(a_build_for_four_links_takes_no_higher_link_for_one_of_them),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
