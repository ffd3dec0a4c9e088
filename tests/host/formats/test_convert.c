#include "tests/support/test.h"

#include "base/random.h"
#include "host/formats/cut.h"
#include "host/formats/export.h"
#include "host/formats/export/writer.h"
#include "host/formats/import.h"
#include "host/trace/messages.h"
#include "tests/support/random_trace.h"

#include <glob.h>
#include <sys/resource.h>
#include <unistd.h>

static struct error error;

static void add_message(struct trace_builder *builder, uint32_t from, uint32_t to,
                        struct event send, struct event receive)
{
    send.kind = EVENT_SEND, send.peer = to;
    receive.kind = EVENT_RECEIVE, receive.peer = from;
    receive.serial = send.serial, receive.tag = send.tag, receive.value = send.value;
    builder_event(builder, from, send);
    builder_event(builder, to, receive);
}

static struct trace *random_trace(uint64_t seed)
{
    struct trace_builder builder;
    builder_begin_random(&builder, seed, 400, 8 + seed % 30);
    const uint64_t quarter = (uint64_t)builder.run.duration / 4;
    for (uint32_t i = 0; i < 60; i++) {
        int64_t times[4];
        for (size_t j = 0; j < COUNT_OF(times); j++)
            times[j] = (int64_t)random_below(&seed, j % 2 ? quarter : 3 * quarter);
        add_message(&builder, i % 3, i / 3 % 3,
                    (struct event){.start = times[0],
                                   .end = times[0] + times[1],
                                   .serial = i,
                                   .tag = (int64_t)i - 9,
                                   .value = i * i},
                    (struct event){.start = times[2], .end = times[2] + times[3]});
    }
    return builder_open(&builder);
}

static struct trace *open_path(const char *path)
{
    struct trace *trace = import_open(path, &(struct read_options){0}, &error);
    assert_ok(trace);
    return trace;
}

static struct trace *round_trip(const struct trace *trace, const char *path)
{
    const struct destination destination = {.path = path, .source_path = "nowhere"};
    assert_ok(export_trace(export_find_writer(&destination, &error), trace, &destination, &error));
    return open_path(path);
}

static void assert_same_spans(const struct trace *a, const struct trace *b, uint32_t node,
                              enum track track)
{
    struct span_cursor left = trace_seek(a, node, track, 0), right = trace_seek(b, node, track, 0);
    struct span_name room, other_room;
    struct span span, other;
    while (trace_next_span(&left, &span)) {
        assert_true(trace_next_span(&right, &other));
        assert_int_equal(span.end, other.end);
        assert_string_equal(export_span_name(trace_run(a), track, span.value, &room),
                            export_span_name(trace_run(b), track, other.value, &other_room));
        assert_int_equal(trace_usage(a, node, 0, span.end).busy,
                         trace_usage(b, node, 0, span.end).busy);
    }
    assert_false(trace_next_span(&right, &other));
}

struct facts {
    const struct run *run;
    uint32_t node;
    struct names lines;
};

static void add_fact(struct facts *facts, char *line)
{
    names_add(&facts->lines, line);
    free(line);
}

static bool add_event_fact(void *context, const struct event *event)
{
    struct facts *facts = context;
    const bool lasts = event->kind == EVENT_PHASE || event->kind == EVENT_COLLECTIVE;
    if (event->kind != EVENT_SEND && event->kind != EVENT_RECEIVE)
        add_fact(facts,
                 string_printf("%u %d %s %ld %ld", facts->node, lasts ? EVENT_PHASE : event->kind,
                               names_text(&facts->run->texts, event->name), event->start,
                               lasts                          ? event->end
                               : event->kind == EVENT_COUNTER ? event->value
                                                              : 0));
    return true;
}

/* Busy links are listed as the phases that Paraver gives back for them. */
static void add_link_facts(struct facts *facts, const struct trace *trace)
{
    struct span_cursor cursor = trace_seek(trace, facts->node, TRACK_LINKS, 0);
    struct span_name room;
    for (struct span span; trace_next_span(&cursor, &span);)
        if (span.value > 0 && span.value < SPAN_OVERVIEW)
            add_fact(facts,
                     string_printf("%u %d %s %ld %ld", facts->node, EVENT_PHASE,
                                   export_span_name(facts->run, TRACK_LINKS, span.value, &room),
                                   span.start, span.end));
}

static struct names list_facts(const struct trace *trace, size_t *message_count)
{
    struct facts facts = {trace_run(trace), 0, {.failed = false}};
    for (; facts.node < facts.run->nodes.count; facts.node++) {
        trace_visit_events(trace, facts.node, 0, INT64_MAX, add_event_fact, &facts);
        add_link_facts(&facts, trace);
    }
    struct messages messages;
    assert_ok(messages_pair(&messages, trace, &error));
    *message_count = 0;
    for (size_t i = 0; i < messages.list.count; i++) {
        const struct message *message = &messages.list.items[i];
        const struct call *send = &message->send, *receive = &message->receive;
        if (!message_is_complete(message))
            continue;
        add_fact(&facts, string_printf("%u>%u %ld %ld %ld %ld %ld %ld", message->from, message->to,
                                       send->start, send->end, receive->start, receive->end,
                                       send->bytes, send->tag));
        ++*message_count;
    }
    messages_free(&messages);
    return facts.lines;
}

TEST(a_round_trip_keeps_every_interval_and_message)
{
    static const char *const paths[] = {"r.prv", "z.prv.gz", "r.vpmt", "r.prv"};
    for (uint64_t seed = 0; seed < 36; seed++) {
        struct trace *trace = random_trace(seed);
        struct trace *back = round_trip(trace, paths[seed % COUNT_OF(paths)]);
        for (uint32_t node = 0; node < 3; node++) {
            assert_string_equal(trace_run(back)->nodes.items[node].name,
                                trace_run(trace)->nodes.items[node].name);
            assert_same_spans(trace, back, node, TRACK_PROCESSOR);
        }
        size_t count, count_back;
        struct names facts = list_facts(trace, &count), facts_back = list_facts(back, &count_back);
        assert_int_equal(count, 60);
        assert_int_equal(count_back, 60);
        for (size_t i = 0; i < facts.texts.count; i++)
            if (!names_find(&facts_back, facts.texts.items[i]))
                fail_msg("seed %d lost %s", (int)seed, facts.texts.items[i]);
        names_free(&facts);
        names_free(&facts_back);
        trace_close(back);
        trace_close(trace);
    }
}

TEST(a_cut_measures_as_its_window_does)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct trace *trace = random_trace(seed);
        uint64_t random = seed;
        const uint64_t reach = (uint64_t)trace_run(trace)->duration / 20;
        const int64_t from = (int64_t)random_below(&random, reach);
        const struct cut cut = {from, from + 1 + (int64_t)random_below(&random, 9 * reach),
                                (bool[]){true, false, true}};
        struct trace *part = cut_trace(trace, &cut, NULL, &error);
        assert_ok(part);
        assert_int_equal(trace_run(part)->duration, cut.to - cut.from);
        assert_int_equal(trace_run(part)->nodes.count, 2);
        assert_int_equal(trace_run(part)->wires.count, 1);
        const struct usage was = trace_usage(trace, 2, cut.from, cut.to);
        assert_int_equal(trace_usage(part, 1, 0, INT64_MAX).known, was.known);
        assert_near(trace_usage(part, 1, 0, INT64_MAX).busy, was.busy, 2);
        assert_int_equal(trace_link_usage(part, 1, TRACK_LINKS, 0, INT64_MAX).known,
                         trace_link_usage(trace, 2, TRACK_LINKS, cut.from, cut.to).known);
        trace_close(part);
        trace_close(trace);
    }
}

static void save_sample(void)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 3, 9000);
    builder.run.nodes.items[0].name = "=1+\"x\"\n2";
    builder_add(&builder, 0, TRACK_PROCESSOR,
                (struct span){0, 2000, SPAN_OVERVIEW, .totals = {500}});
    builder_span(&builder, 0, TRACK_PROCESSOR, 3001, 9000, SPAN_RUNNING);
    for (uint32_t node = 0; node < 3; node++)
        builder.run.nodes.items[node].events_to = 9000;
    builder_load(&builder, 1, 1000, 400);
    builder_load(&builder, 2, 1000, 900);
    add_message(&builder, 1, 2, (struct event){.start = 400, .end = 500, .tag = 7, .value = 64},
                (struct event){.start = 1900, .end = 2000});
    add_message(&builder, 1, 2, (struct event){.start = 4400, .end = 5000, .serial = 1, .value = 8},
                (struct event){.start = 4900, .end = 5000});
    builder_save(&builder, "run.vpmt");
}

TEST(each_format_keeps_text_unknown_time_and_overviews)
{
    save_sample();
    run_expecting(0, "vpmt-convert", "run.vpmt", "run.csv");
    const char *text = read_text("run.csv");
    assert_contains(text, "\n\"'=1+\"\"x\"\"?2\",overview,0,2000,,500,,,,,,,\n");
    assert_contains(text, ",unknown,2000,3001,,,,,,,,,\n");
    assert_contains(text, "\n\"n1\",send,400,500,,,64,\"n2\",7,0,0,,\n");

    run_expecting(0, "vpmt-convert", "run.vpmt", "run.JSON");
    text = read_text("run.JSON");
    assert_contains(text, "{\"name\": \"=1+\\\"x\\\"\\n2\"}");
    assert_contains(text, "\"cat\": \"unknown\", \"ts\": 2, \"dur\": 1.001}");
    assert_contains(text, "\"dur\": 2, \"args\": {\"running (ns)\": 500}");
    char *id = strndup(strstr(text, "\"id\": "), 20);
    assert_contains(strstr(text, "\"ph\": \"f\""), id);
    free(id);

    assert_contains(run_expecting(0, "vpmt-convert", "run.vpmt", "run.prv"), "only totals survive");
    assert_contains(read_text("run.prv"), "\n1:0:1:1:1:2000:3001:98\n");
    assert_contains(read_text("run.prv"), "\n3:0:1:2:1:400:500:0:1:3:1:1900:2000:64:7\n");
    assert_contains(read_text("run.row"), "LEVEL THREAD SIZE 3\n=1+\"x\"?2\nn1\nn2\n");
}

TEST(a_cut_invents_no_lost_message)
{
    save_sample();
    assert_contains(run_expecting(0, "vpmt-convert", "run.vpmt", "part.vpmt", "--from", "1us",
                                  "--to", "6us", "--nodes", "n1, n2"),
                    "left out 1 message");
    const char *text = run_expecting(0, "vpmt-report", "part.vpmt", "--json");
    assert_contains(text, "\"efficiency\": 0.65,");
    assert_contains(text, "\"bytes\": 8,");
    assert_null(strstr(text, "was never"));
    run_expecting(0, "vpmt-convert", "run.vpmt", "part.vpmt", "--nodes", "N1");
    assert_null(strstr(run_expecting(0, "vpmt-report", "part.vpmt", "--json"), "was never"));
}

TEST(bad_requests_damage_nothing)
{
    save_sample();
    assert_int_equal(symlink("run.vpmt", "alias.csv"), 0);
    assert_contains(run_expecting(2, "vpmt-convert", "run.vpmt", "./run.vpmt"), "input itself");
    assert_contains(run_expecting(2, "vpmt-convert", "run.vpmt", "alias.csv"), "input itself");
    assert_contains(run_expecting(2, "vpmt-convert", "run.vpmt", "a.txt"), ".prv.gz");
    assert_contains(run_expecting(2, "vpmt-convert", "run.vpmt", "a.csv", "--from=1s"), "ends at");
    assert_contains(run_expecting(1, "vpmt-convert", "run.vpmt", "a.csv", "--nodes=n7"), "no node");
    run_expecting(0, "vpmt-convert", "run.vpmt", "twin.prv.gz");
    assert_contains(run_expecting(1, "vpmt-convert", "twin.prv.gz", "twin.prv"), "the .pcf");
    assert_int_not_equal(access("a.csv", F_OK), 0);
}

TEST(a_full_disk_leaves_the_old_files)
{
    static const char *const paths[] = {"f.prv",  "g.prv.gz", "f.json", "f.csv",
                                        "f.vpmt", "f.pcf",    "g.row"};
    struct trace_builder builder;
    builder_begin_random(&builder, 0, 4000, 20);
    builder_save(&builder, "big.vpmt");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        write_text(paths[i], "old");
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){60000, old.rlim_max}), 0);
    for (size_t i = 0; i < 5; i++)
        assert_contains(run_expecting(1, "vpmt-convert", "big.vpmt", paths[i]), "cannot write");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_string_equal(read_text(paths[i]), "old");
    glob_t temporaries;
    assert_int_equal(glob(".*.part", 0, NULL, &temporaries), GLOB_NOMATCH);
}

TEST(each_format_keeps_high_links_and_buses)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a\nnode b\nlink a.31 b.4\nbus x a.9 b.0", 9000);
    builder.run.nodes.items[0].peak_period = 200;
    builder_add(&builder, 0, TRACK_PROCESSOR, (struct span){0, 9000, SPAN_OVERVIEW, {500}, 0.45});
    builder_span(&builder, 0, TRACK_LINKS + 7, 0, 3000, 0x80);
    builder_span(&builder, 0, TRACK_BUSES + 2, 1000, 2000, 0x20);
    builder_save(&builder, "wide.vpmt");
    run_expecting(0, "vpmt-convert", "wide.vpmt", "wide.csv");
    assert_contains(read_text("wide.csv"), ",peak,0,9000,,90,200,,,,,,\n");
    assert_contains(read_text("wide.csv"), ",link28_state,0,3000,\"in 31\",");
    assert_contains(read_text("wide.csv"), ",bus8_state,1000,2000,\"holds bus 9\",");
    run_expecting(0, "vpmt-convert", "wide.vpmt", "wide.json");
    assert_contains(read_text("wide.json"), "\"links 28-31\"");
    assert_contains(read_text("wide.json"), "\"cat\": \"bus\", \"ts\": 1, \"dur\": 1");
    assert_contains(read_text("wide.json"), "\"peak load\": 0.45");
    run_expecting(0, "vpmt-convert", "wide.vpmt", "wide.prv");
    run_expecting(0, "vpmt-convert", "wide.prv", "back.csv");
    assert_contains(read_text("back.csv"), ",phase,0,3000,\"in 31\",");
    assert_contains(read_text("back.csv"), ",phase,1000,2000,\"holds bus 9\",");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_trip_keeps_every_interval_and_message),
        cmocka_unit_test(a_cut_measures_as_its_window_does),
        cmocka_unit_test(each_format_keeps_text_unknown_time_and_overviews),
        cmocka_unit_test(a_cut_invents_no_lost_message),
        cmocka_unit_test(bad_requests_damage_nothing),
        cmocka_unit_test(a_full_disk_leaves_the_old_files),
        cmocka_unit_test(each_format_keeps_high_links_and_buses),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
