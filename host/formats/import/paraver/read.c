/* Reads a .prv: splits it into records, and works out whether it is cut short. */
#include "host/formats/import/reader.h"

#include "base/units.h"
#include "host/formats/import/paraver/blocks.h"
#include "host/formats/import/paraver/paraver.h"
#include "host/formats/import/paraver/records.h"
#include "host/trace/file/bytes.h"

#include <stdlib.h>

/* A name that is absent or taken gets the thread's ids, since runs are compared by name. */
static bool add_thread(struct prv *prv, struct names *taken, const size_t ids[3],
                       struct error *error)
{
    const char *given = labels_at(&prv->labels, LIST_THREADS, prv->builder->nodes.count)->text;
    char *name =
        *given && !names_find(taken, given)
            ? strdup(given)
            : string_printf("%s %zu.%zu.%zu", *given ? given : "THREAD", ids[0], ids[1], ids[2]);
    names_add(taken, given);
    const bool ok =
        (name || fail_memory(error)) && build_add_node(prv->builder, name, error) != NET_NONE;
    free(name);
    return ok;
}

static bool add_threads(struct prv *prv, struct error *error)
{
    const uint32_t *tasks = prv->header.first_tasks.items;
    const uint32_t *threads = prv->header.first_threads.items;
    struct names taken = {0};
    prv->threads = calloc(prv->header.thread_count + 1, sizeof *prv->threads);
    bool ok = prv->threads || fail_memory(error);
    for (size_t i = 1; ok && i < prv->header.first_tasks.count; i++)
        for (size_t task = tasks[i - 1]; ok && task < tasks[i]; task++)
            for (size_t thread = 1; ok && thread <= threads[task + 1] - threads[task]; thread++)
                ok = add_thread(prv, &taken, (size_t[]){i, task - tasks[i - 1] + 1, thread}, error);
    names_free(&taken);
    return ok;
}

static bool read_header(struct prv *prv, struct blocks *blocks, struct error *error)
{
    if (!blocks_read(blocks, error))
        return false;
    if (blocks->next == blocks->end)
        return fail(error, "%s is empty; check that the tracer finished", prv->path);
    const char *word_end = header_after_word(blocks->next);
    for (const char *at = blocks->next; word_end && at < word_end; at++)
        prv->line += *at == '\n';
    if (!header_read(&prv->header, blocks->next, error))
        return fail(error, "%s:%zu: %s", prv->path, prv->line, error->text);
    blocks->next = (const char *)rawmemchr(word_end ? word_end : blocks->next, '\n') + 1;
    prv->line++;
    labels_load(&prv->labels, prv->path, prv->header.thread_count, prv->builder->warnings);
    return add_threads(prv, error);
}

/* Most of the time to read a trace goes on its numbers, so digits are taken by eights. */
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The end of the digits, or NULL if there are none or they overflow 64 bits. It reads up to seven
 * bytes beyond that end. */
HOT_INLINE const char *scan_digits(const char *at, uint64_t *number)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ EACH_BYTE('0');
    if ((word & 0xFF) > 9)
        return NULL;
    const uint64_t others = ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
    const unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    word <<= 64 - 8 * count;
    word = word * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FFU; /* pairs of digits, then fours */
    word = word * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFFU;
    word = word * (UINT64_C(10000) << 32 | 1) >> 32;
    at += count;
    for (; !others && *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(word, 10, &word) ||
            __builtin_add_overflow(word, *at - '0', &word))
            return NULL;
    *number = word;
    return at;
}

static inline const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\x1A')
        at++;
    return at;
}

/* The ':' or '\n' after a number, or NULL. A negative number wraps round. */
HOT_INLINE const char *scan_field(const char *at, uint64_t *number)
{
    if (at[1] == ':' && *at >= '0' && *at <= '9') {
        *number = (uint64_t)(*at - '0');
        return at + 1;
    }
    const char *end = scan_digits(at, number);
    if (end && (*end == ':' || *end == '\n'))
        return end;
    at = skip_blanks(at);
    end = scan_digits(at + (*at == '-'), number);
    if (!end)
        return NULL;
    *number = *at == '-' ? 0 - *number : *number;
    end = skip_blanks(end);
    return *end == ':' || *end == '\n' ? end : NULL;
}

/* The line's end, or NULL if the field after those in the array is no number. */
HOT_INLINE const char *scan_record(struct prv *prv, const char *at)
{
    for (size_t count = 0;; count = prv->fields.capacity) {
        if (count == prv->fields.capacity && !array_reserve(&prv->fields, count + 16)) {
            prv->builder->failed = true;
            return NULL;
        }
        uint64_t *const first = prv->fields.items, *const end = first + prv->fields.capacity;
        for (uint64_t *field = first + count; field < end; field++, at++) {
            at = scan_field(at, field);
            if (!at || *at == '\n') {
                prv->fields.count = (size_t)(field - first) + (at != NULL);
                return at;
            }
        }
    }
}

/* A blank line, a comment or a communicator, whose members the messages show anyway. */
static bool skip_line(struct prv *prv, const char *line)
{
    const char *at = skip_blanks(line);
    prv->events.is_own |= strncmp(at, OWN_COMMENT, strlen(OWN_COMMENT) - 1) == 0;
    prv->is_excerpt |= *at == '#' && memmem(at, strcspn(at, "\n"), ":CUTTER:", strlen(":CUTTER:"));
    return *at == '\n' || *at == '#' || (*at && strchr("ciCI", *at) && at[1] == ':');
}

static bool refuse_line(const struct prv *prv, struct error *error)
{
    if (prv->builder->failed)
        return fail_memory(error);
    return fail(error, "%s:%zu: %s; mend the line, or put # before it", prv->path, prv->line,
                error->text);
}

static bool read_block(struct prv *prv, const struct blocks *blocks, struct error *error)
{
    for (const char *at = blocks->next; at < blocks->end; prv->line++) {
        const char *end = scan_record(prv, at);
        if (!end && !skip_line(prv, at)) {
            error_format(error, "field %zu is not a whole number of up to 64 bits",
                         prv->fields.count + 1);
            return refuse_line(prv, error);
        }
        if (end && !prv_take_record(prv, error))
            return refuse_line(prv, error);
        prv->ends_in_blank_line = !end && *skip_blanks(at) == '\n';
        at = (end ? end : (const char *)rawmemchr(at, '\n')) + 1;
    }
    return true;
}

/* A last line with no line end may have lost digits, unless it is one that could end a trace. */
static bool is_cut_line(struct prv *prv, const struct blocks *blocks)
{
    if (!blocks->lacks_line_end || blocks->next == blocks->end)
        return false;
    if (blocks->is_cut)
        return true;
    if (scan_record(prv, blocks->next))
        return !prv_is_final_record(prv);
    return !skip_line(prv, blocks->next) || prv->latest < prv->header.end;
}

static bool read_records(struct prv *prv, struct blocks *blocks, bool *is_cut, struct error *error)
{
    do {
        *is_cut = is_cut_line(prv, blocks);
        if (*is_cut)
            return true;
        if (!read_block(prv, blocks, error) || !blocks_read(blocks, error))
            return false;
    } while (blocks->next < blocks->end);
    *is_cut = blocks->is_cut;
    return true;
}

/* A file that is cut at a line end parses, so look for threads and time that are unfinished. */
static bool stops_early(const struct prv *prv)
{
    const int64_t announced = prv->header.end;
    bool has_ended = false, has_unfinished = false;
    for (uint32_t node = 0; node < prv->header.thread_count; node++) {
        const struct thread *thread = &prv->threads[node];
        has_ended |= thread->lifetime == LIFETIME_ENDED;
        const bool should_go_on =
            prv->events.is_own ? thread->latest_end > 0 : thread->lifetime == LIFETIME_BEGUN;
        has_unfinished |= should_go_on && thread->latest_end < announced;
    }
    if (prv->ends_in_blank_line && prv->latest > 0) /* the user's mark that the file is whole */
        return false;
    if (prv->is_excerpt) /* the cutter's header ends with its last record */
        return prv->latest < announced;
    return has_unfinished || (!has_ended && prv->latest < announced - announced / 100);
}

static void finish(struct prv *prv, bool is_cut_in_line)
{
    struct trace_builder *builder = prv->builder;
    const bool is_cut = is_cut_in_line || stops_early(prv);
    const int64_t announced = prv->header.end;
    const int64_t end = is_cut ? prv->latest : MAX(prv->latest, announced);
    builder->run.duration = end;
    builder->infers_nonblocking = true;
    if (is_cut) {
        build_note(builder, "%s:%zu: the file is cut short %s this line; the rest is unknown",
                   prv->path, is_cut_in_line ? prv->line : prv->line - 1,
                   is_cut_in_line ? "in" : "after");
        build_cut_short(builder);
    } else if (prv->latest > announced + announced / 100) {
        build_note(builder,
                   "%s: the header ends the run at %s, but records go on to %s, which counts",
                   prv->path, format_time(announced).text, format_time(prv->latest).text);
    } else if (prv->latest < announced - announced / 100) {
        build_note(builder,
                   "%s:%zu: the records stop at %s of %s, and the rest counts as not running; is "
                   "the file cut short?",
                   prv->path, prv->line - 1, format_time(prv->latest).text,
                   format_time(announced).text);
    }
    prv_note_flaws(prv);
    const struct header *header = &prv->header;
    for (uint32_t node = 0, application = 0; node < header->thread_count; node++) {
        while (node >= header->first_threads.items[header->first_tasks.items[application + 1]])
            application++;
        prv_events_finish(&prv->events, &prv->threads[node].pairs, node, application, end);
    }
    builder->failed |= prv->labels.failed;
}

static bool read_paraver(struct trace_builder *builder, const char *path,
                         const struct read_options *options, struct error *error)
{
    struct prv prv = {path, 1, builder, .events = {builder, .labels = &prv.labels}};
    struct blocks blocks;
    bool is_cut;
    const bool ok = blocks_open(&blocks, path, options->progress, error) &&
                    read_header(&prv, &blocks, error) &&
                    read_records(&prv, &blocks, &is_cut, error);
    progress_end(options->progress);
    if (ok)
        finish(&prv, is_cut);
    for (uint32_t node = 0; prv.threads && node < prv.header.thread_count; node++)
        buffer_free(&prv.threads[node].pairs.stored);
    free(prv.threads);
    free(prv.fields.items);
    prv_events_free(&prv.events);
    labels_free(&prv.labels);
    header_free(&prv.header);
    blocks_close(&blocks);
    return ok;
}

static bool recognises(const char *path, const char *head)
{
    (void)path;
    return header_after_word(head);
}

const struct reader paraver_reader = {
    "Paraver",           ".prv or .prv.gz, with the .pcf and .row beside it",
    {".prv", ".prv.gz"}, recognises,
    read_paraver,
};
