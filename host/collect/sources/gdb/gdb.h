/* The GDB remote protocol: its packets, and a target's memory. */
#ifndef HOST_COLLECT_SOURCES_GDB_GDB_H
#define HOST_COLLECT_SOURCES_GDB_GDB_H

#include "base/buffer.h"
#include "host/collect/sources/line.h"

enum { GDB_MOST_READ = 1024 };

#define GDB_SLEEP_ADVICE                                                                           \
    "a chip that is asleep may give wrong data, so turn on its debugging in sleep"

enum gdb_answer {
    GDB_ACK,   /* only that the request has arrived */
    GDB_REPLY, /* a packet, other than a stop packet or console output */
    GDB_STOP,  /* a packet, which should be a stop packet */
};

struct gdb {
    struct byte_line *line;
    int64_t timeout;
    char features[256]; /* the reply to qSupported */
    size_t most_read;   /* bytes in one request; a multiple of 4 */
    bool is_lost; /* after a failure: the server is silent or gone, and did not merely refuse */
    bool has_answered;
    bool was_stop_announced; /* a stop packet has come unasked */
    bool was_halted;         /* see halt.h */
    enum gdb_answer awaited;
    struct buffer request, reply;
    char console[32]; /* the start of what the last request printed */
    uint8_t input[4096];
    size_t input_at, input_size;
};

/* Takes over the line. Call gdb_close() whatever the result. */
bool gdb_open(struct gdb *gdb, struct byte_line *line, int64_t timeout, struct error *error);
void gdb_close(struct gdb *gdb);

/* gdb_ask() is gdb_send() and then gdb_await(). A packet that comes is left in `reply`. */
bool gdb_ask(struct gdb *gdb, const char *request, enum gdb_answer awaited, struct error *error);
bool gdb_send(struct gdb *gdb, const char *request, enum gdb_answer awaited, struct error *error);
bool gdb_await(struct gdb *gdb, int64_t timeout, struct error *error);

/* Runs one of the server's own commands, and gives the start of what that printed. */
const char *gdb_monitor(struct gdb *gdb, const char *command);

/* Sends Ctrl+C. Only for a running target: OpenOCD would keep it until the next resume. */
bool gdb_interrupt(struct gdb *gdb, struct error *error);

/* Sets the error for a caller that ignored a request's own error, and then finds `is_lost`. */
bool gdb_fail_lost(const struct gdb *gdb, struct error *error);

/* The signal in the reply, or -1 if that is no stop packet. */
int gdb_stop_signal(const struct gdb *gdb);

/* The word at that byte of a reply in hex. False if it is not there. */
bool gdb_reply_word(const struct gdb *gdb, size_t offset, uint32_t *word);

bool gdb_read(struct gdb *gdb, uint64_t address, void *bytes, size_t size, struct error *error);

/* Reads until two readings in a row agree. The size is at most GDB_MOST_READ. */
bool gdb_read_steady(struct gdb *gdb, uint64_t address, uint8_t *bytes, size_t size,
                     struct error *error);

bool gdb_write_word(struct gdb *gdb, uint64_t address, uint32_t word, struct error *error);

#endif
