#include "host/collect/decode/monitors.h"

#include "host/collect/decode/endings.h"
#include "host/collect/decode/mixed_runs.h"

#define NAME_STEM "node#"

static void find_capabilities(struct node_table *table)
{
    uint32_t options = 0;
    bool is_sampled = false, is_reproducible = true;
    for (size_t i = 0; i < table->nodes.count; i++) {
        const struct decoded_node *node = &table->nodes.items[i];
        options |= node->config.options;
        is_sampled |= node->config.sample_period > 0;
        is_reproducible &=
            !node->region || (node->region->mapped && node->config.options & VPMT_SIMULATED);
    }
    table->origin = is_sampled                 ? "sampled"
                    : options & VPMT_OBSERVED  ? "observed"
                    : options & VPMT_SIMULATED ? "simulated"
                                               : "measured";
    table->capabilities =
        (struct capabilities){.is_reproducible = is_reproducible,
                              .freezes_in_turn = !is_sampled && !(options & VPMT_SIMULATED),
                              .can_log_events = !is_sampled && !(options & VPMT_OBSERVED)};
}

/* The nodes and wires that only the dropped regions knew of must go too. */
static bool make_again(struct node_table *table, struct raw_regions *raw, struct error *error)
{
    node_table_free(table);
    if (!raw->has_net) {
        net_free(&raw->net);
        net_init(&raw->net);
    }
    return node_table_make(table, raw, NAME_STEM, error);
}

bool monitors_decode(struct node_table *table, struct raw_regions *raw, struct error *error)
{
    size_t dropped = 0;
    if (!node_table_make(table, raw, NAME_STEM, error) ||
        !mixed_runs_drop(table, raw, &dropped, error) ||
        (dropped > 0 && !make_again(table, raw, error)))
        return false;
    find_capabilities(table);
    return endings_decode(table, &raw->texts) || fail_memory(error);
}
