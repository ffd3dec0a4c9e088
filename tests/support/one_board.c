#include "tests/support/test.h"

#include "base/process.h"
#include "tests/support/background.h"
#include "tests/support/loopback.h"
#include "tests/support/one_board.h"

#include <stdio.h>

#define NO_UART "-serial null "

static struct listener debugger;
static pid_t qemu;

void board_build(const char *target, const char *program, const char *description)
{
    char path[128];
    snprintf(path, sizeof path, "tests/e2e/programs/%s", program);
    run_expecting(0, "cp", source_path(path), ".");
    write_text("app.net", description);
    run_expecting(0, "vpmt-net", "generate", "app.net", "--target", target, "-o", "fw");
    run_expecting(0, "make", "-C", "fw", "-f", "vpmt.mk");
}

const char *board_boot(bool is_riscv, const char *image, int uart, const char *options)
{
    struct error error;
    debugger = listen_on_loopback("gdb");
    char *command = string_printf(
        "exec %s%s -nodefaults -display none -nic none -icount shift=5,sleep=off %s %.*s"
        "-serial file:" BOARD_SAID " -chardev socket,id=g,fd=%d,server=on,wait=off,nodelay=on "
        "-gdb chardev:g",
        is_riscv ? "qemu-system-riscv32 -M sifive_u -bios none -device loader,cpu-num=0,file="
                 : "qemu-system-arm -M mps2-an385 -kernel ",
        image, options, uart * (int)strlen(NO_UART), NO_UART NO_UART NO_UART NO_UART,
        debugger.socket);
    write_text(BOARD_SAID, "");
    assert_ok(process_start((const char *[]){"sh", "-c", command, NULL}, (int[]){-1, -1, -1}, &qemu,
                            &error));
    free(command);
    return debugger.source;
}

const char *board_boot_built(const char *target, const char *options)
{
    const bool is_riscv = strcmp(target, "riscv") == 0;
    return board_boot(is_riscv, BOARD_IMAGE, is_riscv ? 0 : 4, options);
}

int board_power_off(void **state)
{
    (void)state;
    if (qemu > 0) {
        stop_process(&qemu, SIGKILL);
        close(debugger.socket);
    }
    return 0;
}
