#include "operations.h"

#include "../log/tallies.h"

#include <stdlib.h>

/* A program that never uses a tag twice must not use up the memory. Further streams go uncounted.
 */
#define MOST_STREAMS (1U << 19)

#define RECENT_STREAMS 4096U

static struct map streams;
static struct vpmt_stream *recent_streams[RECENT_STREAMS]; /* quicker than the map's hash */
static struct operation *free_operations;
static uint32_t operations_begun;
static bool has_cancels;

void operations_expect_cancels(void)
{
    has_cancels = true;
}

static SLOW struct operation *allocate(void)
{
    struct {
        struct operation operation;
        struct vpmt_open_call slot;
    } *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    struct vpmt_open_call *slot =
        log_extend(rank_log.first, &rank_log.first->facts->open, rank_log.most_open, sizeof *slot);
    made->operation.slot = slot ? slot : &made->slot;
    return &made->operation;
}

struct operation *operation_new(uint32_t what, const struct communicator *communicator,
                                uint32_t peer, uint32_t tag)
{
    struct operation *operation = free_operations ? free_operations : allocate();
    if (unlikely(!operation))
        return NULL;
    free_operations = operation->next;
    struct vpmt_open_call *slot = operation->slot;
    slot->call.event.peer = peer;
    slot->call.event.channel = communicator ? communicator->channel : 0;
    slot->call.event.tag = tag;
    slot->call.event.value = wide(0);
    slot->call.signature = slot->call.history = 0;
    slot->group = communicator ? communicator->peers->offset : 0;
    operation->what = what;
    operation->peers = communicator ? communicator->peers : NULL;
    operation->collective = NULL;
    operation->keeps_serial = false;
    operation->next = NULL;
    return operation;
}

static SLOW struct vpmt_stream *get_stream(struct vpmt_stream stream)
{
    const uint64_t key = map_key((uint64_t)stream.peer << 32 | stream.channel,
                                 (uint64_t)stream.tag << 32 | stream.kind);
    struct vpmt_stream *known = (void *)map_get(&streams, key);
    if (known)
        return known;
    if (streams.count >= MOST_STREAMS)
        return NULL;
    struct vpmt_stream *room = log_extend(rank_log.first, &rank_log.first->facts->streams,
                                          rank_log.most_streams, sizeof *room);
    room = room ? room : malloc(sizeof *room);
    if (room)
        *room = stream;
    return room && map_set(&streams, key, (uintptr_t)room) ? room : NULL;
}

static bool has_stream(enum vpmt_call_kind kind)
{
    return kind != VPMT_CALL_COLLECTIVE && kind != VPMT_CALL_OTHER && kind != VPMT_CALL_ACCESS;
}

static struct vpmt_stream *find_stream(enum vpmt_call_kind kind, const struct vpmt_event *event)
{
    if (event->peer == VPMT_NO_PEER || event->tag == VPMT_ANY_TAG)
        return NULL;
    kind = kind == VPMT_CALL_PROBE ? VPMT_CALL_RECEIVE : kind;
    const struct vpmt_stream wanted = {kind, event->peer, event->channel, event->tag, .count = 0};
    struct vpmt_stream **recent =
        &recent_streams[(wanted.peer * 2 + wanted.tag * 66 + wanted.channel + kind) %
                        RECENT_STREAMS];
    const struct vpmt_stream *found = *recent;
    if (unlikely(!found || found->kind != kind || found->peer != wanted.peer ||
                 found->channel != wanted.channel || found->tag != wanted.tag))
        *recent = get_stream(wanted);
    return *recent;
}

void operation_begin(const struct call *call, struct operation *operation, uint32_t flags)
{
    struct vpmt_open_call *slot = operation->slot;
    struct vpmt_call *open = &slot->call;
    const uint32_t what = operation->what;
    const enum vpmt_call_kind kind = operation_kind(operation);
    open->start = wide(call->start);
    open->order = ++operations_begun;
    open->event.serial = 0;
    if (kind == VPMT_CALL_COLLECTIVE) {
        communicator_count_collective(operation->collective, operation->agreement, open);
    } else if (has_stream(kind)) {
        operation->stream = find_stream(kind, &open->event);
        if (operation->stream)
            open->event.serial = operation->stream->count;
        else if (streams.count >= MOST_STREAMS)
            flags |= VPMT_CALL_UNCOUNTED;
    }
    slot->waiter = 0;
    slot->owner = call->log->number;
    atomic_signal_fence(memory_order_seq_cst);
    open->event.what = VPMT_EVENT_WHAT(what | flags, call->site);
    if (kind == VPMT_CALL_SEND)
        tallies_check(&open->event, VPMT_SENT);
}

void operation_add(struct call *call, struct operation *operation)
{
    if (unlikely(!operation))
        return;
    const enum vpmt_call_kind kind = operation_kind(operation);
    if (call->form != FORM_PERSISTENT)
        operation_begin(call, operation, call->form == FORM_IMMEDIATE ? VPMT_CALL_NONBLOCKING : 0);
    if (call->form == FORM_BLOCKING && kind != VPMT_CALL_SIGNAL)
        operations_await(call, operation, VPMT_WAITS_FOR_ALL);
    call->only_kind = call->operations ? 0 : kind;
    operation->next = call->operations;
    call->operations = operation;
}

void operations_await(const struct call *call, const struct operation *first,
                      enum vpmt_manner manner)
{
    for (const struct operation *each = first; each; each = each->next) {
        struct vpmt_open_call *slot = each->slot;
        slot->wait_site = call->site;
        slot->manner = manner;
        slot->wait_number = call->log->wait_number;
        slot->waiter = call->log->number + 1;
    }
}

/* MPI has turned the call down for its arguments, so no other rank has seen it. */
static bool is_refusal(int error_class)
{
    return error_class == MPI_ERR_ROOT || error_class == MPI_ERR_COUNT ||
           error_class == MPI_ERR_TYPE || error_class == MPI_ERR_OP ||
           error_class == MPI_ERR_BUFFER || error_class == MPI_ERR_ARG;
}

/* A receive with too small a buffer has still taken its message. */
static SLOW bool has_failed(const struct operation *operation, int result, const MPI_Status *status)
{
    int error_class = MPI_SUCCESS, is_cancelled = false;
    const enum vpmt_call_kind kind = operation_kind(operation);
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &error_class);
    else if (status && operation->slot->call.event.what & VPMT_CALL_NONBLOCKING &&
             (kind == VPMT_CALL_SEND || kind == VPMT_CALL_RECEIVE))
        PMPI_Test_cancelled(status, &is_cancelled);
    if (kind == VPMT_CALL_COLLECTIVE && is_refusal(error_class))
        communicator_take_back(operation->collective, &operation->slot->call);
    return is_cancelled || (error_class != MPI_SUCCESS && error_class != MPI_ERR_TRUNCATE);
}

static uint64_t bytes_in(const MPI_Status *status)
{
    int count;
    PMPI_Get_count(status, MPI_BYTE, &count);
    MPI_Count bytes = count;
    if (unlikely(count == MPI_UNDEFINED))
        PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return (uint64_t)bytes;
}

/* Gives its size. */
static uint64_t read_status(const struct operation *operation, const MPI_Status *status,
                            struct vpmt_call *record)
{
    const uint64_t bytes = bytes_in(status);
    if (operation->what & VPMT_CALL_WILD) {
        record->event.peer = world_rank(operation->peers, status->MPI_SOURCE);
        record->event.tag = (uint32_t)status->MPI_TAG;
    }
    record->event.value = wide(bytes);
    if (unlikely(record->signature > VPMT_LAST_BASIC_SIGNATURE))
        record->signature = type_signature(operation->type, bytes);
    return bytes;
}

static void count(const struct thread_log *log, const struct operation *operation,
                  enum vpmt_call_kind kind, struct vpmt_event *event, uint64_t bytes)
{
    struct vpmt_stream *stream = operation->stream ? operation->stream : find_stream(kind, event);
    if (stream) {
        event->serial = stream->count;
        stream->count += !operation->keeps_serial;
    }
    if (unlikely(!operation->stream))
        event->what =
            stream ? event->what & ~VPMT_CALL_UNCOUNTED : event->what | VPMT_CALL_UNCOUNTED;
    if (kind > VPMT_CALL_RECEIVE || unlikely(log->is_paused))
        return;
    struct vpmt_traffic *traffic =
        (struct vpmt_traffic *)&log->facts
            ->traffic[kind == VPMT_CALL_SEND ? VPMT_SENT : VPMT_RECEIVED];
    wide_add(&traffic->messages, 1);
    wide_add(&traffic->bytes, bytes);
}

static void log_operation(struct call *call, const struct operation *operation,
                          enum vpmt_call_kind kind, const MPI_Status *status, uint32_t flags)
{
    struct vpmt_call *record = log_draft(call->log);
    *record = operation->slot->call;
    const uint32_t what = operation->slot->call.event.what | flags;
    record->event.what = what;
    const uint64_t bytes = status && (kind == VPMT_CALL_RECEIVE || kind == VPMT_CALL_PROBE)
                               ? read_status(operation, status, record)
                               : wide_get(&operation->slot->call.event.value);
    if (kind == VPMT_CALL_RECEIVE)
        tallies_check(&record->event, VPMT_RECEIVED);
    if (has_stream(kind))
        count(call->log, operation, kind, &record->event, bytes);
    const bool names_wait = call->form == FORM_BLOCKING && kind != VPMT_CALL_COLLECTIVE;
    if (names_wait && what & VPMT_CALL_NONBLOCKING)
        record->history = call->site;
    call->is_named |= names_wait || !(what & VPMT_CALL_NONBLOCKING);
    log_commit(call->log);
}

static void deactivate(const struct operation *operation)
{
    atomic_signal_fence(memory_order_seq_cst);
    operation->slot->call.event.what = 0;
}

void operations_end(struct call *call, struct operation *first, int result,
                    const MPI_Status *status, uint32_t flags)
{
    for (const struct operation *each = first; each; each = each->next) {
        if (operation_is_active(each) && operation_kind(each) != VPMT_CALL_OTHER &&
            !(unlikely(result != MPI_SUCCESS || has_cancels) && has_failed(each, result, status)))
            log_operation(call, each, operation_kind(each), status, flags);
        deactivate(each);
    }
}

void operations_free(struct operation *first)
{
    for (struct operation *next; first; first = next) {
        next = first->next;
        deactivate(first);
        first->next = free_operations;
        free_operations = first;
    }
}

void operations_finish(struct call *call, int result)
{
    struct operation *first = call->operations;
    if (first && call->only_kind && call->form == FORM_BLOCKING && result == MPI_SUCCESS) {
        log_operation(call, first, call->only_kind, call->status, 0);
        first->next = NULL;
    } else {
        operations_end(call, first, result, call->status, 0);
    }
    operations_free(first);
}
