/* An image names places only for the nodes that run it. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/output.h"
#include "base/process.h"
#include "host/trace/trace.h"
#include "tests/support/background.h"
#include "tests/support/fake_node.h"
#include "tests/support/gdb_server.h"

#include <stdio.h>

enum { FLASH = 0x20000000, REGION = 0x20008000, SIZE = 4096, CRASH = FLASH + 2 };

static uint32_t ram[(REGION - FLASH + SIZE) / 4];

static const char *source_of(uint32_t node)
{
    static char source[64];
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    snprintf(source, sizeof source, "%s", trace_run(trace)->nodes.items[node].source);
    trace_close(trace);
    return source;
}

/* Links NAME.elf, whose code begins with line 3 of NAME.c. The config is C, or NULL for none. */
static void link_image(const char *name, const char *config, int factor)
{
    char source[32], image[32], text[512];
    snprintf(source, sizeof source, "%s.c", name);
    snprintf(image, sizeof image, "%s.elf", name);
    snprintf(text, sizeof text,
             "#include <vpmt/region.h>\n"
             "volatile int x; struct vpmt_config config = {%s};\n"
             "void _start(void) { for (;;) { x *= %d; x += %d; x ^= %d; x /= %d; } }\n",
             config ? config : "0", factor, factor, factor, factor);
    write_text(source, text);
    run_expecting(0, "arm-none-eabi-gcc", "-g", "-O1", "-ffreestanding", "-nostdlib", "-I",
                  source_path("target/include"), "-Wl,-Ttext=0x20000000",
                  "-Wl,--defsym=vpmt_region=0x20008000", source, "-o", image);
}

/* Leaves the region of a crashed node in `ram`, and in the file. */
static void crash(const char *path, struct vpmt_config config)
{
    struct error error;
    config.size = SIZE;
    struct fake_node *node = fake_node_start(config, 0);
    fake_node_pass(node, 100);
    vpmt_monitor_halt(node->monitor, "fault", CRASH);
    memcpy(&ram[(REGION - FLASH) / 4], node->memory, SIZE);
    assert_ok(output_write_file(path, node->memory, SIZE, &error));
    fake_node_free(node);
}

static void flash(const char *image)
{
    struct mapping code;
    struct error error;
    run_expecting(0, "arm-none-eabi-objcopy", "-O", "binary", "-j", ".text", image, "code");
    assert_ok(file_map("code", &code, &error));
    memcpy(ram, code.data, code.size);
    file_unmap(&code);
}

static const char *probe(int exit_code, const char *image)
{
    struct gdb_server server = {
        .memory = (uint8_t *)ram, .base = FLASH, .size = sizeof ram, .packet_size = 4096};
    unlink("run.vpmt");
    const char *said =
        run_expecting(exit_code, "vpmt-collect", "-q", gdb_server_start(&server), "--elf", image);
    gdb_server_finish(&server);
    return said;
}

#define collect(...)                                                                               \
    (unlink("run.vpmt"), run_expecting(0, "vpmt-collect", "-q", "--elf", __VA_ARGS__))

TEST(a_config_in_the_image_tells_whose_it_is)
{
    link_image("pump", ".size = 4096, .build = 1, .clock_hz = 1000000, .name = \"pump\"", 3);
    crash("0.bin", (struct vpmt_config){.build = 1, .name = "pump"});
    static const struct vpmt_config others[] = {{.id = 1, .build = 1, .name = "valve"},
                                                {.id = 1, .build = 2, .name = "pump2"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        crash("1.bin", others[i]);
        assert_contains(collect("pump.elf", "0.bin", "1.bin"), "another image or another build");
        assert_string_equal(source_of(0), "pump.c:3");
        assert_string_equal(source_of(1), "0x20000002");
    }
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), "could not be checked");
}

TEST(each_node_finds_its_own_among_several)
{
    link_image("pump", ".size = 4096, .build = 1, .clock_hz = 1000000, .name = \"pump\"", 3);
    link_image("valve", ".size = 4096, .build = 1, .clock_hz = 1000000, .name = \"valve\"", 5);
    link_image("any", NULL, 7);
    crash("0.bin", (struct vpmt_config){.build = 1, .name = "pump"});
    crash("1.bin", (struct vpmt_config){.id = 1, .build = 1, .name = "valve"});
    assert_string_equal(collect("valve.elf", "--elf", "pump.elf", "0.bin", "1.bin"), "");
    assert_string_equal(source_of(0), "pump.c:3");
    assert_string_equal(source_of(1), "valve.c:3");
    assert_contains(collect("any.elf", "--elf", "pump.elf", "0.bin"), "nothing shows which");
    assert_string_equal(source_of(0), "0x20000002");
}

TEST(an_image_for_many_nodes_names_the_places_of_all)
{
    link_image("all", ".size = 4096, .build = 0x5EED5EED, .name = \"node?\"", 3);
    crash("0.bin", (struct vpmt_config){.build = 0x5EED5EED, .name = "node0"});
    crash("1.bin", (struct vpmt_config){.id = 1, .build = 0x5EED5EED, .name = "node1"});
    assert_string_equal(collect("all.elf", "0.bin", "1.bin"), "");
    assert_string_equal(source_of(0), "all.c:3");
    assert_string_equal(source_of(1), "all.c:3");
}

TEST(an_image_with_no_config_cannot_be_that_of_two_builds)
{
    link_image("bare", NULL, 3);
    crash("0.bin", (struct vpmt_config){.build = 1});
    crash("1.bin", (struct vpmt_config){.id = 1, .build = 2});
    assert_string_equal(collect("bare.elf", "0.bin"), "");
    assert_string_equal(source_of(0), "bare.c:3");
    assert_contains(collect("bare.elf", "0.bin", "1.bin"), "several builds");
    assert_string_equal(source_of(0), "0x20000002");
}

TEST(a_probe_sees_an_edit_that_was_not_flashed)
{
    crash("0.bin", (struct vpmt_config){.build = 1});
    link_image("app", NULL, 3);
    flash("app.elf");
    assert_string_equal(probe(0, "app.elf"), "");
    assert_string_equal(source_of(0), "app.c:3");
    link_image("app", NULL, 1000003);
    assert_contains(probe(0, "app.elf"), "another image or another build");
    assert_string_equal(source_of(0), "0x20000002");
}

TEST(a_flashed_board_does_not_pass_off_the_last_builds_log)
{
    crash("0.bin", (struct vpmt_config){.build = 0x10000001});
    link_image("app", ".size = 4096, .build = 0x10000002", 3);
    flash("app.elf");
    assert_contains(probe(1, "app.elf"), "left from an earlier build");
}

static pid_t qemus[2];

static int stop_qemu(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(qemus); i++)
        stop_process(&qemus[i], SIGKILL);
    return 0;
}

static struct listener run_until_halted(pid_t *qemu, const char *image)
{
    unlink("console");
    const struct listener debugger = listen_on_loopback("gdb");
    char device[96];
    snprintf(device, sizeof device, "socket,id=g,fd=%d,server=on,wait=off,nodelay=on",
             debugger.socket);
    *qemu = start_logged(
        (const char *[]){
            "qemu-system-arm", "-M",   "mps2-an385", "-nodefaults", "-display", "none",
            "-kernel",         image,  "-serial",    "null",        "-serial",  "null",
            "-serial",         "null", "-serial",    "null",        "-serial",  "stdio",
            "-chardev",        device, "-gdb",       "chardev:g",   NULL},
        "console");
    wait_for_logged(PATIENCE_SECONDS, "console", "halted");
    return debugger;
}

static void build_firmware(const char *program)
{
    write_text("app.c", program);
    run_expecting(0, "make", "-C", "fw", "-f", "vpmt.mk");
}

TEST(generated_firmware_is_known_by_its_hash_in_a_dump_and_through_a_probe)
{
    write_text("app.c", "");
    write_text("app.net", "node a program=app.c\nmonitor\n");
    run_expecting(0, "vpmt-net", "generate", "app.net", "--target", "cortex-m", "-o", "fw");
    build_firmware("void vpmt_main(void) {\n__builtin_trap(); }\n");
    const struct listener debugger = run_until_halted(&qemus[0], "fw/vpmt-firmware.elf");
    assert_string_equal(collect("fw/vpmt-firmware.elf", debugger.source, "--timeout", "30s"), "");
    assert_string_equal(source_of(0), "app.c:2");
    run_expecting(0, "vpmt-collect", debugger.source, "--timeout", "30s", "--append");
    assert_string_equal(collect("fw/vpmt-firmware.elf", "run.vpmt.memory"), "");
    assert_string_equal(source_of(0), "app.c:2");

    build_firmware("volatile int x; void vpmt_main(void) {\nx++;\n__builtin_trap(); }\n");
    for (int i = 0; i < 2; i++) {
        assert_contains(collect("fw/vpmt-firmware.elf", i ? debugger.source : "run.vpmt.memory",
                                "--timeout", "30s"),
                        "another build");
        assert_memory_equal(source_of(0), "0x", 2);
    }
    close(debugger.socket);
}

static const char *gap_of(uint32_t node)
{
    static char gap[64];
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    const struct run *run = trace_run(trace);
    const char *text = stack_gap(&run->lists.stacks, run->nodes.items[node].stack);
    snprintf(gap, sizeof gap, "%s", text ? text : "");
    trace_close(trace);
    return gap;
}

TEST(the_description_finds_the_image_of_each_board)
{
    static const char *const names[] = {"pump", "valve"};
    static const char *const images[] = {"pump/vpmt-firmware.elf", "valve/vpmt-firmware.elf"};
    struct listener boards[2];
    write_text("pump.c", "void vpmt_main(void) {\n__builtin_trap(); }\n");
    write_text("valve.c", "volatile int x; void vpmt_main(void) {\nx++;\n__builtin_trap(); }\n");
    write_text("two.net", "node pump program=pump.c\nnode valve program=valve.c\nmonitor\n");
    for (size_t i = 0; i < COUNT_OF(boards); i++) {
        run_expecting(0, "vpmt-net", "generate", "two.net", "--target", "cortex-m", "--node",
                      names[i], "-o", names[i]);
        run_expecting(0, "make", "-C", names[i], "-f", "vpmt.mk");
        boards[i] = run_until_halted(&qemus[i], images[i]);
    }
    const char *both[] = {"vpmt-collect",
                          "-q",
                          boards[0].source,
                          boards[1].source,
                          "--timeout",
                          "30s",
                          "--net",
                          "two.net",
                          NULL,
                          NULL,
                          NULL};
    unlink("run.vpmt");
    assert_string_equal(run_list(0, both), "");
    assert_string_equal(source_of(0), "pump.c:2");
    assert_string_equal(source_of(1), "valve.c:3");
    assert_string_equal(gap_of(1), "");

    both[COUNT_OF(both) - 3] = "--elf";
    both[COUNT_OF(both) - 2] = images[0];
    assert_contains(run_list(0, both), "the places of valve stay addresses");
    assert_string_equal(source_of(0), "pump.c:2");
    assert_memory_equal(source_of(1), "0x", 2);
    assert_contains(gap_of(1), "another image");
    for (size_t i = 0; i < COUNT_OF(boards); i++)
        close(boards[i].socket);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_config_in_the_image_tells_whose_it_is),
        cmocka_unit_test(each_node_finds_its_own_among_several),
        cmocka_unit_test_teardown(the_description_finds_the_image_of_each_board, stop_qemu),
        cmocka_unit_test(an_image_for_many_nodes_names_the_places_of_all),
        cmocka_unit_test(an_image_with_no_config_cannot_be_that_of_two_builds),
        cmocka_unit_test(a_probe_sees_an_edit_that_was_not_flashed),
        cmocka_unit_test(a_flashed_board_does_not_pass_off_the_last_builds_log),
        cmocka_unit_test_teardown(
            generated_firmware_is_known_by_its_hash_in_a_dump_and_through_a_probe, stop_qemu),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
