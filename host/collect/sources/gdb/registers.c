#include "host/collect/sources/gdb/registers.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DESCRIPTION = 1 << 20, MOST_INCLUDES = 16 };

/* The number of the program counter, which follows the core's other registers. */
enum { ARM_PC = 15, RISCV_PC = 32 };

enum { PC, XPSR, PSP, MEPC, NAMED_COUNT };

static const char *const register_names[NAMED_COUNT] = {"pc", "xpsr", "psp", "mepc"};

struct description {
    struct {
        unsigned long number, bytes; /* the second is 0 if there is no such register */
    } named[NAMED_COUNT];
    unsigned long next_number;
};

/* Each reply is 'm' and a part of the file, or 'l' and its last part. */
static void read_file(struct gdb *gdb, const char *name, struct buffer *text)
{
    struct error ignored;
    for (bool has_more = true; has_more && text->size < MOST_DESCRIPTION && !text->failed;) {
        const struct phrase request =
            phrase("qXfer:features:read:%.100s:%zx,%zx", name, text->size, gdb->most_read);
        if (!gdb_ask(gdb, request.text, GDB_REPLY, &ignored) || gdb->reply.size < 2 ||
            (gdb->reply.data[0] != 'm' && gdb->reply.data[0] != 'l'))
            return;
        has_more = gdb->reply.data[0] == 'm';
        buffer_add(text, gdb->reply.data + 1, gdb->reply.size - 1);
    }
}

/* The value in the XML tag that begins there; empty if it has none. */
static struct phrase attribute(const char *tag, const char *name)
{
    const struct phrase key = phrase(" %s=", name);
    const char *at = memmem(tag, strcspn(tag, ">"), key.text, strlen(key.text));
    if (!at || !at[strlen(key.text)])
        return (struct phrase){""};
    const char *value = at + strlen(key.text) + 1; /* after its quote */
    return phrase("%.*s", (int)strcspn(value, "\"'"), value);
}

/* A register with no number has the one after the last. */
static void note_registers(const char *xml, struct description *description)
{
    for (const char *tag = xml; (tag = strstr(tag, "<reg ")); tag++, description->next_number++) {
        const struct phrase number = attribute(tag, "regnum"), name = attribute(tag, "name");
        if (*number.text)
            description->next_number = strtoul(number.text, NULL, 10);
        for (size_t i = 0; i < NAMED_COUNT; i++) {
            if (strcmp(name.text, register_names[i]) == 0) {
                description->named[i].number = description->next_number;
                description->named[i].bytes = strtoul(attribute(tag, "bitsize").text, NULL, 10) / 8;
            }
        }
    }
}

/* The core's registers are what a description has or includes first. */
static struct description describe(struct gdb *gdb, bool needs_only_pc)
{
    struct description description = {0};
    struct buffer target = {0};
    if (strstr(gdb->features, "qXfer:features:read+"))
        read_file(gdb, "target.xml", &target);
    const char *include = buffer_text(&target);
    note_registers(include, &description);
    for (int count = 0; count < MOST_INCLUDES && !(needs_only_pc && description.named[PC].bytes) &&
                        !gdb->is_lost && (include = strstr(include, "<xi:include "));
         count++, include++) {
        struct buffer part = {0};
        read_file(gdb, attribute(include, "href").text, &part);
        note_registers(buffer_text(&part), &description);
        buffer_free(&part);
    }
    buffer_free(&target);
    return description;
}

static bool ask(struct gdb *gdb, const char *request)
{
    return !gdb->is_lost && gdb_ask(gdb, request, GDB_REPLY, &(struct error){0});
}

static bool read_named(struct gdb *gdb, const struct description *description, size_t index,
                       uint32_t *value)
{
    return description->named[index].bytes &&
           ask(gdb, phrase("p%lx", description->named[index].number).text) &&
           gdb_reply_word(gdb, 0, value);
}

uint32_t registers_read_pc(struct gdb *gdb)
{
    const struct description description = describe(gdb, true);
    const size_t bytes = (uint8_t)description.named[PC].bytes;
    uint32_t address = 0;
    /* A server need only know the request for all. On Arm and RISC-V, those before are as wide. */
    if (bytes && !read_named(gdb, &description, PC, &address) && ask(gdb, "g"))
        gdb_reply_word(gdb, (uint16_t)description.named[PC].number * bytes, &address);
    return address;
}

bool registers_hide_task(struct gdb *gdb)
{
    enum { EXCEPTION_NUMBER = 0x1FF };
    const struct description description = describe(gdb, true);
    uint32_t status;
    return read_named(gdb, &description, XPSR, &status) && status & EXCEPTION_NUMBER &&
           !describe(gdb, false).named[PSP].bytes;
}

uint32_t registers_read_core(struct gdb *gdb, struct raw_core *core)
{
    enum { ARM_SP = 13, RISCV_SP = 2 };
    const struct description description = describe(gdb, false);
    const unsigned long count = description.named[PC].number;
    uint32_t value;
    if ((count != ARM_PC && count != RISCV_PC) || description.named[PC].bytes != sizeof value ||
        !ask(gdb, "g") || !gdb_reply_word(gdb, count * sizeof value, &value))
        return 0;
    core->registers.pc = value;
    for (unsigned number = 0; number < count; number++)
        if (gdb_reply_word(gdb, number * sizeof value, &value))
            registers_set(&core->registers, number, value);
    read_named(gdb, &description, PSP, &core->task_pointer);
    core->has_trap_pc = read_named(gdb, &description, MEPC, &core->trap_pc);
    return (uint32_t)core->registers.values[count == ARM_PC ? ARM_SP : RISCV_SP];
}
