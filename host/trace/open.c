/* Opening a trace: its records are read, and its spans and events only listed. */
#include "host/trace/file/writer.h"
#include "host/trace/internal.h"

#include <stdlib.h>
#include <string.h>

static void get_track_header(struct input *body, enum track track, struct piece *piece)
{
    const uint64_t length = (uint64_t)(piece->end - piece->start);
    const unsigned all_columns = (1U << (COLUMN_FIRST_LANE + track_lane_count(track))) - 1;
    piece->code_bits = (uint8_t)get_bounded(body, 32);
    piece->columns = (uint16_t)get_bounded(body, all_columns);
    unsigned times_in_entry = 1;
    for (unsigned left = piece->columns; left; left &= left - 1, times_in_entry++)
        piece->at_end.columns[__builtin_ctz(left)] = get_bounded(body, length);
    piece->entry_size = (uint8_t)(times_in_entry * index_time_size(length) + INDEX_OFFSET_SIZE);
    piece->entry_count = (uint32_t)get_bounded(body, UINT32_MAX);
    piece->index = get_bytes(body, (uint64_t)piece->entry_count * piece->entry_size).next;
    if (length == 0)
        input_fail(body);
}

static bool get_piece(const struct run *run, struct chunk chunk, struct piece *piece)
{
    const enum track track = track_in_chunk(chunk.kind);
    *piece = (struct piece){.node = chunk.number & 0xFFFFFF, .kind = chunk.kind & 0xFF};
    piece->start = (int64_t)get_bounded(&chunk.body, (uint64_t)run->duration);
    piece->end =
        piece->start + (int64_t)get_bounded(&chunk.body, (uint64_t)(run->duration - piece->start));
    if (track != TRACK_COUNT)
        get_track_header(&chunk.body, track, piece);
    if (chunk.kind == CHUNK_TURNS && piece->start == piece->end)
        input_fail(&chunk.body);
    piece->data = chunk.body.next;
    piece->size = (uint32_t)input_left(&chunk.body);
    return !chunk.body.failed && chunk.number < run->nodes.count;
}

/* By node, kind and offset in the file. */
static int compare_chunks(const void *first, const void *second)
{
    const struct chunk *a = first, *b = second;
    if (a->number != b->number)
        return ORDER(a->number, b->number);
    return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->body.next, b->body.next);
}

/* False if the piece overlaps the one before it in its series. */
static bool continue_track(const struct trace *trace, struct piece *piece)
{
    if (trace->pieces.count == 0 || piece->kind == CHUNK_EVENTS)
        return true;
    const struct piece *last = &trace->pieces.items[trace->pieces.count - 1];
    if (last->node != piece->node || last->kind != piece->kind)
        return true;
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        piece->at_end.columns[column] += last->at_end.columns[column];
    return piece->start >= last->end;
}

static bool list_pieces(struct trace *trace, struct chunk_list *chunks, struct error *error)
{
    const struct run *run = &trace->records.run;
    const size_t slot_count = run->nodes.count * SLOT_COUNT;
    trace->first_pieces = calloc(slot_count + 1, sizeof *trace->first_pieces);
    if (!trace->first_pieces || !array_reserve(&trace->pieces, chunks->whole.count))
        return fail_memory(error);
    array_sort(&chunks->whole, compare_chunks);
    for (size_t i = 0; i < chunks->whole.count; i++) {
        const struct chunk *chunk = &chunks->whole.items[i];
        /* Without the states, nobody can tell which spans count as running. */
        if (chunk->kind < CHUNK_PROCESSOR || chunk->kind == CHUNK_BUSES ||
            chunk->kind > CHUNK_TASK_EVENTS ||
            (chunk->kind == CHUNK_PROCESSOR && trace->records.lacks_states))
            continue;
        struct piece piece;
        if (get_piece(run, *chunk, &piece) && continue_track(trace, &piece)) {
            trace->pieces.items[trace->pieces.count++] = piece;
            trace->first_pieces[slot_of(chunk->number, chunk->kind) + 1]++;
        } else {
            chunks->is_damaged = true;
        }
    }
    for (size_t i = 0; i < slot_count; i++)
        trace->first_pieces[i + 1] += trace->first_pieces[i];
    return true;
}

static bool read_contents(struct trace *trace, const uint8_t *bytes, size_t size, const char *name,
                          const struct warnings *warnings, struct error *error)
{
    struct chunk_list chunks = {0};
    const bool ok = chunk_scan(bytes, size, name, &chunks, error) &&
                    records_read(&trace->records, &chunks, size, name, error) &&
                    list_pieces(trace, &chunks, error);
    free(chunks.whole.items);
    if (!trace_check_file(trace, error))
        return false;
    trace->records.is_damaged |= chunks.is_damaged || !chunks.has_end;
    if (ok && trace->records.is_damaged)
        warn(warnings, "%s is %s, and what is lost shows as unknown; copy or collect it again",
             name, chunks.has_end ? "damaged" : "cut short");
    return ok;
}

/* Moves the trace to the heap, or frees what it holds. */
static struct trace *open_contents(struct trace contents, const char *name,
                                   const struct warnings *warnings, struct error *error)
{
    struct trace *trace = malloc(sizeof *trace);
    if (!trace || contents.owned.failed) {
        free(trace);
        file_unmap(&contents.mapping);
        buffer_free(&contents.owned);
        (void)fail_memory(error);
        return NULL;
    }
    *trace = contents;
    const uint8_t *bytes =
        trace->mapping.data ? trace->mapping.data : (const uint8_t *)trace->owned.data;
    if (read_contents(trace, bytes, trace->mapping.size + trace->owned.size, name, warnings, error))
        return trace;
    trace_close(trace);
    return NULL;
}

struct trace *trace_open(const char *path, const struct warnings *warnings, struct error *error)
{
    if (file_is_folder(path)) {
        error_format(error,
                     "%s is a folder, not a run; if it holds the nodes' memory, "
                     "vpmt-collect makes a .vpmt file from it",
                     path);
        return NULL;
    }
    struct trace contents = {0};
    if (strcmp(path, "-") == 0) {
        if (file_read(path, SIZE_MAX, &contents.owned, error))
            return open_contents(contents, "standard input", warnings, error);
        buffer_free(&contents.owned);
        return NULL;
    }
    return file_load(path, &contents.mapping, error)
               ? open_contents(contents, path, warnings, error)
               : NULL;
}

struct trace *trace_open_bytes(struct buffer *bytes, const char *name,
                               const struct warnings *warnings, struct error *error)
{
    const struct trace contents = {.owned = *bytes};
    *bytes = (struct buffer){0};
    return open_contents(contents, name, warnings, error);
}

/* open_memstream() would copy and clear all that it holds each time it grew. */
static ssize_t add_to_buffer(void *context, const char *data, size_t size)
{
    struct buffer *bytes = context;
    buffer_add(bytes, data, size);
    return bytes->failed ? 0 : (ssize_t)size;
}

struct trace *trace_make(bool (*write)(FILE *stream, void *context, struct error *error),
                         void *context, const char *name, struct error *error)
{
    struct buffer bytes = {0};
    FILE *stream = fopencookie(&bytes, "w", (cookie_io_functions_t){.write = add_to_buffer});
    bool ok = stream ? write(stream, context, error) : fail_memory(error);
    if (stream && fclose(stream) != 0 && ok)
        ok = fail_memory(error);
    if (ok)
        return trace_open_bytes(&bytes, name, NULL, error);
    buffer_free(&bytes);
    return NULL;
}

static bool write_run(FILE *stream, void *run, struct error *error)
{
    struct trace_writer *writer = trace_writer_begin(stream, run, error);
    return writer && trace_writer_finish(writer, error);
}

struct trace *trace_of_run(const struct run *run, struct error *error)
{
    return trace_make(write_run, (void *)run, "the run", error);
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    run_free(&trace->records.run);
    free(trace->records.texts.in_run.items);
    free(trace->pieces.items);
    free(trace->first_pieces);
    file_unmap(&trace->mapping);
    buffer_free(&trace->owned);
    free(trace);
}

bool trace_check_file(const struct trace *trace, struct error *error)
{
    return mapping_check(&trace->mapping, error);
}

const uint8_t *trace_bytes(const struct trace *trace, size_t *size)
{
    *size = trace->mapping.data ? trace->mapping.size : trace->owned.size;
    return trace->mapping.data ? trace->mapping.data : (const uint8_t *)trace->owned.data;
}

const struct run *trace_run(const struct trace *trace)
{
    return &trace->records.run;
}

void trace_mark_damaged(struct trace *trace)
{
    trace->records.is_damaged = true;
}

bool trace_is_damaged(const struct trace *trace)
{
    return trace->records.is_damaged;
}
