#include "tests/support/test.h"

#include "host/collect/sources/transputer/assembler.h"
#include "tests/support/booted.h"
#include "tests/support/description.h"

static const char loader[] = "ajw 16; stl 0; stl 0; stl 0\n"
                             "mint; sthf; mint; stlf\n"
                             "ldc 0; stl 1; ldc 11; stl 2\n"
                             "clear: mint; ldl 1; mint; wsub; stnl 0\n"
                             "ldlp 1; ldc cleared - clear; lend\n"
                             "cleared: ldc 0; sttimer; testerr; sethalterr\n"
                             "ldc 0x80001000; ldl 0; ldc %zu; in\n"
                             "ldc 0x80000800; gajw; ldc 0x80001000; gcall\n";

static const char links[] =
    "OUT0 = 0x80000000; OUT1 = OUT0 + 4; OUT2 = OUT0 + 8; OUT3 = OUT0 + 12\n"
    "IN0 = OUT0 + 16; IN1 = IN0 + 4; IN2 = IN0 + 8; IN3 = IN0 + 12\n";

struct machine *machine_of(const char *description, struct machine_options options)
{
    static struct machine *machine;
    struct error error;
    machine_destroy(machine);
    machine = NULL;
    machine = machine_create(described(description), &options, &error);
    assert_ok(machine);
    return machine;
}

void add_bootable(struct buffer *bytes, const char *program)
{
    struct buffer source = {0}, code = {0}, first = {0};
    struct error error;
    buffer_printf(&source, "%s%s", links, program);
    assert_ok(assembler_run(source.data, &code, &error));
    buffer_clear(&source);
    buffer_printf(&source, loader, code.size);
    assert_ok(assembler_run(source.data, &first, &error));
    buffer_add(bytes, &(uint8_t){(uint8_t)first.size}, 1);
    buffer_add(bytes, first.data, first.size);
    buffer_add(bytes, code.data, code.size);
    buffer_free(&source);
    buffer_free(&code);
    buffer_free(&first);
}

void boot_program(struct machine *machine, const char *program)
{
    struct buffer bytes = {0};
    add_bootable(&bytes, program);
    assert_int_equal(machine_write(machine, bytes.data, bytes.size, MACHINE_NO_TIMEOUT),
                     bytes.size);
    buffer_free(&bytes);
}

uint32_t word_from(struct machine *machine)
{
    uint32_t word = 0;
    assert_int_equal(machine_read(machine, &word, sizeof word, MACHINE_NO_TIMEOUT), sizeof word);
    return word;
}
