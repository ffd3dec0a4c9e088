#include "host/cmd/sim/outcome.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/cmd/closing.h"
#include "host/collect/collect.h"
#include "host/collect/region/read.h"
#include "host/collect/symbols/resolver.h"

enum { MOST_NAMED = 3 };

static void describe_state(struct run_node *node, const struct sim_state *state,
                           struct resolver *resolver)
{
    static const enum node_status statuses[] = {[SIM_FINISHED] = NODE_FINISHED,
                                                [SIM_HALTED] = NODE_HALTED,
                                                [SIM_WAITING] = NODE_BLOCKED,
                                                [SIM_RUNNING] = NODE_RUNNING,
                                                [SIM_UNBOOTED] = NODE_MISSING};
    node->status = statuses[state->status];
    node->reason = state->status == SIM_UNBOOTED ? "it was not booted"
                   : state->reason               ? state->reason
                                                 : "";
    node->source = resolver_find(resolver, state->program, state->address).text;
}

void outcome_word_states(struct buffer *text, const struct network *network,
                         const struct sim_outcome *outcome, bool skips_logged)
{
    struct resolver resolver = {0};
    struct run run;
    text->failed |= !run_from_net(&run, network->net, &(struct error){0});
    for (size_t id = 0; id < run.nodes.count; id++)
        describe_state(&run.nodes.items[id], &outcome->states[id], &resolver);
    word_statuses(text, &run);
    size_t named = 0;
    for (enum sim_status status = SIM_HALTED; status <= SIM_UNBOOTED; status++) {
        for (uint32_t id = 0; id < run.nodes.count && named < MOST_NAMED; id++) {
            if (outcome->states[id].status != status ||
                (skips_logged && network->boards[id].region))
                continue;
            buffer_add_text(text, "; ");
            word_ending(text, &run, id);
            named++;
        }
    }
    run_free(&run);
    resolver_free(&resolver);
}

static struct trace *make_trace(void *raw, struct error *error)
{
    return collect_in_memory(raw, error);
}

/* Collects the boards' regions in memory. Any warnings are left to vpmt-collect. */
static bool print_verdict(const struct network *network, struct error *error)
{
    struct raw_regions raw = {.net = *network->net, .has_net = true, .skips_layout = true};
    bool ok = true;
    for (size_t id = 0; ok && id < network->net->nodes.count; id++) {
        const struct board *board = &network->boards[id];
        struct region region = {
            .bytes = board->region, .places = board->places, .places_size = board->places_size};
        ok = !region.bytes || (region_read_header(&region.header, region.bytes, board->region_size,
                                                  error) == REGION_FOUND &&
                               (array_push(&raw.regions, region) || fail_memory(error)));
    }
    struct run run = {0};
    ok = ok && collect_trace(&run, &raw, NULL, NULL, error) &&
         closing_print_verdict(&run, make_trace, &raw, error);
    run_free(&run);
    net_init(&raw.net); /* it was only borrowed */
    raw_regions_free(&raw);
    return ok;
}

static void say_stop(const struct request *request, const struct network *network,
                     const struct sim_outcome *outcome, bool tells_states)
{
    static const char *const stops[] = {[SIM_AT_REST] = "came to rest",
                                        [SIM_UNTIL] = "stopped by --until",
                                        [SIM_INTERRUPTED] = "interrupted",
                                        [SIM_EXITED] = "exited"};
    struct buffer states = {0};
    if (tells_states)
        outcome_word_states(&states, network, outcome, true);
    if (tells_states || outcome->stop != SIM_AT_REST)
        command_say(request->command, "%s at %s%s%s", stops[outcome->stop],
                    format_time(outcome->end_ns).text, tells_states ? ": " : "",
                    buffer_text(&states));
    buffer_free(&states);
}

void outcome_say(const struct request *request, const struct network *network,
                 const struct sim_outcome *outcome)
{
    bool have_all_finished = outcome->stop == SIM_AT_REST, has_unlogged_unfinished = false;
    for (size_t id = 0; id < network->net->nodes.count; id++) {
        have_all_finished &= outcome->states[id].status == SIM_FINISHED;
        has_unlogged_unfinished |=
            outcome->states[id].status != SIM_FINISHED && !network->boards[id].region;
    }
    if (request->is_quiet && have_all_finished)
        return;
    const bool has_logs = network_has_logs(network);
    say_stop(request, network, outcome, !has_logs || has_unlogged_unfinished);
    struct error error;
    if (has_logs && !request->omits_verdict && !print_verdict(network, &error))
        warn(&request->warnings, "there is no verdict: %s", error.text);
}
