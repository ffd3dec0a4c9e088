/* Reads what ilink writes. The format, TCOFF, is a row of records: a tag, a length and a body. */
#include "netdesc/inmos/units.h"

#include "base/file.h"
#include "netdesc/includes.h"

#include <stdlib.h>
#include <string.h>

enum {
    START_MODULE = 2,
    END_MODULE = 3,
    ADJUST_POINT = 5,
    LOAD_TEXT = 6,
    COMMENT = 20,
    DESCRIPTOR = 26,
    LINKED_UNIT = 28,
};
enum { STOP_MODE = 0x100, DIRECT_IO = 0x800 }; /* among a module's attributes */
enum { CONSTANT = 1, WORD = 4 };

struct bytes {
    const char *at, *end;
    bool failed;
};

static uint32_t take_byte(struct bytes *bytes)
{
    bytes->failed |= bytes->at == bytes->end;
    return bytes->failed ? 0 : (uint8_t)*bytes->at++;
}

/* 251, 252 and 253 announce 1, 2 and 4 bytes. No size is longer, or negative. */
static uint32_t take_number(struct bytes *bytes)
{
    const uint32_t first = take_byte(bytes);
    bytes->failed |= first > 253;
    if (first < 251 || bytes->failed)
        return first;
    uint32_t number = 0;
    for (uint32_t i = 0; i < 1U << (first - 251); i++)
        number |= take_byte(bytes) << 8 * i;
    return number;
}

/* A length, and that many bytes. */
static struct bytes take_counted(struct bytes *bytes)
{
    const uint32_t size = take_number(bytes);
    const char *start = bytes->at;
    bytes->failed |= size > (size_t)(bytes->end - start);
    bytes->at += bytes->failed ? 0 : size;
    return (struct bytes){start, bytes->at, bytes->failed};
}

static bool take_text(struct bytes *bytes, const char *text)
{
    const size_t size = strlen(text);
    const bool is_there =
        size <= (size_t)(bytes->end - bytes->at) && memcmp(bytes->at, text, size) == 0;
    bytes->at += is_there ? size : 0;
    return is_there;
}

static void read_descriptor(struct inmos_unit *unit, struct bytes *body)
{
    take_number(body); /* the symbol */
    take_number(body); /* the language */
    struct bytes text = take_counted(body);
    unit->workspace = (int64_t)take_number(&text) * WORD;
    unit->vectors = (int64_t)take_number(&text) * WORD;
    body->failed |= text.failed;
    memset(unit->entry, 0, sizeof unit->entry);
    if (!take_text(&text, "PROC "))
        return;
    for (size_t i = 0; i + 1 < sizeof unit->entry && text.at < text.end && *text.at != '('; i++)
        unit->entry[i] = *text.at++;
}

static void read_record(struct inmos_unit *unit, uint32_t tag, struct bytes *body)
{
    if (tag == START_MODULE) {
        take_number(body); /* the instructions that it needs */
        const uint32_t attributes = take_number(body);
        unit->stops_on_error = attributes & STOP_MODE;
        unit->has_direct_io = attributes & DIRECT_IO;
    } else if (tag == ADJUST_POINT && take_number(body) == CONSTANT) {
        unit->statics += (int64_t)take_number(body) * WORD;
    } else if (tag == LOAD_TEXT) {
        const struct bytes code = take_counted(body);
        unit->code += code.end - code.at;
    } else if (tag == COMMENT) {
        take_number(body); /* whether to copy it */
        take_number(body); /* whether to print it */
        struct bytes text = take_counted(body);
        unit->is_from_dos |= take_text(&text, "PC ilink");
    } else if (tag == DESCRIPTOR) {
        read_descriptor(unit, body);
    }
}

static struct inmos_unit read_records(struct bytes file)
{
    struct inmos_unit unit = {.is_known = true};
    if (take_number(&file) != LINKED_UNIT)
        return (struct inmos_unit){0};
    take_counted(&file);
    while (!file.failed) {
        const uint32_t tag = take_number(&file);
        struct bytes body = take_counted(&file);
        if (tag == END_MODULE && !file.failed)
            return unit;
        read_record(&unit, tag, &body);
        file.failed |= body.failed;
    }
    return (struct inmos_unit){0};
}

/* A unit may not have been built yet, so one that cannot be read is no error. */
static struct inmos_unit read_unit(const struct inmos_units *units, const char *name)
{
    char *path = includes_find_inmos(units->input, name, units->options);
    path = path ? path : includes_find(units->output, name, units->options);
    struct buffer file = {0};
    struct error ignored;
    struct inmos_unit unit = {0};
    if (path && file_read(path, NET_MAX_DESCRIPTION, &file, &ignored) && file.size)
        unit =
            read_records((struct bytes){buffer_text(&file), buffer_text(&file) + file.size, false});
    buffer_free(&file);
    free(path);
    return unit;
}

uint32_t inmos_read_unit(struct inmos_units *units, const char *name)
{
    const uint32_t number = names_add(&units->names, name);
    if (number == units->list.count + 1 && !array_push(&units->list, read_unit(units, name)))
        return 0;
    return number <= units->list.count ? number : 0;
}

struct inmos_unit inmos_unit(const struct inmos_units *units, uint32_t number)
{
    return number ? units->list.items[number - 1] : (struct inmos_unit){0};
}

void inmos_free_units(struct inmos_units *units)
{
    names_free(&units->names);
    free(units->list.items);
}
