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

static bool is_fault(enum sim_status status)
{
    return status == SIM_HALTED || status == SIM_UNBOOTED;
}

void outcome_word_states(struct buffer *text, const struct network *network,
                         const struct sim_outcome *outcome, enum outcome_naming naming)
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
                (naming != OUTCOME_NAMES_ALL && network->boards[id].region) ||
                (naming == OUTCOME_NAMES_UNLOGGED_FAULTS && !is_fault(status)))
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

/* Of a transputer that waits or runs, the simulator knows no more than that unless it observes. */
static void word_unlogged(struct buffer *text, const struct request *request,
                          const struct network *network, const struct sim_outcome *outcome)
{
    const bool is_unobserved = request->boot_path && !network_has_logs(network);
    outcome_word_states(text, network, outcome,
                        is_unobserved ? OUTCOME_NAMES_UNLOGGED_FAULTS : OUTCOME_NAMES_UNLOGGED);
    if (is_unobserved && !request->folder)
        buffer_add_text(text, "; to learn more, add --observe -o DIR");
}

static void say_stop(const struct request *request, const struct sim_outcome *outcome,
                     const char *detail)
{
    static const char *const stops[] = {[SIM_AT_REST] = "came to rest",
                                        [SIM_UNTIL] = "stopped by --until",
                                        [SIM_INTERRUPTED] = "interrupted",
                                        [SIM_EXITED] = "exited"};
    if (*detail || outcome->stop != SIM_AT_REST)
        command_say(request->command, "%s at %s%s%s", stops[outcome->stop],
                    format_time(outcome->end_ns).text, *detail ? ": " : "", detail);
}

void outcome_say(const struct request *request, const struct network *network,
                 const struct sim_outcome *outcome, bool has_succeeded)
{
    bool have_all_finished = outcome->stop == SIM_AT_REST, has_unlogged_news = false;
    for (size_t id = 0; id < network->net->nodes.count; id++) {
        const enum sim_status status = outcome->states[id].status;
        have_all_finished &= status == SIM_FINISHED;
        /* Whatever a success leaves behind is a server. */
        has_unlogged_news |= !network->boards[id].region &&
                             (has_succeeded ? status == SIM_HALTED : status != SIM_FINISHED);
    }
    if (request->is_quiet && have_all_finished)
        return;
    const bool has_logs = network_has_logs(network);
    struct buffer detail = {0};
    if (has_unlogged_news || (!has_logs && !has_succeeded))
        word_unlogged(&detail, request, network, outcome);
    else if (!has_logs)
        buffer_add_text(&detail, "the program succeeded");
    say_stop(request, outcome, buffer_text(&detail));
    buffer_free(&detail);
    struct error error;
    if (has_logs && !request->omits_verdict && !print_verdict(network, &error))
        warn(&request->warnings, "there is no verdict: %s", error.text);
}
