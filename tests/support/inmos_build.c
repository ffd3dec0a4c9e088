/* docs/internals/inmos-records.md explains the numbers. It does without cmocka, for the fuzzer. */
#include "tests/support/inmos_build.h"

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "host/collect/sources/transputer/assembler.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/wire.h>

enum { MOST_WORDS = 16, MOST_DIRECTIVES = 128 };
enum { FIRST_OFFSET = 2, CALLED_BYTES = 1000, CONFIGURERS_FIRST_ID = 3 };

struct directive {
    const char *words[MOST_WORDS]; /* the rest are empty */
    uint32_t offset;
};

struct builder {
    struct built_unit unit;
    struct directive directives[MOST_DIRECTIVES + 1];
    size_t count;
    struct names written;
    struct buffer listing;
};

struct module {
    const struct directive *first, *end;
    uint32_t start, size;
    const char *file, *source;
    struct buffer records;
    uint32_t index, segments;
};

static void require(bool ok, const char *why)
{
    if (ok)
        return;
    fprintf(stderr, "inmos_build: %s\n", why);
    abort();
}

static bool is(const struct directive *directive, const char *word)
{
    return strcmp(directive->words[0], word) == 0;
}

static void save(const char *path, const struct buffer *content)
{
    FILE *file = fopen(path, "wb");
    require(file != NULL, path);
    const bool is_whole = fwrite(content->data, 1, content->size, file) == content->size;
    require(fclose(file) == 0 && is_whole, path);
}

static void put_byte(struct buffer *out, uint32_t byte)
{
    buffer_add(out, &(uint8_t){(uint8_t)byte}, 1);
}

static void put_number(struct buffer *out, long number)
{
    if (number < 0)
        put_byte(out, 255);
    const uint32_t value = (uint32_t)(number < 0 ? ~number : number);
    if (value > 250)
        put_byte(out, 253);
    for (unsigned i = 0; i < (value > 250 ? 4U : 1U); i++)
        put_byte(out, value >> 8 * i);
}

/* A TCOFF record: its numbers, and then a string unless `bytes` is NULL. */
#define PUT(out, tag, bytes, size, ...)                                                            \
    put_record(out, tag, (const long[]){__VA_ARGS__}, COUNT_OF(((const long[]){__VA_ARGS__})),     \
               bytes, size)

static void put_record(struct buffer *out, long tag, const long *numbers, size_t count,
                       const char *bytes, size_t size)
{
    struct buffer body = {0};
    for (size_t i = 0; i < count; i++)
        put_number(&body, numbers[i]);
    if (bytes) {
        put_number(&body, (long)size);
        buffer_add(&body, bytes, size);
    }
    put_number(out, tag);
    put_number(out, (long)body.size);
    buffer_add(out, buffer_text(&body), body.size);
    buffer_free(&body);
}

static void put_debug_number(struct buffer *out, long number)
{
    int shift = 0;
    while (number < -(64L << shift) || number >= 64L << shift)
        shift += 7;
    for (; shift >= 0; shift -= 7)
        put_byte(out, (uint32_t)((unsigned long)number >> shift & 0x7F) | (shift ? 0x80U : 0));
}

/* A debugging record, from its tag and fields. */
static void describe(struct module *module, struct phrase fields)
{
    bool is_tag = true;
    for (char *rest = fields.text, *word, *end; (word = strtok_r(rest, " ", &rest));) {
        const long number = strtol(word, &end, 10);
        put_debug_number(&module->records, *end ? (long)strlen(word) : number);
        if (*end)
            buffer_add_text(&module->records, word);
        if (is_tag)
            put_debug_number(&module->records, module->index++);
        is_tag = false;
    }
}

static bool is_c(const struct module *module)
{
    return path_has_extension(module->source, ".c");
}

static bool has_lines(const struct module *module)
{
    return *module->source != '-';
}

static void mark_line(struct module *module, const struct directive *directive, const char *line)
{
    const uint32_t offset = directive->offset - module->start;
    if (has_lines(module))
        describe(module, phrase("17 %s", line));
    describe(module,
             phrase("14 %u %u", module->index - 1, is_c(module) ? offset : module->size - offset));
}

static void begin_procedure(struct module *module, const struct directive *directive)
{
    for (; module->segments; module->segments--)
        describe(module, phrase("4"));
    if (has_lines(module)) {
        describe(module, phrase("17 %s", directive->words[2]));
        describe(module, phrase("9 0 0 0 0 %s", directive->words[1]));
    }
    describe(module, phrase("3 1 0 0"));
    module->segments++;
    mark_line(module, directive, directive->words[2]);
}

static void describe_module(struct module *module)
{
    describe(module, phrase("13 %d", is_c(module) ? 0x4206 : 0x5382));
    if (has_lines(module)) {
        describe(module, phrase("0"));
        describe(module, phrase("11 %s", module->source));
    }
    for (const struct directive *at = module->first + 1; at < module->end; at++) {
        const char *const *words = at->words;
        if (is(at, "@proc") || is(at, "@static")) {
            begin_procedure(module, at);
        } else if (is(at, "@line")) {
            mark_line(module, at, words[1]);
        } else if (is(at, "@parameter")) {
            describe(module, phrase("5 13 2 0 %s %s", words[2], words[1]));
        } else if (is(at, "@channel")) {
            describe(module, phrase("3 8 %s 0", words[2]));
            module->segments++;
            describe(module, phrase("5 0 2 0 %s %s", words[3], words[1]));
        } else if (is(at, "@record")) {
            struct phrase fields = {""};
            for (size_t i = 1; i < MOST_WORDS; i++)
                fields = phrase("%s %s", fields.text, words[i]);
            describe(module, fields);
        } else {
            require(is(at, "@stubs"), words[0]);
        }
    }
}

/* As oc does it: the text has room for the stubs, and the load point goes back over that. */
static void put_text(struct buffer *out, const struct module *module, const char *text)
{
    struct buffer bytes = {0};
    buffer_add(&bytes, text + module->start, module->size);
    long stubs = 0;
    for (const struct directive *at = module->first; at < module->end; at++)
        if (is(at, "@stubs"))
            stubs = (long)(module->start + module->size - at->offset);
    if (stubs)
        memset(bytes.data + bytes.size - stubs, 0x20, (size_t)stubs);
    put_record(out, 6, NULL, 0, buffer_text(&bytes), bytes.size);
    PUT(out, 5, NULL, 0, 1, -stubs);
    for (long i = 0; i < stubs; i++)
        PUT(out, 7, NULL, 0, 1, 1, 0, 0);
    buffer_free(&bytes);
}

static void begin_module(struct buffer *out, long section)
{
    PUT(out, 2, "", 0, 0, 0, 3);
    PUT(out, 11, "text%base", strlen("text%base"), 6, 2);
    PUT(out, 4, NULL, 0, section);
}

static void put_records(struct buffer *out, struct module *module)
{
    describe_module(module);
    if (strcmp(module->source, "--") != 0)
        PUT(out, 20, module->records.data, module->records.size, 0, 0);
    buffer_free(&module->records);
}

static const struct directive *first_procedure(const struct directive *at,
                                               const struct directive *end)
{
    while (at < end && !is(at, "@proc"))
        at++;
    return at < end ? at : NULL;
}

/* Gives its offset in the file. */
static size_t write_object(struct builder *builder, struct module *module)
{
    struct buffer out = {0};
    struct error error;
    if (names_find(&builder->written, module->file))
        require(file_read(module->file, 1 << 20, &out, &error), error.text);
    else
        put_record(&out, 1, NULL, 0, NULL, 0);
    names_add(&builder->written, module->file);
    const size_t offset = out.size;
    begin_module(&out, 0);
    PUT(&out, 30, "local%text", strlen("local%text"), 1);
    PUT(&out, 14, NULL, 0, 1);
    put_text(&out, module, builder->unit.text.data);
    put_records(&out, module);
    long id = 2;
    for (const struct directive *at = module->first; (at = first_procedure(at, module->end));
         at++) {
        PUT(&out, 30, at->words[1], strlen(at->words[1]), 2);
        PUT(&out, 15, NULL, 0, id++, 6, 3, 1, 1, at->offset - module->start);
    }
    put_record(&out, 3, NULL, 0, NULL, 0);
    save(module->file, &out);
    buffer_free(&out);
    return offset;
}

static void link_module(struct builder *builder, struct module *module, struct buffer *out,
                        uint32_t start)
{
    const bool is_library = is(module->first, "@library");
    const struct directive *wanted = first_procedure(module->first, module->end);
    size_t offset = FIRST_OFFSET;
    module->file = module->first->words[1];
    module->source = is_library ? "inmos.occ" : module->first->words[2];
    module->start = module->first->offset;
    module->size = module->end->offset - module->start;
    if (strcmp(module->file, builder->unit.path) == 0)
        put_records(out, module);
    else
        offset = write_object(builder, module);
    buffer_printf(&builder->listing, "%s %-13s (%07zu) %06u %06u : %s\n",
                  is_library ? "LIB" : "SC ", module->file, offset, start + module->start,
                  start + module->end->offset - 1, is_library && wanted ? wanted->words[1] : "-");
}

static bool begins_module(const struct directive *directive)
{
    return is(directive, "@object") || is(directive, "@library");
}

static void link_unit(struct builder *builder)
{
    struct built_unit *unit = &builder->unit;
    const bool is_configurers = path_has_extension(unit->path, ".clu");
    const long section = is_configurers ? CONFIGURERS_FIRST_ID : 0;
    const struct directive *end = &builder->directives[builder->count];
    const struct directive *entry = first_procedure(builder->directives, end);
    require(entry && begins_module(builder->directives), "a unit needs a module and a @proc");
    unit->entry = entry->offset;
    struct buffer out = {0};
    put_record(&out, 28, NULL, 0, NULL, 0);
    begin_module(&out, section);
    put_record(&out, 6, NULL, 0, unit->text.data, unit->text.size);
    PUT(&out, 30, entry->words[1], strlen(entry->words[1]), 2);
    PUT(&out, 15, NULL, 0, section + 1, 1, entry->offset);
    PUT(&out, 12, NULL, 0, section + 1);
    buffer_add_text(&builder->listing, "LINKER TCOFF\n");
    for (struct module module = {.end = builder->directives}; module.end < end;) {
        module = (struct module){.first = module.end, .end = module.end + 1};
        while (module.end < end && !begins_module(module.end))
            module.end++;
        link_module(builder, &module, &out, is_configurers ? CALLED_BYTES : 0);
    }
    if (is_configurers)
        buffer_printf(&builder->listing, "PRE called.cah (2) 0 %d : -\n", CALLED_BYTES - 1);
    PUT(&out, 20, builder->listing.data, builder->listing.size, 0, 1);
    put_record(&out, 3, NULL, 0, NULL, 0);
    save(unit->path, &out);
    buffer_free(&out);
}

uint32_t built_label(const struct built_unit *unit, const char *label)
{
    struct buffer source = {0}, code = {0};
    struct error error;
    buffer_printf(&source, "%s\nword %s\n", buffer_text(&unit->assembly), label);
    require(assembler_run(buffer_text(&source), &code, &error), error.text);
    const uint32_t offset = vpmt_get32((const uint8_t *)code.data + code.size - 4);
    buffer_free(&source);
    buffer_free(&code);
    return offset;
}

/* Each becomes a label. */
static void add_directive(struct builder *builder, char *line)
{
    require(builder->count < MOST_DIRECTIVES, "too many lines begin with @");
    struct directive *directive = &builder->directives[builder->count];
    for (size_t i = 0; i < MOST_WORDS; i++) {
        const char *word = strtok_r(line, " ", &line);
        directive->words[i] = word ? word : "";
    }
    buffer_printf(&builder->unit.assembly, "%sdirective%zu:\n",
                  begins_module(directive) ? "align\n" : "", builder->count++);
}

struct built_unit build_unit(const char *path, const char *source)
{
    struct builder builder = {.unit.path = path};
    struct built_unit *unit = &builder.unit;
    struct buffer copy = {0};
    struct error error;
    buffer_add_text(&copy, source);
    for (char *rest = copy.data, *line; (line = strtok_r(rest, "\n", &rest));)
        if (line[strspn(line, " ")] == '@')
            add_directive(&builder, line);
        else
            buffer_printf(&unit->assembly, "%s\n", line);
    buffer_printf(&unit->assembly, "align\ndirective%zu:\n", builder.count);
    require(assembler_run(buffer_text(&unit->assembly), &unit->text, &error), error.text);
    for (size_t i = 0; i <= builder.count; i++)
        builder.directives[i].offset = built_label(unit, phrase("directive%zu", i).text);
    link_unit(&builder);
    names_free(&builder.written);
    buffer_free(&builder.listing);
    buffer_free(&copy);
    return builder.unit;
}

void built_unit_free(struct built_unit *unit)
{
    buffer_free(&unit->text);
    buffer_free(&unit->assembly);
}

static bool share_process(const struct built_row *a, const struct built_row *b)
{
    return strcmp(a->node, b->node) == 0 && strcmp(a->process, b->process) == 0;
}

void build_map(const char *path, const struct built_row *rows, size_t count, const char *wiring)
{
    struct buffer out = {0};
    unsigned nodes = 0;
    buffer_add_text(&out, "icollect : a collector\n");
    for (const struct built_row *row = rows; row < rows + count; row++) {
        const uint32_t size = (uint32_t)row->unit->text.size;
        if (row == rows || strcmp(row->node, row[-1].node) != 0)
            buffer_printf(&out, "\nMemory map for %sprocessor %u T800\n",
                          *row->node ? phrase("'%s' ", row->node).text : "", nodes++);
        if (row == rows || !share_process(row, row - 1))
            buffer_printf(&out, "  LOW priority %s\n",
                          *row->process ? phrase("process '%s' ", row->process).text
                                        : "USER process");
        buffer_printf(&out, "    Code from '%s', file offset %d\n      #%08X  #%08X  %u\n",
                      row->unit->path, FIRST_OFFSET, row->code, row->code + size, size);
        if (row + 1 == rows + count || !share_process(row, row + 1))
            buffer_printf(&out, "      Entry address  #%08X \n    Workspace  #%08X  #%08X  %u\n",
                          row->code + row->unit->entry, row->workspace, row->workspace_end,
                          row->workspace_end - row->workspace);
    }
    buffer_printf(&out, "\n%s\n", wiring);
    save(path, &out);
    buffer_free(&out);
}
