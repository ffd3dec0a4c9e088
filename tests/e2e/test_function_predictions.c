/* Critical times and --what-if function: on random programs, against really making each change.
 * A function's true critical time is what 2% more or less of it changes, times 50. Figures are in
 * points: hundredths of the run's length. VPMT_SEED and VPMT_TRIALS choose other programs. */
#include "tests/support/test.h"

#include "base/random.h"
#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>

enum { MOST_NODES = 5, FUNCTIONS = 5 };

struct wire {
    unsigned nodes[2], links[2];
};

struct program {
    uint64_t random;
    unsigned node_count;
    struct wire wires[MOST_NODES - 1];
};

static unsigned draw(struct program *program, unsigned bound)
{
    if (bound == 0)
        fail_msg("there is nothing to draw from");
    return (unsigned)random_below(&program->random, bound);
}

/* Each node makes its calls in one common order, so nothing can deadlock. */
static void write_phase(struct buffer *source, struct program *program, int rounds)
{
    struct buffer bodies[MOST_NODES] = {{0}};
    const unsigned wires = program->node_count - 1;
    for (unsigned i = 0, count = wires + draw(program, wires + 3); i < count; i++) {
        const struct wire *wire = &program->wires[i < wires ? i : draw(program, wires)];
        for (unsigned end = 0, sender = draw(program, 2); end < 2; end++) {
            struct buffer *body = &bodies[wire->nodes[end]];
            for (unsigned calls = i ? (draw(program, 4) + 1) / 2 : 1; calls > 0; calls--) {
                const unsigned function = draw(program, FUNCTIONS);
                buffer_printf(body, "f%u(%u); ", function, 100 * (1 + draw(program, 5)));
            }
            buffer_printf(body, "vpmt_%s(%u, data, 8); ", end == sender ? "out" : "in",
                          wire->links[end]);
        }
    }
    buffer_printf(source, "for (int i = 0; i < %d; i++) switch (vpmt_id()) {\n", rounds);
    for (unsigned node = 0; node < program->node_count; node++) {
        buffer_printf(source, "case %u: %s break;\n", node, buffer_text(&bodies[node]));
        buffer_free(&bodies[node]);
    }
    buffer_add_text(source, "}\n");
}

static struct program write_random_program(uint64_t seed, int phases, int rounds)
{
    struct program program = {.random = seed};
    unsigned links[MOST_NODES] = {0};
    program.node_count = 2 + draw(&program, MOST_NODES - 1);
    for (unsigned node = 1; node < program.node_count; node++) {
        const unsigned parent = draw(&program, node);
        program.wires[node - 1] = (struct wire){{parent, node}, {links[parent]++, links[node]++}};
    }
    struct buffer source = {0};
    buffer_printf(&source,
                  "static long chosen, percent; static char data[8];\n"
                  "static int vary(int f, int us) { return (us + rand() %% %u) * (f == chosen ? "
                  "percent : 100) / 100; }\n",
                  1 + 100 * draw(&program, 3));
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_printf(&source, "static void f%d(int us) { vpmt_work(vary(%d, us)); }\n", i, i);
    buffer_add_text(&source,
                    "void vpmt_main(void) {\n"
                    "chosen = vpmt_param(\"chosen\", 0); percent = vpmt_param(\"percent\", 0);\n");
    for (int phase = 0; phase < phases; phase++)
        write_phase(&source, &program, rounds);
    buffer_add_text(&source, "}\n");
    write_program("p.c", buffer_text(&source));
    buffer_free(&source);
    return program;
}

/* With that function's work at so many percent. */
static double simulate(const struct program *program, int function, int percent)
{
    struct buffer text = {0};
    for (unsigned node = 0; node < program->node_count; node++)
        buffer_printf(&text, "node n%u program=p.c chosen=%d percent=%d\n", node, function,
                      percent);
    for (const struct wire *wire = program->wires; wire < program->wires + program->node_count - 1;
         wire++)
        buffer_printf(&text, "link n%u.%u n%u.%u\n", wire->nodes[0], wire->links[0], wire->nodes[1],
                      wire->links[1]);
    buffer_add_text(&text, percent == 100 ? "monitor profile=on\n" : "");
    const struct simulation run = simulate_with(buffer_text(&text), (struct sim_options){0});
    buffer_free(&text);
    assert_int_equal(run.status, SIM_FINISHED);
    return (double)run.end_ns;
}

struct score {
    int cases, critical_hits, gain_hits; /* within 2 points */
    double worst_critical, worst_gain;
};

static void try_program(struct score *score, const struct program *program)
{
    const double length = simulate(program, 0, 100);
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    char *report = strdup(json_report("run.vpmt", "--profile"));
    for (int function = 0; function < FUNCTIONS; function++) {
        char name[16], change[32];
        snprintf(name, sizeof name, "\"f%d\"", function);
        if (!strstr(report, name))
            continue;
        snprintf(name, sizeof name, "f%d", function);
        snprintf(change, sizeof change, "function:%s=2x", name);
        const double less = 50 * (length - simulate(program, function, 98)),
                     more = 50 * (simulate(program, function, 102) - length),
                     critical = json_function_figure(report, name, "critical_ns");
        const double predicted = json_figure(
            json_from(json_report("run.vpmt", "--what-if", change), "what_if"), "duration_ns");
        const double critical_error =
            100 * fmax(fmin(less, more) - critical, critical - fmax(less, more)) / length;
        const double gain_error = 100 * fabs(predicted - simulate(program, function, 50)) / length;
        score->cases++;
        score->critical_hits += critical_error <= 2;
        score->gain_hits += gain_error <= 2;
        score->worst_critical = fmax(score->worst_critical, critical_error);
        score->worst_gain = fmax(score->worst_gain, gain_error);
    }
    free(report);
}

static void try_programs(int phases, int rounds, double least_share)
{
    struct score score = {0};
    const uint64_t first = test_setting("VPMT_SEED", 1);
    for (uint64_t seed = first; seed < first + test_setting("VPMT_TRIALS", 6); seed++) {
        const struct program program = write_random_program(seed, phases, rounds);
        try_program(&score, &program);
    }
    printf(
        "%d phases of %d rounds: of %d functions, %d critical times within 2 points (worst %.1f), "
        "and %d gains (worst %.1f)\n",
        phases, rounds, score.cases, score.critical_hits, score.worst_critical, score.gain_hits,
        score.worst_gain);
    assert_true(score.cases > 0);
    assert_true(score.critical_hits >= least_share * score.cases);
    assert_true(score.gain_hits >= least_share * score.cases);
}

TEST(with_all_the_detail)
{
    try_programs(2, 20, 0.95);
}

TEST(with_logs_that_have_wrapped)
{
    try_programs(1, 10000, 0.95);
}

TEST(with_a_first_phase_that_has_left_the_logs)
{
    try_programs(2, 6000, 0.8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_all_the_detail),
        cmocka_unit_test(with_logs_that_have_wrapped),
        cmocka_unit_test(with_a_first_phase_that_has_left_the_logs),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
