/* The simulator's timers and crystals. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "sim/crystal.h"
#include "sim/engine.h"

struct probe {
    struct timer timer;
    int64_t due; /* -1 if it is not set */
    int order;
};

static struct probe probes[64], *fired;

static void note(struct timer *timer)
{
    fired = (struct probe *)timer;
}

static struct probe *first_due(void)
{
    struct probe *first = NULL;
    for (struct probe *probe = probes; probe < probes + COUNT_OF(probes); probe++)
        if (probe->due >= 0 && (!first || probe->due < first->due ||
                                (probe->due == first->due && probe->order < first->order)))
            first = probe;
    return first;
}

TEST(timers_fire_by_time_and_then_by_order_of_setting)
{
    struct engine engine = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        assert_true(engine_add(&engine, &probes[i].timer, note));
        probes[i].due = -1;
    }
    for (int step = 0; step < 20000; step++) {
        struct probe *probe = &probes[random_below(&seed, COUNT_OF(probes))];
        const uint64_t action = random_below(&seed, 4);
        if (action == 0) {
            engine_cancel(&engine, &probe->timer);
            probe->due = -1;
        } else if (action == 1 && (probe = first_due())) {
            assert_false(engine_step(&engine, probe->due - 1));
            assert_true(engine_step(&engine, probe->due));
            assert_ptr_equal(fired, probe);
            assert_int_equal(engine.now, probe->due);
            probe->due = -1;
        } else if (probe) {
            probe->due = engine.now + (int64_t)random_below(&seed, 20);
            probe->order = step;
            engine_set(&engine, &probe->timer, probe->due - engine.now);
        }
    }
    engine_free(&engine);
}

TEST(a_clock_is_exact_after_a_thousand_days)
{
    const struct net_settings settings = {.clock_hz = 25000000, .drift_ppm = -100};
    const struct crystal crystal = crystal_make(&settings, 0);
    const int64_t ns = NS_PER_S * 86400 * 1000;
    assert_int_equal(crystal_ticks(&crystal, ns), UINT64_C(24997500) * 86400 * 1000);
    assert_int_equal(crystal_ticks(&crystal, ns - 1), UINT64_C(24997500) * 86400 * 1000 - 1);
    assert_int_equal(crystal_us(&crystal, ns), UINT64_C(999900) * 86400 * 1000);
    assert_int_equal(crystal_when(&crystal, crystal_us(&crystal, ns)), ns);
}

TEST(a_clock_with_whole_nanoseconds_ticks_as_long_division_says)
{
    static const int64_t rates[] = {1, 15625, 1000000, 25000000, 1000000000};
    uint64_t seed = 1;
    for (size_t i = 0; i < 1000 * COUNT_OF(rates); i++) {
        const struct net_settings settings = {.clock_hz = rates[i % COUNT_OF(rates)]};
        const struct crystal crystal = crystal_make(&settings, 0);
        const uint64_t tick = (uint64_t)(NS_PER_S / settings.clock_hz);
        const uint64_t ticks = 1 + random_below(&seed, ENGINE_END_OF_TIME / tick >> i % 30);
        assert_int_equal(crystal_ticks(&crystal, (int64_t)(ticks * tick)), ticks);
        assert_int_equal(crystal_ticks(&crystal, (int64_t)(ticks * tick - 1)), ticks - 1);
    }
}

TEST(offsets_may_be_negative_or_huge)
{
    struct net_settings settings = {.clock_hz = 1000000, .offset_ns = -1500};
    struct crystal crystal = crystal_make(&settings, -100);
    assert_int_equal(crystal_ticks(&crystal, 0), UINT32_MAX - 1);
    assert_int_equal(crystal_ticks(&crystal, 1500), UINT64_C(1) << 32);
    settings.offset_ns = INT64_MAX;
    crystal = crystal_make(&settings, -100);
    assert_int_equal(crystal_ticks(&crystal, 0), (uint32_t)(INT64_MAX / 1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_by_time_and_then_by_order_of_setting),
        cmocka_unit_test(a_clock_is_exact_after_a_thousand_days),
        cmocka_unit_test(a_clock_with_whole_nanoseconds_ticks_as_long_division_says),
        cmocka_unit_test(offsets_may_be_negative_or_huge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
