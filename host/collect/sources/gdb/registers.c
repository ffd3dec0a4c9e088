#include "host/collect/sources/gdb/registers.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DESCRIPTION = 256 << 10 };

struct gdb_register {
    unsigned long number, bytes;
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
    const char *at = strstr(tag, key.text);
    if (!at || at > tag + strcspn(tag, ">") || !at[strlen(key.text)])
        return (struct phrase){""};
    const char *value = at + strlen(key.text) + 1; /* after its quote */
    return phrase("%.*s", (int)strcspn(value, "\"'"), value);
}

/* A register with no number has the one after the last. */
static bool find_pc(const char *xml, struct gdb_register *pc)
{
    for (const char *tag = xml; (tag = strstr(tag, "<reg ")); tag++, pc->number++) {
        const struct phrase number = attribute(tag, "regnum");
        pc->number = *number.text ? strtoul(number.text, NULL, 10) : pc->number;
        pc->bytes = strtoul(attribute(tag, "bitsize").text, NULL, 10) / 8;
        if (strcmp(attribute(tag, "name").text, "pc") == 0)
            return true;
    }
    return false;
}

/* It is among the core's registers, which a description has or includes first. */
static bool describe_pc(struct gdb *gdb, struct gdb_register *pc)
{
    struct buffer target = {0}, core = {0};
    read_file(gdb, "target.xml", &target);
    const char *include = strstr(buffer_text(&target), "<xi:include ");
    bool is_found = find_pc(buffer_text(&target), pc);
    if (!is_found && include && !gdb->is_lost) {
        read_file(gdb, attribute(include, "href").text, &core);
        is_found = find_pc(buffer_text(&core), pc);
    }
    buffer_free(&target);
    buffer_free(&core);
    return is_found;
}

uint32_t registers_read_pc(struct gdb *gdb)
{
    struct gdb_register pc = {0};
    struct error ignored;
    uint32_t address = 0;
    if (!strstr(gdb->features, "qXfer:features:read+") || !describe_pc(gdb, &pc) || gdb->is_lost ||
        !gdb_ask(gdb, phrase("p%lx", pc.number).text, GDB_REPLY, &ignored))
        return 0;
    /* A server need only know the request for all. On Arm and RISC-V, those before are as wide. */
    if (!gdb_reply_word(gdb, 0, &address) && gdb_ask(gdb, "g", GDB_REPLY, &ignored))
        gdb_reply_word(gdb, (uint16_t)pc.number * (size_t)(uint8_t)pc.bytes, &address);
    return address;
}
