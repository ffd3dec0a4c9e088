/* Users' paths and flags go only into the compiler's @files, so make, CMake and the shell never
 * see them. Each program is linked by itself, and then hides every name but its vpmt_main. */
#include "netdesc/generate/generate.h"

#include "base/file.h"
#include "base/output.h"
#include "netdesc/generate/plan.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN = 200 }; /* well within any limit on open files */

static void add_source(const struct plan *plan, struct buffer *text, const char *folder,
                       const char *name)
{
    char *rest = string_printf("%s/%s", folder, name);
    plan_add_argument(text, plan->sources, rest ? rest : "");
    text->failed |= !rest;
    free(rest);
}

static void write_flags(const struct plan *plan, struct buffer *text)
{
    buffer_printf(text,
                  "%s-O2\n-g\n-ffreestanding\n-nostdlib\n-ffunction-sections\n-fdata-sections\n"
                  "-fno-optimize-sibling-calls\n-fno-crossjumping\n-fno-tree-tail-merge\n"
                  "-fno-ipa-icf\n-fno-partial-inlining\n-I\n",
                  plan->request->target->flags);
    plan_add_argument(text, plan->sources, "include");
    buffer_printf(text, "-DVPMT_LINKS=%uU\n-DVPMT_BUSES=%d\n", plan->link_count,
                  plan->bus_count > 0);
    if (plan->net->monitor.profiles)
        buffer_add_text(text, "-DVPMT_PROFILE=1\n");
    if (plan->bus_count > 0)
        buffer_printf(text, "-DVPMT_NODE_BUSES=%u\n-DVPMT_BUS_MEMBERS=%zu\n", plan->bus_count,
                      plan->member_count);
}

static void add_port_flags(const struct plan *plan, struct buffer *text)
{
    buffer_add_text(text, "-DVPMT_PORT_INLINE\n-I\n");
    plan_add_argument(text, plan->sources, "ports");
    buffer_add_text(text, "-I\n");
    add_source(plan, text, "ports", plan->request->target->chip);
}

static int is_c_file(const struct dirent *entry)
{
    return path_has_extension(entry->d_name, ".c");
}

static void add_folder(const struct plan *plan, struct buffer *text, const char *folder)
{
    char *path = string_printf("%s%s", plan->sources, folder);
    struct dirent **entries = NULL;
    const int count = path ? scandir(path, &entries, is_c_file, alphasort) : -1;
    for (int i = 0; i < count; i++) {
        add_source(plan, text, folder, entries[i]->d_name);
        free(entries[i]);
    }
    text->failed |= !path;
    free(entries);
    free(path);
}

static void write_runtime(const struct plan *plan, struct buffer *text)
{
    const struct generate_target *target = plan->request->target;
    char folder[64];
    snprintf(folder, sizeof folder, "ports/%s", target->chip);
    add_port_flags(plan, text);
    buffer_add_text(text, "-foptimize-sibling-calls\n");
    /* Or static names that two files share would keep each other's unused code in the image. */
    buffer_add_text(text, "-Wl,--unique\n");
    add_folder(plan, text, "monitor");
    add_folder(plan, text, "runtime");
    add_folder(plan, text, "ports/common");
    add_source(plan, text, folder, "chip.c");
    if (target->has_startup)
        add_source(plan, text, folder, "startup.c");
}

static void write_link(const struct plan *plan, struct buffer *text)
{
    add_port_flags(plan, text);
    plan_add_argument(text, plan->board_code, "");
    buffer_add_text(text, "-Wl,--gc-sections\n-T\n");
    plan_add_argument(text, plan->board_map, "");
    buffer_add_text(text, "-T\n");
    plan_add_argument(text, plan->folder, "vpmt.ld");
    buffer_add_text(text, "-T\n");
    add_source(plan, text, "ports/common", "sections.ld");
}

static void write_linker(const struct plan *plan, struct buffer *text)
{
    buffer_printf(text,
                  "/* Written by vpmt-net generate. It goes between the board's MEMORY and "
                  "sections.ld. */\n"
                  "vpmt_memory_bytes = %" PRId64 ";\n"
                  "vpmt_reserve_bytes = %" PRId64 ";\n"
                  "vpmt_stack_bytes = %d;\n"
                  "vpmt_process_stacks_bytes = %" PRId64 ";\n"
                  "vpmt_region = vpmt_reserve;\n",
                  plan->memory, plan->memory - plan->below_reserves, PLAN_INTERRUPT_STACK,
                  MIN(plan->stack * plan->request->processes, plan->memory));
    if (plan->net->monitor.profiles)
        buffer_add_text(
            text, "ASSERT(DEFINED(vpmt_board_sample_after) && DEFINED(vpmt_board_is_sampling),\n"
                  "       \"VPMT: profile=on needs a timer, and the board has none. Add "
                  "vpmt_board_sample_after() and vpmt_board_is_sampling() to its C file; see "
                  "board.h.\")\n");
}

static void add_numbers(const struct plan *plan, struct buffer *text)
{
    for (uint32_t number = 1; number <= plan->programs.texts.count; number++)
        buffer_printf(text, " %u", number);
}

static void write_make(const struct plan *plan, struct buffer *text)
{
    buffer_printf(text,
                  "# Written by vpmt-net generate. Include it, or run: make -C DIR -f vpmt.mk\n"
                  "VPMT_DIR := $(dir $(lastword $(MAKEFILE_LIST)))\n"
                  "VPMT_TOOLS ?= %s\n"
                  "VPMT_IMAGE ?= $(VPMT_DIR)vpmt-firmware.elf\n"
                  "VPMT_PROGRAMS := $(patsubst %%,$(VPMT_DIR)vpmt-program-%%.o,",
                  plan->request->target->tools);
    add_numbers(plan, text);
    buffer_add_text(
        text,
        ")\n"
        "VPMT_CC = $(VPMT_TOOLS)gcc @$(VPMT_DIR)vpmt-flags.txt $(VPMT_CFLAGS)\n\n"
        "$(VPMT_IMAGE): $(VPMT_DIR)vpmt-nodes.c $(VPMT_DIR)vpmt-runtime.o $(VPMT_PROGRAMS)\n"
        "\t$(VPMT_CC) @$(VPMT_DIR)vpmt-link.txt $^ $(VPMT_LIBS) -lgcc -o $@\n\n"
        "$(VPMT_DIR)vpmt-runtime.o: $(VPMT_DIR)vpmt-runtime.txt vpmt-always\n"
        "\t$(VPMT_CC) -r @$< -o $@\n\n"
        "$(VPMT_PROGRAMS): $(VPMT_DIR)vpmt-program-%.o: $(VPMT_DIR)vpmt-program-%.txt vpmt-always\n"
        "\t$(VPMT_CC) -r @$< -o $@\n"
        "\t$(VPMT_TOOLS)objcopy --redefine-sym vpmt_main=vpmt_main_$* -G vpmt_main_$* $@\n\n"
        ".PHONY: vpmt-always\n");
}

static void write_cmake(const struct plan *plan, struct buffer *text)
{
    buffer_printf(text,
                  "# Written by vpmt-net generate. include() it for the target vpmt_firmware.\n"
                  "set(VPMT_TOOLS %s CACHE STRING \"What the cross compiler's name starts with\")\n"
                  "set(VPMT_DIR \"${CMAKE_CURRENT_LIST_DIR}\")\n"
                  "set(VPMT_CC \"${VPMT_TOOLS}gcc\" @vpmt-flags.txt ${VPMT_CFLAGS})\n"
                  "set(VPMT_STEPS COMMAND ${VPMT_CC} -r @vpmt-runtime.txt -o vpmt-runtime.o)\n"
                  "set(VPMT_OBJECTS vpmt-runtime.o)\n"
                  "foreach(n",
                  plan->request->target->tools);
    add_numbers(plan, text);
    buffer_add_text(
        text,
        ")\n"
        "  list(APPEND VPMT_OBJECTS vpmt-program-${n}.o)\n"
        "  list(APPEND VPMT_STEPS\n"
        "    COMMAND ${VPMT_CC} -r @vpmt-program-${n}.txt -o vpmt-program-${n}.o\n"
        "    COMMAND \"${VPMT_TOOLS}objcopy\" --redefine-sym vpmt_main=vpmt_main_${n}\n"
        "            -G vpmt_main_${n} vpmt-program-${n}.o)\n"
        "endforeach()\n"
        "add_custom_target(vpmt_firmware ALL ${VPMT_STEPS}\n"
        "  COMMAND ${VPMT_CC} @vpmt-link.txt vpmt-nodes.c ${VPMT_OBJECTS} ${VPMT_LIBS} -lgcc\n"
        "          -o vpmt-firmware.elf\n"
        "  WORKING_DIRECTORY \"${VPMT_DIR}\" VERBATIM)\n");
}

static const struct {
    const char *name;
    void (*write)(const struct plan *plan, struct buffer *text);
} files[] = {
    {"vpmt-nodes.c", plan_write_nodes},
    {"vpmt-wiring.txt", plan_write_wiring},
    {"vpmt-flags.txt", write_flags},
    {"vpmt-runtime.txt", write_runtime},
    {"vpmt-link.txt", write_link},
    {"vpmt.ld", write_linker},
    {"vpmt.mk", write_make},
    {"vpmt.cmake", write_cmake},
};

static bool is_input(const struct plan *plan, const char *path)
{
    return file_is_same(path, plan->board_map) || net_has_program(plan->net, path) ||
           (plan->request->board && file_is_same(path, plan->request->board)) ||
           (plan->request->description && file_is_same(path, plan->request->description));
}

/* After the files of the table comes one for each program. */
static bool write_file(const struct plan *plan, size_t index, struct output *output,
                       struct error *error)
{
    struct buffer text = {0};
    char *path;
    if (index < COUNT_OF(files)) {
        path = string_printf("%s%s", plan->folder, files[index].name);
        files[index].write(plan, &text);
    } else {
        const uint32_t number = (uint32_t)(index - COUNT_OF(files)) + 1;
        path = string_printf("%svpmt-program-%u.txt", plan->folder, number);
        buffer_add_text(&text, names_text(&plan->programs, number));
    }
    const bool ok =
        ((path && !text.failed) || fail_memory(error)) &&
        (!is_input(plan, path) ||
         fail(error, "%s is an input, and would be lost; rename it, or give -o another folder",
              path)) &&
        output_open(output, path, error);
    if (ok)
        fputs(buffer_text(&text), output->stream);
    buffer_free(&text);
    free(path);
    return ok && output_flush(output, error);
}

/* A disk that fills up must not leave old files mixed with new. */
static bool save_together(const struct plan *plan, size_t first, size_t count, struct error *error)
{
    struct output outputs[MOST_OPEN] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = write_file(plan, first + i, &outputs[i], error);
    for (size_t i = 0; i < count; i++) {
        ok = ok && output_commit(&outputs[i], error);
        output_abandon(&outputs[i]);
    }
    return ok;
}

bool generate_firmware(const struct net *net, const struct generate_request *request,
                       struct error *error)
{
    struct plan plan;
    bool ok = plan_make(&plan, net, request, error) && file_make_folder(request->folder, error);
    const size_t count = COUNT_OF(files) + plan.programs.texts.count;
    for (size_t first = 0; ok && first < count; first += MOST_OPEN)
        ok = save_together(&plan, first, MIN(count - first, MOST_OPEN), error);
    plan_free(&plan);
    return ok;
}
