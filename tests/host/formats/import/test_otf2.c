#include "tests/support/test.h"

#include "base/file.h"
#include "host/analysis/time/time_use.h"
#include "host/formats/import.h"
#include "host/trace/messages.h"
#include "tests/support/collected.h"

#include <otf2/otf2.h>
#include <unistd.h>

/* Each string has its region's id. A tick is 2 ns. */
enum { MAIN, SEND, RECV, WAIT, BARRIER, HELPER, RANK_0, RANK_1, RANK_2, THREAD, HEAT };
enum { WORLD = 7, BACKWARDS = 1 << 30, BETWEEN, THREADS = 4 };
#define AT(tick) NULL, (UINT64_C(1) << 50) + (tick)

/* The last is a second thread of rank 1. */
static const uint64_t locations[THREADS] = {0, 536870911, UINT64_C(1) << 40, 536870912};
enum { NODE_0, NODE_1, NODE_1_THREAD, NODE_2 };

static OTF2_Archive *archive;
static OTF2_EvtWriter *thread[THREADS];
static struct buffer said;
static struct trace *trace;
static struct messages messages;

static OTF2_FlushType always(void *context, OTF2_FileType type, OTF2_LocationRef location,
                             void *caller, bool is_last)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

static void begin(void)
{
    static const OTF2_FlushCallbacks flush = {always, NULL};
    run_expecting(0, "rm", "-rf", "out");
    archive = OTF2_Archive_Open("out", "my run", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    for (size_t i = 0; i < THREADS; i++) {
        thread[i] = OTF2_Archive_GetEvtWriter(archive, locations[i]);
        OTF2_EvtWriter_Enter(thread[i], AT(0), MAIN);
    }
}

/* With EZTrace's habits: some twice, one id for two groups, MPI_Recv as the user's. */
static void define(OTF2_GlobalDefWriter *out)
{
    static const char *const names[] = {"main",        "MPI_Send",   "MPI_Recv", "MPI_Wait",
                                        "MPI_Barrier", "mpi_helper", "rank 0",   "rank 1",
                                        "rank 2",      "thread",     "heat"};
    OTF2_GlobalDefWriter_WriteClockProperties(out, 500000000, UINT64_C(1) << 50, 0, 0);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        OTF2_GlobalDefWriter_WriteString(out, i, names[i]);
    for (uint32_t i = 0; i < 2 * THREADS; i++) {
        const uint32_t rank = i % THREADS == 3 ? 1 : i % THREADS;
        OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, RANK_0 + rank, 1, 0, UINT32_MAX);
        OTF2_GlobalDefWriter_WriteLocation(out, locations[i % THREADS], THREAD, 1, 2, rank);
    }
    for (uint32_t i = MAIN; i <= HELPER; i++)
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, i, OTF2_REGION_ROLE_FUNCTION,
                                         i == MAIN || i == HELPER ? OTF2_PARADIGM_COMPILER
                                         : i == RECV              ? OTF2_PARADIGM_USER
                                                                  : OTF2_PARADIGM_MPI,
                                         0, 0, 0, 0);
    static const uint64_t ranks[] = {0, 1, 2, 1, 0};
    const OTF2_GroupType type = OTF2_GROUP_TYPE_COMM_GROUP;
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                    3, locations);
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, type, OTF2_PARADIGM_MPI, 0, 3, ranks);
    OTF2_GlobalDefWriter_WriteGroup(out, 9, 0, type, OTF2_PARADIGM_MPI, 0, 2, ranks + 2);
    OTF2_GlobalDefWriter_WriteGroup(out, 5, 0, type, OTF2_PARADIGM_MPI, 0, 1, ranks);
    OTF2_GlobalDefWriter_WriteComm(out, WORLD, 0, 0, UINT32_MAX, 0);
    OTF2_GlobalDefWriter_WriteComm(out, BACKWARDS, 0, 9, WORLD, 0);
    OTF2_GlobalDefWriter_WriteInterComm(out, BETWEEN, 0, 5, 9, WORLD, 0);
    OTF2_GlobalDefWriter_WriteMetricMember(out, 3, HEAT, 0, 0, 0, OTF2_TYPE_DOUBLE, 0, 0, 0);
    OTF2_GlobalDefWriter_WriteMetricClass(out, 1, 1, (uint32_t[]){3}, 0, 0);
}

static void save(uint64_t last_tick)
{
    for (size_t i = 0; i < THREADS; i++) {
        OTF2_EvtWriter_Leave(thread[i], AT(last_tick), MAIN);
        OTF2_Archive_CloseEvtWriter(archive, thread[i]);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    define(OTF2_Archive_GetGlobalDefWriter(archive));
    assert_int_equal(OTF2_Archive_Close(archive), OTF2_SUCCESS);
}

static int forget(void **state)
{
    (void)state;
    messages_free(&messages);
    trace_close(trace);
    trace = NULL;
    buffer_free(&said);
    return 0;
}

static const struct run *load(const char *path)
{
    struct error error;
    forget(NULL);
    const struct read_options options = {.warnings = &(struct warnings){keep_warning, &said}};
    assert_ok(trace = import_open(path, &options, &error));
    assert_ok(messages_pair(&messages, trace, &error));
    return trace_run(trace);
}

static void call(size_t who, uint32_t region, uint64_t from, uint64_t to, uint32_t rank,
                 uint32_t communicator, uint32_t tag, uint64_t bytes)
{
    OTF2_EvtWriter_Enter(thread[who], AT(from), region);
    (region == SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
        thread[who], AT(from + 1), rank, communicator, tag, bytes);
    OTF2_EvtWriter_Leave(thread[who], AT(to), region);
}

static void assert_message(size_t index, uint32_t from, uint32_t to, int64_t bytes)
{
    assert_true(index < messages.list.count);
    const struct message *message = &messages.list.items[index];
    assert_true(message_is_complete(message));
    assert_int_equal(message->from, from);
    assert_int_equal(message->to, to);
    assert_int_equal(message->send.bytes, bytes);
    assert_int_equal(message->receive.bytes, bytes);
}

static const char *state_at(uint32_t node, int64_t time)
{
    const uint32_t value = span_at(trace, node, TRACK_PROCESSOR, time).value;
    return trace_run(trace)->states.items[value - SPAN_FIRST_STATE].name;
}

TEST(regions_become_states_and_mpi_is_not_running)
{
    begin();
    OTF2_EvtWriter_Enter(thread[0], AT(5), HELPER);
    call(0, SEND, 10, 20, 2, WORLD, 1, 64);
    OTF2_EvtWriter_Leave(thread[0], AT(30), HELPER);
    call(2, RECV, 2, 42, 0, WORLD, 1, 64);
    save(100);
    const char *const paths[] = {"out/my run.otf2", "out", "out/"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct run *run = load(paths[i]);
        assert_string_equal(buffer_text(&said), "");
        assert_int_equal(run->duration, 200);
        assert_int_equal(run->nodes.count, 4);
        assert_string_equal(run->nodes.items[NODE_1_THREAD].name, "rank 1 thread");
        assert_string_equal(run->nodes.items[NODE_2].name, "rank 2");
        assert_int_equal(trace_usage(trace, NODE_0, 0, 200).busy, 180);
        assert_int_equal(trace_usage(trace, NODE_2, 0, 200).busy, 120);
        assert_string_equal(state_at(NODE_0, 39), "MPI_Send");
        assert_string_equal(state_at(NODE_0, 40), "mpi_helper");
        assert_message(0, NODE_0, NODE_2, 64);
        assert_int_equal(messages.list.items[0].send.start, 20);
        assert_int_equal(messages.list.items[0].receive.end, 84);
    }
}

TEST(messages_pair_through_communicators_tags_and_threads)
{
    begin();
    call(2, SEND, 10, 12, 1, BACKWARDS, 0, 1);
    call(2, SEND, 20, 22, 1, WORLD, 0, 2);
    call(2, SEND, 30, 32, 1, WORLD, 9, 3);
    call(0, SEND, 40, 42, 0, BETWEEN, 0, 4);
    call(1, RECV, 50, 52, 2, WORLD, 9, 3);
    call(3, RECV, 60, 62, 2, WORLD, 0, 2);
    call(1, RECV, 70, 72, 0, BACKWARDS, 0, 1);
    call(2, RECV, 80, 82, 0, BETWEEN, 0, 4);
    save(100);
    load("out");
    assert_int_equal(messages.list.count, 4);
    assert_message(0, NODE_2, NODE_1, 1);
    assert_message(1, NODE_2, NODE_1_THREAD, 2);
    assert_message(2, NODE_2, NODE_1, 3);
    assert_message(3, NODE_0, NODE_2, 4);
}

TEST(requests_pair_in_the_order_of_posting)
{
    begin();
    OTF2_EvtWriter_MpiIsend(thread[0], AT(1), 1, WORLD, 0, 99, 8);
    OTF2_EvtWriter_MpiRequestCancelled(thread[0], AT(2), 8);
    OTF2_EvtWriter_MpiIsend(thread[0], AT(20), 1, WORLD, 0, 1, 8);
    call(0, SEND, 30, 32, 1, WORLD, 0, 2);
    OTF2_EvtWriter_MpiIsendComplete(thread[0], AT(35), 8);
    OTF2_EvtWriter_MpiIrecvRequest(thread[1], AT(10), 5);
    OTF2_EvtWriter_MpiIrecvRequest(thread[1], AT(11), 4);
    OTF2_EvtWriter_Enter(thread[1], AT(40), WAIT);
    OTF2_EvtWriter_MpiIrecv(thread[1], AT(41), 0, WORLD, 0, 2, 4);
    OTF2_EvtWriter_MpiIrecv(thread[1], AT(42), 0, WORLD, 0, 1, 5);
    OTF2_EvtWriter_Leave(thread[1], AT(45), WAIT);
    save(100);
    load("out");
    assert_string_equal(buffer_text(&said), "");
    assert_int_equal(messages.list.count, 2);
    assert_message(0, NODE_0, NODE_1, 1);
    assert_message(1, NODE_0, NODE_1, 2);
    assert_int_equal(messages.list.items[0].receive.flags, EVENT_NONBLOCKING);
    assert_int_equal(messages.list.items[0].send.end, 70);
    assert_int_equal(messages.list.items[0].receive.end, 90);
}

TEST(what_is_not_shown_is_counted_and_no_sender_is_blamed_for_a_lost_request)
{
    begin();
    OTF2_EvtWriter_MpiIrecvRequest(thread[1], AT(10), 5);
    OTF2_EvtWriter_MpiIrecvRequest(thread[1], AT(11), 5);
    call(0, SEND, 10, 12, 1, WORLD, 0, 2);
    call(0, SEND, 20, 22, 3, WORLD, 0, 2);
    for (uint64_t tick = 0; tick < 3; tick++)
        OTF2_EvtWriter_ThreadJoin(thread[2], AT(tick), OTF2_PARADIGM_OPENMP);
    OTF2_EvtWriter_Leave(thread[2], AT(5), WAIT);
    OTF2_EvtWriter_Enter(thread[2], AT(6), 77);
    save(100);
    const struct run *run = load("out");
    assert_contains(buffer_text(&said), "file I/O: 3");
    assert_contains(buffer_text(&said), "no known sender: 2");
    assert_contains(buffer_text(&said), "not defined, left out: 1");
    assert_contains(buffer_text(&said), "not entered, left out: 1");
    assert_contains(buffer_text(&said), "other side is not recorded: 1");
    assert_int_equal(run->notes.count, 5);
    assert_string_equal(state_at(NODE_2, 50), "region 77");
    assert_false(message_is_unmatched(&messages.list.items[0], run));
}

TEST(no_receive_is_paired_with_a_send_that_a_lost_request_may_have_taken)
{
    begin();
    for (uint32_t i = 0; i < 3; i++)
        call(0, SEND, 10 + 10 * i, 12 + 10 * i, 1, WORLD, 0, 1 + i);
    call(0, SEND, 40, 42, 1, WORLD, 7, 4);
    call(1, RECV, 10, 14, 0, WORLD, 0, 1);
    OTF2_EvtWriter_MpiIrecvRequest(thread[1], AT(15), 5);
    call(1, RECV, 30, 34, 0, WORLD, 0, 3);
    call(1, RECV, 40, 44, 0, WORLD, 7, 4);
    save(100);
    const struct run *run = load("out");
    assert_int_equal(messages.list.count, 4);
    assert_message(0, NODE_0, NODE_1, 1);
    assert_message(3, NODE_0, NODE_1, 4);
    for (size_t i = 1; i < 3; i++) {
        assert_false(messages.list.items[i].receive.exists);
        assert_false(message_is_unmatched(&messages.list.items[i], run));
    }
}

static bool keep_last(void *last, const struct event *event)
{
    *(struct event *)last = *event;
    return true;
}

TEST(collectives_metrics_and_pauses_are_kept)
{
    begin();
    for (uint64_t tick = 10; tick < 30; tick += 10) {
        OTF2_EvtWriter_Enter(thread[0], AT(tick), BARRIER);
        OTF2_EvtWriter_MpiCollectiveBegin(thread[0], AT(tick));
        OTF2_EvtWriter_MpiCollectiveEnd(thread[0], AT(tick + 5), 0, WORLD, 0, 16, 0);
        OTF2_EvtWriter_Leave(thread[0], AT(tick + 5), BARRIER);
    }
    OTF2_EvtWriter_Metric(thread[1], AT(7), 1, 1, (OTF2_Type[]){OTF2_TYPE_DOUBLE},
                          &(OTF2_MetricValue){.floating_point = -41.75});
    OTF2_EvtWriter_MeasurementOnOff(thread[2], AT(10), OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_MeasurementOnOff(thread[2], AT(40), OTF2_MEASUREMENT_ON);
    save(100);
    const struct run *run = load("out");
    struct event event = {0};
    trace_visit_events(trace, NODE_0, 0, 200, keep_last, &event);
    assert_true(event.kind == EVENT_COLLECTIVE && event.start == 40 && event.end == 50);
    assert_true(event.serial == 1 && event.channel == WORLD && event.value == 16);
    assert_string_equal(names_text(&run->texts, event.name), "MPI_Barrier");
    trace_visit_events(trace, NODE_1, 0, 200, keep_last, &event);
    assert_true(event.kind == EVENT_COUNTER && event.start == 14 && event.value == -42);
    assert_string_equal(names_text(&run->texts, event.name), "heat");
    assert_int_equal(trace_usage(trace, NODE_2, 0, 200).known, 140);
}

/* Rank 1 joins last both times, though rank 2 is the last to wait for the second. */
TEST(waiting_in_a_collective_is_charged_to_the_last_to_join)
{
    static const uint64_t joins[] = {10, 40, 20}, posts[] = {50, 70, 50}, waits[] = {60, 71, 75};
    begin();
    for (size_t i = 0; i < 3; i++) {
        OTF2_EvtWriter_Enter(thread[i], AT(joins[i]), BARRIER);
        OTF2_EvtWriter_MpiCollectiveBegin(thread[i], AT(joins[i]));
        OTF2_EvtWriter_MpiCollectiveEnd(thread[i], AT(45), 0, WORLD, 0, 0, 0);
        OTF2_EvtWriter_Leave(thread[i], AT(45), BARRIER);
        OTF2_EvtWriter_NonBlockingCollectiveRequest(thread[i], AT(posts[i]), 9);
        OTF2_EvtWriter_Enter(thread[i], AT(waits[i]), WAIT);
        OTF2_EvtWriter_NonBlockingCollectiveComplete(thread[i], AT(80), 0, WORLD, 0, 0, 0, 9);
        OTF2_EvtWriter_Leave(thread[i], AT(80), WAIT);
    }
    save(100);
    load("out");
    struct time_use use;
    struct error error;
    assert_ok(time_use_measure(&use, trace, 0, 200, &error));
    assert_near(use.blame.nodes[NODE_1], 2 * (30 + 20 + 10), 1e-9);
    assert_near(use.blame.nodes[NODE_0] + use.blame.nodes[NODE_2], 0, 1e-9);
    time_use_free(&use);
}

/* Each call starts 10 ticks after the one before, and lasts 4. */
static void assert_cuts_keep_a_true_start(uint64_t calls, off_t step)
{
    begin();
    for (uint64_t i = 0; i < calls; i++)
        call(0, SEND, 10 * i + 6, 10 * i + 10, 1, WORLD, 0, 300);
    save(10 * calls + 5);
    int64_t before = load("out")->duration;
    assert_int_equal(messages.list.count, calls);
    struct mapping file;
    struct error error;
    assert_ok(file_map("out/my run/0.evt", &file, &error));
    off_t size = (off_t)file.size - 2;
    file_unmap(&file);
    for (; size >= 0; size -= step) {
        assert_int_equal(truncate("out/my run/0.evt", size), 0);
        const struct run *run = load("out");
        assert_contains(buffer_text(&said), "out/my run/0.evt is cut short");
        assert_true(trace_is_damaged(trace));
        const struct usage usage = trace_usage(trace, NODE_0, 0, run->duration);
        assert_int_equal(usage.busy, usage.known / 20 * 12 + MIN(usage.known % 20, 12));
        assert_in_range(before - usage.known, 0, MAX(step, 12));
        assert_int_not_equal(run->nodes.items[NODE_0].status, NODE_FINISHED);
        before = usage.known;
    }
}

TEST(a_file_cut_anywhere_loads_up_to_the_cut)
{
    assert_cuts_keep_a_true_start(3, 1);
    assert_cuts_keep_a_true_start(20000, 100003); /* several chunks */
}

static void assert_refused(const char *path, const char *part)
{
    const char *output = run_expecting(1, "vpmt-report", path);
    assert_contains(output, part);
    assert_null(strstr(output, "[OTF2]"));
}

TEST(a_broken_archive_gets_our_words_alone)
{
    begin();
    save(100);
    unlink("out/my run/0.evt");
    assert_int_equal(load("out")->nodes.items[NODE_0].status, NODE_MISSING);
    run_expecting(0, "rm", "-r", "out/my run");
    assert_refused("out", "has no events");
    assert_int_equal(truncate("out/my run.def", 60), 0);
    assert_refused("out", "my run.def is cut short");
    unlink("out/my run.def");
    assert_refused("out", "my run.def is missing");
    write_text("out/other.otf2", "Not an anchor, but long enough to be taken for one.\n");
    assert_refused("out", "holds 2 OTF2 archives");
    assert_refused("out/other.otf2", "is not the anchor");
    assert_refused("none.otf2", "cannot read none.otf2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_become_states_and_mpi_is_not_running),
        cmocka_unit_test(messages_pair_through_communicators_tags_and_threads),
        cmocka_unit_test(requests_pair_in_the_order_of_posting),
        cmocka_unit_test(what_is_not_shown_is_counted_and_no_sender_is_blamed_for_a_lost_request),
        cmocka_unit_test(waiting_in_a_collective_is_charged_to_the_last_to_join),
        cmocka_unit_test(no_receive_is_paired_with_a_send_that_a_lost_request_may_have_taken),
        cmocka_unit_test(collectives_metrics_and_pauses_are_kept),
        cmocka_unit_test(a_file_cut_anywhere_loads_up_to_the_cut),
        cmocka_unit_test_teardown(a_broken_archive_gets_our_words_alone, forget),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
