#include "tests/support/test.h"

#include "tests/support/collected.h"
#include "tests/support/transputer.h"

#include <stdio.h>
#include <vpmt/region_v1.h>

/* For its constants. */
#define main unused_main
#include "target/ports/transputer/vpmtmon.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

/* Busy for three tenths of each cycle, then on a link that moves round, then quiet. */
struct load {
    uint64_t cycle, quiet_from, quiet_to;
    ARRAY(struct seen {
        int64_t time;
        uint32_t state;
    })
    samples;
};

static uint32_t load_at(void *context, uint64_t ticks)
{
    struct load *load = context;
    const uint64_t held =
        ticks > load->quiet_from && ticks < load->quiet_to ? load->quiet_from : ticks;
    const uint64_t tenth = held % load->cycle * 10 / load->cycle;
    const uint32_t state = tenth < 3   ? TRANSPUTER_RUNNING
                           : tenth < 8 ? 1U << held / load->cycle % 8
                                       : 0;
    assert_true(array_push(&load->samples, (struct seen){(int64_t)ticks * 1000, state}));
    return state;
}

static struct trace *run_load(struct transputer node, struct load *load)
{
    struct error error;
    struct raw_regions raw;
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    node.state_at = load_at;
    node.context = load;
    raw_regions_init(&raw, &warnings);
    transputer_run(&node, &raw);
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    assert_string_equal(buffer_text(&said), "");
    return trace;
}

/* Gives the share of the samples that both logs still hold. Frees the trace and the load. */
static double check_against_samples(struct trace *trace, struct load *load)
{
    const struct run *run = trace_run(trace);
    const struct seen *samples = load->samples.items;
    int64_t busy = 0, on_link = 0;
    size_t count = 0, kept = 0;
    for (; count + 1 < load->samples.count && samples[count].time < run->duration; count++) {
        const struct seen *at = &samples[count];
        const uint32_t running = span_at(trace, 0, TRACK_PROCESSOR, at->time).value;
        const uint32_t links = span_at(trace, 0, TRACK_LINKS, at->time).value;
        if (running < SPAN_OVERVIEW)
            assert_int_equal(running, at->state / TRANSPUTER_RUNNING);
        if (links < SPAN_OVERVIEW)
            assert_int_equal(links, at->state % TRANSPUTER_RUNNING);
        kept += running < SPAN_OVERVIEW && links < SPAN_OVERVIEW;
        busy +=
            running != SPAN_UNKNOWN && at->state & TRANSPUTER_RUNNING ? at[1].time - at->time : 0;
        on_link += links != SPAN_UNKNOWN && at->state & 4 ? at[1].time - at->time : 0;
    }
    assert_true(count > load->samples.count * 9 / 10);
    assert_near(trace_usage(trace, 0, 0, run->duration).busy, busy, 100);
    assert_near(trace_link_usage(trace, 0, TRACK_LINKS, 0, run->duration).busy[2], on_link, 100);
    trace_close(trace);
    free(load->samples.items);
    return (double)kept / (double)count;
}

TEST(a_known_load_is_measured)
{
    struct load load = {.cycle = 10000};
    struct trace *trace =
        run_load((struct transputer){.size = 102400, .period = 250, .halt_after_ms = 2001}, &load);
    const struct run *run = trace_run(trace);
    assert_near(run->duration, 2001e6, 251e3);
    assert_near(usage_efficiency(trace_usage(trace, 0, 0, run->duration)), 0.3, 0.005);
    assert_int_equal(run->nodes.items[0].sample_period, 250000);
    assert_true(check_against_samples(trace, &load) == 1);
}

TEST(full_rings_keep_the_end_and_the_totals)
{
    for (uint32_t size = VPMT_MIN_RESERVE; size <= 16384; size *= 2) {
        struct load load = {.cycle = 3000};
        struct trace *trace = run_load(
            (struct transputer){.size = size, .period = 250, .halt_after_ms = 9001}, &load);
        assert_int_equal(span_at(trace, 0, TRACK_PROCESSOR, 1000000).value, SPAN_OVERVIEW);
        assert_int_equal(trace_usage(trace, 0, 0, 9000000000).known, 9000000000);
        assert_true(check_against_samples(trace, &load) > 0.005);
    }
}

TEST(stop_mode_keeps_the_start)
{
    struct load load = {.cycle = 3000};
    struct trace *trace = run_load(
        (struct transputer){.size = 4096, .stop_mode = 1, .period = 250, .halt_after_ms = 3001},
        &load);
    assert_int_equal(span_at(trace, 0, TRACK_PROCESSOR, 500000).value, 1);
    assert_int_equal(span_at(trace, 0, TRACK_PROCESSOR, 2000000000).value, SPAN_UNKNOWN);
    assert_true(check_against_samples(trace, &load) > 0.1);
}

TEST(wraps_and_hours_of_quiet_lose_no_time)
{
    const uint64_t hour = 3600000000;
    for (uint32_t i = 0; i < 4; i++) {
        struct load load = {
            .cycle = 10000000, .quiet_from = 21000000 + i % 2 * 4000000, .quiet_to = 3 * hour};
        struct trace *trace = run_load((struct transputer){.size = i < 2 ? 102400 : 2048,
                                                           .period = 500000,
                                                           .halt_after_ms = 4 * 3600000 + 2000,
                                                           .first_clock = 0xFFFF0000},
                                       &load);
        const double kept = check_against_samples(trace, &load);
        assert_true(i < 2 ? kept == 1 : kept < 1);
    }
}

static unsigned long occam_constant(const char *source, const char *c_name)
{
    char start[64];
    snprintf(start, sizeof start, "VAL %s IS ", c_name);
    for (char *at = strchr(start, '_'); at; at = strchr(at, '_'))
        *at = '.';
    const char *found = strstr(source, start);
    assert_non_null(found);
    const char *value = found + strlen(start);
    return *value == '#' ? strtoul(value + 1, NULL, 16) : strtoul(value, NULL, 10);
}

#define FIELD(name) (offsetof(struct vpmt_v1_region, name) / 4)
#define CONFIG_FIELD(name) (FIELD(config) + offsetof(struct vpmt_config, name) / 4)
#define LOG_FIELD(name) (offsetof(struct vpmt_v1_log, name) / 4)
#define BOTH(name, expected)                                                                       \
    {                                                                                              \
#name, name, expected                                                                      \
    }
#define ONLY_C(name, expected)                                                                     \
    {                                                                                              \
        NULL, name, expected                                                                       \
    }

TEST(both_monitors_agree_with_the_region_header)
{
    const size_t checkpoints = VPMT_V1_CHECKPOINT_BYTES(1) + VPMT_V1_CHECKPOINT_BYTES(8);
    const struct {
        const char *in_occam;
        size_t in_c, expected;
    } constants[] = {
        BOTH(MAGIC, VPMT_MAGIC),
        BOTH(HEADER_BYTES, sizeof(struct vpmt_v1_region)),
        BOTH(CHECK, FIELD(check)),
        BOTH(NOW, FIELD(now)),
        BOTH(STATUS, FIELD(status)),
        BOTH(FROZEN, FIELD(frozen)),
        BOTH(WAIT_COUNT, FIELD(wait_count)),
        BOTH(WAITING_SINCE, FIELD(waiting_since)),
        BOTH(FIRST_WAIT, FIELD(waits[0].what)),
        BOTH(RUNNING, VPMT_HEAD_RUNNING),
        BOTH(FOR_ANY, VPMT_WAIT_ANY),
        BOTH(FOR_TIMER, VPMT_WAIT_TIMER),
        BOTH(FOR_OTHER, VPMT_WAIT_RECEIVE | VPMT_WAIT_MERGED),
        BOTH(PROCESSOR_LOG, FIELD(logs[VPMT_PROCESSOR_LOG])),
        BOTH(LINK_LOG, FIELD(logs[VPMT_LINK_LOG(0)])),
        BOTH(OPENED, FIELD(opened)),
        BOTH(STARTED, FIELD(started)),
        BOTH(FROZEN_AT, FIELD(frozen_at)),
        {"CONFIG_WORDS", SIZE, FIELD(config)},
        BOTH(HEAD, LOG_FIELD(head)),
        BOTH(STATE, LOG_FIELD(state)),
        BOTH(START, LOG_FIELD(start)),
        BOTH(END, LOG_FIELD(end)),
        BOTH(FULL, LOG_FIELD(full)),
        BOTH(CURSOR, LOG_FIELD(cursor)),
        BOTH(CURSORS, LOG_FIELD(cursors)),
        BOTH(OVERVIEW, LOG_FIELD(overview)),
        BOTH(SLOTS, LOG_FIELD(slots)),
        BOTH(SLOT, LOG_FIELD(slot)),
        BOTH(STRIDE, LOG_FIELD(stride)),
        BOTH(BLOCKS, LOG_FIELD(blocks)),
        BOTH(SINCE, LOG_FIELD(since)),
        BOTH(MARKER, LOG_FIELD(marker)),
        BOTH(BLOCK, VPMT_V1_BLOCK_BYTES),
        BOTH(PROCESSOR_CHECKPOINT, VPMT_V1_CHECKPOINT_BYTES(1)),
        BOTH(LINK_CHECKPOINT, VPMT_V1_CHECKPOINT_BYTES(8)),
        BOTH(RINGS, (HEADER_BYTES + 2 * checkpoints + BLOCK - 1) / BLOCK * BLOCK),
        BOTH(CLOCK_MASK, VPMT_LINK_CLOCK_MASK),
        BOTH(PAIRED_TRANSFERS, VPMT_PAIRED_TRANSFERS),
        ONLY_C(VERSION, FIELD(version)),
        ONLY_C(HEADER_SIZE, FIELD(header_bytes)),
        ONLY_C(ID, CONFIG_FIELD(id)),
        ONLY_C(BUILD, CONFIG_FIELD(build)),
        ONLY_C(CLOCK_HZ, CONFIG_FIELD(clock_hz)),
        ONLY_C(OPTIONS, CONFIG_FIELD(options)),
        ONLY_C(SAMPLE_PERIOD, CONFIG_FIELD(sample_period)),
        ONLY_C(SKEW, CONFIG_FIELD(skew)),
        ONLY_C(POINT_STATE, offsetof(struct vpmt_v1_checkpoint, state) / 4),
        ONLY_C(POINT_TIME, offsetof(struct vpmt_v1_checkpoint, time) / 4),
        ONLY_C(POINT_LANES, sizeof(struct vpmt_v1_checkpoint) / 4),
        ONLY_C(STEP_BACK, VPMT_STEP_BACK),
        ONLY_C(STOP_MODE, VPMT_MODE_STOP),
    };
    const char *occam = read_text(source_path("target/ports/transputer/vpmtmon.occ"));
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        assert_int_equal(constants[i].in_c, constants[i].expected);
        if (constants[i].in_occam)
            assert_int_equal(occam_constant(occam, constants[i].in_occam), constants[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_load_is_measured),
        cmocka_unit_test(full_rings_keep_the_end_and_the_totals),
        cmocka_unit_test(stop_mode_keeps_the_start),
        cmocka_unit_test(wraps_and_hours_of_quiet_lose_no_time),
        cmocka_unit_test(both_monitors_agree_with_the_region_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
