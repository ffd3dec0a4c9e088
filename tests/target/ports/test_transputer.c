#include "tests/support/test.h"

#include "host/collect/sources/dump/samples.h"
#include "tests/support/collected.h"
#include "tests/support/transputer.h"

#include <stdio.h>
#include <vpmt/region_v1.h>

/* For its constants. */
#define main unused_main
#include "target/ports/transputer/vpmtmon.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

struct seen {
    int64_t time, from; /* it stands for the time since half way from the one before */
    uint32_t state;
};

/* Busy for three tenths of each cycle, then on a link that moves round, then quiet. */
struct load {
    uint64_t cycle, quiet_from, quiet_to;
    ARRAY(struct seen) samples;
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
    const int64_t due = (int64_t)ticks - 1;
    const size_t count = load->samples.count;
    const int64_t step = due - (count ? load->samples.items[count - 1].time / 1000 : 0);
    assert_true(
        array_push(&load->samples, (struct seen){due * 1000, (due - step / 2) * 1000, state}));
    return state;
}

static struct trace *run_node(struct transputer node)
{
    struct error error;
    struct raw_regions raw;
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    raw_regions_init(&raw, &warnings);
    transputer_run(&node, &raw);
    struct maps maps = {0};
    samples_name_all(&raw, &maps);
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    assert_string_equal(buffer_text(&said), "");
    return trace;
}

static struct trace *run_load(struct transputer node, struct load *load)
{
    node.state_at = load_at;
    node.context = load;
    return run_node(node);
}

static double efficiency_of(const struct trace *trace)
{
    return usage_efficiency(trace_usage(trace, 0, 0, trace_run(trace)->duration));
}

/* Gives the share of the samples that both logs still hold. Frees the trace and the load. */
static double check_against_samples(struct trace *trace, struct load *load)
{
    const struct run *run = trace_run(trace);
    const struct seen *samples = load->samples.items;
    int64_t busy = 0, on_link = 0;
    size_t count = 0, kept = 0;
    for (; count < load->samples.count && samples[count].from < run->duration; count++) {
        const struct seen *at = &samples[count];
        const int64_t to = count + 1 < load->samples.count ? at[1].from : run->duration;
        const uint32_t running = span_at(trace, 0, TRACK_PROCESSOR, at->from).value;
        const uint32_t links = span_at(trace, 0, TRACK_LINKS, at->from).value;
        if (running < SPAN_OVERVIEW)
            assert_int_equal(running, at->state / TRANSPUTER_RUNNING);
        if (links < SPAN_OVERVIEW)
            assert_int_equal(links, at->state % TRANSPUTER_RUNNING);
        kept += running < SPAN_OVERVIEW && links < SPAN_OVERVIEW;
        busy += running != SPAN_UNKNOWN && at->state & TRANSPUTER_RUNNING ? to - at->from : 0;
        on_link += links != SPAN_UNKNOWN && at->state & 4 ? to - at->from : 0;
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
    assert_near(run->duration, 2001e6, 320e3);
    assert_near(efficiency_of(trace), 0.3, 0.005);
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

/* A state that lasts for the first `busy` ticks of each cycle. */
struct beat {
    uint64_t cycle, busy;
    uint32_t state, otherwise;
};

static uint32_t beat_at(void *context, uint64_t ticks)
{
    const struct beat *beat = context;
    return ticks % beat->cycle < beat->busy ? beat->state : beat->otherwise;
}

static struct trace *run_beat(struct beat beat)
{
    return run_node((struct transputer){.size = 102400,
                                        .period = 1200,
                                        .halt_after_ms = 60000,
                                        .state_at = beat_at,
                                        .context = &beat});
}

TEST(work_at_high_priority_is_work)
{
    for (uint64_t cycle = 100; cycle <= 1000000; cycle *= 10) {
        struct trace *trace =
            run_beat((struct beat){cycle, cycle * 8 / 10, TRANSPUTER_HIGH_WORK, 0});
        /* What ends within a few ticks of a sample cannot be told from the monitor's own delay. */
        assert_near(efficiency_of(trace), 0.8, cycle == 100 ? 0.03 : 0.01);
        trace_close(trace);
    }
}

TEST(a_node_between_two_processes_is_busy_unless_it_was_idle)
{
    struct trace *trace = run_beat((struct beat){10, 2, TRANSPUTER_READY, TRANSPUTER_RUNNING});
    assert_near(efficiency_of(trace), 1, 0.001);
    trace_close(trace);
    trace = run_beat((struct beat){10, 2, TRANSPUTER_READY, 0});
    assert_int_equal(trace_usage(trace, 0, 0, 60000000000).busy, 0);
    trace_close(trace);
}

TEST(a_run_of_nothing_but_sleep_lasts_until_its_last_timer)
{
    struct trace *trace = run_beat((struct beat){100000000, 2000000, TRANSPUTER_LOW_TIMER, 0});
    assert_near(trace_run(trace)->duration, 2e9, 1e6);
    trace_close(trace);
}

TEST(no_program_keeps_in_step_with_the_samples)
{
    static const uint64_t cycles[] = {300, 400, 512, 600, 1024, 1200, 1201, 2400, 3600};
    for (size_t i = 0; i < COUNT_OF(cycles); i++) {
        struct trace *trace =
            run_beat((struct beat){cycles[i], cycles[i] / 4, TRANSPUTER_RUNNING, 0});
        assert_near(efficiency_of(trace), 0.25, 0.01);
        trace_close(trace);
    }
}

/* Ten minutes of work: the first quarter at one address, and the rest at another. */
static uint32_t two_places_at(void *context, uint64_t ticks)
{
    (void)context;
    return TRANSPUTER_RUNNING | TRANSPUTER_AT(ticks < 150000000 ? 0x10 : 0x20);
}

TEST(the_profile_stays_even_over_a_long_run)
{
    struct trace *trace = run_node((struct transputer){
        .size = 102400, .period = 1200, .halt_after_ms = 600000, .state_at = two_places_at});
    const struct run *run = trace_run(trace);
    int64_t early = 0, all = 0;
    for (size_t i = 0; i < run->profile.entries.count; i++) {
        const struct profile_entry *entry = &run->profile.entries.items[i];
        const char *name =
            entry->stack ? stack_top(&run->lists.stacks, entry->stack)->function : "";
        early += strcmp(name, "0x80002010") == 0 ? entry->time : 0;
        all += entry->time;
    }
    assert_near(all, 600e9, 2e6);
    assert_near((double)early / (double)all, 0.25, 0.03);
    trace_close(trace);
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
#define SAMPLER_FIELD(name) ((VPMT_SAMPLER_AT + offsetof(struct vpmt_sampler, name)) / 4)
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
        BOTH(SAMPLER, SAMPLER_FIELD(sampler)),
        BOTH(WATCHDOG, SAMPLER_FIELD(watchdog)),
        BOTH(SHIFT, SAMPLER_FIELD(shift)),
        BOTH(CLOCK_SETTINGS, SAMPLER_FIELD(clock_settings)),
        BOTH(LONGEST_PERIOD, SAMPLER_FIELD(longest_period)),
        BOTH(PLACE_SLOTS, SAMPLER_FIELD(place_slots)),
        BOTH(PLACES, SAMPLER_FIELD(places)),
        BOTH(WAKES, SAMPLER_FIELD(wakes)),
        BOTH(TABLES, VPMT_SAMPLER_TABLES / 4),
        BOTH(SPARE_BYTES, VPMT_SAMPLER_SPARE_BYTES),
        BOTH(HAS_SAMPLER, VPMT_HAS_SAMPLER),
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
    assert_true(HEADER_BYTES + 2 * checkpoints <= VPMT_SAMPLER_AT);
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
        cmocka_unit_test(work_at_high_priority_is_work),
        cmocka_unit_test(a_node_between_two_processes_is_busy_unless_it_was_idle),
        cmocka_unit_test(a_run_of_nothing_but_sleep_lasts_until_its_last_timer),
        cmocka_unit_test(no_program_keeps_in_step_with_the_samples),
        cmocka_unit_test(the_profile_stays_even_over_a_long_run),
        cmocka_unit_test(both_monitors_agree_with_the_region_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
