#include "host/trace/file/chunk.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

static const uint8_t magic[8] = {0x89, 'V', 'P', 'M', 'T', '\r', '\n', 0x1A};
static const uint8_t sync_word[4] = {0xC7, 'v', 'p', 0x9E};

enum { FILE_VERSION_AT = 8, FILE_CRC_AT = 12 };
enum { CRC_AT = 4, KIND_AT = 8, SIZE_AT = 9, NUMBER_AT = 12 };

static void write_bytes(struct chunk_output *output, const void *bytes, size_t size)
{
    if (!output->stream)
        buffer_add(&output->held, bytes, size);
    else if (!output->cause && fwrite(bytes, 1, size, output->stream) != size)
        output->cause = errno ? errno : EIO;
    output->size += size;
}

void chunk_begin_file(struct chunk_output *output)
{
    uint8_t header[FILE_HEADER_SIZE];
    memcpy(header, magic, sizeof magic);
    store_fixed(header + FILE_VERSION_AT, FILE_VERSION, 4);
    store_fixed(header + FILE_CRC_AT, crc32_z(0, header, FILE_CRC_AT), 4);
    write_bytes(output, header, sizeof header);
}

void chunk_write(struct chunk_output *output, enum chunk_kind kind, uint32_t number)
{
    const uint8_t *body = (const uint8_t *)buffer_text(&output->body);
    const size_t size = output->body.size;
    uint8_t header[CHUNK_HEADER_SIZE];
    memcpy(header, sync_word, sizeof sync_word);
    header[KIND_AT] = (uint8_t)kind;
    store_fixed(header + SIZE_AT, size, 3);
    store_fixed(header + NUMBER_AT, number, 4);
    const uLong crc = crc32_z(0, header + KIND_AT, CHUNK_HEADER_SIZE - KIND_AT);
    store_fixed(header + CRC_AT, crc32_z(crc, body, size), 4);

    if (output->body.failed && !output->cause)
        output->cause = ENOMEM;
    write_bytes(output, header, sizeof header);
    write_bytes(output, body, size);
    buffer_clear(&output->body);
    output->record_count = 0;
}

void chunk_write_record(struct chunk_output *output, enum chunk_kind kind, struct buffer *fields,
                        size_t index, bool is_last)
{
    put_record(&output->body, fields);
    const uint32_t first = (uint32_t)index - output->record_count++;
    if (is_last || output->body.size >= CHUNK_FULL_SIZE)
        chunk_write(output, kind, first);
}

void chunk_write_held(struct chunk_output *output, struct chunk_output *other)
{
    if (!output->cause && (other->cause || other->held.failed))
        output->cause = ENOMEM;
    write_bytes(output, buffer_text(&other->held), other->held.size);
    buffer_clear(&other->held);
}

void chunk_end_file(struct chunk_output *output)
{
    put_varint(&output->body, output->size);
    chunk_write(output, CHUNK_END, 0);
    if (!output->cause && fflush(output->stream) != 0)
        output->cause = errno;
}

static bool refuse_other_file(const char *name, size_t size, struct error *error)
{
    if (size == 0)
        return fail(error, "%s is empty; collect the run again with vpmt-collect", name);
    if (path_has_extension(name, ".net"))
        return fail(error, "%s is a network description, not a run; vpmt-run makes a run from it",
                    name);
    return fail(error, "%s is not a .vpmt file; name one that vpmt-run or vpmt-collect wrote",
                name);
}

static bool starts_with(const uint8_t *bytes, size_t size, size_t at, const uint8_t *part,
                        size_t part_size)
{
    return size >= at + part_size && memcmp(bytes + at, part, part_size) == 0;
}

static bool check_header(const uint8_t *bytes, size_t size, const char *name,
                         struct chunk_list *list, struct error *error)
{
    if (!starts_with(bytes, size, 0, magic, sizeof magic) &&
        !starts_with(bytes, size, FILE_HEADER_SIZE, sync_word, sizeof sync_word))
        return refuse_other_file(name, size, error);
    if (size < FILE_HEADER_SIZE ||
        load_fixed(bytes + FILE_CRC_AT, 4) != crc32_z(0, bytes, FILE_CRC_AT)) {
        list->is_damaged = true;
        return true;
    }
    const uint32_t version = (uint32_t)load_fixed(bytes + FILE_VERSION_AT, 4);
    if (version > FILE_VERSION)
        return fail(error,
                    "%s has format version %u, and this VPMT reads up to version %u; "
                    "install a newer VPMT",
                    name, version, FILE_VERSION);
    return true;
}

/* The chunk that `rest` begins with, if its header is plausible. */
static bool frame_chunk(struct input rest, struct chunk *chunk)
{
    const uint8_t *header = get_bytes(&rest, CHUNK_HEADER_SIZE).next;
    if (rest.failed || memcmp(header, sync_word, sizeof sync_word) != 0)
        return false;
    chunk->kind = header[KIND_AT];
    chunk->number = (uint32_t)load_fixed(header + NUMBER_AT, 4);
    chunk->body = get_bytes(&rest, load_fixed(header + SIZE_AT, 3));
    return !rest.failed;
}

static bool crc_is_right(const uint8_t *header, const struct chunk *chunk)
{
    const uint8_t *covered = header + KIND_AT;
    return load_fixed(header + CRC_AT, 4) ==
           crc32_z(0, covered, (size_t)(chunk->body.end - covered));
}

bool chunk_scan(const uint8_t *bytes, size_t size, const char *name, struct chunk_list *list,
                struct error *error)
{
    if (!check_header(bytes, size, name, list, error))
        return false;
    /* False headers that overlap could otherwise make the search quadratic. */
    const uint64_t most_wasted = (uint64_t)size * 16;
    uint64_t wasted = 0;
    struct input rest = {bytes + MIN(size, FILE_HEADER_SIZE), bytes + size, false};
    while (input_left(&rest) > 0 && !list->has_end && wasted <= most_wasted) {
        struct chunk chunk = {0};
        if (!frame_chunk(rest, &chunk) || !crc_is_right(rest.next, &chunk)) {
            list->is_damaged = true;
            wasted += chunk.body.next ? input_left(&chunk.body) : 0;
            const uint8_t *found =
                memmem(rest.next + 1, input_left(&rest) - 1, sync_word, sizeof sync_word);
            rest.next = found ? found : rest.end;
            continue;
        }
        if (chunk.kind == CHUNK_END) {
            list->has_end = true;
            list->is_damaged |= get_varint(&chunk.body) != (uint64_t)(rest.next - bytes) ||
                                chunk.body.end != rest.end;
        } else if (!array_push(&list->whole, chunk)) {
            return fail_memory(error);
        }
        rest.next = chunk.body.end;
    }
    return true;
}
