#include "host/collect/sources/gdb/gdb.h"

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REPLY = 65536, USUAL_PACKET = 256, PACKET_OVERHEAD = 4 };
enum { ESCAPE = '}', ESCAPE_MASK = 0x20, REPEAT = '*', REPEAT_BIAS = 29 };

static bool send_text(struct gdb *gdb, const char *text, struct error *error)
{
    return gdb->line->write(gdb->line, text, strlen(text), error);
}

static bool next_byte(struct gdb *gdb, int64_t deadline, char *byte, struct error *error)
{
    while (gdb->input_at == gdb->input_size) {
        if (gdb->line->now(gdb->line) >= deadline)
            return fail(error,
                        "%s gave no sound answer in %s; check that this is the port of a GDB "
                        "server, and that no debugger is connected to it, or raise --timeout",
                        gdb->line->name, format_time(gdb->timeout).text);
        gdb->input_at = 0;
        if (!gdb->line->read(gdb->line, gdb->input, sizeof gdb->input, deadline, &gdb->input_size,
                             error))
            return false;
    }
    *byte = (char)gdb->input[gdb->input_at++];
    return true;
}

/* The byte that two hex digits stand for, or -1. */
static int hex_byte(const char *digits)
{
    if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
        return -1;
    return (int)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
}

/* Adds one byte of a packet to the reply. `mode` is the ESCAPE or REPEAT before it, or 0, and the
 * result is the mode for the next. */
static char decode(struct buffer *reply, char mode, char byte)
{
    if (!mode && (byte == ESCAPE || byte == REPEAT))
        return byte;
    int count = 1;
    if (mode == ESCAPE) {
        byte ^= ESCAPE_MASK;
    } else if (mode == REPEAT && reply->size > 0) {
        count = byte - REPEAT_BIAS;
        byte = reply->data[reply->size - 1];
    }
    for (; count > 0 && reply->size < MOST_REPLY; count--)
        buffer_add(reply, &byte, 1);
    return 0;
}

/* Reads what follows a '$'. The server sends a packet again if we say that it was damaged. */
static bool read_packet(struct gdb *gdb, int64_t deadline, bool *is_valid, struct error *error)
{
    char byte, mode = 0, check[2];
    uint8_t sum = 0;
    buffer_clear(&gdb->reply);
    for (;;) {
        if (!next_byte(gdb, deadline, &byte, error))
            return false;
        if (byte == '#')
            break;
        sum += (uint8_t)byte;
        mode = decode(&gdb->reply, mode, byte);
    }
    if (!next_byte(gdb, deadline, &check[0], error) || !next_byte(gdb, deadline, &check[1], error))
        return false;
    *is_valid = hex_byte(check) == sum;
    return (!gdb->reply.failed || fail_memory(error)) &&
           send_text(gdb, *is_valid ? "+" : "-", error);
}

int gdb_stop_signal(const struct gdb *gdb)
{
    const char *packet = buffer_text(&gdb->reply);
    return packet[0] == 'S' || packet[0] == 'T' ? hex_byte(packet + 1) : -1;
}

static void add_to_console(struct gdb *gdb, const char *hex)
{
    size_t size = strlen(gdb->console);
    for (; hex_byte(hex) > 0 && size + 1 < sizeof gdb->console; hex += 2)
        gdb->console[size++] = (char)hex_byte(hex);
    gdb->console[size] = '\0';
}

/* Stop packets and console output may come at any time. */
static bool is_awaited(struct gdb *gdb)
{
    const char *packet = buffer_text(&gdb->reply);
    if (packet[0] == 'O' && hex_byte(packet + 1) >= 0) {
        add_to_console(gdb, packet + 1);
        return false;
    }
    const bool is_stop = gdb_stop_signal(gdb) >= 0;
    gdb->was_stop_announced |= is_stop && gdb->awaited != GDB_STOP;
    return gdb->awaited == GDB_STOP || (gdb->awaited == GDB_REPLY && !is_stop);
}

bool gdb_await(struct gdb *gdb, int64_t timeout, struct error *error)
{
    /* One deadline covers it all, so a server that keeps sending cannot hold us for ever. */
    const int64_t deadline = gdb->line->now(gdb->line) + MIN(timeout, INT64_MAX / 2);
    bool ok = true, is_done = false;
    for (char byte; ok && !is_done && (ok = next_byte(gdb, deadline, &byte, error));) {
        gdb->has_answered |= byte == '+';
        if (byte == '+') {
            is_done = gdb->awaited == GDB_ACK;
        } else if (byte == '-') {
            ok = send_text(gdb, buffer_text(&gdb->request), error);
        } else if (byte == '$') {
            ok = read_packet(gdb, deadline, &is_done, error);
            is_done = is_done && is_awaited(gdb);
        }
    }
    gdb->is_lost = !ok;
    return ok;
}

bool gdb_send(struct gdb *gdb, const char *request, enum gdb_answer awaited, struct error *error)
{
    uint8_t sum = 0;
    for (const char *at = request; *at; at++)
        sum += (uint8_t)*at;
    buffer_clear(&gdb->request);
    buffer_printf(&gdb->request, "$%s#%02x", request, sum);
    gdb->awaited = awaited;
    gdb->console[0] = '\0';
    gdb->is_lost =
        gdb->request.failed ? !fail_memory(error) : !send_text(gdb, gdb->request.data, error);
    return !gdb->is_lost;
}

bool gdb_ask(struct gdb *gdb, const char *request, enum gdb_answer awaited, struct error *error)
{
    return gdb_send(gdb, request, awaited, error) && gdb_await(gdb, gdb->timeout, error);
}

const char *gdb_monitor(struct gdb *gdb, const char *command)
{
    char request[96] = "qRcmd,";
    struct error ignored;
    for (size_t at = strlen(request); *command && at + 2 < sizeof request; at += 2)
        snprintf(request + at, sizeof request - at, "%02x", (unsigned char)*command++);
    if (!gdb_ask(gdb, request, GDB_REPLY, &ignored))
        return "";
    add_to_console(gdb, buffer_text(&gdb->reply));
    return gdb->console;
}

bool gdb_interrupt(struct gdb *gdb, struct error *error)
{
    gdb->is_lost = !send_text(gdb, "\003", error);
    return !gdb->is_lost;
}

bool gdb_fail_lost(const struct gdb *gdb, struct error *error)
{
    return fail(error, "%s stopped answering; check its server, or raise --timeout",
                gdb->line->name);
}

bool gdb_open(struct gdb *gdb, struct byte_line *line, int64_t timeout, struct error *error)
{
    static const char key[] = "PacketSize=";
    *gdb = (struct gdb){.line = line, .timeout = timeout, .is_lost = true};
    /* pyOCD does not know the request unless it names a feature. */
    if (!send_text(gdb, "+", error) || !gdb_ask(gdb, "qSupported:hwbreak+", GDB_REPLY, error))
        return false;
    snprintf(gdb->features, sizeof gdb->features, "%s", buffer_text(&gdb->reply));
    const char *stated = strstr(buffer_text(&gdb->reply), key);
    const size_t packet = stated ? strtoul(stated + strlen(key), NULL, 16) : USUAL_PACKET;
    const size_t fitting = (MAX(packet, PACKET_OVERHEAD) - PACKET_OVERHEAD) / 2;
    gdb->most_read = CLAMP(fitting, 4, GDB_MOST_READ) / 4 * 4;
    return true;
}

void gdb_close(struct gdb *gdb)
{
    gdb->line->close(gdb->line);
    buffer_free(&gdb->request);
    buffer_free(&gdb->reply);
}

/* How many bytes the reply held: fewer than were asked for is allowed. 0 if it is an error. */
static size_t take_bytes(const struct buffer *reply, uint8_t *bytes, size_t room)
{
    if (reply->size % 2 != 0 || reply->size / 2 > room)
        return 0;
    for (size_t i = 0; i < reply->size / 2; i++) {
        const int byte = hex_byte(reply->data + 2 * i);
        if (byte < 0)
            return 0;
        bytes[i] = (uint8_t)byte;
    }
    return reply->size / 2;
}

bool gdb_reply_word(const struct gdb *gdb, size_t offset, uint32_t *word)
{
    uint8_t bytes[sizeof *word];
    if (gdb->reply.size < 2 * (offset + sizeof bytes))
        return false;
    const struct buffer part = {.data = gdb->reply.data + 2 * offset, .size = 2 * sizeof bytes};
    if (!take_bytes(&part, bytes, sizeof bytes))
        return false;
    memcpy(word, bytes, sizeof bytes);
    return true;
}

bool gdb_read(struct gdb *gdb, uint64_t address, void *bytes, size_t size, struct error *error)
{
    for (size_t done = 0, taken; done < size; done += taken) {
        const size_t count = MIN(size - done, gdb->most_read);
        const struct phrase request = phrase("m%" PRIx64 ",%zx", address + done, count);
        if (!gdb_ask(gdb, request.text, GDB_REPLY, error))
            return false;
        taken = take_bytes(&gdb->reply, (uint8_t *)bytes + done, count);
        if (taken == 0)
            return fail(error,
                        "%s cannot read the memory at 0x%" PRIx64 " (it says \"%.40s\"); check "
                        "the address, and that the chip is powered, awake and not locked",
                        gdb->line->name, address + done, buffer_text(&gdb->reply));
    }
    return true;
}

bool gdb_read_steady(struct gdb *gdb, uint64_t address, uint8_t *bytes, size_t size,
                     struct error *error)
{
    enum { MOST_READINGS = 8 };
    for (int reading = 0; reading < MOST_READINGS; reading++) {
        uint8_t fresh[GDB_MOST_READ];
        if (!gdb_read(gdb, address, fresh, size, error))
            return false;
        if (reading > 0 && memcmp(fresh, bytes, size) == 0)
            return true;
        memcpy(bytes, fresh, size);
    }
    return fail(error,
                "%s: the memory at 0x%" PRIx64 " differs each time it is read; " GDB_SLEEP_ADVICE
                ", or lower the probe's speed",
                gdb->line->name, address);
}

bool gdb_write_word(struct gdb *gdb, uint64_t address, uint32_t word, struct error *error)
{
    const struct phrase request =
        phrase("M%" PRIx64 ",4:%08" PRIx32, address, __builtin_bswap32(word));
    return gdb_ask(gdb, request.text, GDB_REPLY, error) &&
           (strcmp(buffer_text(&gdb->reply), "OK") == 0 ||
            fail(error, "%s cannot write the memory at 0x%" PRIx64, gdb->line->name, address));
}
