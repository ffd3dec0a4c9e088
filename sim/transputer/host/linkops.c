#include "sim/transputer/host/linkops.h"

#include "base/units.h"

#include <string.h>
#include <vpmt/linkops.h>

/* The nodes run on while a packet travels. A fixed time keeps sessions repeatable. */
#define TRIP_NS NS_PER_MS

enum { MOST_READ = VPMT_LINKOPS_MOST_BYTES - VPMT_LINKOPS_HEADER_BYTES - 1 };

static int64_t get_timeout(const uint8_t *bytes)
{
    return vpmt_linkops_get(bytes) ? (int64_t)vpmt_linkops_get(bytes) * 100 * NS_PER_MS
                                   : MACHINE_NO_TIMEOUT;
}

static void add_reply(struct buffer *reply, uint8_t tag, uint8_t status, const uint8_t *fields,
                      size_t size)
{
    const size_t total = VPMT_LINKOPS_HEADER_BYTES + 1 + size;
    const uint8_t head[] = {(uint8_t)(total >> 8), (uint8_t)total,
                            (uint8_t)(tag + VPMT_LINKOPS_REPLY), status};
    buffer_add(reply, head, sizeof head);
    if (size)
        buffer_add(reply, fields, size);
}

static size_t refuse(struct linkops *linkops)
{
    linkops->state = LINKOPS_BAD_PACKET;
    return 0;
}

static size_t greet(struct linkops *linkops, const uint8_t *bytes, size_t size,
                    struct buffer *reply)
{
    static const char greeting[VPMT_LINKOPS_GREETING_BYTES] = VPMT_LINKOPS_GREETING;
    if (memcmp(bytes, greeting, MIN(size, strlen(greeting))) != 0)
        return refuse(linkops);
    if (size < VPMT_LINKOPS_OPEN_BYTES)
        return 0;
    if (bytes[sizeof greeting] != VPMT_LINKOPS_OPEN)
        return refuse(linkops);
    const uint8_t head[] = {VPMT_LINKOPS_OPEN + VPMT_LINKOPS_REPLY, VPMT_LINKOPS_OK};
    static const char name[VPMT_LINKOPS_OPENED_BYTES - sizeof greeting - sizeof head] = "vpmt-sim";
    buffer_add(reply, greeting, sizeof greeting);
    buffer_add(reply, head, sizeof head);
    buffer_add(reply, name, sizeof name);
    linkops->state = LINKOPS_OPEN;
    return VPMT_LINKOPS_OPEN_BYTES;
}

static void write_link(struct machine *machine, const uint8_t *fields, size_t size,
                       struct buffer *reply)
{
    const size_t wanted = size - 2;
    const size_t done = machine_write(machine, fields + 2, wanted, get_timeout(fields));
    add_reply(reply, VPMT_LINKOPS_WRITE, done == wanted ? VPMT_LINKOPS_OK : VPMT_LINKOPS_TIMED_OUT,
              (const uint8_t[]){(uint8_t)(done >> 8), (uint8_t)done}, 2);
}

static void read_link(struct machine *machine, const uint8_t *fields, struct buffer *reply)
{
    uint8_t data[MOST_READ];
    const size_t wanted = MIN(vpmt_linkops_get(fields + 2), sizeof data);
    const size_t done = machine_read(machine, data, wanted, get_timeout(fields));
    add_reply(reply, VPMT_LINKOPS_READ, done == wanted ? VPMT_LINKOPS_OK : VPMT_LINKOPS_TIMED_OUT,
              data, done);
}

static bool carry_out(struct linkops *linkops, uint8_t tag, const uint8_t *fields, size_t size,
                      struct buffer *reply)
{
    struct machine *machine = linkops->machine;
    if (tag == VPMT_LINKOPS_CLOSE) {
        add_reply(reply, tag, VPMT_LINKOPS_OK, NULL, 0);
        linkops->state = LINKOPS_CLOSED;
    } else if (tag == VPMT_LINKOPS_WRITE && size >= 2) {
        write_link(machine, fields, size, reply);
    } else if (tag == VPMT_LINKOPS_READ && size >= 4) {
        read_link(machine, fields, reply);
    } else if (tag == VPMT_LINKOPS_RESET || tag == VPMT_LINKOPS_ANALYSE) {
        machine_reset(machine, tag == VPMT_LINKOPS_ANALYSE);
    } else if (tag == VPMT_LINKOPS_ERROR) {
        add_reply(reply, tag, machine_has_error(machine) ? VPMT_LINKOPS_ERROR_SET : VPMT_LINKOPS_OK,
                  (const uint8_t[4]){0}, 4);
    } else {
        return false;
    }
    machine_wait(machine, TRIP_NS);
    return true;
}

size_t linkops_answer(struct linkops *linkops, const uint8_t *bytes, size_t size,
                      struct buffer *reply)
{
    if (linkops->state == LINKOPS_NEW)
        return greet(linkops, bytes, size, reply);
    if (linkops->state != LINKOPS_OPEN || size < 2)
        return 0;
    const size_t total = vpmt_linkops_get(bytes), header = VPMT_LINKOPS_HEADER_BYTES;
    if (total < header || total > VPMT_LINKOPS_MOST_BYTES)
        return refuse(linkops);
    if (size < total)
        return 0;
    return carry_out(linkops, bytes[2], bytes + header, total - header, reply) ? total
                                                                               : refuse(linkops);
}
