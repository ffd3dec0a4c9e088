#include "tests/fuzz/peer.h"

#include "base/units.h"

static struct peer {
    void (*answer)(struct bytes request);
    struct buffer said;
    size_t heard;
    int64_t time;
} peer;

void peer_begin(void (*answer)(struct bytes request))
{
    buffer_free(&peer.said);
    peer = (struct peer){.answer = answer};
}

void peer_say(const void *data, size_t size)
{
    buffer_add(&peer.said, data, size);
}

static bool hear(struct byte_line *line, void *bytes, size_t room, int64_t deadline, size_t *size,
                 struct error *error)
{
    (void)line, (void)error;
    *size = MIN(room, peer.said.size - peer.heard);
    memcpy(bytes, buffer_text(&peer.said) + peer.heard, *size);
    peer.heard += *size;
    peer.time = MAX(peer.time + 10 * NS_PER_US, *size ? 0 : deadline);
    return true;
}

static bool tell(struct byte_line *line, const void *bytes, size_t size, struct error *error)
{
    (void)line, (void)error;
    peer.answer((struct bytes){bytes, size});
    return true;
}

static int64_t now(struct byte_line *line)
{
    (void)line;
    return peer.time;
}

static void hang_up(struct byte_line *line)
{
    (void)line;
}

struct byte_line *peer_line(void)
{
    static struct byte_line line = {hear, tell, now, hang_up, "the peer", 0, false};
    return &line;
}

void peer_say_packet(const struct buffer *body)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < body->size; i++)
        sum += (uint8_t)body->data[i];
    char check[4];
    snprintf(check, sizeof check, "#%02x", sum);
    peer_say("+$", 2);
    peer_say(buffer_text(body), body->size);
    peer_say(check, 3);
}
