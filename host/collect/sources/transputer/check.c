#include "host/collect/sources/transputer/check.h"

#include "base/units.h"
#include "host/collect/sources/transputer/worm.h"

struct check {
    struct worm worm;
    const struct net *net;
    struct buffer *report;
    size_t faults, good_wires;
};

static void check_node(struct check *check, uint32_t node)
{
    const struct net *net = check->net;
    const struct worm_node *own = &check->worm.nodes[node];
    const char *name = net->nodes.items[node].name;
    if (own->contact != BOOTED) {
        buffer_printf(check->report, "%s: %s\n", name, worm_failure(&check->worm, node));
        check->faults += !net_is_16_bit(net_settings_of(net, node)->type);
    } else if (node == net->host.node && net->host.link != NET_NONE &&
               net->host.link != own->boot_link) {
        buffer_printf(check->report, "%s: the host is on its link %u, not %u\n", name,
                      own->boot_link, net->host.link);
        check->faults++;
    }
}

static bool was_booted_from(const struct check *check, uint32_t node, struct net_end from)
{
    const struct net_end way = check->worm.tree.branches[node].way;
    return way.node == from.node && way.link == from.link;
}

/* An agent listens to its boot link, so no test word may be sent or awaited there. */
static bool is_in_use(const struct check *check, struct net_end end)
{
    return check->worm.nodes[end.node].boot_link == end.link;
}

static void check_wire(struct check *check, const struct net_wire *wire)
{
    const struct worm_node *nodes = check->worm.nodes;
    const struct net_end a = wire->a, b = wire->b;
    const bool is_testable =
        nodes[a.node].contact == BOOTED && nodes[b.node].contact == BOOTED && a.node != b.node;
    const char *problem = "not tested";
    if (is_testable && (was_booted_from(check, b.node, a) || was_booted_from(check, a.node, b)))
        problem = is_in_use(check, was_booted_from(check, b.node, a) ? b : a)
                      ? NULL
                      : "the cable ends at another link";
    else if (is_testable && (is_in_use(check, a) || is_in_use(check, b)))
        problem = "another cable is on one of these links";
    else if (is_testable)
        problem = tree_test_wire(&check->worm.tree, a, b) ? NULL : "nothing gets through";
    check->good_wires += !problem;
    check->faults += problem && is_testable;
    if (problem)
        buffer_printf(check->report, "link %s.%u %s.%u: %s\n", check->net->nodes.items[a.node].name,
                      a.link, check->net->nodes.items[b.node].name, b.link, problem);
}

static bool check_all(struct check *check, struct error *error)
{
    struct worm *worm = &check->worm;
    const struct net *net = check->net;
    while (worm_advance(worm) != NET_NONE)
        progress_update(worm->options->progress, worm->order.count, net->nodes.count);
    for (uint32_t node = 0; node < net->nodes.count; node++)
        check_node(check, node);
    for (size_t i = 0; i < net->wires.count && !worm_is_interrupted(worm); i++)
        check_wire(check, &net->wires.items[i]);
    if (worm->tree.is_lost || worm_is_interrupted(worm))
        return fail(error, "%s", worm->tree.is_lost ? worm->tree.loss.text : "interrupted");
    bool has_error;
    if (!worm->tree.adapter->test_error(worm->tree.adapter, &has_error, error))
        return false;
    if (has_error)
        buffer_add_text(check->report, "the Error line stays set; a node that was not reached "
                                       "holds it, or it is not connected\n");
    buffer_printf(check->report,
                  "the adapter works, and so do %zu of %zu node%s and %zu of %zu wire%s\n",
                  worm->order.count, net->nodes.count, plural(net->nodes.count), check->good_wires,
                  net->wires.count, plural(net->wires.count));
    return !check->report->failed || fail_memory(error);
}

bool check_network(struct adapter *adapter, const struct net *net,
                   const struct source_options *options, struct buffer *report, size_t *faults,
                   struct error *error)
{
    struct check check = {.net = net, .report = report};
    progress_begin(options->progress, "checking the network");
    const bool ok =
        worm_start(&check.worm, adapter, net, false, options, error) && check_all(&check, error);
    progress_end(options->progress);
    worm_free(&check.worm);
    *faults = check.faults;
    return ok;
}
