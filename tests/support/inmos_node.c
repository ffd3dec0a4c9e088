#include "tests/support/test.h"

#include "tests/support/inmos_node.h"

#include <vpmt/transputer.h>

struct inmos_node node;
static struct buffer text;

static bool read_node(void *context, uint32_t address, void *bytes, uint32_t size)
{
    (void)context;
    if (address < VPMT_T_MOST_NEGATIVE || address > NODE_END || size > NODE_END - address ||
        (address < node.lost.end && address + size > node.lost.start))
        return false;
    memcpy(bytes, node.bytes + (address - VPMT_T_MOST_NEGATIVE), size);
    return true;
}

int node_tear_down(void **state)
{
    inmos_build_free(node.build);
    built_unit_free(&node.unit);
    buffer_free(&node.warnings);
    buffer_free(&text);
    node = (struct inmos_node){.memory.read = read_node};
    return state ? scratch_leave(state) : 0;
}

void node_load(const struct built_unit *unit, uint32_t address)
{
    memcpy(node.bytes + (address - VPMT_T_MOST_NEGATIVE), unit->text.data, unit->text.size);
}

void node_build(const char *source)
{
    node_tear_down(NULL);
    unsetenv("ISEARCH");
    node.unit = build_unit("app.cah", source);
    node_load(&node.unit, NODE_CODE);
    const struct built_row row = {"n", "app_p", &node.unit, NODE_CODE, NODE_WORKSPACE, NODE_CODE};
    build_map("app.map", &row, 1, "");
    assert_true(node_open());
}

bool node_open(void)
{
    struct error error;
    inmos_build_free(node.build);
    buffer_clear(&node.warnings);
    assert_ok(node.build = inmos_build_open(
                  "app.map", &(struct warnings){keep_warning, &node.warnings}, &error));
    node.program = inmos_build_find(node.build, "n", &node.memory);
    return node.program != NULL;
}

uint32_t node_label(const char *label)
{
    return NODE_CODE + built_label(&node.unit, label);
}

void node_poke(uint32_t address, uint32_t word)
{
    vpmt_put32(node.bytes + (address - VPMT_T_MOST_NEGATIVE), word);
}

static void add_frame(const struct stack_frame *frame)
{
    buffer_printf(&text, "%s%s", text.size ? " < " : "", frame->function);
    if (frame->line || *frame->file)
        buffer_printf(&text, " %s:%u", frame->file, frame->line);
}

const char *node_place(uint32_t address)
{
    const struct inmos_frame place = inmos_program_place(node.program, address);
    buffer_clear(&text);
    add_frame(&place.frame);
    return buffer_text(&text);
}

const char *node_unwind(uint32_t address, uint32_t wptr)
{
    inmos_program_unwind(node.program, &node.memory, address, wptr, &node.stack);
    buffer_clear(&text);
    for (uint32_t i = 0; i < node.stack.count; i++)
        add_frame(&node.stack.frames[i].frame);
    buffer_add_text(&text, node.stack.gap ? " < ?" : "");
    return buffer_text(&text);
}
