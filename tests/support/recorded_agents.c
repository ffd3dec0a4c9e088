#include "tests/support/test.h"

#include "tests/support/recorded_agents.h"

#include "base/file.h"

#include <sys/socket.h>
#include <vpmt/wire.h>

struct message {
    uint8_t bytes[VPMT_MESSAGE_BYTES];
    size_t size;
};

struct exchange {
    struct message request, reply;
    bool is_replayed;
};

typedef ARRAY(struct exchange) recording;

static bool feed(struct vpmt_frame *frame, uint8_t byte, struct message *message)
{
    message->size = vpmt_frame_feed(frame, byte);
    memcpy(message->bytes, VPMT_MESSAGE(frame), message->size);
    return message->size > 0;
}

static recording read_recording(const char *path)
{
    struct buffer file = {0};
    struct error error;
    assert_ok(file_read(path, SIZE_MAX, &file, &error));
    recording all = {0};
    struct vpmt_frame frame = {0};
    struct message message;
    for (size_t at = 0; at < file.size; at++) {
        if (!feed(&frame, (uint8_t)file.data[at], &message))
            continue;
        if (VPMT_KIND_CLASS(message.bytes[0]) == VPMT_CLASS_REQUEST)
            assert_true(array_push(&all, (struct exchange){.request = message}));
        for (size_t i = 0; VPMT_KIND_CLASS(message.bytes[0]) == VPMT_CLASS_REPLY && i < all.count;
             i++)
            if (memcmp(all.items[i].request.bytes + VPMT_AT_TAG, message.bytes + VPMT_AT_TAG, 4) ==
                0)
                all.items[i].reply = message;
    }
    buffer_free(&file);
    return all;
}

/* It was answered, and has the request's kind and route. */
static bool matches(const struct exchange *exchange, const struct message *request)
{
    const struct message *recorded = &exchange->request;
    return exchange->reply.size > 0 && recorded->bytes[0] == request->bytes[0] &&
           recorded->size == request->size &&
           memcmp(recorded->bytes + VPMT_AT_ROUTE, request->bytes + VPMT_AT_ROUTE,
                  request->size - VPMT_AT_ROUTE) == 0;
}

/* The host may ask for other pieces than it did then. Bytes that were never read are zeros. */
static struct message answer_read(const recording *all, const struct message *request)
{
    const uint32_t offset = vpmt_get32(request->bytes + VPMT_AT_OFFSET);
    const uint32_t count = request->bytes[VPMT_AT_COUNT];
    struct message reply = {{VPMT_REPLY_DATA}, VPMT_AT_DATA + count};
    for (size_t i = 0; i < all->count; i++) {
        const struct exchange *exchange = &all->items[i];
        uint32_t at = vpmt_get32(exchange->request.bytes + VPMT_AT_OFFSET) - offset;
        for (size_t j = VPMT_AT_DATA; matches(exchange, request) && j < exchange->reply.size;
             j++, at++)
            if (at < count)
                reply.bytes[VPMT_AT_DATA + at] = exchange->reply.bytes[j];
    }
    return reply;
}

/* The recorded replies in turn, and then the last one again. Empty if there was none. */
static struct message answer_in_turn(recording *all, const struct message *request)
{
    struct message reply = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (!matches(&all->items[i], request))
            continue;
        reply = all->items[i].reply;
        if (!all->items[i].is_replayed) {
            all->items[i].is_replayed = true;
            break;
        }
    }
    return reply;
}

void recorded_agents_answer(const char *path, int socket)
{
    recording all = read_recording(path);
    struct vpmt_frame in = {0}, out = {0};
    struct message request;
    for (uint8_t byte; recv(socket, &byte, 1, 0) == 1;) {
        if (!feed(&in, byte, &request))
            continue;
        struct message reply = request.bytes[0] == VPMT_ASK_READ ? answer_read(&all, &request)
                                                                 : answer_in_turn(&all, &request);
        memcpy(reply.bytes + VPMT_AT_TAG, request.bytes + VPMT_AT_TAG, 4);
        memcpy(VPMT_MESSAGE(&out), reply.bytes, reply.size);
        if (reply.size > 0)
            send(socket, out.bytes, vpmt_frame_seal(&out, reply.size), MSG_NOSIGNAL);
    }
    free(all.items);
}
