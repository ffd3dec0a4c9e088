/* header       = "VEF3" tasks messages communicators collectives parts unused clock_ps
 * communicator = "C"id task...
 * message      = id sender receiver bytes dependency
 * collective   = "G"id communicator operation task sent received dependency
 * dependency   = kind ticks id */
#include "host/formats/import/vef/script.h"

#include "base/source.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST (INT64_C(1) << 60)

struct parser {
    struct script *script;
    struct source source;
    struct error *error;
    const char *at, *word; /* the second is the last one read */
    uint32_t line;
    int64_t message_count, collective_count, clock_ps; /* as announced */
    struct id_map comms;
    struct id_map memberships; /* from id_pair(comm, task) */
    struct id_map collectives; /* from id_pair(comm, id) */
};

#define parser_fail(parser, at, ...)                                                               \
    source_fail(&(parser)->source, at, (parser)->error, __VA_ARGS__)

static bool is_at_line_end(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t");
    return !*parser->at || *parser->at == '\n' || *parser->at == '#';
}

static bool take_letter(struct parser *parser, char letter)
{
    const bool is_there = !is_at_line_end(parser) && toupper((uint8_t)*parser->at) == letter;
    parser->at += is_there;
    return is_there;
}

static bool number(struct parser *parser, const char *what, int64_t least, int64_t most,
                   int64_t *value)
{
    if (is_at_line_end(parser))
        return parser_fail(parser, parser->at, "the line ends too soon; add %s", what);
    char *end;
    parser->word = parser->at;
    *value = strtoll(parser->word, &end, 10);
    parser->at = end;
    return (end > parser->word && strchr(" \t\n#", *end) && *value >= least && *value <= most) ||
           parser_fail(parser, parser->word, "%s must be a whole number from %s to %s", what,
                       format_count(least).text, format_count(most).text);
}

static bool small_number(struct parser *parser, const char *what, uint32_t most, uint32_t *value)
{
    int64_t wide = 0;
    const bool ok = number(parser, what, 0, most, &wide);
    *value = (uint32_t)wide;
    return ok;
}

static bool task(struct parser *parser, const char *what, uint32_t *value)
{
    return small_number(parser, what, parser->script->task_count - 1, value);
}

static bool line_end(struct parser *parser)
{
    return is_at_line_end(parser) ||
           parser_fail(parser, parser->at, "the line should end here; remove the rest");
}

static bool add_unique(struct parser *parser, struct id_map *table, uint64_t id, size_t index,
                       const char *what)
{
    if (id_map_get(table, id) != ID_ABSENT)
        return parser_fail(parser, parser->word, "%s came before; remove one of the two", what);
    return id_map_set(table, id, (uint32_t)index) || fail_memory(parser->error);
}

static bool read_header(struct parser *parser)
{
    if (strncasecmp(parser->at, "VEF3", 4) != 0)
        return parser_fail(parser, parser->at,
                           "only version 3 of VEF is read, whose first word is VEF3");
    parser->at += 4;
    int64_t tasks = 0, parts = 0, unused;
    const bool ok =
        number(parser, "the number of tasks", 1, NET_MAX_NODES, &tasks) &&
        number(parser, "the number of messages", 0, MOST, &parser->message_count) &&
        number(parser, "the number of communicators", 0, MOST, &unused) &&
        number(parser, "the number of collectives", 0, MOST, &parser->collective_count) &&
        number(parser, "the number of local collectives", 0, MOST, &parts) &&
        number(parser, "the unused field", -MOST, MOST, &unused) &&
        number(parser, "the clock's period in picoseconds", 1, MOST, &parser->clock_ps);
    parser->script->task_count = (uint32_t)tasks;
    parser->collective_count = MAX(parser->collective_count, parts);
    return ok;
}

static bool read_communicator(struct parser *parser)
{
    struct script *script = parser->script;
    struct communicator comm = {script->members.count, 0};
    uint32_t id, member;
    if (!small_number(parser, "the communicator's id", UINT32_MAX, &id) ||
        !add_unique(parser, &parser->comms, id, script->comms.count, "this communicator"))
        return false;
    for (; !is_at_line_end(parser); comm.count++)
        if (!task(parser, "a member", &member) ||
            !add_unique(parser, &parser->memberships,
                        id_pair((uint32_t)script->comms.count, member), 0, "this member") ||
            !(array_push(&script->members, member) || fail_memory(parser->error)))
            return false;
    return array_push(&script->comms, comm) || fail_memory(parser->error);
}

/* A kind of 4 or more only adds that the receiver waits for this message. */
static bool read_dependency(struct parser *parser, struct step *step)
{
    int64_t kind, ticks;
    if (!number(parser, "the kind of dependency", 0, 7, &kind) ||
        !number(parser, "the delay", 0, MOST, &ticks))
        return false;
    step->dependency = (enum dependency)(kind % 4);
    step->delay_ns = llround(fmin((double)ticks * (double)parser->clock_ps / 1000, 0x1p61));
    if (step->dependency == AFTER_COLLECTIVE)
        take_letter(parser, 'G');
    return number(parser, "the dependency's id", -1, MOST, &step->awaited) &&
           (array_push(&parser->script->steps, *step) || fail_memory(parser->error));
}

static bool read_message(struct parser *parser)
{
    struct script *script = parser->script;
    struct step step = {.line = parser->line};
    int64_t id;
    return number(parser, "a message's id", 0, MOST, &id) &&
           add_unique(parser, &script->messages, (uint64_t)id, script->steps.count, "this id") &&
           task(parser, "the sender", &step.task) && task(parser, "the receiver", &step.target) &&
           number(parser, "the size", 0, MOST, &step.bytes) && read_dependency(parser, &step);
}

static bool join_collective(struct parser *parser, struct step *step, uint32_t comm, uint32_t id)
{
    struct script *script = parser->script;
    step->target = id_map_get(&parser->collectives, id_pair(comm, id));
    if (step->target != ID_ABSENT)
        return true;
    step->target = (uint32_t)script->collectives.count;
    return (id_map_set(&parser->collectives, id_pair(comm, id), step->target) &&
            array_push(&script->collectives, (struct collective){id, comm, 0})) ||
           fail_memory(parser->error);
}

static bool read_collective(struct parser *parser)
{
    struct script *script = parser->script;
    struct step step = {.line = parser->line, .is_collective = true};
    uint32_t id, comm;
    int64_t received;
    if (!small_number(parser, "the collective's id", UINT32_MAX, &id))
        return false;
    take_letter(parser, 'C');
    if (!small_number(parser, "the communicator", UINT32_MAX, &comm))
        return false;
    comm = id_map_get(&parser->comms, comm);
    if (comm == ID_ABSENT)
        return parser_fail(parser, parser->word,
                           "there is no such communicator; add its C line above this one");
    if (!small_number(parser, "the operation", UINT32_MAX, &step.operation) ||
        !task(parser, "the task", &step.task))
        return false;
    if (id_map_get(&parser->memberships, id_pair(comm, step.task)) == ID_ABSENT)
        return parser_fail(parser, parser->word,
                           "this task is not in the communicator; add it to the C line");
    if (!add_unique(parser, &script->parts, id_pair(step.task, id), script->steps.count,
                    "this task's part in the collective") ||
        !number(parser, "the size sent", 0, MOST, &step.bytes) ||
        !number(parser, "the size received", 0, MOST, &received) ||
        !join_collective(parser, &step, comm, id))
        return false;
    struct collective *collective = &script->collectives.items[step.target];
    collective->most_bytes = MAX(collective->most_bytes, MAX(step.bytes, received));
    return read_dependency(parser, &step);
}

static bool read_record(struct parser *parser)
{
    if (parser->script->task_count == 0)
        return read_header(parser);
    if (take_letter(parser, 'C'))
        return read_communicator(parser);
    return take_letter(parser, 'G') ? read_collective(parser) : read_message(parser);
}

static bool lacks_records(const struct parser *parser)
{
    return (int64_t)parser->script->messages.entries.count < parser->message_count ||
           (int64_t)parser->script->parts.entries.count < parser->collective_count;
}

/* A last line with no end is left out if the file seems cut, since its last number may be. */
static bool read_records(struct parser *parser, struct progress *progress)
{
    struct script *script = parser->script;
    for (parser->line = 1;; parser->line++) {
        const char *end = strchrnul(parser->at, '\n');
        const bool may_be_cut = !*end && script->task_count > 0;
        if (!source_check(&parser->source, parser->at, strcspn(parser->at, "#\n"), parser->error))
            return false;
        const size_t steps_before = script->steps.count;
        const bool ok = is_at_line_end(parser) || (read_record(parser) && line_end(parser));
        if (!ok && !(may_be_cut && parser->at + (*parser->at == '-') == end))
            return false;
        if (!*end) {
            script->is_cut = !ok || lacks_records(parser);
            script->steps.count = script->is_cut ? steps_before : script->steps.count;
            return true;
        }
        parser->at = end + 1;
        if (parser->line % 4096 == 0)
            progress_update(progress, (size_t)(end - parser->source.text), parser->source.size);
    }
}

bool vef_script_read(struct script *script, const char *path, struct trace_builder *builder,
                     struct progress *progress, struct error *error)
{
    *script = (struct script){0};
    struct parser parser = {.script = script, .error = error};
    if (!source_read(&parser.source, path, SIZE_MAX / 4, error))
        return false;
    parser.at = parser.source.text;
    const bool ok = read_records(&parser, progress) &&
                    (script->task_count > 0 ||
                     fail(error, "%s is empty; a VEF trace begins with the word VEF3", path));
    progress_begin(progress, "replaying");
    builder->is_damaged = script->is_cut;
    if (ok && script->is_cut)
        build_note(builder,
                   "%s is cut short at line %" PRIu32 ": its header announces %s messages and %s "
                   "collective records. What would have followed shows as unknown",
                   path, parser.line, format_count(parser.message_count).text,
                   format_count(parser.collective_count).text);
    else if (ok && (int64_t)script->messages.entries.count > parser.message_count)
        build_note(builder, "%s has %zu messages, more than its header announces; all are replayed",
                   path, script->messages.entries.count);
    id_map_free(&parser.comms);
    id_map_free(&parser.memberships);
    id_map_free(&parser.collectives);
    source_free(&parser.source);
    return ok;
}

void vef_script_free(struct script *script)
{
    free(script->steps.items);
    free(script->comms.items);
    free(script->members.items);
    free(script->collectives.items);
    id_map_free(&script->messages);
    id_map_free(&script->parts);
}
