/* Simulated transputers: scheduling, timers, links, booting and observing. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/cmd/sim/postmortems.h"
#include "tests/support/booted.h"
#include "tests/support/description.h"
#include "tests/support/simulation.h"
#include "tests/support/transputer.h"

#include <vpmt/transputer.h>

/* Starts the code at that label with a workspace so many words up. */
#define START(label, words) "ldc " label " - s" label "; ldlp " #words "; startp; s" label ":\n"
#define START_HIGH(label, words)                                                                   \
    "ldc " label " - s" label "; ldpi; s" label ": stl " #words " - 1; ldlp " #words "; runp\n"
#define TELL "; ldc OUT0; rev; outword;"
#define PAIR_NET "node a memory=64K\nnode b memory=64K\nlink host a.0\nlink a.1 b.2 "

static struct machine *alone(const char *program)
{
    struct machine *machine = machine_of("node t memory=64K", (struct machine_options){0});
    boot_program(machine, program);
    return machine;
}

/* The root passes on what boots b, and then runs its own program. */
static struct machine *pair(const char *description, struct machine_options options, const char *a,
                            const char *b)
{
    struct machine *machine = machine_of(description, options);
    struct buffer second = {0};
    add_bootable(&second, b);
    char *first = string_printf("ldc 0x80004000; ldc IN0; ldc %zu; in\n"
                                "ldc 0x80004000; ldc OUT1; ldc %zu; out\n%s",
                                second.size, second.size, a);
    boot_program(machine, first);
    assert_int_equal(machine_write(machine, second.data, second.size, MACHINE_NO_TIMEOUT),
                     second.size);
    free(first);
    buffer_free(&second);
    return machine;
}

static struct sim_outcome ended(struct machine *machine)
{
    struct sim_outcome outcome;
    struct error error;
    uint8_t byte;
    assert_int_equal(machine_read(machine, &byte, 1, MACHINE_NO_TIMEOUT), 0);
    assert_ok(machine_conclude(machine, false, &outcome, &error));
    return outcome;
}

static enum sim_status final_status(struct machine *machine)
{
    const struct sim_outcome outcome = ended(machine);
    return overall_status(&outcome, machine_network(machine));
}

static uint32_t peek(struct machine *machine, uint32_t address)
{
    machine_write(machine, &(uint8_t){VPMT_T_PEEK}, 1, MACHINE_NO_TIMEOUT);
    machine_write(machine, &address, sizeof address, MACHINE_NO_TIMEOUT);
    return word_from(machine);
}

TEST(joins_a_par_that_talks_over_a_channel)
{
    struct machine *machine = alone("mint; stl 4; ldc 2; stl 1; ldc on - h; ldpi; h: stl 0\n" START(
        "sender", -40) "ajw -20; ldlp 25; ldlp 24; ldc 4; in; ldlp 20; endp\n"
                       "sender: ldlp 44; ldc 1234; outword; ldlp 40; endp\n"
                       "on: ldl 5" TELL "stopp");
    assert_int_equal(word_from(machine), 1234);
    assert_int_equal(final_status(machine), SIM_FINISHED);
}

TEST(tells_an_output_that_was_taken_over_from_one_that_was_ignored)
{
#define OFFER_TO_ALT                                                                               \
    "mint; stl 4\n" START_HIGH("high", 20) "ldlp 4; ldc 1; outword\n"                              \
                                           "high: alt; ldlp 4 - 20; ldc 1; enbc; altwt\n"
    assert_int_equal(final_status(alone(OFFER_TO_ALT "ldlp -20; gajw; stopp")), SIM_FINISHED);
    assert_int_equal(final_status(alone(OFFER_TO_ALT "stopp")), SIM_WAITING);
}

TEST(shares_the_processor_in_turns_of_one_to_two_slices)
{
    struct machine *machine = alone(START("other", 20) "spin: j spin\n"
                                                       "other: ldtimer" TELL "stopp");
    assert_in_range(word_from(machine) * 64, 1024 - 64, 2048);
}

TEST(interrupts_a_low_process_and_gives_it_back_its_registers)
{
    struct machine *machine =
        alone(START_HIGH("high", 20) "ldc 900; stl 9\n"
                                     "wait: ldl 9; cj done; j wait\n"
                                     "done: ldl 9" TELL "stopp\n"
                                     "high: ldtimer; stl 1; ldl 1; adc 500; tin\n"
                                     "ldtimer; ldl 1; diff; stl 1; mint; ldnl 11; stl 2\n"
                                     "ldlp 1; ldc OUT0; ldc 8; out; ldc 0; stl 9 - 20; stopp");
    assert_in_range(word_from(machine), 501, 503);
    assert_int_equal(word_from(machine), 0x80000801);
    assert_int_equal(word_from(machine), 0);
    machine =
        alone(START_HIGH("high", 20) "ldc 7; ldc 5; ldc 3; mul; mul; ldc 2; ldc 11; mul; mul" TELL
                                     "stopp\n"
                                     "high: ldtimer; adc 3; tin; ldc 1; ldc 2; ldc 3; j high");
    assert_int_equal(word_from(machine), 7 * 5 * 3 * 2 * 11);
}

TEST(wakes_sleepers_in_order_of_time)
{
    struct machine *machine =
        alone(START("early", 20) START("middle", 40) "ldc 300; tin; ldtimer" TELL "stopp\n"
                                                     "early: ldc 100; tin; ldtimer" TELL "stopp\n"
                                                     "middle: ldc 200; tin; ldtimer" TELL "stopp");
    assert_int_equal(word_from(machine), 101);
    assert_int_equal(word_from(machine), 201);
    assert_int_equal(word_from(machine), 301);
}

TEST(chooses_among_a_link_a_channel_and_a_timeout)
{
    struct machine *machine = alone("mint; stl 4\n" START(
        "sender", 20) "again: ldtimer; adc 100; stl 5; talt\n"
                      "ldc IN0; ldc 1; enbc; ldlp 4; ldc 1; enbc; ldl 5; ldc 1; enbt; taltwt\n"
                      "ldc IN0; ldc 1; ldc link - e; disc; ldlp 4; ldc 1; ldc local - e; disc\n"
                      "ldl 5; ldc 1; ldc late - e; dist; altend\n"
                      "e: link: ldlp 6; ldc IN0; ldc 4; in; j tell\n"
                      "local: ldlp 6; ldlp 4; ldc 4; in; j tell\n"
                      "late: ldtimer; stl 6; tell: ldl 6" TELL "j again\n"
                      "sender: ldc 50; tin; ldlp 4 - 20; ldc 7; outword; stopp");
    assert_int_equal(word_from(machine), 7);
    assert_int_equal(word_from(machine), 51 + 101);
    machine_wait(machine, NS_PER_MS);
    machine_write(machine, &(uint32_t){9}, 4, MACHINE_NO_TIMEOUT);
    assert_int_equal(word_from(machine), 9);
}

TEST(moves_bytes_at_the_wires_speed)
{
    static const char *const wires[] = {PAIR_NET "speed=5M", PAIR_NET, PAIR_NET "speed=20M"};
    for (unsigned i = 0; i < COUNT_OF(wires); i++) {
        struct machine *machine = pair(
            wires[i], (struct machine_options){0},
            "ldtimer; stl 1; ldc 0x80004000; ldc OUT1; ldc 40000; out\n"
            "ldtimer; ldl 1; diff" TELL "stopp",
            "ldc 0x80004000; ldc IN2; ldc 3; in; ldc 0x80004000; ldc IN2; ldc 39997; in; stopp");
        assert_near(word_from(machine) * 64, 40000 * 11.5 / (5 << i), 128);
        assert_int_equal(final_status(machine), SIM_FINISHED);
    }
}

TEST(lets_a_process_abandon_an_output)
{
    struct machine *machine =
        pair(PAIR_NET, (struct machine_options){0},
             START("stuck", 20) "ldtimer; adc 5; tin; ldc OUT1; resetch\n"
                                "ldc OUT1; ldc 2; outword; ldlp 1; ldc IN1; ldc 4; in; ldl 1" TELL
                                "stopp; stuck: ldc OUT1; ldc 1; outword",
             "ldc 50; tin; ldlp 1; ldc IN2; ldc 4; in\n"
             "ldc OUT2; ldl 1; outword; stopp");
    assert_int_equal(word_from(machine), 2);
}

TEST(keeps_memory_and_registers_through_analyse)
{
    struct machine *machine =
        alone("ldc 4321; stl 1\n" START("spin", 20) "ldlp 1; ldc IN3; ldc 4; in; spin: j spin");
    machine_wait(machine, NS_PER_MS);
    machine_reset(machine, true);
    assert_int_equal(peek(machine, 0x80000804), 4321);
    assert_int_equal(peek(machine, VPMT_T_LINK_WORDS + 28), 0x80000801);
    machine_write(machine, "\0\4\x08\0\x80\7\0\0\0", 9, MACHINE_NO_TIMEOUT);
    assert_int_equal(peek(machine, 0x80000804), 7);
    /* ajw 8; stl 1; stl 2; stl 3; testpranal; stl 4; ldlp 1; mint; ldc 16; out */
    static const char code[] = "\15\xB8\xD1\xD2\xD3\x22\xFA\xD4\x11\x24\xF2\x21\x40\xFB";
    machine_write(machine, code, sizeof code - 1, MACHINE_NO_TIMEOUT);
    assert_in_range(word_from(machine), 0x80001000, 0x80001020);
    assert_int_equal(word_from(machine), 0x80000851);
    assert_int_equal(word_from(machine), VPMT_T_LINK_WORDS + 16);
    assert_int_equal(word_from(machine), 1);
}

TEST(resets_the_others_from_the_subsystem_port)
{
    struct machine *machine = pair(PAIR_NET, (struct machine_options){.has_subsystem = true},
                                   "ldtimer; adc 10; tin; ldc 0; ldnl 0" TELL
                                   "ldc 1; ldc 0; stnl 0; ldc 0; ldc 0; stnl 0\n"
                                   "ldc OUT1; ldc 1; outbyte; ldc OUT1; ldc 0x80000804; outword\n"
                                   "ldlp 1; ldc IN1; ldc 4; in; ldl 1" TELL "stopp",
                                   "ldc 55; stl 1; seterr");
    assert_int_equal(word_from(machine), 1);
    assert_int_equal(word_from(machine), 55);
    assert_false(machine_has_error(machine));
}

TEST(warns_once_of_addresses_outside_the_memory)
{
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    struct machine *machine =
        machine_of("node t memory=64K", (struct machine_options){.warnings = &warnings});
    boot_program(machine, "ldc 1; ldc 0x80010000; stnl 0; ldc 0x80010000; ldnl 1" TELL "stopp");
    assert_int_equal(word_from(machine), 0);
    assert_contains(said.data, "t used address #80010000, which is outside its 64 KB");
    assert_null(strstr(said.data, "#80010004"));
    buffer_free(&said);
}

TEST(stops_at_the_time_that_was_set)
{
    struct machine *machine =
        machine_of("node t", (struct machine_options){.until_ns = 7 * NS_PER_MS});
    boot_program(machine, "spin: j spin");
    const struct sim_outcome outcome = ended(machine);
    assert_int_equal(outcome.stop, SIM_UNTIL);
    assert_int_equal(outcome.end_ns, 7 * NS_PER_MS);
}

static const char *report_of(const struct machine *machine, enum host_state host)
{
    struct error error;
    struct maps maps = {0};
    assert_true(postmortems_add(machine, &maps, host, 3));
    maps_close(&maps);
    assert_ok(network_save(machine_network(machine), "memory", &error));
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    return run_expecting(0, "vpmt-report", "run.vpmt");
}

/* a works for a quarter of 100 ms and b for all of it; then each waits for the other. */
TEST(observes_load_and_a_deadlock)
{
    struct machine *machine =
        pair(PAIR_NET, (struct machine_options){.is_observed = true},
             "work: ldtimer; ldc 390; gt; cj work; ldlp 1; ldc IN1; ldc 4; in",
             "work: ldtimer; ldc 1560; gt; cj work; alt; ldc IN2; ldc 1; enbc; altwt");
    assert_int_equal(final_status(machine), SIM_WAITING);
    assert_contains(report_of(machine, HOST_NOT_TOLD), "observed");
    const char *json = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    assert_contains(json, "\"deadlock\"");
    assert_near(json_figure(json, "load_balance"), 0.625, 0.002);
}

TEST(what_a_failure_leaves_waiting_is_not_the_fault)
{
    struct machine *machine = pair(PAIR_NET, (struct machine_options){.is_observed = true}, "stopp",
                                   "ldlp 1; ldc IN2; ldc 4; in");
    assert_int_equal(final_status(machine), SIM_WAITING);
    const char *report = report_of(machine, HOST_TOLD_FAILURE);
    assert_contains(report, "1 node halted, 1 blocked");
    assert_contains(report, "with status 3");
    assert_contains(report, "b waits as a server");
    assert_null(strstr(report, "behind"));
}

/* It works at high priority for 30 ms, sleeps for 40, and works for 30 more. */
TEST(observes_work_at_high_priority)
{
    struct machine *machine = machine_of("node t", (struct machine_options){.is_observed = true});
    boot_program(machine, START_HIGH("high", 20) "stopp\n"
                                                 "high: ldtimer; ldc 30000; gt; cj high\n"
                                                 "ldc 70000; tin\n"
                                                 "more: ldtimer; ldc 100000; gt; cj more; stopp");
    assert_int_equal(final_status(machine), SIM_FINISHED);
    assert_contains(report_of(machine, HOST_NOT_TOLD), "Finished");
    const char *json = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    assert_near(json_figure(json, "efficiency"), 0.6, 0.002);
}

static uint32_t busy_for_15_ms(void *context, uint64_t ticks)
{
    (void)context;
    return ticks < 15000 ? TRANSPUTER_RUNNING : 0;
}

/* The region is the C monitor's, five samples into a wait. A stand-in keeps its clock going. */
static struct machine *just_stopped_with_a_monitor(void)
{
    struct machine *machine = alone("region = 0x8000E000\n"
                                    "ldc region; ldc IN0; ldc 8192; in; ldc 0; ldc region; stnl 8\n"
                                    "ldc sample - s; ldpi; s: stl 19; ldlp 20; runp; stopp\n"
                                    "sample: ldtimer; adc 999; tin\n"
                                    "ldc region; ldnl 4; adc 1000; ldc region; stnl 4; j sample");
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    transputer_run(&(struct transputer){0, 8192, 0, 1000, 20, 0, busy_for_15_ms, NULL}, &raw);
    machine_write(machine, raw.regions.items->bytes, 8192, MACHINE_NO_TIMEOUT);
    raw_regions_free(&raw);
    return machine;
}

TEST(tells_an_end_before_a_monitor_could_be_sure_of_it)
{
    struct machine *machine = just_stopped_with_a_monitor();
    assert_in_range(ended(machine).end_ns, 0, 20 * NS_PER_MS);
    const char *report = report_of(machine, HOST_NOT_TOLD);
    assert_contains(report, "Finished");
    assert_null(strstr(report, "not recorded"));
}

static void exit_soon(struct machine *machine)
{
    struct sim_outcome outcome;
    struct error error;
    machine_wait(machine, 10 * NS_PER_MS);
    assert_ok(machine_conclude(machine, true, &outcome, &error));
    assert_int_equal(outcome.states->status, SIM_FINISHED);
    assert_contains(report_of(machine, HOST_TOLD_SUCCESS), "Finished");
}

TEST(counts_a_root_that_has_exited_as_finished)
{
    static const char *const leftovers[] = {"ldc 100000; tin", "spin: j spin"};
    for (size_t i = 0; i < COUNT_OF(leftovers); i++) {
        struct machine *machine =
            machine_of("node t", (struct machine_options){.is_observed = true});
        boot_program(machine, leftovers[i]);
        exit_soon(machine);
    }
    exit_soon(just_stopped_with_a_monitor());
}

TEST(refuses_links_that_a_transputer_lacks)
{
    static const char *const cases[][2] = {{"node t[2]\nlink t[0].1 t[1].4", "for t[1].4"},
                                           {"node t\nlink host t.31", "for t.31"},
                                           {"node t[2]\nbus b t.1", "transputers have no buses"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_null(machine_create(described(cases[i][0]), &(struct machine_options){0}, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_a_par_that_talks_over_a_channel),
        cmocka_unit_test(tells_an_output_that_was_taken_over_from_one_that_was_ignored),
        cmocka_unit_test(shares_the_processor_in_turns_of_one_to_two_slices),
        cmocka_unit_test(interrupts_a_low_process_and_gives_it_back_its_registers),
        cmocka_unit_test(wakes_sleepers_in_order_of_time),
        cmocka_unit_test(chooses_among_a_link_a_channel_and_a_timeout),
        cmocka_unit_test(moves_bytes_at_the_wires_speed),
        cmocka_unit_test(lets_a_process_abandon_an_output),
        cmocka_unit_test(keeps_memory_and_registers_through_analyse),
        cmocka_unit_test(resets_the_others_from_the_subsystem_port),
        cmocka_unit_test(warns_once_of_addresses_outside_the_memory),
        cmocka_unit_test(stops_at_the_time_that_was_set),
        cmocka_unit_test(observes_load_and_a_deadlock),
        cmocka_unit_test(what_a_failure_leaves_waiting_is_not_the_fault),
        cmocka_unit_test(observes_work_at_high_priority),
        cmocka_unit_test(tells_an_end_before_a_monitor_could_be_sure_of_it),
        cmocka_unit_test(counts_a_root_that_has_exited_as_finished),
        cmocka_unit_test(refuses_links_that_a_transputer_lacks),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
