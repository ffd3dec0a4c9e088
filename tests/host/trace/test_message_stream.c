#include "tests/support/test.h"

#include "host/trace/message_stream.h"
#include "host/trace/messages.h"
#include "tests/support/trace_builder.h"

enum { END = 100000 };

static void add_call(struct trace_builder *builder, enum event_kind kind, uint32_t serial,
                     int64_t start, int64_t end)
{
    const uint32_t node = kind == EVENT_RECEIVE;
    builder_event(builder, node,
                  (struct event){kind, 0, start, end, .peer = !node, .serial = serial});
}

TEST(a_serial_that_comes_round_again_is_paired_by_time)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, END);
    add_call(&builder, EVENT_SEND, 0, 10, 11);
    add_call(&builder, EVENT_SEND, 0, 20, 22);
    add_call(&builder, EVENT_RECEIVE, 0, 21, 22);
    add_call(&builder, EVENT_RECEIVE, 0, 30, 32);
    add_call(&builder, EVENT_SEND, 0, 31, 32);
    struct trace *trace = builder_open(&builder);
    struct messages messages;
    struct error error;
    assert_ok(messages_pair(&messages, trace, &error));
    assert_int_equal(messages.list.count, 3);
    assert_false(messages.list.items[0].receive.exists);
    assert_int_equal(messages.list.items[1].receive.start, 21);
    assert_int_equal(messages.list.items[2].send.start, 31);
    messages_free(&messages);
    trace_close(trace);
}

TEST(lost_partners_fill_no_memory_and_an_open_call_is_never_given_up)
{
    enum { LOST = 20000, MOST_LONE = 100 };
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, END);
    for (uint32_t i = 0; i <= LOST; i++)
        add_call(&builder, EVENT_SEND, i, i + 1, i + 2);
    add_call(&builder, EVENT_RECEIVE, LOST, 0, LOST + 2);
    struct trace *trace = builder_open(&builder);
    struct message_stream stream;
    message_list read = {0};
    size_t count = 0, complete = 0;
    message_stream_open(&stream, trace, END, MOST_LONE);
    while (message_stream_read(&stream, 50, &read)) {
        assert_true(stream.lone.count < LOST / 10);
        count += read.count;
        for (size_t i = 0; i < read.count; i++)
            complete += message_is_complete(&read.items[i]);
    }
    assert_false(stream.failed);
    assert_int_equal(count, LOST + 1);
    assert_int_equal(complete, 1);
    message_stream_close(&stream);
    free(read.items);
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_that_comes_round_again_is_paired_by_time),
        cmocka_unit_test(lost_partners_fill_no_memory_and_an_open_call_is_never_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
