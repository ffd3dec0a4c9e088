/* Requests and their replies over one line: each repeated until answered, and many in flight,
 * but only one of those that cross a bus. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_EXCHANGE_H
#define HOST_COLLECT_SOURCES_SERIAL_EXCHANGE_H

#include "host/collect/sources/line.h"
#include "host/collect/sources/options.h"
#include "host/collect/sources/serial/pace.h"
#include "host/collect/sources/serial/status.h"

/* A roll call goes through this many odds in turn, so that one suits any number of members. */
#define CALL_ODDS 8U

struct request {
    struct route *route;
    enum vpmt_message_kind kind;
    uint32_t offset, size; /* what is read of a region or a stack, in as many pieces as it takes */
    bool is_urgent;        /* it goes before those that wait */
    uint32_t detail;       /* in place of any other kind's count: odds, or a phase */
    uint32_t calls;        /* makes it a roll call, with so many tries, the first at those odds */

    /* Takes each reply: a status, or a piece; `request` now has its range, or its odds. `bytes` is
     * NULL if the node refused that piece. It may add requests. A request without it is sent once,
     * and awaits no reply. */
    void (*take)(const struct request *request, const uint8_t *bytes);
    void *context;
};

struct flight {
    struct request request;
    uint32_t tag, tries;
    uint32_t load;        /* 0 unless it awaits a reply */
    uint32_t load_in_all; /* with the requests that were sent before it */
    uint64_t number;      /* rises with each sending */
    int64_t first_sent, last_sent, deadline;
    int64_t waited; /* for the replies to its earlier tries */
    double window;
    bool is_full_piece;
};

/* Counts of what the line has brought, to tell why the root does not answer. */
struct input_counts {
    uint64_t bytes, text_bytes, frames, echoes;
    uint64_t firmware_frames;
};

struct exchange {
    struct byte_line *line;
    const struct source_options *options;
    struct pace pace;
    ARRAY(struct request) waiting;
    size_t next_waiting;
    ARRAY(struct flight) flights;
    const struct route *streaming; /* the route of the last long read */
    uint32_t load, tag;
    uint64_t send_count;
    int64_t next_send_time;
    int64_t next_break; /* on a bus that the firmware uses too */
    bool met_silence;
    struct vpmt_frame incoming;
    struct input_counts input;
    uint64_t done, total; /* for the progress bar; the caller's to set */
    bool is_stopped;      /* for good: by Ctrl+C, a lost line or a lack of memory */
    struct error why;
};

void exchange_init(struct exchange *exchange, struct byte_line *line,
                   const struct source_options *options);
void exchange_free(struct exchange *exchange);

void exchange_add(struct exchange *exchange, struct request request);

enum on_silence { SILENCE_IS_SKIPPED, SILENCE_ENDS_ALL };

/* Returns when no request is left. A route that stays silent is marked, and its requests are
 * dropped. False if there was such a route, or the exchange has stopped. */
bool exchange_run(struct exchange *exchange, enum on_silence on_silence);

void exchange_pause(struct exchange *exchange, int64_t ns);

static inline int64_t exchange_now(const struct exchange *exchange)
{
    return exchange->line->now(exchange->line);
}

/* Stops the exchange unless `is_allocated`, which it returns. */
static inline bool exchange_check_memory(struct exchange *exchange, bool is_allocated)
{
    if (!is_allocated)
        exchange->is_stopped = !fail_memory(&exchange->why);
    return is_allocated;
}

#endif
