#include "sim/transputer/host/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TYPE_BINARY = 1, TYPE_TEXT, CTRL_Z = 26, MOST_TEXT_BYTES = 16 << 20 };

/* In the protocol's order, from 1. */
static const struct {
    const char *letters;
    int flags;
} modes[] = {
    {"r", O_RDONLY}, {"w", O_WRONLY | O_CREAT | O_TRUNC}, {"a", O_WRONLY | O_CREAT | O_APPEND},
    {"r+", O_RDWR},  {"w+", O_RDWR | O_CREAT | O_TRUNC},  {"a+", O_RDWR | O_CREAT | O_APPEND},
};

static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};

/* Told that their host is Unix, the toolsets reject DOS line ends, though their own examples have
 * them. A copy keeps seek and tell consistent. A file that is not text after all is left alone. */
static void make_text_plain(struct stream *stream)
{
    struct buffer *text = &stream->text;
    int byte, previous = 0;
    while ((byte = getc(stream->file)) > 0 && byte != CTRL_Z && text->size < MOST_TEXT_BYTES) {
        if (byte != '\n' || previous != '\r')
            buffer_add(text, &(char){(char)(byte == '\r' ? '\n' : byte)}, 1);
        previous = byte;
    }
    while (byte == CTRL_Z)
        byte = getc(stream->file);
    const size_t mark = strncmp(buffer_text(text), "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const bool is_text = byte == EOF && !ferror(stream->file) && !text->failed && text->size > mark;
    FILE *copy = is_text ? fmemopen(text->data + mark, text->size - mark, "r") : NULL;
    if (copy) {
        fclose(stream->file);
        stream->file = copy;
    } else {
        buffer_free(text);
        rewind(stream->file);
    }
}

static bool open_stream(struct streams *streams, struct packet *request, struct buffer *reply)
{
    const struct packet_name name = packet_take_name(request);
    const uint32_t type = packet_take(request, 1), mode = packet_take(request, 1) - 1;
    uint32_t id = STREAM_FIRST_FILE;
    while (id < STREAM_COUNT && streams->items[id].file)
        id++;
    if ((type != TYPE_BINARY && type != TYPE_TEXT) || mode >= COUNT_OF(modes) || id == STREAM_COUNT)
        return false;
    const int descriptor = folders_open(&streams->folders, name.text, modes[mode].flags);
    if (descriptor < 0)
        return false;
    FILE *file = fdopen(descriptor, modes[mode].letters);
    if (!file) {
        close(descriptor);
        return false;
    }
    streams->items[id] = (struct stream){.file = file, .name = strdup(name.text)};
    if (type == TYPE_TEXT && modes[mode].flags == O_RDONLY)
        make_text_plain(&streams->items[id]);
    packet_add(reply, id, 4);
    return true;
}

static bool note_fault(struct stream *stream, bool ok)
{
    if (!ok)
        stream->fault = errno;
    return ok;
}

/* Few guests check the result, so the user is warned of lost data too. */
static bool close_stream(const struct streams *streams, struct stream *stream)
{
    if (stream < streams->items + STREAM_FIRST_FILE)
        return true;
    const bool ok = note_fault(stream, fclose(stream->file) == 0);
    if (stream->fault && stream->fault != EBADF && stream->name)
        warn(streams->folders.warnings, "the program's file %s may be incomplete: %s", stream->name,
             strerror(stream->fault));
    free(stream->name);
    buffer_free(&stream->text);
    *stream = (struct stream){0};
    return ok;
}

/* C requires a seek between reading and writing, which a guest's library may not make. */
static void set_direction(struct stream *stream, bool writes)
{
    if (stream->name && stream->was_written != writes)
        note_fault(stream, fseek(stream->file, 0, SEEK_CUR) == 0);
    stream->was_written = writes;
}

static int next_byte(struct streams *streams, struct stream *stream)
{
    if (stream == &streams->items[STREAM_INPUT])
        return keyboard_byte(&streams->keyboard);
    if (stream < streams->items + STREAM_FIRST_FILE)
        return EOF;
    const int byte = getc(stream->file);
    note_fault(stream, byte != EOF || feof(stream->file));
    return byte;
}

/* False if it met the end before any byte. */
static bool read_slice(struct streams *streams, struct stream *stream, size_t most, bool is_line,
                       struct buffer *reply)
{
    char data[PACKET_MOST_BYTES - 3];
    size_t size = 0;
    int byte = 0;
    set_direction(stream, false);
    while (size < MIN(most, sizeof data) && (byte = next_byte(streams, stream)) != EOF &&
           !(is_line && byte == '\n'))
        data[size++] = (char)byte;
    if (is_line && byte == '\n' && size > 0 && data[size - 1] == '\r')
        size--;
    packet_add_slice(reply, data, size);
    return size > 0 || byte != EOF;
}

static size_t write_bytes(const struct streams *streams, struct stream *stream, const void *data,
                          size_t size)
{
    if (!stream->file)
        return stream == &streams->items[STREAM_INPUT] ? 0 : size;
    set_direction(stream, true);
    const size_t done = fwrite(data, 1, size, stream->file);
    note_fault(stream, done == size);
    if (stream < streams->items + STREAM_FIRST_FILE)
        fflush(stream->file);
    return done;
}

static bool write_slice(const struct streams *streams, struct stream *stream, enum packet_tag tag,
                        struct packet *request, struct buffer *reply)
{
    const struct packet data = packet_take_slice(request);
    if (request->is_bad)
        return false;
    const size_t done = write_bytes(streams, stream, data.bytes, data.size);
    if (tag == SP_PUTS)
        return done == data.size && write_bytes(streams, stream, "\n", 1) == 1;
    packet_add(reply, (uint32_t)done, 2);
    return tag == SP_WRITE || done > 0;
}

static bool seek(const struct stream *stream, struct packet *request)
{
    const int32_t offset = (int32_t)packet_take(request, 4);
    const uint32_t origin = packet_take(request, 4) - 1;
    return stream->name && origin < COUNT_OF(origins) &&
           fseek(stream->file, offset, origins[origin]) == 0;
}

static bool tell(const struct stream *stream, struct buffer *reply)
{
    const long position = stream->name ? ftell(stream->file) : -1;
    packet_add(reply, (uint32_t)position, 4);
    return position >= 0 && position <= INT32_MAX;
}

/* For SP_FERROR, as for SP_EOF, success means "yes". */
static bool tell_fault(const struct stream *stream, struct buffer *reply)
{
    if (!stream->fault)
        return false;
    const char *text = strerror(stream->fault);
    packet_add(reply, (uint32_t)stream->fault, 4);
    packet_add_slice(reply, text, strlen(text));
    return true;
}

static bool use_stream(struct streams *streams, enum packet_tag tag, struct packet *request,
                       struct buffer *reply)
{
    const uint32_t id = packet_take(request, 4);
    const bool reads = tag == SP_READ || tag == SP_GETBLOCK || tag == SP_GETS;
    const size_t most = reads ? packet_take(request, 2) : 0;
    if (request->is_bad || id >= STREAM_COUNT ||
        (id >= STREAM_FIRST_FILE && !streams->items[id].file))
        return false;
    struct stream *stream = &streams->items[id];
    if (reads)
        return read_slice(streams, stream, most, tag == SP_GETS, reply) || tag == SP_READ;
    switch (tag) {
    case SP_CLOSE:
        return close_stream(streams, stream);
    case SP_FLUSH:
        return !stream->file || !stream->was_written ||
               note_fault(stream, fflush(stream->file) == 0);
    case SP_SEEK:
        return seek(stream, request);
    case SP_TELL:
        return tell(stream, reply);
    case SP_EOF:
        return id == STREAM_INPUT ? streams->keyboard.has_ended
                                  : stream->file && feof(stream->file);
    case SP_FERROR:
        return tell_fault(stream, reply);
    default:
        return write_slice(streams, stream, tag, request, reply);
    }
}

static bool change_name(struct folders *folders, enum packet_tag tag, struct packet *request)
{
    const struct packet_name name = packet_take_name(request);
    if (tag == SP_REMOVE)
        return !request->is_bad && folders_remove(folders, name.text);
    const struct packet_name new_name = packet_take_name(request);
    return !request->is_bad && folders_rename(folders, name.text, new_name.text);
}

enum packet_result streams_answer(struct streams *streams, enum packet_tag tag,
                                  struct packet *request, struct buffer *reply)
{
    if (tag < SP_OPEN || tag > SP_PUTBLOCK)
        return SP_NOT_IMPLEMENTED;
    if (tag == SP_OPEN)
        return packet_result(open_stream(streams, request, reply));
    if (tag == SP_REMOVE || tag == SP_RENAME)
        return packet_result(change_name(&streams->folders, tag, request));
    return packet_result(use_stream(streams, tag, request, reply));
}

void streams_free(struct streams *streams)
{
    keyboard_restore();
    for (size_t id = STREAM_FIRST_FILE; id < STREAM_COUNT; id++)
        if (streams->items[id].file)
            close_stream(streams, &streams->items[id]);
    folders_free(&streams->folders);
}
