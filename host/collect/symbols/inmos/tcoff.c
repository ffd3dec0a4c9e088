/* docs/internals/inmos-records.md describes the format. */
#include "host/collect/symbols/inmos/tcoff.h"

#include <stdlib.h>
#include <string.h>

enum tag {
    START_MODULE = 2,
    END_MODULE = 3,
    SET_LOAD_POINT = 4,
    ADJUST_POINT = 5,
    LOAD_TEXT = 6,
    LOAD_PREFIX = 7,
    LOAD_EXPRESSION = 8,
    LOAD_ZEROS = 9,
    SECTION = 11,
    DEFINE_MAIN = 12,
    LOCAL_SYMBOLS = 13,
    DEFINE_LABEL = 14,
    DEFINE_SYMBOL = 15,
    COMMENT = 20,
    SYMBOL = 30,
    SPECIFIC_SYMBOL = 31
};

enum term { CONSTANT = 1, LOAD_POINT = 2, SYMBOL_VALUE = 3, PLUS = 6 };
enum { FIRST_LONG_NUMBER = 251, COMPLEMENT = 255 };
enum { EXECUTABLE = 4, EXPORTED = 2 };
enum { MOST_NESTING = 8, MOST_SYMBOLS = 1 << 20, MOST_PATCH = 16 };

#define NO_SECTION UINT32_MAX
#define LISTING_TITLE "LINKER TCOFF"

struct cursor {
    struct tcoff_bytes left;
    bool failed; /* it stays set */
};

struct value {
    enum { UNKNOWN, NUMBER, IN_TEXT } kind;
    uint32_t number;
};

struct symbol {
    struct tcoff_bytes name;
    struct value value;
    bool is_exported;
};

struct reader {
    struct tcoff_module *module;
    ARRAY(struct symbol) symbols; /* sections are numbered with them */
    uint32_t first_id;            /* the number that records give the first of them */
    uint32_t text_section, section, point, most_text, main;
};

static struct tcoff_bytes take(struct cursor *cursor, size_t size)
{
    cursor->failed |= size > cursor->left.size;
    const struct tcoff_bytes taken = {cursor->left.at, cursor->failed ? 0 : size};
    cursor->left.at += taken.size;
    cursor->left.size -= taken.size;
    return taken;
}

static uint32_t take_byte(struct cursor *cursor)
{
    const struct tcoff_bytes byte = take(cursor, 1);
    return byte.size ? *byte.at : 0;
}

static uint32_t take_number(struct cursor *cursor)
{
    uint32_t number = take_byte(cursor);
    const bool is_negative = number == COMPLEMENT;
    if (is_negative)
        number = take_byte(cursor);
    if (number >= FIRST_LONG_NUMBER) {
        const struct tcoff_bytes bytes = take(cursor, (size_t)1 << (number - FIRST_LONG_NUMBER));
        number = 0;
        for (size_t i = 0; i < MIN(bytes.size, sizeof number); i++)
            number |= (uint32_t)bytes.at[i] << 8 * i;
    }
    return is_negative ? ~number : number;
}

static struct tcoff_bytes take_string(struct cursor *cursor)
{
    return take(cursor, take_number(cursor));
}

static struct symbol *take_symbol(const struct reader *reader, struct cursor *cursor)
{
    const uint32_t id = take_number(cursor) - reader->first_id;
    return id < reader->symbols.count ? &reader->symbols.items[id] : NULL;
}

static bool is_in_text(const struct reader *reader)
{
    return reader->section == reader->text_section && reader->section != NO_SECTION;
}

static struct value load_point(const struct reader *reader)
{
    return (struct value){is_in_text(reader) ? IN_TEXT : UNKNOWN, reader->point};
}

/* Only sums place code, so other expressions stay unknown. */
static struct value take_value(const struct reader *reader, struct cursor *cursor, unsigned nesting)
{
    const struct value unknown = {UNKNOWN, 0};
    const uint32_t term = take_number(cursor);
    if (term == CONSTANT)
        return (struct value){NUMBER, take_number(cursor)};
    if (term == LOAD_POINT)
        return load_point(reader);
    if (term == SYMBOL_VALUE) {
        const struct symbol *symbol = take_symbol(reader, cursor);
        return symbol ? symbol->value : unknown;
    }
    if (term != PLUS || nesting == MOST_NESTING)
        return unknown;
    const struct value a = take_value(reader, cursor, nesting + 1);
    const struct value b = a.kind == UNKNOWN ? unknown : take_value(reader, cursor, nesting + 1);
    if (b.kind == UNKNOWN || (a.kind == IN_TEXT && b.kind == IN_TEXT))
        return unknown;
    return (struct value){MAX(a.kind, b.kind), a.number + b.number};
}

static bool lengthen(struct buffer *buffer, size_t size)
{
    if (size <= buffer->size)
        return true;
    char *room = buffer_room(buffer, size - buffer->size);
    if (!room)
        return false;
    memset(room, 0, size - buffer->size + 1);
    buffer->size = size;
    return true;
}

/* Moves the load point forward, or back. */
static bool move_to(struct reader *reader, uint64_t point)
{
    reader->point = (uint32_t)point;
    return point <= reader->most_text && lengthen(&reader->module->text, (size_t)point) &&
           lengthen(&reader->module->is_patched, (size_t)point);
}

/* With no bytes, it is room for a patch. */
static bool load(struct reader *reader, const uint8_t *bytes, size_t size)
{
    const uint32_t start = reader->point;
    if (size == 0)
        return true;
    if (!move_to(reader, (uint64_t)start + size))
        return false;
    if (bytes)
        memcpy(reader->module->text.data + start, bytes, size);
    memset(reader->module->is_patched.data + start, !bytes, size);
    return true;
}

static bool read_loading(struct reader *reader, uint32_t tag, struct cursor *cursor)
{
    if (tag == LOAD_TEXT) {
        const struct tcoff_bytes bytes = take_string(cursor);
        return load(reader, bytes.at, bytes.size);
    }
    if (tag == ADJUST_POINT) {
        const struct value step = take_value(reader, cursor, 0);
        return step.kind == NUMBER && move_to(reader, (uint32_t)(reader->point + step.number));
    }
    const uint32_t size = take_number(cursor);
    if (tag == LOAD_ZEROS)
        return move_to(reader, (uint64_t)reader->point + size);
    /* A size of 0 is a word, or for a prefix whatever the linker finds shortest. */
    return size <= MOST_PATCH && (size || tag == LOAD_EXPRESSION) &&
           load(reader, NULL, size ? size : 4);
}

static bool add_symbol(struct reader *reader, struct symbol symbol)
{
    reader->module->bytes_read++; /* so that a run of nameless ones is paid for */
    return reader->symbols.count < MOST_SYMBOLS && array_push(&reader->symbols, symbol);
}

static bool read_declaration(struct reader *reader, uint32_t tag, struct cursor *cursor)
{
    const uint32_t first = take_number(cursor);
    struct symbol symbol = {.is_exported = false};
    if (tag == LOCAL_SYMBOLS) {
        for (uint32_t i = 0; i < first; i++)
            if (!add_symbol(reader, symbol))
                return false;
        return true;
    }
    if (tag == SECTION) {
        if (first & EXECUTABLE && reader->text_section == NO_SECTION)
            reader->text_section = (uint32_t)reader->symbols.count;
    } else {
        symbol.is_exported = first & EXPORTED;
        symbol.name = take_string(cursor);
    }
    return add_symbol(reader, symbol);
}

static bool read_comment(struct tcoff_module *module, struct cursor *cursor)
{
    (void)take_number(cursor);
    const bool is_printable = take_number(cursor);
    const struct tcoff_bytes text = take_string(cursor);
    if (!is_printable)
        return array_push(&module->records, text);
    if (text.size >= strlen(LISTING_TITLE) &&
        memcmp(text.at, LISTING_TITLE, strlen(LISTING_TITLE)) == 0)
        module->listing = text;
    return true;
}

/* The configurer numbers symbols through its whole file. Its modules begin by loading into the
 * section that they have just declared, which shows where their own numbers start. */
static void set_load_point(struct reader *reader, uint32_t id)
{
    if (reader->section == NO_SECTION && reader->symbols.count == 1)
        reader->first_id = id;
    reader->section = id - reader->first_id;
}

static bool read_record(struct reader *reader, uint32_t tag, struct cursor *cursor)
{
    switch (tag) {
    case START_MODULE:
        return false;
    case SET_LOAD_POINT:
        set_load_point(reader, take_number(cursor));
        return true;
    case ADJUST_POINT:
    case LOAD_TEXT:
    case LOAD_PREFIX:
    case LOAD_EXPRESSION:
    case LOAD_ZEROS:
        return !is_in_text(reader) || read_loading(reader, tag, cursor);
    case SECTION:
    case LOCAL_SYMBOLS:
    case SYMBOL:
    case SPECIFIC_SYMBOL:
        return read_declaration(reader, tag, cursor);
    case DEFINE_LABEL:
    case DEFINE_SYMBOL: {
        struct symbol *symbol = take_symbol(reader, cursor);
        if (symbol)
            symbol->value =
                tag == DEFINE_LABEL ? load_point(reader) : take_value(reader, cursor, 0);
        return symbol != NULL;
    }
    case DEFINE_MAIN:
        reader->main = take_number(cursor) - reader->first_id;
        return true;
    case COMMENT:
        return read_comment(reader->module, cursor);
    default:
        return true;
    }
}

static bool list_exports(const struct reader *reader)
{
    struct tcoff_module *module = reader->module;
    for (size_t i = 0; i < reader->symbols.count; i++) {
        const struct symbol *symbol = &reader->symbols.items[i];
        const struct tcoff_symbol placed = {symbol->name, symbol->value.number};
        if (symbol->value.kind == UNKNOWN || placed.offset >= module->text.size)
            continue;
        if (i == reader->main)
            module->entry = placed;
        if (symbol->is_exported && symbol->value.kind == IN_TEXT &&
            !array_push(&module->exports, placed))
            return false;
    }
    return true;
}

bool tcoff_read(struct tcoff_bytes file, size_t offset, uint32_t most_text,
                struct tcoff_module *module)
{
    *module = (struct tcoff_module){.bytes_read = 0};
    if (offset >= file.size)
        return false;
    struct reader reader = {.module = module,
                            .text_section = NO_SECTION,
                            .section = NO_SECTION,
                            .most_text = most_text,
                            .main = UINT32_MAX};
    struct cursor cursor = {.left = {file.at + offset, file.size - offset}};
    bool ok = take_number(&cursor) == START_MODULE;
    (void)take_string(&cursor);
    while (ok) {
        const uint32_t tag = take_number(&cursor);
        struct cursor record = {.left = take_string(&cursor)};
        ok = !cursor.failed && read_record(&reader, tag, &record) && !record.failed;
        if (tag == END_MODULE)
            break;
    }
    module->bytes_read += file.size - offset - cursor.left.size;
    ok = ok && list_exports(&reader);
    free(reader.symbols.items);
    return ok;
}

void tcoff_free(struct tcoff_module *module)
{
    buffer_free(&module->text);
    buffer_free(&module->is_patched);
    free(module->exports.items);
    free(module->records.items);
}

bool tcoff_matches(const struct tcoff_module *module, const uint8_t *linked, uint32_t size)
{
    if (module->text.size > size || size - module->text.size >= 4) /* it pads to a word */
        return false;
    for (size_t i = 0; i < module->text.size; i++)
        if (!module->is_patched.data[i] && (uint8_t)module->text.data[i] != linked[i])
            return false;
    return true;
}
