#include "tests/support/test.h"

#include "base/text.h"
#include "tests/support/background.h"
#include "tests/support/bare.h"

#define ARM_MAP "-Wl,--defsym=flash=0,--defsym=ram=0x20000000"

static const struct chip {
    const char *name, *gcc, *clang, *flags, *map;
    const char *qemu, *machine;
} chips[] = {
    {"M0", "arm-none-eabi-gcc", "--target=thumbv6m-none-eabi", "-mthumb -mcpu=cortex-m0", ARM_MAP,
     "qemu-system-arm", "mps2-an385"},
    {"M3", "arm-none-eabi-gcc", "--target=thumbv7m-none-eabi", "-mthumb -mcpu=cortex-m3", ARM_MAP,
     "qemu-system-arm", "mps2-an385"},
    {"M4F", "arm-none-eabi-gcc", "--target=thumbv7em-none-eabihf",
     "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", ARM_MAP, "qemu-system-arm",
     "mps2-an386"},
    {"RV32", "riscv64-unknown-elf-gcc -misa-spec=2.2", "--target=riscv32-none-elf",
     "-march=rv32imac -mabi=ilp32", "-Wl,--defsym=flash=0x80000000,--defsym=ram=0x80100000",
     "qemu-system-riscv32", "virt"},
};

static pid_t qemu;
static struct listener debugger;

bool bare_build_at(size_t index, struct bare_build *build)
{
    static const char *const levels[] = {"-O0", "-O2", "-Os"};
    if (!getenv("VPMT_ALL_BUILDS"))
        index = index * 3 + (index + 1) % 3;
    *build = (struct bare_build){(enum bare_chip)(index / 6), index / 3 % 2, levels[index % 3]};
    return build->chip < BARE_CHIP_COUNT;
}

const char *bare_name(struct bare_build build)
{
    static struct phrase name;
    name =
        phrase("%s %s %s", chips[build.chip].name, build.is_clang ? "clang" : "gcc", build.level);
    return name.text;
}

static void run_script(char *script)
{
    run_expecting(0, "sh", "-c", phrase("B=$0/tests/e2e/programs/bare; %s", script).text,
                  source_path("."));
    free(script);
}

void bare_compile(struct bare_build build, const char *more)
{
    const struct chip *chip = &chips[build.chip];
    run_script(string_printf("rm -f ./*.o; %s %s %s %s -g -ffreestanding -ffunction-sections "
                             "-I\"$0/target/include\" -c %s",
                             build.is_clang ? "clang" : chip->gcc,
                             build.is_clang ? chip->clang : "", chip->flags, build.level, more));
}

void bare_link(struct bare_build build, const char *program, const char *more)
{
    const struct chip *chip = &chips[build.chip];
    bare_compile(build, phrase("\"$B/%s\" \"$B/start.c\" %s", program, more).text);
    run_script(string_printf(
        "%s %s %s -nostdlib -Wl,--gc-sections -T \"$B/bare.ld\" ./*.o -lgcc -o bare.elf", chip->gcc,
        chip->flags, chip->map));
}

static struct phrase socket_device(const char *id, const struct listener *listener)
{
    return phrase("socket,id=%s,fd=%d,server=on,wait=off,nodelay=on", id, listener->socket);
}

const char *bare_run(const char *const *options, const struct listener *serial)
{
    const char *arguments[48] = {0};
    size_t count = 0;
    debugger = listen_on_loopback("gdb");
    const struct phrase device = socket_device("gdb", &debugger);
    const struct phrase port = serial ? socket_device("port", serial) : phrase("null,id=port");
    const char *const common[] = {"-nodefaults", "-display", "none",       "-nic",
                                  "none",        "-chardev", port.text,    "-chardev",
                                  device.text,   "-gdb",     "chardev:gdb"};
    while (options[count]) {
        arguments[count] = options[count];
        count++;
    }
    memcpy(arguments + count, common, sizeof common);
    qemu = start_logged(arguments, "qemu.txt");
    return debugger.source;
}

const char *bare_start(struct bare_build build, bool is_halted)
{
    const struct chip *chip = &chips[build.chip];
    const bool is_riscv = build.chip == BARE_RV32;
    return bare_run((const char *[]){chip->qemu, "-M", chip->machine,
                                     is_riscv ? "-bios" : "-kernel", "bare.elf",
                                     is_halted ? "-S" : NULL, NULL},
                    NULL);
}

int bare_stop(void **state)
{
    (void)state;
    if (qemu)
        close(debugger.socket);
    stop_process(&qemu, SIGKILL);
    return 0;
}
