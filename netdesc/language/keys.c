/* Reads the KEY=VALUE pairs of nodes, links, buses and the monitor.
 *  keys = {word "=" value | "buffered"} */
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "netdesc/language/flags.h"
#include "netdesc/language/reader.h"

#include <vpmt/region.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ITEMS = 256 }; /* of programs, of flags and of parameters, on one node */

/* Rows of the table below. */
enum key_index { PROGRAM, CFLAGS, TYPE, MEMORY, RESERVE, STACK, CLOCK, CPU, OFFSET, DRIFT };

static bool read_between(struct reader *reader, enum value_kind kind, long double least,
                         long double most, const char *range, struct value *value)
{
    const char *at = scan_blanks(&reader->scanner);
    return reader_value(reader, kind, value) &&
           ((value->real >= least && value->real <= most) ||
            scan_fail(&reader->scanner, at, "this value is out of range; give %s", range));
}

static bool read_whole(struct reader *reader, enum value_kind kind, int64_t least, int64_t most,
                       const char *range, int64_t *result)
{
    struct value value;
    if (!read_between(reader, kind, (long double)least, (long double)most, range, &value))
        return false;
    *result = value.whole;
    return true;
}

/* `choices` ends with NULL. */
static bool read_choice(struct reader *reader, const char *const *choices, const char *what,
                        size_t *choice)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    buffer_clear(&reader->text);
    if (!scan_text(scanner, what, &reader->text))
        return false;
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcasecmp(choices[*choice], reader->text.data) == 0)
            return true;
    scanner->at = at;
    return scan_expected(scanner, what);
}

/* `choices` alternate between words for false and for true. */
static bool read_either(struct reader *reader, const char *const *choices, const char *what,
                        bool *result)
{
    size_t choice;
    if (!read_choice(reader, choices, what, &choice))
        return false;
    *result = choice % 2;
    return true;
}

static bool read_switch(struct reader *reader, bool *result)
{
    static const char *const words[] = {"off", "on", "no", "yes", "false", "true", "0", "1", NULL};
    return read_either(reader, words, "on or off", result);
}

static bool check_room(struct reader *reader, size_t count, const char *things)
{
    return count < MAX_ITEMS ||
           scan_fail(&reader->scanner, reader->scanner.at,
                     "a node may have %d %s at most; use fewer", MAX_ITEMS, things);
}

/* Looks on the disk once for each path, however many nodes name it. NULL if memory runs out. */
static const char *find_program(struct reader *reader, const char *typed)
{
    char *path = path_beside(reader->scanner.source->path, typed);
    const uint32_t number = path ? names_add(&reader->typed_programs, path) : 0;
    if (number > reader->programs.count) {
        char *found = any_case_path(path);
        const char *kept = names_keep(&reader->net->texts, found ? found : path);
        reader->net->texts.failed |= !array_push(&reader->programs, kept);
        free(found);
    }
    free(path);
    return number && !reader->net->texts.failed ? reader->programs.items[number - 1] : NULL;
}

static bool read_program(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    do {
        struct scanner ahead = *scanner;
        if (scan_word(&ahead, &(struct word){0}) && scan_sign(&ahead, "="))
            return scan_expected(scanner, "a program's path");
        buffer_clear(&reader->text);
        if (!check_room(reader, reader->given.programs.count, "program files") ||
            !scan_text(scanner, "a program's path", &reader->text))
            return false;
        const char *path = find_program(reader, reader->text.data);
        if (!path || !array_push(&reader->given.programs, path))
            return fail_memory(scanner->error);
    } while (scan_sign(scanner, ","));
    return true;
}

static bool read_cflags(struct reader *reader)
{
    struct buffer *flags = &reader->text;
    buffer_clear(flags);
    if (!flags_read(&reader->scanner, reader->scanner.source->path, flags, &(bool){false}))
        return false;
    for (size_t i = 0; i < flags->size; i += strlen(flags->data + i) + 1) {
        if (!check_room(reader, reader->given.cflags.count, "compiler flags"))
            return false;
        if (!array_push(&reader->given.cflags, names_keep(&reader->net->texts, flags->data + i)))
            return fail_memory(reader->scanner.error);
    }
    return true;
}

static bool read_type(struct reader *reader)
{
    size_t choice;
    if (!read_choice(reader, net_types, "a transputer type such as T414, T425 or T800", &choice))
        return false;
    reader->given.type = net_types[choice];
    return true;
}

static bool read_memory(struct reader *reader)
{
    reader->keys.changes_fit = reader->given.is_memory_given = true;
    return read_whole(reader, VALUE_SIZE, 1, NET_MAX_MEMORY, "a size from 1 byte to 1024G",
                      &reader->given.memory);
}

static bool read_reserve(struct reader *reader)
{
    const char *at = scan_blanks(&reader->scanner);
    struct value value;
    if (!reader_value(reader, VALUE_SIZE, &value))
        return false;
    reader->keys.changes_fit = true;
    reader->keys.monitor.reserve = reader->given.reserve = value.whole;
    return net_check_reserve_size(value.whole, reader->scanner.error) ||
           scan_locate_error(&reader->scanner, at);
}

static bool read_stack(struct reader *reader)
{
    return read_whole(reader, VALUE_SIZE, 0, 1 << 30, "a size up to 1G", &reader->given.stack);
}

static bool read_clock(struct reader *reader)
{
    return read_whole(reader, VALUE_RATE, 1, 4000000000, "a rate from 1Hz to 4GHz",
                      &reader->given.clock_hz);
}

static bool read_rate(struct reader *reader, int64_t *rate)
{
    return read_whole(reader, VALUE_RATE, 1, 1000000000000, "a rate from 1 to 1000G", rate);
}

static bool read_cpu(struct reader *reader)
{
    reader->given.is_cpu_given = true;
    return read_rate(reader, &reader->given.cpu_hz);
}

static bool read_offset(struct reader *reader)
{
    return read_whole(reader, VALUE_TIME, -4000000000000000000, 4000000000000000000,
                      "a time of under 126 years", &reader->given.offset_ns);
}

static bool read_drift(struct reader *reader)
{
    struct value value;
    if (!read_between(reader, VALUE_PPM, -1e5, 1e5, "parts per million, within 100000", &value))
        return false;
    reader->given.drift_ppm = (double)value.real;
    return true;
}

static bool read_at(struct reader *reader)
{
    static const char range[] = "a position within 10000000 of 0";
    struct value x, y;
    if (!read_between(reader, VALUE_REAL, -1e7, 1e7, range, &x))
        return false;
    if (!scan_sign(&reader->scanner, ","))
        return scan_expected(&reader->scanner, "a comma, as in at=2,0.5");
    if (!read_between(reader, VALUE_REAL, -1e7, 1e7, range, &y))
        return false;
    reader->keys.position = (struct net_position){(float)x.real, (float)y.real};
    return reader->keys.has_position = true;
}

static bool read_speed(struct reader *reader)
{
    reader->keys.has_speed = true;
    return read_rate(reader, &reader->keys.wire.bits_per_second);
}

static bool read_latency(struct reader *reader)
{
    reader->keys.has_latency = true;
    return read_whole(reader, VALUE_TIME, 0, 3600 * NS_PER_S, "a time from 0 to 1h",
                      &reader->keys.wire.latency_ns);
}

static bool read_buffered(struct reader *reader)
{
    return read_switch(reader, &reader->keys.wire.is_buffered);
}

static bool read_mode(struct reader *reader)
{
    return read_either(reader, (const char *[]){"ring", "stop", NULL}, "ring or stop",
                       &reader->keys.monitor.stops_when_full);
}

static bool read_events(struct reader *reader)
{
    return read_switch(reader, &reader->keys.monitor.logs_events);
}

static bool read_profile(struct reader *reader)
{
    return read_switch(reader, &reader->keys.monitor.profiles);
}

static bool read_on_reset(struct reader *reader)
{
    return read_either(reader, (const char *[]){"freeze", "continue", NULL}, "freeze or continue",
                       &reader->keys.monitor.continues_on_reset);
}

static const struct key {
    const char *name;
    unsigned contexts;
    bool (*read)(struct reader *reader);
} table[] = {[PROGRAM] = {"program", ON_NODE, read_program},
             [CFLAGS] = {"cflags", ON_NODE, read_cflags},
             [TYPE] = {"type", ON_NODE, read_type},
             [MEMORY] = {"memory", ON_NODE, read_memory},
             [RESERVE] = {"reserve", ON_NODE | ON_MONITOR, read_reserve},
             [STACK] = {"stack", ON_NODE, read_stack},
             [CLOCK] = {"clock", ON_NODE, read_clock},
             [CPU] = {"cpu", ON_NODE, read_cpu},
             [OFFSET] = {"offset", ON_NODE, read_offset},
             [DRIFT] = {"drift", ON_NODE, read_drift},
             {"at", ON_NODE, read_at},
             {"speed", ON_LINK | ON_BUS, read_speed},
             {"latency", ON_LINK | ON_BUS, read_latency},
             {"buffered", ON_LINK, read_buffered},
             {"mode", ON_MONITOR, read_mode},
             {"events", ON_MONITOR, read_events},
             {"profile", ON_MONITOR, read_profile},
             {"on_reset", ON_MONITOR, read_on_reset}};

/* The key that was probably meant. This is stricter than other suggestions, since block=, stage=,
 * seed= and dt= are good parameters. */
static const char *near_miss(const char *typed, enum key_context context)
{
    const size_t length = strlen(typed);
    if ((context & ON_NODE) && strcmp(typed, "ram") == 0)
        return "memory";
    for (const struct key *key = table; key < table + COUNT_OF(table); key++) {
        if (!(key->contexts & context) || length < 3 || strlen(key->name) < 3 ||
            strcmp(typed, "seed") == 0)
            continue;
        struct suggestion suggestion = {.typed = typed};
        suggestion_offer(&suggestion, key->name);
        const bool is_long = strlen(key->name) > 5;
        if ((suggestion.best && (is_long || (suggestion.distance < 2 && *typed == *key->name))) ||
            (is_long && strncmp(typed, key->name, length) == 0))
            return key->name;
    }
    return NULL;
}

static struct net_parameter *find_parameter(const struct net_settings *settings, const char *key)
{
    for (size_t i = 0; i < settings->parameters.count; i++)
        if (settings->parameters.items[i].key == key)
            return &settings->parameters.items[i];
    return NULL;
}

static bool fail_repeated(struct reader *reader, const char *at, const char *key)
{
    return scan_fail(&reader->scanner, at, "%s is given twice on this line; remove one", key);
}

static bool read_parameter(struct reader *reader, enum key_context context, const char *at,
                           const char *key)
{
    struct scanner *scanner = &reader->scanner;
    const bool is_new = !names_find(&reader->warned, key);
    struct value value;
    if (!reader_value(reader, VALUE_WHOLE, &value)) {
        const char *meant = near_miss(key, context);
        return meant
                   ? scan_fail(scanner, at, "there is no key '%s'; did you mean '%s'?", key, meant)
                   : fail(scanner->error, "%s\nnote: %s= goes to vpmt_param(), as a whole number",
                          scanner->error->text, key);
    }
    const char *meant = is_new ? near_miss(key, context) : NULL;
    if (meant && strcmp(meant, "latency") != 0)
        source_warn(scanner->source, at, reader->options->warnings,
                    "'%s' only goes to vpmt_param(); did you mean '%s'?", key, meant);
    names_add(&reader->warned, key);
    key = names_keep(&reader->net->texts, key);
    if (find_parameter(&reader->given, key))
        return fail_repeated(reader, at, key);
    return check_room(reader, reader->given.parameters.count, "parameters") &&
           (array_push(&reader->given.parameters, (struct net_parameter){key, value.whole}) ||
            fail_memory(scanner->error));
}

/* On a node, only a unit of hertz shows that speed= is not meant for its links. */
static bool read_node_speed(struct reader *reader, const char *at)
{
    if (reader->keys.given & 1U << CPU)
        return fail_repeated(reader, at, "the processor's speed");
    reader->keys.given |= 1U << CPU;
    return read_cpu(reader) &&
           (strncasecmp(reader->scanner.at - 2, "hz", 2) == 0 ||
            scan_fail(&reader->scanner, at,
                      "which speed is this? For the processor's, write cpu=20MHz; for a link's, "
                      "put speed= on its 'link' line or on the shape"));
}

static bool fail_unknown(struct reader *reader, enum key_context context, const char *at,
                         const char *key)
{
    const char *advice = context == ON_LINK      ? "a link takes speed=, latency= and buffered"
                         : context == ON_BUS     ? "a bus takes speed= and latency=, after its ends"
                         : context == ON_MONITOR ? "the monitor takes reserve=, mode=, events=, "
                                                   "profile= and on_reset="
                                                 : "write KEY=VALUE, and put quotes round a path "
                                                   "that has spaces";
    return scan_fail(&reader->scanner, at, "'%s' has no meaning here%s", key,
                     text_hint(near_miss(key, context), advice).text);
}

/* On a shape, latency= with no unit of time is a parameter of its nodes. */
static bool is_parameter_of_shape(struct reader *reader, const char *key)
{
    struct scanner as_whole = reader->scanner, as_time = reader->scanner;
    struct value value;
    return strcmp(key, "latency") == 0 &&
           expression_read(&as_whole, &reader->variables, VALUE_WHOLE, &value) &&
           !(expression_read(&as_time, &reader->variables, VALUE_TIME, &value) &&
             as_time.at > as_whole.at);
}

static bool read_key(struct reader *reader, enum key_context context)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scanner->at;
    struct word word;
    if (!scan_word(scanner, &word))
        return scan_expected(scanner, "KEY=VALUE or the end of the line");
    buffer_clear(&reader->text);
    any_case_add_lower(&reader->text, word.text);
    snprintf(word.text, sizeof word.text, "%s", buffer_text(&reader->text));
    const bool has_value = scan_sign(scanner, "=");
    if (has_value && context == ON_SHAPE && is_parameter_of_shape(reader, word.text))
        return read_parameter(reader, context, at, word.text);
    for (unsigned i = 0; i < COUNT_OF(table); i++) {
        if (!(table[i].contexts & context) || strcmp(table[i].name, word.text) != 0)
            continue;
        if (reader->keys.given & 1U << i)
            return fail_repeated(reader, at, word.text);
        reader->keys.given |= 1U << i;
        if (!has_value && table[i].read == read_buffered)
            return reader->keys.wire.is_buffered = true;
        return has_value ? table[i].read(reader) : scan_expected(scanner, "'=' and a value");
    }
    if (!has_value || !(context & ON_NODE))
        return fail_unknown(reader, context, at, word.text);
    return strcmp(word.text, "speed") == 0 ? read_node_speed(reader, at)
                                           : read_parameter(reader, context, at, word.text);
}

bool reader_keys(struct reader *reader, enum key_context context)
{
    struct net_settings *given = &reader->given;
    given->programs.count = given->cflags.count = given->parameters.count = 0;
    reader->keys = (struct keys){.wire.bits_per_second = NET_DEFAULT_SPEED,
                                 .monitor = {.is_on = true, .reserve = VPMT_DEFAULT_RESERVE}};
    while (!scan_is_at_end(&reader->scanner))
        if (!read_key(reader, context))
            return false;
    return !(reader->net->texts.failed || reader->text.failed) ||
           fail_memory(reader->scanner.error);
}

static bool merge_parameters(struct reader *reader, const struct net_settings *old)
{
    struct net_settings *merged = &reader->merged;
    const struct net_settings *given = &reader->given;
    if (!array_reserve(&merged->parameters, 2 * MAX_ITEMS))
        return fail_memory(reader->scanner.error);
    merged->parameters.count = old->parameters.count;
    for (size_t i = 0; i < old->parameters.count; i++)
        merged->parameters.items[i] = old->parameters.items[i];
    for (size_t i = 0; i < given->parameters.count; i++) {
        struct net_parameter *slot = find_parameter(merged, given->parameters.items[i].key);
        if (!slot && !check_room(reader, merged->parameters.count, "parameters"))
            return false;
        *(slot ? slot : &merged->parameters.items[merged->parameters.count++]) =
            given->parameters.items[i];
    }
    return true;
}

bool reader_apply_keys(struct reader *reader, const struct net_settings *old)
{
    const struct net_settings *from[DRIFT + 1];
    for (unsigned i = 0; i < COUNT_OF(from); i++)
        from[i] = reader->keys.given & 1U << i ? &reader->given : old;
    struct net_settings *merged = &reader->merged;
    merged->programs = from[PROGRAM]->programs;
    merged->cflags = from[CFLAGS]->cflags;
    merged->type = from[TYPE]->type;
    merged->memory = from[MEMORY]->memory;
    merged->is_memory_given = from[MEMORY]->is_memory_given;
    merged->reserve = from[RESERVE]->reserve;
    merged->stack = from[STACK]->stack;
    merged->clock_hz = from[CLOCK]->clock_hz;
    merged->cpu_hz = from[CPU]->cpu_hz;
    merged->is_cpu_given = from[CPU]->is_cpu_given;
    merged->offset_ns = from[OFFSET]->offset_ns;
    merged->drift_ppm = from[DRIFT]->drift_ppm;
    return merge_parameters(reader, old);
}
