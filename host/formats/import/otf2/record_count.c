#include "host/formats/import/otf2/record_count.h"

#include "base/mapping.h"

#include <string.h>

/* A file is chunks of one size. Each is a header and records: a type, a length, that many bytes. */
enum { END_OF_CHUNK = 0, END_OF_FILE = 2, CHUNK_HEADER = 3, TIMESTAMP = 5, ATTRIBUTES = 6 };
enum { HEADER_SIZE = 18, LITTLE_ENDIAN_MARK = 0x42, LONG_LENGTH = 0xFF };

/* These events are one packed number, whose first byte is its length or stands for "undefined". */
static bool is_one_number(uint8_t type)
{
    static const uint8_t types[] = {12, 13, 16, 17, 20, 21, 24, 28, 29, 30};
    return memchr(types, type, sizeof types);
}

/* 0 if the record does not end within `left` bytes. */
static size_t record_size(const uint8_t *record, size_t left, bool is_event, bool is_little_endian)
{
    uint64_t head = 2, length = left >= head ? record[1] : 0;
    if (is_event && record[0] == TIMESTAMP) {
        length = 7;
    } else if (length == LONG_LENGTH && is_event && is_one_number(record[0])) {
        length = 0;
    } else if (length == LONG_LENGTH) {
        head += 8;
        for (size_t i = 0; i < 8 && left >= head; i++)
            length = length << 8 | record[is_little_endian ? 9 - i : 2 + i];
    }
    return left >= head && length <= left - head ? (size_t)(head + length) : 0;
}

/* True if another chunk should follow. */
static bool count_chunk(struct record_count *found, const uint8_t *chunk, size_t size,
                        bool holds_events)
{
    if (size < HEADER_SIZE || chunk[0] != CHUNK_HEADER)
        return false;
    for (size_t at = HEADER_SIZE, step; at < size; at += step) {
        const uint8_t type = chunk[at];
        if (type == END_OF_CHUNK || type == END_OF_FILE) {
            found->is_whole = type == END_OF_FILE;
            return !found->is_whole;
        }
        step = record_size(chunk + at, size - at, holds_events, chunk[1] == LITTLE_ENDIAN_MARK);
        if (step == 0)
            return false;
        found->records += !holds_events || (type != TIMESTAMP && type != ATTRIBUTES);
    }
    return true;
}

struct record_count otf2_count_records(const char *path, uint64_t chunk_size, bool holds_events)
{
    struct mapping file;
    struct error error;
    struct record_count found = {.exists = file_map(path, &file, &error)};
    if (!found.exists)
        return found;
    for (size_t at = 0, size; at < file.size; at += size) {
        size = file.size - at < chunk_size ? file.size - at : (size_t)chunk_size;
        if (!count_chunk(&found, file.data + at, size, holds_events))
            break;
    }
    file_unmap(&file);
    return found;
}
