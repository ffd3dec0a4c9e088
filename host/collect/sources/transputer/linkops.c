#include "host/collect/sources/transputer/linkops.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vpmt/linkops.h>

#define TENTH (NS_PER_S / 10)

enum {
    TAG = 2,
    FIELDS = VPMT_LINKOPS_HEADER_BYTES,
    STATUS = FIELDS,
    RESULT,
    MOST_DATA = VPMT_LINKOPS_SAFE_BYTES - FIELDS - 2,
};

struct linkops {
    struct adapter adapter;
    struct byte_line *line;
    int64_t reply_timeout;
    bool is_in_step; /* every request so far has had its reply */
    uint8_t reply[VPMT_LINKOPS_MOST_BYTES];
    size_t reply_size;
};

static void put16(uint8_t *bytes, size_t value)
{
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

static bool fail_protocol(const struct linkops *own, struct error *error)
{
    return fail(error, "%s does not speak linkops; check the host and the port", own->line->name);
}

static bool receive(struct linkops *own, size_t from, size_t to, int64_t deadline,
                    struct error *error)
{
    for (size_t got; from < to; from += got) {
        if (own->line->now(own->line) >= deadline)
            return fail(error,
                        "the adapter %s does not reply; restart it, see that no other program "
                        "holds it, or give a longer --timeout",
                        own->line->name);
        if (!own->line->read(own->line, own->reply + from, to - from, deadline, &got, error))
            return false;
    }
    return true;
}

static bool check_status(const struct linkops *own, uint8_t status, struct error *error)
{
    if (status == VPMT_LINKOPS_UNAVAILABLE)
        return fail(error, "the link of %s is unavailable; end the program that holds it",
                    own->line->name);
    return status == VPMT_LINKOPS_OK ||
           fail(error, "the link of %s is not working (status %u); check its cable, and restart it",
                own->line->name, status);
}

static bool send_packet(struct linkops *own, uint8_t tag, const uint8_t *fields, size_t size,
                        struct error *error)
{
    uint8_t packet[VPMT_LINKOPS_SAFE_BYTES] = {[TAG] = tag};
    put16(packet, FIELDS + size);
    memcpy(packet + FIELDS, fields, size);
    return own->line->write(own->line, packet, FIELDS + size, error);
}

/* On success, the reply is long enough to hold a status. */
static bool ask(struct linkops *own, uint8_t tag, const uint8_t *fields, size_t size,
                int64_t timeout, struct error *error)
{
    const int64_t deadline = own->line->now(own->line) + timeout + own->reply_timeout;
    own->is_in_step = false;
    if (!send_packet(own, tag, fields, size, error))
        return false;
    do {
        if (!receive(own, 0, FIELDS, deadline, error))
            return false;
        own->reply_size = vpmt_linkops_get(own->reply);
        if (own->reply_size < FIELDS || own->reply_size > sizeof own->reply)
            return fail_protocol(own, error);
        if (!receive(own, FIELDS, own->reply_size, deadline, error))
            return false;
    } while (own->reply[TAG] >= VPMT_LINKOPS_EVENT);
    own->is_in_step = own->reply[TAG] == tag + VPMT_LINKOPS_REPLY && own->reply_size >= RESULT;
    return own->is_in_step || fail_protocol(own, error);
}

/* Fills in the timeout, which is the first field. */
static bool ask_timed(struct linkops *own, uint8_t tag, uint8_t *fields, size_t size,
                      int64_t timeout, struct error *error)
{
    const int64_t tenths = CLAMP(timeout / TENTH + (timeout % TENTH > 0), 1, UINT16_MAX);
    put16(fields, (size_t)tenths);
    return ask(own, tag, fields, size, tenths * TENTH, error) &&
           (own->reply[STATUS] == VPMT_LINKOPS_TIMED_OUT ||
            check_status(own, own->reply[STATUS], error));
}

static bool write_link(struct adapter *adapter, const uint8_t *bytes, size_t size, int64_t timeout,
                       size_t *done, struct error *error)
{
    struct linkops *own = (struct linkops *)adapter;
    for (*done = 0; *done < size;) {
        const size_t count = MIN(size - *done, MOST_DATA);
        uint8_t fields[2 + MOST_DATA];
        memcpy(fields + 2, bytes + *done, count);
        if (!ask_timed(own, VPMT_LINKOPS_WRITE, fields, 2 + count, timeout, error))
            return false;
        if (own->reply_size < RESULT + 2 || vpmt_linkops_get(own->reply + RESULT) > count)
            return fail_protocol(own, error);
        *done += vpmt_linkops_get(own->reply + RESULT);
        if (vpmt_linkops_get(own->reply + RESULT) < count)
            break;
    }
    return true;
}

static bool read_link(struct adapter *adapter, uint8_t *bytes, size_t size, int64_t timeout,
                      size_t *done, struct error *error)
{
    struct linkops *own = (struct linkops *)adapter;
    for (*done = 0; *done < size;) {
        const size_t count = MIN(size - *done, MOST_DATA);
        uint8_t fields[4];
        put16(fields + 2, count);
        if (!ask_timed(own, VPMT_LINKOPS_READ, fields, sizeof fields, timeout, error))
            return false;
        const size_t got = own->reply_size - RESULT;
        if (got > count)
            return fail_protocol(own, error);
        memcpy(bytes + *done, own->reply + RESULT, got);
        *done += got;
        if (got == 0 || own->reply[STATUS] == VPMT_LINKOPS_TIMED_OUT)
            break;
    }
    return true;
}

static const uint8_t zeros[4];

/* There is no reply to wait for, and some boards lose a packet that arrives with another. */
static bool reset(struct adapter *adapter, bool with_analyse, struct error *error)
{
    const uint8_t tag = with_analyse ? VPMT_LINKOPS_ANALYSE : VPMT_LINKOPS_RESET;
    struct timespec left = {0, TENTH};
    if (!send_packet((struct linkops *)adapter, tag, zeros, sizeof zeros, error))
        return false;
    while (nanosleep(&left, &left) != 0)
        continue;
    return true;
}

static bool test_error(struct adapter *adapter, bool *is_set, struct error *error)
{
    struct linkops *own = (struct linkops *)adapter;
    if (!ask(own, VPMT_LINKOPS_ERROR, zeros, sizeof zeros, 0, error))
        return false;
    *is_set = own->reply[STATUS] == VPMT_LINKOPS_ERROR_SET;
    return *is_set || check_status(own, own->reply[STATUS], error);
}

static void close_link(struct adapter *adapter)
{
    struct linkops *own = (struct linkops *)adapter;
    struct error unused;
    if (own->is_in_step)
        ask(own, VPMT_LINKOPS_CLOSE, zeros, 0, 0, &unused);
    own->line->close(own->line);
    free(own);
}

static bool greet(struct linkops *own, struct error *error)
{
    enum { TAG_AT = VPMT_LINKOPS_GREETING_BYTES };
    uint8_t request[VPMT_LINKOPS_OPEN_BYTES] = VPMT_LINKOPS_GREETING;
    request[TAG_AT] = VPMT_LINKOPS_OPEN;
    if (!own->line->write(own->line, request, sizeof request, error) ||
        !receive(own, 0, VPMT_LINKOPS_OPENED_BYTES, own->line->now(own->line) + own->reply_timeout,
                 error))
        return false;
    if (own->reply[TAG_AT] != VPMT_LINKOPS_OPEN + VPMT_LINKOPS_REPLY)
        return fail_protocol(own, error);
    return check_status(own, own->reply[TAG_AT + 1], error);
}

struct adapter *linkops_open(struct byte_line *line, int64_t reply_timeout, struct error *error)
{
    struct linkops *own = malloc(sizeof *own);
    if (!own) {
        line->close(line);
        (void)fail_memory(error);
        return NULL;
    }
    *own = (struct linkops){
        .adapter = {reset, test_error, write_link, read_link, close_link, line->name},
        .line = line,
        .reply_timeout = MIN(reply_timeout, INT64_MAX / 4)};
    own->is_in_step = greet(own, error);
    if (own->is_in_step)
        return &own->adapter;
    close_link(&own->adapter);
    return NULL;
}

struct adapter *linkops_connect(const char *name, const char *address, int64_t reply_timeout,
                                struct error *error)
{
    const char *colon = strrchr(address, ':');
    struct buffer whole = {0};
    buffer_add_text(&whole, address);
    if (!colon || strchr(colon, ']'))
        buffer_printf(&whole, ":%d", VPMT_LINKOPS_PORT);
    struct byte_line *line = line_open_tcp(name, buffer_text(&whole), reply_timeout, error);
    buffer_free(&whole);
    return line ? linkops_open(line, reply_timeout, error) : NULL;
}
