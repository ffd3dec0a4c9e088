#include "host/collect/sources/serial/exchange.h"

#include "base/random.h"
#include "base/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_WAIT (100 * NS_PER_MS)
#define LONGEST_BACKOFF (400 * NS_PER_MS)
#define CALLS_IN_A_TIMEOUT 48
#define LONGEST_CALL (500 * NS_PER_MS)
#define JITTER_STEP (700 * NS_PER_US)
#define BREAK (100 * NS_PER_MS)
#define BETWEEN_BREAKS (400 * NS_PER_MS)
#define LONG_READ (8 * VPMT_MOST_DATA)

void exchange_init(struct exchange *exchange, struct byte_line *line,
                   const struct source_options *options)
{
    /* Nodes remember tags, and replies to an earlier collector may still be on their way. */
    uint64_t seed = (uint64_t)line->now(line) ^ (uint64_t)getpid() << 32;
    *exchange =
        (struct exchange){.line = line, .options = options, .tag = (uint32_t)random_next(&seed)};
    pace_init(&exchange->pace, line->baud);
}

void exchange_free(struct exchange *exchange)
{
    free(exchange->waiting.items);
    free(exchange->flights.items);
}

static void add_flight(struct exchange *exchange, struct request request)
{
    exchange->tag = exchange->tag % UINT32_MAX + 1; /* never 0, which a new agent remembers */
    const struct flight flight = {.request = request, .tag = exchange->tag};
    exchange_check_memory(exchange, array_push(&exchange->flights, flight));
}

void exchange_add(struct exchange *exchange, struct request request)
{
    if (request.is_urgent)
        add_flight(exchange, request);
    else
        exchange_check_memory(exchange, array_push(&exchange->waiting, request));
}

/* The kind of reply that has the bytes which the request reads; 0 if it reads none. */
static uint8_t data_reply(const struct request *request)
{
    if (request->kind == VPMT_ASK_STACK)
        return VPMT_REPLY_STACK;
    return request->kind == VPMT_ASK_READ ? VPMT_REPLY_DATA : 0;
}

static uint32_t reply_length(const struct request *request)
{
    return VPMT_FRAME_OVERHEAD +
           (data_reply(request) ? VPMT_AT_DATA + request->size : VPMT_STATUS_BYTES);
}

static void release_load(struct exchange *exchange, struct flight *flight)
{
    exchange->load -= flight->load;
    flight->load = 0;
}

static void remove_flight(struct exchange *exchange, size_t index)
{
    struct flight *flight = &exchange->flights.items[index];
    release_load(exchange, flight);
    memmove(flight, flight + 1, (--exchange->flights.count - index) * sizeof *flight);
}

static void note_miss(struct exchange *exchange, struct flight *flight)
{
    struct route *route = flight->request.route;
    release_load(exchange, flight);
    flight->waited += exchange_now(exchange) - flight->last_sent;
    if (flight->request.calls) { /* its misses say nothing about noise */
        if (flight->tries >= flight->request.calls &&
            exchange_now(exchange) - flight->first_sent >= exchange->options->timeout)
            route->is_silent = exchange->met_silence = true;
        return;
    }
    if (route->misses++ == 0)
        route->missed_since = exchange_now(exchange);
    if (route->misses >= pace_most_misses(&exchange->pace, route, reply_length(&flight->request)) &&
        exchange_now(exchange) - route->missed_since >= exchange->options->timeout)
        route->is_silent = exchange->met_silence = true;
}

/* Returns the next deadline. */
static int64_t expire_flights(struct exchange *exchange)
{
    const int64_t time = exchange_now(exchange);
    int64_t next = time + LONGEST_WAIT;
    for (size_t i = exchange->flights.count; i-- > 0;) {
        struct flight *flight = &exchange->flights.items[i];
        if (flight->load && flight->deadline <= time)
            note_miss(exchange, flight);
        if (flight->request.route->is_silent)
            remove_flight(exchange, i);
        else if (flight->load)
            next = MIN(next, flight->deadline);
    }
    return next;
}

/* Adds the next waiting piece to the flights. False if there is none, or it must wait longer. */
static bool start_next_piece(struct exchange *exchange)
{
    while (exchange->next_waiting < exchange->waiting.count &&
           exchange->waiting.items[exchange->next_waiting].route->is_silent)
        exchange->next_waiting++;
    if (exchange->next_waiting == exchange->waiting.count)
        return false;
    struct request *rest = &exchange->waiting.items[exchange->next_waiting];
    if (rest->size > LONG_READ && rest->route != exchange->streaming) {
        /* Let a standing queue drain, or we would take it for the length of the new route. */
        if (exchange->pace.is_queueing && exchange->load > 0)
            return false;
        exchange->streaming = rest->route;
    }
    struct request piece = *rest;
    piece.size = MIN(rest->size, pace_piece(&exchange->pace, rest->route));
    rest->offset += piece.size;
    rest->size -= piece.size;
    exchange->next_waiting += rest->size == 0;
    add_flight(exchange, piece);
    return !exchange->is_stopped;
}

/* Shortens a read to what is likely to get through. The rest becomes a request of its own. */
static void shorten(struct exchange *exchange, size_t index)
{
    struct flight *flight = &exchange->flights.items[index];
    struct request rest = flight->request;
    const uint32_t best = pace_piece(&exchange->pace, rest.route);
    const uint32_t most = MIN(best, VPMT_FRAME_BYTES >> MIN(flight->tries / 2, 4));
    flight->is_full_piece = rest.size >= best;
    if (rest.size <= most + most / 4 && rest.size <= VPMT_MOST_DATA)
        return;
    flight->request.size = most;
    rest.offset += most;
    rest.size -= most;
    add_flight(exchange, rest);
}

static uint32_t odds_of_last_try(const struct flight *flight)
{
    return flight->request.detail ^ (flight->tries - 1) % CALL_ODDS;
}

static void transmit(struct exchange *exchange, const struct flight *flight)
{
    struct vpmt_frame frame;
    uint8_t *message = VPMT_MESSAGE(&frame);
    message[0] = (uint8_t)flight->request.kind;
    vpmt_put32(message + VPMT_AT_TAG, flight->tag);
    vpmt_put32(message + VPMT_AT_OFFSET, flight->request.offset);
    message[VPMT_AT_COUNT] = (uint8_t)(data_reply(&flight->request) ? flight->request.size
                                       : flight->request.calls      ? odds_of_last_try(flight)
                                                                    : flight->request.detail);
    const size_t size = VPMT_AT_ROUTE + route_write(flight->request.route, message + VPMT_AT_ROUTE);
    exchange->is_stopped |= !exchange->line->write(exchange->line, frame.bytes,
                                                   vpmt_frame_seal(&frame, size), &exchange->why);
}

static int64_t patience(const struct exchange *exchange, const struct flight *flight)
{
    const struct route *route = flight->request.route;
    const uint32_t reply = reply_length(&flight->request);
    /* The very first call may be on a slow line that is no bus. */
    if (flight->request.calls && (flight->tries > 0 || route->is_shared))
        return MAX(pace_call_timeout(&exchange->pace, route, reply),
                   MIN(exchange->options->timeout / CALLS_IN_A_TIMEOUT, LONGEST_CALL));
    /* Backing off keeps repeats from clogging a link that is far slower than we thought. */
    const int64_t backoff = MIN(flight->waited / 2, LONGEST_BACKOFF);
    return MAX(pace_timeout(&exchange->pace, route, reply), backoff);
}

/* A short or near request may be held up by those in flight, and must not stall the ones after
 * it. So it gets their window and their deadline, where those are greater than its own. */
static void set_limits(const struct exchange *exchange, struct flight *flight, int64_t time,
                       double *window)
{
    const struct route *route = flight->request.route;
    const uint32_t reply = reply_length(&flight->request);
    flight->deadline = time + patience(exchange, flight);
    if (route->is_shared) /* or each try might meet the same frame of a firmware's cycle */
        flight->deadline += flight->tries % 5 * JITTER_STEP;
    *window = flight->window = pace_window(&exchange->pace, route, reply);
    for (size_t i = 0; i < exchange->flights.count; i++) {
        const struct flight *other = &exchange->flights.items[i];
        if (other->load) {
            *window = MAX(*window, other->window);
            flight->deadline = MAX(flight->deadline, other->deadline);
        }
    }
}

/* The flight to send next, or SIZE_MAX if each awaits its reply or its turn. Those that cross a bus
 * take turns, so that the waits for silent routes overlap. */
static size_t find_ready(const struct exchange *exchange, bool *awaits_turn)
{
    const struct flight *flights = exchange->flights.items;
    size_t next_shared = SIZE_MAX;
    bool is_bus_taken = false;
    for (size_t i = 0; i < exchange->flights.count; i++) {
        const bool is_shared = flights[i].request.route->is_shared;
        if (flights[i].load)
            is_bus_taken |= is_shared;
        else if (!is_shared)
            return i;
        else if (next_shared == SIZE_MAX || flights[i].number < flights[next_shared].number)
            next_shared = i;
    }
    *awaits_turn = next_shared != SIZE_MAX;
    return is_bus_taken ? SIZE_MAX : next_shared;
}

/* Once the firmware has been heard on the cable's bus, its programs get the line at times. */
static void take_break_if_due(struct exchange *exchange, int64_t time)
{
    if (exchange->input.firmware_frames == 0 || time < exchange->next_break)
        return;
    exchange->next_send_time = time + BREAK;
    exchange->next_break = time + BREAK + BETWEEN_BREAKS;
}

/* Sends one request if it may. Returns when to try again, if no reply comes before. */
static int64_t send_next(struct exchange *exchange)
{
    size_t index;
    for (bool awaits_turn; (index = find_ready(exchange, &awaits_turn)) == SIZE_MAX;)
        if (awaits_turn || !start_next_piece(exchange))
            return INT64_MAX;
    const int64_t time = exchange_now(exchange);
    if (exchange->flights.items[index].request.route->is_shared)
        take_break_if_due(exchange, time);
    if (time < exchange->next_send_time)
        return exchange->next_send_time;
    shorten(exchange, index);
    struct flight *flight = &exchange->flights.items[index];
    const struct route *route = flight->request.route;
    const uint32_t reply = reply_length(&flight->request), load = pace_load(route, reply);
    if (flight->tries == 0)
        flight->first_sent = time;
    double window;
    set_limits(exchange, flight, time, &window);
    if (exchange->load + load > window)
        return INT64_MAX;

    flight->tries++;
    flight->last_sent = time;
    flight->number = ++exchange->send_count;
    flight->load = load;
    flight->load_in_all = exchange->load += load;
    const int64_t gap = pace_gap(&exchange->pace, route, reply);
    exchange->next_send_time = MAX(exchange->next_send_time, time - gap / 2) + gap;
    transmit(exchange, flight);
    if (!flight->request.take)
        remove_flight(exchange, index);
    return exchange->next_send_time;
}

static bool answers(const struct request *request, const uint8_t *message, size_t size)
{
    if (!data_reply(request))
        return message[0] == VPMT_REPLY_STATUS && status_is_whole(message, size);
    /* It is longer than asked if it answers a try from before the piece was shortened. */
    return message[0] == data_reply(request) &&
           (size == VPMT_AT_DATA || size >= VPMT_AT_DATA + request->size);
}

static void update_pace(struct exchange *exchange, const struct flight *answered, size_t size)
{
    struct route *route = answered->request.route;
    const uint32_t reply = VPMT_FRAME_OVERHEAD + (uint32_t)size;
    if (answered->request.calls && answered->tries > 1) {
        pace_note_call(route, reply, exchange_now(exchange) - answered->last_sent);
        return;
    }
    const int64_t round_trip = exchange_now(exchange) - answered->first_sent;
    /* Frames on one route keep their order, so those sent earlier are lost. Those of a longer route
     * were overtaken, and must not count as carried. */
    uint32_t carried = answered->load_in_all;
    for (size_t i = 0; answered->tries == 1 && i < exchange->flights.count; i++) {
        struct flight *flight = &exchange->flights.items[i];
        if (!flight->load || flight->number > answered->number)
            continue;
        if (flight->request.route == route) {
            release_load(exchange, flight);
            route->misses++;
        } else {
            carried -= flight->load;
        }
    }
    pace_note_reply(&exchange->pace, route, reply, round_trip, answered->tries == 1);
    if (answered->tries == 1 && answered->is_full_piece && route == exchange->streaming &&
        !route->is_shared)
        pace_note_piece(&exchange->pace, route, reply, round_trip, carried);
}

static void take_message(struct exchange *exchange, const uint8_t *message, size_t size)
{
    exchange->input.frames++;
    exchange->input.firmware_frames += message[0] >= VPMT_FIRST_USER_KIND;
    exchange->input.echoes += VPMT_KIND_CLASS(message[0]) == VPMT_CLASS_REQUEST;
    for (size_t i = 0; size >= VPMT_AT_DATA && i < exchange->flights.count; i++) {
        struct flight flight = exchange->flights.items[i];
        if (flight.tag != vpmt_get32(message + VPMT_AT_TAG) || flight.tries == 0 ||
            !answers(&flight.request, message, size))
            continue;
        remove_flight(exchange, i);
        update_pace(exchange, &flight, size);
        if (flight.request.calls)
            flight.request.detail = odds_of_last_try(&flight);
        const uint8_t *data = size > VPMT_AT_DATA ? message + VPMT_AT_DATA : NULL;
        flight.request.take(&flight.request, data_reply(&flight.request) ? data : message);
        return;
    }
}

/* Reads until a frame has come, or until the deadline. */
static void receive(struct exchange *exchange, int64_t deadline)
{
    const uint64_t frames = exchange->input.frames;
    do {
        uint8_t bytes[1024];
        size_t size = 0;
        if (*exchange->options->interrupted)
            exchange->is_stopped = !fail(&exchange->why, "interrupted");
        if (exchange->is_stopped || !exchange->line->read(exchange->line, bytes, sizeof bytes,
                                                          deadline, &size, &exchange->why))
            exchange->is_stopped = true;
        exchange->input.bytes += size;
        for (size_t i = 0; i < size; i++) {
            exchange->input.text_bytes += isprint(bytes[i]) || isspace(bytes[i]);
            const size_t message_size = vpmt_frame_feed(&exchange->incoming, bytes[i]);
            if (message_size > 0)
                take_message(exchange, VPMT_MESSAGE(&exchange->incoming), message_size);
        }
    } while (!exchange->is_stopped && exchange->input.frames == frames &&
             exchange_now(exchange) < deadline);
    progress_update(exchange->options->progress, exchange->done, exchange->total);
}

bool exchange_run(struct exchange *exchange, enum on_silence on_silence)
{
    exchange->met_silence = false;
    while (!exchange->is_stopped && !(exchange->met_silence && on_silence == SILENCE_ENDS_ALL)) {
        const int64_t deadline = expire_flights(exchange), next = send_next(exchange);
        if (exchange->flights.count == 0 && exchange->next_waiting == exchange->waiting.count)
            break;
        receive(exchange, MIN(deadline, next));
    }
    exchange->flights.count = exchange->waiting.count = exchange->next_waiting = 0;
    exchange->load = 0;
    return !exchange->is_stopped && !exchange->met_silence;
}

void exchange_pause(struct exchange *exchange, int64_t ns)
{
    const int64_t end = exchange_now(exchange) + ns;
    for (int64_t time; !exchange->is_stopped && (time = exchange_now(exchange)) < end;)
        receive(exchange, MIN(end, time + LONGEST_WAIT));
}
