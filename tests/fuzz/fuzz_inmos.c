/* What the INMOS toolsets leave: a map, a linked unit, an object and a library, and then a
 * workspace. The memory holds the unit's text, so that changes to that are not simply refused. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "host/collect/symbols/inmos/program.h"
#include "host/collect/symbols/inmos/tcoff.h"
#include "tests/support/inmos_build.h"

#define SEPARATOR "\f\f\f\f"
#define WORKSPACE 0x80000000U
#define CODE 0x80000200U
#define CODE_BYTES 0x200U

static const char *const paths[] = {"app.map", "app.cah", "app.tco", "app.lib"};
static uint8_t memory[CODE + CODE_BYTES - WORKSPACE];

#define SOURCE(name)                                                                               \
    "@object app.tco " name "\n"                                                                   \
    "word 0\n"                                                                                     \
    "@record 22 50 Channel 35 0 0\n"                                                               \
    "@record 22 51 pointer 31 50 0\n"                                                              \
    "@record 22 52 job 33 4 1\n"                                                                   \
    "@record 25 51 reply 0 32\n"                                                                   \
    "@record 22 53 array 30 52 2\n"                                                                \
    "@record 22 54 pointer 31 51 0\n"                                                              \
    "@record 5 53 6 0 1 jobs\n"                                                                    \
    "@proc app 1\n"                                                                                \
    "@parameter in 1\n"                                                                            \
    "@record 5 54 2 0 1 list\n"                                                                    \
    "@record 5 13 3 2 1 2 2 3 2 grid\n"                                                            \
    "ajw -4; ldc join - a; ldpi; a: stl 0; ldc other - b; ldlp -9; startp\n"                       \
    "b: ldlp 0; ldl 2; stnl 1; ldc other - c; ldl 2; ldnlp -2; startp; c: ldlp 0; endp\n"          \
    "@channel own 4 2\n"                                                                           \
    "@line 3\n"                                                                                    \
    "other: alt; altwt; ldc 1; disc; altend; ldc 2; ldpi; bsub; gcall; j other\n"                  \
    "join: call stub; back: ajw 4; ret\n"                                                          \
    "@stubs\n"                                                                                     \
    "stub: j input\n"                                                                              \
    "@library app.lib\n"                                                                           \
    "@proc ChanIn%c 1\n"                                                                           \
    "input: in; ret\n"

static void sow_program(const char *source)
{
    struct built_unit unit = build_unit("app.cah", source);
    build_map("app.map", &(struct built_row){"n", "p", &unit, CODE, WORKSPACE, CODE}, 1, "");
    struct buffer input = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        require(file_read(paths[i], 1 << 16, &input, &why));
        buffer_add_text(&input, SEPARATOR);
    }
    const uint32_t words[] = {CODE + built_label(&unit, "back"), WORKSPACE + 8, WORKSPACE + 16};
    for (size_t i = 0; i < 8; i++)
        buffer_add(&input, words, sizeof words);
    sow(input.data, input.size);
    buffer_free(&input);
    built_unit_free(&unit);
}

void fuzz_sow(void)
{
    sow_program(SOURCE("app.occ"));
    sow_program(SOURCE("app.c"));
    sow_program(SOURCE("--"));
}

static bool read_memory(void *context, uint32_t address, void *bytes, uint32_t size)
{
    (void)context;
    address -= WORKSPACE;
    if (address > sizeof memory || size > sizeof memory - address)
        return false;
    memcpy(bytes, memory + address, size);
    return true;
}

static void load_text(struct bytes file)
{
    struct tcoff_module unit;
    if (tcoff_read((struct tcoff_bytes){file.data, file.size}, 2, CODE_BYTES, &unit) &&
        unit.text.size)
        memcpy(memory + (CODE - WORKSPACE), unit.text.data, unit.text.size);
    tcoff_free(&unit);
}

static void try_program(struct inmos_program *program, const struct inmos_memory *reader)
{
    static struct inmos_stack stack;
    for (uint32_t address = CODE - 1; address < CODE + 80; address++) {
        inmos_program_unwind(program, reader, address, WORKSPACE, &stack);
        require(stack.count >= 1 && stack.count <= INMOS_MOST_FRAMES && stack.process);
        for (uint32_t i = 0; i < stack.count; i++) {
            const struct stack_frame *frame = &stack.frames[i].frame;
            require(frame->function && frame->file && !frame->line == !*frame->file);
            require(i == 0 || stack.frames[i].wptr > stack.frames[i - 1].wptr);
        }
        if (address % 8 == 0)
            (void)inmos_program_name_channel(program, reader, &stack, WORKSPACE + address % 32);
    }
}

void fuzz_try(struct bytes input)
{
    memset(memory, 0, sizeof memory);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const uint8_t *end =
            input.size ? memmem(input.data, input.size, SEPARATOR, strlen(SEPARATOR)) : NULL;
        const struct bytes file = take(&input, end ? (size_t)(end - input.data) : input.size);
        (void)take(&input, strlen(SEPARATOR));
        save(paths[i], file.data, file.size);
        if (i == 1)
            load_text(file);
    }
    for (size_t i = 0; i < CODE - WORKSPACE && input.size; i++)
        memory[i] = take_byte(&input);
    const struct inmos_memory reader = {read_memory, NULL};
    struct inmos_build *build = inmos_build_open("app.map", &unheard, &why);
    struct inmos_program *program =
        is_accepted(build != NULL) ? inmos_build_find(build, "n", &reader) : NULL;
    if (program)
        try_program(program, &reader);
    inmos_build_free(build);
}
