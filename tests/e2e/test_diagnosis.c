/* Random networks through the simulator and the collector: with one planted fault, and with none.
 */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/random.h"
#include "base/units.h"
#include "host/analysis/hangs/hangs.h"
#include "host/collect/sources/dump/dump.h"
#include "tests/support/collected.h"
#include "tests/support/simulation.h"

enum { TRIALS = 500, MOST_NODES = 12 };

/* As in planted.c. */
enum action { SEND = 1, RECEIVE, CRASH, ASSERT, EMPTY_LOOP, BUSY_LOOP };
enum { QUICK_HABITS = 15, SERVER = 8, ALL_HABITS = 63 };

enum fault { CYCLE, BOTH_SEND, BOTH_RECEIVE, UNWIRED, CRASHES, ASSERTS, LOOPS, FAULT_COUNT };

struct trial {
    uint64_t seed;
    struct buffer text;
    uint32_t count, wire_count, rounds;
    uint32_t links_used[MOST_NODES];
    uint32_t ring[MOST_NODES], ring_length;
    uint32_t onward[MOST_NODES]; /* the link of ring[i] that leads to ring[i + 1] */
    enum action actions[MOST_NODES];
};

static uint32_t pick(struct trial *network, uint32_t count)
{
    return (uint32_t)random_below(&network->seed, MAX(count, 1));
}

static void add_wire(struct trial *network, uint32_t a, uint32_t b, bool is_buffered)
{
    const uint32_t wire = network->wire_count++;
    const uint32_t a_link = network->links_used[a]++, b_link = network->links_used[b]++;
    buffer_printf(&network->text, "link n%u.%u n%u.%u speed=%uM %s\n", a, a_link, b, b_link,
                  5 + pick(network, 16), is_buffered ? "buffered" : "");
    buffer_printf(&network->text, "set n%u wire%u=%u\nset n%u wire%u=%u\n", a, a_link, wire, b,
                  b_link, wire);
}

/* A ring of unbuffered wires, a tree that hangs from it, and a few more wires. The ring's first
 * node keeps link 3 free. */
static void wire_up(struct trial *network)
{
    uint32_t *order = network->ring;
    for (uint32_t i = 0; i < network->count; i++) {
        const uint32_t other = pick(network, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    network->ring_length = 3 + pick(network, network->count - 2);
    for (uint32_t i = 0; i < network->ring_length; i++) {
        network->onward[i] = network->links_used[order[i]];
        add_wire(network, order[i], order[(i + 1) % network->ring_length], false);
    }
    for (uint32_t i = network->ring_length; i < network->count; i++) {
        const uint32_t parent = order[1 + pick(network, i - 1)];
        add_wire(network, order[i], network->links_used[parent] < 4 ? parent : order[i - 1],
                 pick(network, 2));
    }
    for (uint32_t i = 0; i < network->count; i++) {
        const uint32_t a = order[1 + pick(network, network->count - 1)];
        const uint32_t b = order[1 + pick(network, network->count - 1)];
        if (a != b && network->links_used[a] < 4 && network->links_used[b] < 4)
            add_wire(network, a, b, pick(network, 2));
    }
}

static struct trial make_network(uint64_t seed, uint32_t habits)
{
    struct trial network = {.seed = seed};
    network.count = 3 + pick(&network, MOST_NODES - 2);
    network.rounds = 12 + pick(&network, 30);
    buffer_printf(&network.text, "monitor reserve=%s", pick(&network, 3) ? "16K" : "2K");
    buffer_printf(&network.text, " events=%s\n", pick(&network, 2) ? "on" : "off");
    for (uint32_t i = 0; i < network.count; i++) {
        /* If every node were a server, they would be deadlocked. */
        const uint32_t own = pick(&network, habits + 1) & (i == 0 ? ~(uint32_t)SERVER : habits);
        buffer_printf(&network.text, "node n%u program=planted.c rounds=%u habits=%u", i,
                      network.rounds, own);
        buffer_printf(&network.text, " drift=%d", (int)pick(&network, 201) - 100);
        buffer_printf(&network.text, " offset=%uus\n", pick(&network, UINT32_MAX));
    }
    wire_up(&network);
    return network;
}

static void plant(struct trial *network, uint32_t place, enum action action, uint32_t link)
{
    network->actions[network->ring[place]] = action;
    buffer_printf(&network->text, "set n%u fault=%d on=%u when=%u\n", network->ring[place], action,
                  link, network->rounds - 4);
}

/* Gives the number of nodes at fault, which are the first of the ring. */
static uint32_t plant_fault(struct trial *network, enum fault fault)
{
    if (fault == CYCLE) {
        for (uint32_t i = 0; i < network->ring_length; i++)
            plant(network, i, SEND + pick(network, 2), network->onward[i]);
        return network->ring_length;
    }
    if (fault == BOTH_SEND || fault == BOTH_RECEIVE) {
        for (uint32_t i = 0; i < 2; i++)
            plant(network, i, fault == BOTH_SEND ? SEND : RECEIVE, 0);
        return 2;
    }
    const enum action actions[] = {[UNWIRED] = SEND + pick(network, 2),
                                   [CRASHES] = CRASH,
                                   [ASSERTS] = ASSERT,
                                   [LOOPS] = EMPTY_LOOP + pick(network, 2)};
    plant(network, 0, actions[fault], 3);
    return 1;
}

static struct trace *diagnose(const struct trial *network, int64_t until, struct findings *findings)
{
    simulate_with(buffer_text(&network->text), (struct sim_options){.until_ns = until});
    struct error error;
    struct raw_regions raw;
    struct trace *trace;
    raw_regions_init(&raw, NULL);
    assert_ok(dump_collect_folder(&raw, "memory", NULL, &error));
    assert_ok(trace = collected(&raw, &error));
    *findings = findings_of_ending(trace);
    return trace;
}

static void assert_place(const char *source, enum action action)
{
    char mark[32];
    snprintf(mark, sizeof mark, "/* fault %d */", action);
    assert_string_equal(source, place_of("planted.c", mark));
}

static void assert_places(const struct trial *network, const struct run *run)
{
    for (size_t i = 0; i < run->waits.count; i++)
        assert_contains(run->waits.items[i].source, "planted.c:");
    for (uint32_t i = 0; i < network->count; i++) {
        const struct run_node *node = &run->nodes.items[i];
        const char *source = node->source;
        for (size_t j = 0; j < node->wait_count; j++)
            if (run->waits.items[node->first_wait + j].kind != WAIT_LOCAL)
                source = run->waits.items[node->first_wait + j].source;
        if (network->actions[i] == EMPTY_LOOP) /* the compiler may give it a line close by */
            assert_contains(source, "planted.c:");
        else if (network->actions[i])
            assert_place(source, network->actions[i]);
    }
}

static void assert_in_order(const struct trial *network, const struct finding *cause)
{
    size_t start = 0;
    while (start < cause->node_count && cause->nodes[start] != network->ring[0])
        start++;
    for (size_t i = 0; i < cause->node_count; i++)
        assert_int_equal(cause->nodes[(start + i) % cause->node_count], network->ring[i]);
}

TEST(the_planted_cause_comes_first)
{
    static const char *const expected[FAULT_COUNT][2] = {
        [CYCLE] = {"deadlock", "a cycle of"},
        [BOTH_SEND] = {"deadlock", "both sending"},
        [BOTH_RECEIVE] = {"deadlock", "both receiving"},
        [UNWIRED] = {"unwired", "on unwired link 3"},
        [CRASHES] = {"halted", "NULL pointer"},
        [ASSERTS] = {"halted", "assertion failed"},
        [LOOPS] = {"spinning", "endless loop at planted.c:"},
    };
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        const enum fault fault = seed % FAULT_COUNT;
        struct trial network = make_network(seed, QUICK_HABITS);
        const uint32_t count = plant_fault(&network, fault);
        struct findings findings;
        struct trace *trace = diagnose(&network, fault == LOOPS ? NS_PER_S : 0, &findings);
        const struct finding *first = findings.list.items;
        if (!first || strcmp(first->kind, expected[fault][0]) != 0 || first->node_count != count)
            fail_msg("seed %d gives \"%s\" for:\n%s", (int)seed, first ? first->text : "",
                     network.text.data);
        assert_contains(first->text, expected[fault][1]);
        assert_in_order(&network, first);
        assert_places(&network, trace_run(trace));
        for (size_t i = 1; i < findings.list.count; i++)
            assert_int_equal(findings.list.items[i].cause, 0);
        findings_free(&findings);
        trace_close(trace);
        buffer_free(&network.text);
    }
}

TEST(a_healthy_network_raises_no_alarm)
{
    size_t arrival_count = 0, running_count = 0, server_count = 0;
    for (uint64_t seed = TRIALS; seed < TRIALS + TRIALS; seed++) {
        const bool is_slow = seed % 4 == 0, is_cut_off = seed % 3 != 0;
        struct trial network = make_network(seed, is_slow ? ALL_HABITS : QUICK_HABITS);
        const int64_t until = (1 + pick(&network, is_slow ? 150000 : 15000)) * NS_PER_US;
        struct findings findings;
        struct trace *trace = diagnose(&network, is_cut_off ? until : 0, &findings);
        if (findings.list.count > 0)
            fail_msg("seed %d gives \"%s\" for:\n%s", (int)seed, findings.list.items[0].text,
                     network.text.data);
        const struct run *run = trace_run(trace);
        for (uint32_t i = 0; i < network.count; i++) {
            arrival_count += run_waits_for(run, &run->nodes.items[i], WAIT_ARRIVAL);
            running_count += is_slow && run->nodes.items[i].status == NODE_RUNNING;
            server_count += !is_cut_off && run->nodes.items[i].status == NODE_BLOCKED;
        }
        trace_close(trace);
        buffer_free(&network.text);
    }
    assert_true(arrival_count > 10 && running_count > 10 && server_count > 10);
}

static int set_up(void **state)
{
    const int result = scratch_enter(state);
    run_expecting(0, "cp", source_path("tests/e2e/programs/planted.c"), ".");
    return result;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_planted_cause_comes_first),
        cmocka_unit_test(a_healthy_network_raises_no_alarm),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
