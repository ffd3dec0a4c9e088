#include "tests/support/test.h"

#include "tests/support/simulation.h"

#include "host/cmd/sim/outcome.h"
#include "host/cmd/sim/places.h"
#include "netdesc/formats/load.h"

#include <unistd.h>
#include <vpmt/memory.h>

void write_program(const char *path, const char *source)
{
    char *text = string_printf("#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n"
                               "#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n"
                               "#include <unistd.h>\n#include <vpmt/node.h>\n#line 1\n%s\n",
                               source);
    assert_non_null(text);
    write_text(path, text);
    free(text);
}

enum sim_status overall_status(const struct sim_outcome *outcome, const struct network *network)
{
    enum sim_status status = SIM_FINISHED;
    for (size_t id = 0; status != SIM_HALTED && id < network->net->nodes.count; id++)
        if (outcome->states[id].status != SIM_FINISHED)
            status = outcome->states[id].status == SIM_HALTED ? SIM_HALTED : SIM_WAITING;
    return outcome->stop == SIM_AT_REST ? status : SIM_RUNNING;
}

struct simulation simulate_with(const char *description, struct sim_options options)
{
    static char *output;
    static struct buffer states;
    size_t size;
    struct error error;
    struct net net;
    struct sim_outcome outcome;
    write_text("test.net", description);
    assert_ok(net_load(&net, "test.net", NULL, &error));
    free(output);
    options.output = options.messages = open_memstream(&output, &size);
    options.headers = source_path("target/include");
    struct sim *sim = sim_create(&net, &options, &error);
    assert_ok(sim && sim_run(sim, &outcome, &error));
    assert_true(places_name_all(sim_network(sim), &outcome, NULL));
    assert_ok(network_save(sim_network(sim), "memory", &error));
    buffer_clear(&states);
    outcome_word_states(&states, sim_network(sim), &outcome, OUTCOME_NAMES_ALL);
    struct simulation result = {outcome.stop, outcome.end_ns,
                                overall_status(&outcome, sim_network(sim)), buffer_text(&states),
                                NULL};
    sim_free(sim);
    net_free(&net);
    fclose(options.output);
    result.output = output;
    return result;
}

struct simulation simulate_program(const char *description, const char *source)
{
    write_program("p.c", source);
    return simulate_with(description, (struct sim_options){0});
}

const char *saved_notes(void)
{
    static const char path[] = "memory/" VPMT_FOLDER_NOTES;
    return access(path, F_OK) == 0 ? read_text(path) : "";
}

const struct vpmt_region *saved_region(uint32_t node)
{
    const char *dump = read_text("memory/" VPMT_FOLDER_DUMP);
    const struct vpmt_region *region = (const void *)(dump + (size_t)node * VPMT_DEFAULT_RESERVE);
    assert_int_equal(region->magic, VPMT_MAGIC);
    assert_int_equal(region->config.id, node);
    return region;
}

const struct vpmt_task *saved_task(uint32_t node, uint32_t task)
{
    const struct vpmt_region *region = saved_region(node);
    const struct vpmt_tasks *tasks =
        (const void *)((const char *)region + region->directory[VPMT_SECTION_TASKS]);
    assert_in_range(task, 1, tasks->count - 1);
    return (const struct vpmt_task *)(tasks + 1) + task;
}
