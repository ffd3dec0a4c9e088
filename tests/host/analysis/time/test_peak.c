#include "tests/support/test.h"

#include "base/random.h"
#include "host/analysis/time/peak.h"
#include "host/formats/cut.h"
#include "tests/support/trace_builder.h"

enum { PERIOD = 100, DETAIL = 3000, END = 5000 };

/* Three stretches of overview, with a burst in the second. The rest is left to the caller. */
static void begin(struct trace_builder *builder)
{
    static const double peaks[] = {0.03, 0.45, 0.02};
    builder_begin_unwired(builder, 1, END);
    builder->run.nodes.items[0].peak_period = PERIOD;
    for (int64_t i = 0; i < 3; i++)
        builder_add(
            builder, 0, TRACK_PROCESSOR,
            (struct span){i * 1000, i * 1000 + 1000, SPAN_OVERVIEW, {i == 1 ? 60 : 20}, peaks[i]});
}

static struct peak peak_in(const struct trace *trace, int64_t from, int64_t to)
{
    struct peak peak;
    assert_true(peak_find(&peak, trace, 0, from, to));
    assert_int_equal(peak.period, PERIOD);
    return peak;
}

TEST(a_window_claims_only_the_peaks_that_lie_in_it)
{
    struct trace_builder builder;
    begin(&builder);
    builder_span(&builder, 0, TRACK_PROCESSOR, DETAIL, END, SPAN_IDLE);
    struct trace *trace = builder_open(&builder);
    struct peak peak = peak_in(trace, 0, END);
    assert_true(peak.load == 0.45 && peak.most == 0.45 && peak.from == 1000 && peak.to == 2000);
    peak = peak_in(trace, 0, 1000);
    assert_true(peak.load == 0.03 && peak.most == 0.03);
    peak = peak_in(trace, 1500, END);
    assert_true(peak.load == 0.02 && peak.most == 0.45);
    peak = peak_in(trace, 1200, 1800);
    assert_true(isnan(peak.load) && peak.most == 0.45);
    assert_false(peak_find(&peak, trace, 0, DETAIL, END));

    struct error error;
    struct trace *part = cut_trace(trace, &(struct cut){500, 2500, NULL}, NULL, &error);
    assert_ok(part);
    peak = peak_in(part, 0, 2000);
    assert_true(peak.load == 0.45 && peak.from == 500 && peak.to == 1500);
    trace_close(part);
    trace_close(trace);
}

TEST(the_detail_counts_too)
{
    for (uint64_t round = 0, seed = 1; round < 30; round++) {
        struct trace_builder builder;
        begin(&builder);
        bool runs[END] = {0};
        for (int64_t time = DETAIL, end, value = 0; time < END; time = end, value ^= 1) {
            end = time + 1 + (int64_t)random_below(&seed, 40);
            builder_span(&builder, 0, TRACK_PROCESSOR, time, end, (uint32_t)value);
            for (; time < MIN(end, END); time++)
                runs[time] = value;
        }
        int most = 0;
        for (int time = DETAIL, sum = 0; time < END; time++) {
            sum += runs[time] - runs[time - PERIOD];
            most = MAX(most, sum);
        }
        struct trace *trace = builder_open(&builder);
        const struct peak peak = peak_in(trace, 0, END);
        assert_near(peak.load, (double)most / PERIOD, 1e-12);
        assert_int_equal(trace_usage(trace, 0, peak.to - PERIOD, peak.from).busy, most);
        trace_close(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_claims_only_the_peaks_that_lie_in_it),
        cmocka_unit_test(the_detail_counts_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
