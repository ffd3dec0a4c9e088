/* Random networks with several processes on a node, through the simulator and the collector. The
 * truth is whether every worker ended. VPMT_TRIALS sets how many of each kind are run. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/collect/sources/dump/dump.h"
#include "tests/e2e/programs/plan.h"
#include "tests/support/collected.h"
#include "tests/support/simulation.h"

static uint64_t trial_count(void)
{
    const char *count = getenv("VPMT_TRIALS");
    return count ? strtoul(count, NULL, 10) : 120;
}

static struct buffer describe(const struct plan *plan, uint64_t seed)
{
    static const char *const clocks[] = {"1MHz", "1MHz", "32768Hz", "24MHz", "168MHz"};
    static const char *const reserves[] = {"100K", "100K", "16K", "8K"};
    uint64_t state = seed;
    struct buffer text = {0};
    buffer_printf(&text, "monitor reserve=%s\n", reserves[plan_pick(&state, COUNT_OF(reserves))]);
    for (unsigned id = 0; id < plan->node_count; id++) {
        buffer_printf(&text, "node n%u program=processes.c seed=%d fault=%d clock=%s", id,
                      (int)seed, plan->fault, clocks[plan_pick(&state, COUNT_OF(clocks))]);
        buffer_printf(&text, " drift=%d", (int)plan_pick(&state, 201) - 100);
        buffer_printf(&text, " offset=%uus\n", plan_pick(&state, INT32_MAX));
    }
    for (const struct plan_path *path = plan->paths; path < plan->paths + plan->path_count; path++)
        if (path->ends[0].node != path->ends[1].node)
            buffer_printf(&text, "link n%u.%u n%u.%u speed=%uM %s\n", path->ends[0].node,
                          path->ends[0].link, path->ends[1].node, path->ends[1].link,
                          1 + plan_pick(&state, 20), path->is_buffered ? "buffered" : "");
    return text;
}

struct outcome {
    struct trace *trace;
    struct findings findings;
    bool have_all_ended;
};

static struct outcome run_plan(const struct plan *plan, uint64_t seed, int64_t until)
{
    struct buffer text = describe(plan, seed);
    const char *output =
        simulate_with(buffer_text(&text), (struct sim_options){.until_ns = until}).output;
    buffer_free(&text);
    int left = 0;
    for (unsigned id = 0; id < plan->node_count; id++)
        left += (int)plan->nodes[id].worker_count;
    for (; (output = strstr(output, ".\n")); output++)
        left--;
    struct error error;
    struct raw_regions raw;
    struct trace *trace;
    raw_regions_init(&raw, NULL);
    assert_ok(dump_collect_folder(&raw, "memory", NULL, &error));
    assert_ok(trace = collected(&raw, &error));
    return (struct outcome){trace, findings_of_ending(trace), left == 0};
}

static void outcome_free(struct outcome *outcome)
{
    findings_free(&outcome->findings);
    trace_close(outcome->trace);
}

static const char *first_text(const struct outcome *outcome)
{
    const struct finding *first = outcome->findings.list.items;
    return first ? first->text : "nothing";
}

/* Each is also cut off at some time before its end. */
TEST(a_healthy_network_has_no_finding)
{
    size_t alarms = 0, cut_count = 0;
    for (uint64_t seed = 0; seed < 2 * trial_count(); seed++) {
        struct plan plan;
        plan_make(&plan, seed / 2, NO_FAULT);
        const int64_t until =
            seed % 2 ? (1 + plan_pick(&(uint64_t){seed}, 500)) * NS_PER_MS : 10 * NS_PER_S;
        struct outcome outcome = run_plan(&plan, seed / 2, until);
        assert_true(outcome.have_all_ended || seed % 2);
        cut_count += !outcome.have_all_ended;
        if (outcome.findings.list.count > 0 && ++alarms)
            print_message("seed %d until %s: %s\n", (int)seed / 2, format_time(until).text,
                          first_text(&outcome));
        outcome_free(&outcome);
    }
    assert_int_equal(alarms, 0);
    assert_true(cut_count > trial_count() / 4);
}

/* A task that has ended, or goes on as if nothing had happened, is not stuck, but must be named. */
static bool names_the_guilty(const struct plan *plan, const struct outcome *outcome)
{
    const struct run *run = trace_run(outcome->trace);
    const struct path_end guilty = plan->paths[plan->faulty_path].ends[plan->faulty_end];
    char name[32], whole_name[48];
    snprintf(name, sizeof name, "worker%u", guilty.worker);
    if (plan->fault == DROPS_REPLY)
        strcpy(name, "server");
    else if (guilty.worker == 0 && plan->nodes[guilty.node].main_works)
        strcpy(name, "vpmt_main");
    const struct finding *first = outcome->findings.list.items;
    for (size_t i = 0; first && i < first->task_count; i++)
        if (first->tasks[i].node == guilty.node &&
            strcmp(run_task(run, first->tasks[i])->name, name) == 0)
            return true;
    if (run->nodes.items[guilty.node].status == NODE_FINISHED)
        snprintf(whole_name, sizeof whole_name, "n%u (finished)", guilty.node);
    else
        snprintf(whole_name, sizeof whole_name, "n%u/%s", guilty.node, name);
    return strstr(first_text(outcome), whole_name);
}

TEST(the_first_finding_names_the_task_that_hangs_the_others)
{
    size_t hangs = 0, found = 0, named = 0;
    for (uint64_t seed = 100000; hangs < trial_count(); seed++) {
        struct plan plan;
        plan_make(&plan, seed, 1 + seed % (FAULT_COUNT - 1));
        struct outcome outcome = run_plan(&plan, seed, 10 * NS_PER_S);
        if (!outcome.have_all_ended) {
            const bool is_named = names_the_guilty(&plan, &outcome);
            hangs++;
            found += outcome.findings.list.count > 0;
            named += is_named;
            if (!is_named)
                print_message("seed %d, fault %d in round %u at n%u/%u: %s\n", (int)seed,
                              plan.fault, plan.faulty_round,
                              plan.paths[plan.faulty_path].ends[plan.faulty_end].node,
                              plan.paths[plan.faulty_path].ends[plan.faulty_end].worker,
                              first_text(&outcome));
        }
        outcome_free(&outcome);
    }
    print_message("of %zu hangs, %zu were found and %zu named the guilty task first\n", hangs,
                  found, named);
    assert_true(100 * named >= 97 * hangs);
}

static int set_up(void **state)
{
    const int result = scratch_enter(state);
    run_expecting(0, "cp", source_path("tests/e2e/programs/processes.c"), ".");
    run_expecting(0, "cp", source_path("tests/e2e/programs/plan.h"), ".");
    return result;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_network_has_no_finding),
        cmocka_unit_test(the_first_finding_names_the_task_that_hangs_the_others),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
