#include "host/formats/import/otf2/events.h"

#include "base/units.h"

#include <math.h>
#include <stdlib.h>

/* How many regions may have been entered inside one that is left before them. */
#define MOST_OVERLAP 64

static const struct frame *innermost(const struct thread *thread)
{
    return thread->stack.count ? &thread->stack.items[thread->stack.count - 1] : NULL;
}

/* Outside every region a process computes, but its other threads have no work. */
static uint32_t state_of(const struct thread *thread)
{
    if (thread->is_unmeasured)
        return SPAN_UNKNOWN;
    if (innermost(thread))
        return innermost(thread)->region.state;
    return thread->location->node == thread->location->process ? SPAN_RUNNING : SPAN_IDLE;
}

/* Negative if it is out of range. */
static int64_t to_ns(const struct definitions *definitions, uint64_t tick)
{
    const uint64_t ticks = tick - definitions->first_tick, rate = definitions->ticks_per_second;
    if (tick < definitions->first_tick || ticks / rate >= BUILDER_LATEST_TIME / NS_PER_S)
        return -1;
    return (int64_t)(ticks / rate) * NS_PER_S +
           llround((double)(ticks % rate) * NS_PER_S / (double)rate);
}

/* Moves the thread's clock to a record, and adds the span up to it. */
static struct thread *advance(struct listener *listener, uint64_t tick)
{
    struct thread *thread = &listener->thread;
    const int64_t stated = to_ns(listener->definitions, tick);
    const int64_t time = MAX(stated, MAX(thread->now, 0));
    listener->anomalies[ANOMALY_TIME] += time != stated;
    if (thread->now != RUN_UNKNOWN && time > thread->now && !thread->location->is_metric)
        build_span(listener->builder, thread->location->node, thread->now, time, state_of(thread));
    thread->now = time;
    thread->records_used++;
    return thread;
}

static OTF2_CallbackCode callback_code(const struct listener *listener)
{
    return listener->builder->failed ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

/* An event that takes its name and its start from the MPI call that the thread is in. */
static struct event event_here(const struct thread *thread, enum event_kind kind, uint32_t flags)
{
    const struct frame *call = innermost(thread);
    const bool is_in_call = call && call->region.is_mpi;
    return (struct event){kind, flags, is_in_call ? call->start : thread->now, thread->now,
                          .name = is_in_call ? call->region.name : 0};
}

static void end_with_call(struct listener *listener, size_t side)
{
    struct thread *thread = &listener->thread;
    listener->sides.items[side].event.end = thread->now;
    if (innermost(thread) && innermost(thread)->region.is_mpi)
        listener->builder->failed |= !array_push(&thread->ending, side);
}

/* Adds a send or receive, with no peer yet. NULL if memory runs out. */
static struct message_side *post(struct listener *listener, enum event_kind kind, uint32_t flags)
{
    const struct location *location = listener->thread.location;
    struct message_side side = {event_here(&listener->thread, kind, flags), location->node,
                                location->process};
    side.event.peer = NET_NONE;
    if (!array_push(&listener->sides, side)) {
        listener->builder->failed = true;
        return NULL;
    }
    end_with_call(listener, listener->sides.count - 1);
    return &listener->sides.items[listener->sides.count - 1];
}

static OTF2_CallbackCode address(struct listener *listener, struct message_side *side,
                                 uint32_t rank, uint32_t communicator, uint32_t tag, uint64_t bytes)
{
    if (!side)
        return OTF2_CALLBACK_INTERRUPT;
    struct event *event = &side->event;
    event->peer = definitions_process(listener->definitions, communicator, rank, side->process);
    event->flags &= ~(uint32_t)EVENT_UNFINISHED;
    event->channel = communicator;
    event->tag = tag;
    event->value = (int64_t)MIN(bytes, (uint64_t)BUILDER_LATEST_TIME);
    listener->anomalies[ANOMALY_PEER] += event->peer == NET_NONE;
    return callback_code(listener);
}

static void open_request(struct listener *listener, uint64_t request)
{
    listener->builder->failed |=
        !id_map_set(&listener->thread.requests, request, (uint32_t)listener->sides.count - 1);
}

/* NULL if no such request is open. */
static struct message_side *close_request(struct listener *listener, uint64_t request)
{
    const uint32_t side = id_map_get(&listener->thread.requests, request);
    if (side >= listener->sides.count)
        return NULL;
    listener->builder->failed |= !id_map_set(&listener->thread.requests, request, ID_ABSENT);
    end_with_call(listener, side);
    return &listener->sides.items[side];
}

/* libotf2 fixes the callbacks' parameters, and each begins with these. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#define RECORD                                                                                     \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *context,              \
        OTF2_AttributeList *attributes

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef id)
{
    struct listener *listener = context;
    struct thread *thread = advance(listener, tick);
    const struct frame *outer = innermost(thread);
    /* Regions inside an MPI call count as that call. */
    const struct frame frame = {id,
                                outer && outer->region.is_mpi
                                    ? outer->region
                                    : definitions_region(listener->definitions, id),
                                thread->now, thread->ending.count};
    listener->builder->failed |= !array_push(&thread->stack, frame);
    return callback_code(listener);
}

/* EZTrace leaves its regions out of order at the end. */
static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef id)
{
    struct listener *listener = context;
    struct thread *thread = advance(listener, tick);
    struct frame *frames = thread->stack.items;
    for (size_t i = thread->stack.count; i-- > 0 && thread->stack.count - i <= MOST_OVERLAP;) {
        if (frames[i].id != id)
            continue;
        while (thread->ending.count > frames[i].first_ending)
            listener->sides.items[thread->ending.items[--thread->ending.count]].event.end =
                thread->now;
        for (thread->stack.count--; i < thread->stack.count; i++)
            frames[i] = frames[i + 1];
        return callback_code(listener);
    }
    listener->anomalies[ANOMALY_LEAVE]++;
    return callback_code(listener);
}

static uint32_t region_of(const struct listener *listener, OTF2_CallingContextRef id)
{
    return id_map_get(&listener->definitions->contexts, id);
}

static OTF2_CallbackCode on_enter_context(RECORD, OTF2_CallingContextRef id, uint32_t distance)
{
    return on_enter(location, tick, position, context, attributes, region_of(context, id));
}

static OTF2_CallbackCode on_leave_context(RECORD, OTF2_CallingContextRef id)
{
    return on_leave(location, tick, position, context, attributes, region_of(context, id));
}

static OTF2_CallbackCode on_send(RECORD, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t bytes)
{
    advance(context, tick);
    return address(context, post(context, EVENT_SEND, 0), rank, communicator, tag, bytes);
}

static OTF2_CallbackCode on_receive(RECORD, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                    uint64_t bytes)
{
    advance(context, tick);
    return address(context, post(context, EVENT_RECEIVE, 0), rank, communicator, tag, bytes);
}

static OTF2_CallbackCode on_send_request(RECORD, uint32_t rank, OTF2_CommRef communicator,
                                         uint32_t tag, uint64_t bytes, uint64_t request)
{
    advance(context, tick);
    struct message_side *side = post(context, EVENT_SEND, EVENT_NONBLOCKING);
    open_request(context, request);
    return address(context, side, rank, communicator, tag, bytes);
}

static OTF2_CallbackCode on_send_complete(RECORD, uint64_t request)
{
    advance(context, tick);
    close_request(context, request);
    return callback_code(context);
}

static OTF2_CallbackCode on_receive_request(RECORD, uint64_t request)
{
    advance(context, tick);
    post(context, EVENT_RECEIVE, EVENT_NONBLOCKING | EVENT_UNFINISHED);
    open_request(context, request);
    return callback_code(context);
}

static OTF2_CallbackCode on_receive_complete(RECORD, uint32_t rank, OTF2_CommRef communicator,
                                             uint32_t tag, uint64_t bytes, uint64_t request)
{
    advance(context, tick);
    struct message_side *side = close_request(context, request);
    if (!side || side->event.kind != EVENT_RECEIVE)
        side = post(context, EVENT_RECEIVE, EVENT_NONBLOCKING);
    return address(context, side, rank, communicator, tag, bytes);
}

static OTF2_CallbackCode on_cancel(RECORD, uint64_t request)
{
    advance(context, tick);
    struct message_side *side = close_request(context, request);
    if (side)
        side->event = (struct event){.peer = NET_NONE};
    return callback_code(context);
}

static OTF2_CallbackCode on_collective_begin(RECORD)
{
    struct thread *thread = advance(context, tick);
    thread->collective_start = thread->now;
    return callback_code(context);
}

static OTF2_CallbackCode add_collective(struct listener *listener, uint32_t flags,
                                        uint32_t communicator, uint64_t sent)
{
    struct thread *thread = &listener->thread;
    struct event event = event_here(thread, EVENT_COLLECTIVE, flags);
    if (!event.name)
        event.name = names_add(&listener->builder->run.texts, "collective");
    if (thread->collective_start != RUN_UNKNOWN)
        event.start = MIN(event.start, thread->collective_start);
    thread->collective_start = RUN_UNKNOWN;
    event.channel = communicator;
    event.serial = id_map_get(&thread->collectives, communicator) + 1; /* absent wraps to 0 */
    event.value = (int64_t)MIN(sent, (uint64_t)BUILDER_LATEST_TIME);
    listener->builder->failed |= !id_map_set(&thread->collectives, communicator, event.serial);
    build_event(listener->builder, thread->location->node, &event);
    return callback_code(listener);
}

static OTF2_CallbackCode on_collective_end(RECORD, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    advance(context, tick);
    return add_collective(context, 0, communicator, sent);
}

static OTF2_CallbackCode on_collective_request(RECORD, uint64_t request)
{
    struct listener *listener = context;
    struct thread *thread = advance(listener, tick);
    listener->builder->failed |=
        !id_map_set(&thread->collective_requests, request,
                    (uint32_t)thread->collective_starts.count) ||
        !array_push(&thread->collective_starts, event_here(thread, EVENT_COLLECTIVE, 0).start);
    return callback_code(listener);
}

static OTF2_CallbackCode on_collective_complete(RECORD, OTF2_CollectiveOp operation,
                                                OTF2_CommRef communicator, uint32_t root,
                                                uint64_t sent, uint64_t received, uint64_t request)
{
    struct thread *thread = advance(context, tick);
    const uint32_t index = id_map_get(&thread->collective_requests, request);
    if (index < thread->collective_starts.count)
        thread->collective_start = thread->collective_starts.items[index];
    return add_collective(context, EVENT_NONBLOCKING, communicator, sent);
}

static int64_t whole_value(struct listener *listener, OTF2_Type type, OTF2_MetricValue value)
{
    if (type != OTF2_TYPE_DOUBLE)
        return value.signed_int;
    const double whole = round(fmax(fmin(value.floating_point, 0x1p62), -0x1p62));
    listener->anomalies[ANOMALY_FRACTION] += whole != value.floating_point;
    return isnan(value.floating_point) ? 0 : (int64_t)whole;
}

static OTF2_CallbackCode on_metric(RECORD, OTF2_MetricRef metric, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct listener *listener = context;
    const struct thread *thread = advance(listener, tick);
    for (size_t i = 0; i < count; i++)
        build_event(listener->builder, thread->location->node,
                    &(struct event){EVENT_COUNTER, 0, thread->now, thread->now,
                                    definitions_counter(listener->definitions, metric, i),
                                    .value = whole_value(listener, types[i], values[i])});
    return callback_code(listener);
}

static OTF2_CallbackCode on_measuring(RECORD, OTF2_MeasurementMode mode)
{
    advance(context, tick)->is_unmeasured = mode == OTF2_MEASUREMENT_OFF;
    return callback_code(context);
}

/* The remaining records only move the clock. */
static OTF2_CallbackCode on_request(RECORD, uint64_t request)
{
    advance(context, tick);
    return callback_code(context);
}

static OTF2_CallbackCode on_thread(RECORD, OTF2_CommRef team, uint64_t number)
{
    advance(context, tick);
    return callback_code(context);
}

static OTF2_CallbackCode on_program_begin(RECORD, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments)
{
    advance(context, tick);
    return callback_code(context);
}

static OTF2_CallbackCode on_program_end(RECORD, int64_t status)
{
    advance(context, tick);
    return callback_code(context);
}

/* NOLINTEND(misc-unused-parameters) */

void events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_enter_context);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_leave_context);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_send_request);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_send_complete);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_receive_request);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_receive_complete);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancel);
    OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback(callbacks, on_request);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks,
                                                                    on_collective_request);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks,
                                                                     on_collective_complete);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_measuring);
    OTF2_EvtReaderCallbacks_SetThreadBeginCallback(callbacks, on_thread);
    OTF2_EvtReaderCallbacks_SetThreadEndCallback(callbacks, on_thread);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
}

void events_begin_location(struct listener *listener, const struct location *location)
{
    listener->thread = (struct thread){.location = location,
                                       .now = RUN_UNKNOWN,
                                       .collective_start = RUN_UNKNOWN,
                                       .first_side = listener->sides.count};
}

static void describe_end(const struct thread *thread, struct run_node *node, bool is_whole)
{
    const bool is_in_call = innermost(thread) && innermost(thread)->region.is_mpi;
    node->since = thread->now;
    if (thread->now == RUN_UNKNOWN) {
        node->status = NODE_MISSING;
        node->reason = is_whole ? "it recorded nothing" : "its file of events is lost";
    } else if (!is_whole || is_in_call) {
        node->status = NODE_RUNNING;
        node->reason = is_whole ? "its events end inside MPI" : "its file is cut short";
        node->events_to = thread->now;
    }
}

void events_end_location(struct listener *listener, uint64_t records, bool is_whole)
{
    struct thread *thread = &listener->thread;
    struct run_node *node = &listener->builder->run.nodes.items[thread->location->node];
    listener->anomalies[ANOMALY_KIND] += records - MIN(records, thread->records_used);
    if (!thread->location->is_metric)
        describe_end(thread, node, is_whole);
    /* A request with no end may have taken a message, so the events before it are incomplete. */
    for (size_t i = thread->first_side; i < listener->sides.count; i++) {
        if (listener->sides.items[i].event.flags & EVENT_UNFINISHED) {
            listener->anomalies[ANOMALY_REQUEST]++;
            node->events_from = listener->sides.items[i].event.end;
        }
    }
    free(thread->stack.items);
    free(thread->ending.items);
    free(thread->collective_starts.items);
    id_map_free(&thread->collective_requests);
    id_map_free(&thread->requests);
    id_map_free(&thread->collectives);
}
