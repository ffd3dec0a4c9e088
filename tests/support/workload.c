/* A shape lays out one round as if it ran on one processor, and each node takes its own steps in
 * that order, so nothing can deadlock. Couriers and helpers only add slack. */
#include "tests/support/test.h"

#include "base/random.h"
#include "tests/support/workload.h"

enum { NO_PHASE, PREPARE, SOLVE, COMBINE, STORE };
enum { HEADER_BYTES = 8 };

static unsigned between(struct workload *load, unsigned least, unsigned most)
{
    return least + (unsigned)random_below(&load->random, (uint64_t)(most - least) + 1);
}

static bool chance(struct workload *load, unsigned percent)
{
    return between(load, 0, 99) < percent;
}

/* Whether to use the feature here. */
static bool uses(struct workload *load, enum feature feature, unsigned percent)
{
    const bool is_used = load->allowed >> feature & 1 && chance(load, percent);
    load->used |= (unsigned)is_used << feature;
    return is_used;
}

static unsigned some_time(struct workload *load, unsigned least_percent, unsigned most_percent)
{
    return load->work_us * between(load, least_percent, most_percent) / 100;
}

static unsigned some_bytes(struct workload *load)
{
    return 2 * HEADER_BYTES + load->bytes * between(load, 20, 180) / 100;
}

/* A process of a node. */
struct actor {
    struct workload_node *node;
    unsigned process;
};

static struct actor principal(struct workload *load, unsigned id)
{
    return (struct actor){&load->nodes[id], 0};
}

static struct actor spawn(struct workload_node *node, enum role role, unsigned rounds)
{
    assert_true(node->process_count < WORKLOAD_PROCESSES);
    node->processes[node->process_count] = (struct workload_process){role, rounds};
    return (struct actor){node, node->process_count++};
}

static void add(struct actor actor, enum step_kind kind, unsigned a, unsigned b, unsigned c)
{
    struct workload_node *node = actor.node;
    assert_true(node->step_count + node->process_count < MOST_STEPS);
    node->steps[node->step_count++] = (struct workload_step){kind, actor.process, a, b, c};
}

static void add_work(struct workload *load, struct actor actor, unsigned us, unsigned phase)
{
    const unsigned pattern =
        uses(load, HAS_UNEVEN_WORK, 60) ? between(load, JITTERS, PATTERN_COUNT - 1) : STEADY;
    add(actor, STEP_WORK, us, pattern, phase && uses(load, HAS_PHASES, 100) ? phase : NO_PHASE);
}

static void hand_over(struct actor from, struct actor to)
{
    assert_true(from.node->channel_count < MOST_CHANNELS);
    const unsigned channel = FIRST_CHANNEL + from.node->channel_count++;
    add(from, STEP_SEND, channel, HEADER_BYTES, 0);
    add(to, STEP_RECEIVE, channel, HEADER_BYTES, 0);
}

/* A node with a helper passes part of its main work to it. A filter answers; a logger does not. */
static void work(struct workload *load, unsigned id, unsigned percent, unsigned phase)
{
    const struct actor self = principal(load, id);
    unsigned us = load->work_us * self.node->load / 100 * percent / 100;
    if (self.node->has_helper && phase == SOLVE) {
        const bool answers = chance(load, 50);
        const struct actor helper = spawn(self.node, answers ? FILTER : LOGGER, load->rounds);
        const unsigned share = us * between(load, 25, 75) / 100;
        hand_over(self, helper);
        add_work(load, helper, share, STORE);
        add_work(load, self, us - share, phase);
        if (answers)
            hand_over(helper, self);
    } else {
        add_work(load, self, us, phase);
    }
    if (phase == SOLVE && uses(load, HAS_SLEEPS, 35))
        add(self, STEP_SLEEP, some_time(load, 10, 90), 0, 0);
}

static void choose_line(struct workload *load, struct workload_wire *wire)
{
    wire->kbits = chance(load, 15) ? load->kbits / between(load, 2, 4) : load->kbits;
    wire->latency_us = uses(load, HAS_LATENCY, 70) ? some_time(load, 1, 25) : 0;
}

/* The link of one node that leads to another. They are wired when it is first asked for. */
static unsigned link_to(struct workload *load, unsigned from, unsigned to)
{
    if (load->nodes[from].is_on_bus && load->nodes[to].is_on_bus)
        return 0;
    for (const struct workload_wire *at = load->wires; at < load->wires + load->wire_count; at++)
        for (int end = 0; end < 2; end++)
            if (at->nodes[end] == from && at->nodes[!end] == to)
                return at->links[end];
    assert_true(load->wire_count < WORKLOAD_WIRES);
    struct workload_wire *wire = &load->wires[load->wire_count++];
    *wire = (struct workload_wire){
        .nodes = {from, to},
        .links = {load->nodes[from].link_count++, load->nodes[to].link_count++},
        .is_buffered = uses(load, HAS_BUFFERS, 65)};
    choose_line(load, wire);
    return wire->links[0];
}

static void send_to(struct workload *load, unsigned from, unsigned to, unsigned bytes,
                    bool is_split)
{
    struct actor self = principal(load, from);
    if (self.node->has_writers) {
        const struct actor writer = spawn(self.node, WRITER, load->rounds);
        hand_over(self, writer);
        if (chance(load, 40))
            add_work(load, writer, some_time(load, 5, 30), NO_PHASE);
        self = writer;
    }
    const unsigned link = link_to(load, from, to), peer = self.node->is_on_bus ? to : 0;
    const enum step_kind kind = self.node->is_on_bus ? STEP_SEND_TO : STEP_SEND;
    if (is_split)
        add(self, kind, link, HEADER_BYTES, peer);
    add(self, kind, link, bytes - (is_split ? HEADER_BYTES : 0), peer);
}

static void await_input(struct workload *load, struct actor self, unsigned link)
{
    if (uses(load, HAS_POLL_WORK, 30)) {
        add(self, STEP_POLL_WORK, link, some_time(load, 3, 15), 0);
    } else if (uses(load, HAS_POLL_SLEEP, 30)) {
        add(self, STEP_POLL_SLEEP, link, some_time(load, 10, 35), 0);
    } else if (uses(load, HAS_TIMEOUTS, 30)) {
        const unsigned timeout_us = some_time(load, 25, 150);
        add(self, STEP_ALT_RETRY, link, timeout_us, some_time(load, 0, 5));
    }
}

static void receive_from(struct workload *load, unsigned to, unsigned from, unsigned bytes,
                         bool is_split)
{
    const struct actor self = principal(load, to);
    const struct actor reader =
        self.node->has_readers ? spawn(self.node, READER, load->rounds) : self;
    const unsigned link = link_to(load, to, from);
    await_input(load, reader, link);
    if (is_split)
        add(reader, STEP_RECEIVE, link, HEADER_BYTES, 0);
    add(reader, STEP_RECEIVE, link, bytes - (is_split ? HEADER_BYTES : 0), 0);
    if (self.node->has_readers) {
        if (chance(load, 40))
            add_work(load, reader, some_time(load, 5, 30), NO_PHASE);
        hand_over(reader, self);
    }
}

/* At most once a round for each pair of nodes and direction, or couriers could swap messages. */
static void transfer(struct workload *load, unsigned from, unsigned to)
{
    const unsigned bytes = some_bytes(load);
    const bool is_split = uses(load, HAS_SPLITS, 50), by_sender = chance(load, 25);
    send_to(load, from, to, bytes, is_split && by_sender);
    receive_from(load, to, from, bytes, is_split && !by_sender);
}

static unsigned links_to(struct workload *load, unsigned id, unsigned first, unsigned end)
{
    unsigned mask = 0;
    for (unsigned peer = first; peer < end; peer++)
        mask |= 1U << link_to(load, id, peer);
    return mask;
}

/* Takes a message from each of the nodes from `first` to before `end`, as they come. */
static void merge(struct workload *load, unsigned id, unsigned first, unsigned end,
                  enum step_kind alt)
{
    const struct actor self = principal(load, id);
    const unsigned bytes = some_bytes(load), mask = links_to(load, id, first, end);
    load->used |= 1U << HAS_ALT;
    for (unsigned peer = first; peer < end; peer++) {
        send_to(load, peer, id, bytes, false);
        if (!self.node->is_on_bus)
            add(self, alt, mask, 0, 0);
        add(self, STEP_RECEIVE, self.node->is_on_bus ? 0 : CHOSEN, bytes, 0);
        work(load, id, 60 / (end - first), COMBINE);
    }
}

static void gather(struct workload *load, unsigned id, unsigned first, unsigned end)
{
    if (first < end && uses(load, HAS_ALT, 85)) {
        merge(load, id, first, end, STEP_ALT_EACH);
        return;
    }
    for (unsigned peer = first; peer < end; peer++)
        transfer(load, peer, id);
    work(load, id, 30, COMBINE);
}

static void all_work(struct workload *load, unsigned first, unsigned percent, unsigned phase)
{
    for (unsigned id = first; id < load->node_count; id++)
        work(load, id, percent, phase);
}

/* A hub's steps would not fit with couriers, and on a bus they would take each other's messages. */
static void make_hub(struct workload *load)
{
    load->nodes[0].has_readers = load->nodes[0].has_writers = false;
}

static void lay_bus(struct workload *load)
{
    choose_line(load, &load->bus);
    load->bus.kbits *= 2;
    for (unsigned id = 0; id < load->node_count; id++)
        load->nodes[id].is_on_bus = true;
}

static void pipeline(struct workload *load)
{
    for (unsigned id = 0; id < load->node_count; id++) {
        work(load, id, 100, SOLVE);
        if (id + 1 < load->node_count)
            transfer(load, id, id + 1);
    }
}

static void token_ring(struct workload *load)
{
    for (unsigned id = 0; id < load->node_count; id++) {
        work(load, id, 30, PREPARE);
        transfer(load, id, (id + 1) % load->node_count);
        work(load, id, 100, SOLVE);
    }
}

static void shifting_ring(struct workload *load)
{
    all_work(load, 0, 100, SOLVE);
    for (unsigned parity = 0; parity < 2; parity++)
        for (unsigned id = parity; id < load->node_count; id += 2)
            transfer(load, id, (id + 1) % load->node_count);
}

static unsigned clamped(const struct workload *load, unsigned id)
{
    return id < load->node_count ? id : load->node_count;
}

static void tree(struct workload *load)
{
    const unsigned fanout = between(load, 2, 3);
    work(load, 0, 40, PREPARE);
    for (unsigned id = 1; id < load->node_count; id++)
        transfer(load, (id - 1) / fanout, id);
    all_work(load, 0, 100, SOLVE);
    for (unsigned id = load->node_count; id-- > 0;)
        gather(load, id, fanout * id + 1, clamped(load, fanout * id + fanout + 1));
}

static void fork_join(struct workload *load)
{
    make_hub(load);
    work(load, 0, 50, PREPARE);
    for (unsigned id = 1; id < load->node_count; id++)
        transfer(load, 0, id);
    all_work(load, chance(load, 50), 150, SOLVE);
    gather(load, 0, 1, load->node_count);
}

static void swap(struct workload *load, unsigned a, unsigned b)
{
    transfer(load, a, b);
    transfer(load, b, a);
}

/* Its last row may be short. */
static void mesh(struct workload *load)
{
    const unsigned count = load->node_count, width = count < 7 ? 2 : between(load, 3, 4);
    all_work(load, 0, 150, SOLVE);
    for (unsigned parity = 0; parity < 2; parity++)
        for (unsigned id = 0; id + 1 < count; id++)
            if (id % width % 2 == parity && (id + 1) % width != 0)
                swap(load, id, id + 1);
    for (unsigned parity = 0; parity < 2; parity++)
        for (unsigned id = 0; id + width < count; id++)
            if (id / width % 2 == parity)
                swap(load, id, id + width);
    all_work(load, 0, 30, COMBINE);
}

static void bus_pipeline(struct workload *load)
{
    lay_bus(load);
    pipeline(load);
}

/* The master asks each device in turn, which answers and then works on. */
static void bus_master(struct workload *load)
{
    lay_bus(load);
    make_hub(load);
    for (unsigned id = 1; id < load->node_count; id++) {
        transfer(load, 0, id);
        work(load, id, 20, PREPARE);
        transfer(load, id, 0);
        work(load, id, 40 * load->node_count, SOLVE);
    }
    work(load, 0, 100, SOLVE);
}

/* Sources run freely into a node that merges them, and a pipeline follows. */
static void funnel(struct workload *load)
{
    const unsigned middle = between(load, 2, load->node_count < 6 ? load->node_count - 1 : 5);
    for (unsigned id = 0; id < middle; id++)
        work(load, id, 100, SOLVE);
    merge(load, middle, 0, middle, STEP_ALT_ANY);
    work(load, middle, 40, SOLVE);
    for (unsigned id = middle + 1; id < load->node_count; id++) {
        transfer(load, id - 1, id);
        work(load, id, 100, SOLVE);
    }
}

static void server(struct workload *load)
{
    if (load->node_count < 2)
        fail_msg("a server needs a client");
    const struct actor self = principal(load, 0);
    const unsigned clients = load->node_count - 1, mask = links_to(load, 0, 1, load->node_count);
    const unsigned request = some_bytes(load) / 2, reply = some_bytes(load);
    const unsigned service = between(load, 60, 240) / clients;
    load->used |= 1U << HAS_ALT;
    if (chance(load, 40))
        self.node->processes[0].rounds = AS_SERVER;
    for (unsigned id = 1; id <= clients; id++) {
        work(load, id, 150, SOLVE);
        send_to(load, id, 0, request, false);
        if (!self.node->is_on_bus)
            add(self, STEP_ALT_ANY, mask, 0, 0);
        add(self, STEP_RECEIVE, self.node->is_on_bus ? 0 : CHOSEN, request, 0);
        add(self, STEP_WORK, load->work_us * service / 100, STEADY, NO_PHASE);
        if (self.node->is_on_bus)
            add(self, STEP_SEND_TO, 0, reply, CHOSEN);
        else
            add(self, STEP_SEND, CHOSEN, reply, 0);
        receive_from(load, id, 0, reply, false);
    }
}

static void bus_server(struct workload *load)
{
    lay_bus(load);
    server(load);
}

/* Where a round visits the nodes in turn it is long, and fewer of them fit in a log. */
static const struct shape {
    const char *name;
    void (*lay_out)(struct workload *load);
    bool is_serial;
} shapes[] = {
    {"pipeline", pipeline, false},
    {"token-ring", token_ring, true},
    {"shifting-ring", shifting_ring, false},
    {"tree", tree, false},
    {"fork-join", fork_join, true},
    {"mesh", mesh, false},
    {"bus-pipeline", bus_pipeline, false},
    {"bus-master", bus_master, true},
    {"funnel", funnel, false},
    {"server", server, true},
    {"bus-server", bus_server, true},
};
enum { FIXED_SHAPES = 8 };

static void make_node(struct workload *load, struct workload_node *node)
{
    static const unsigned clocks[] = {32768, 250000, 1000000, 24000000, 168000000};
    node->load = between(load, 50, 110);
    node->has_readers = uses(load, HAS_COURIERS, 50);
    node->has_writers = uses(load, HAS_COURIERS, 50);
    node->has_helper = uses(load, HAS_HELPERS, 50);
    spawn(node, chance(load, 65) ? MAIN : COMPUTE, load->rounds);
    if (uses(load, HAS_UNEVEN_CLOCKS, 100)) {
        node->clock_hz = clocks[between(load, 0, COUNT_OF(clocks) - 1)];
        node->drift_ppm = (int)between(load, 0, 200) - 100;
        node->offset_us = between(load, 0, INT32_MAX);
    }
}

static void add_background(struct workload *load, struct workload_node *node)
{
    const bool is_counted = uses(load, HAS_COUNTED_BACKGROUND, 35);
    if (!is_counted && !uses(load, HAS_FLAGGED_BACKGROUND, 35))
        return;
    const unsigned rounds = is_counted ? between(load, load->rounds / 3, load->rounds) : UNTIL_FLAG;
    const struct actor self = spawn(node, HOUSEKEEPER, rounds);
    add(self, STEP_WORK, some_time(load, 5, 50), STEADY, NO_PHASE);
    if (is_counted && chance(load, 30)) {
        add(self, STEP_YIELD, 0, 0, 0);
    } else {
        const enum step_kind kind = chance(load, 50) ? STEP_SLEEP : STEP_PERIOD;
        add(self, kind, some_time(load, 100, 300), 0, 0);
    }
}

static void choose_scale(struct workload *load, const struct shape *shape)
{
    static const unsigned speeds[] = {1000, 5000, 10000, 20000};
    const unsigned features = load->family == FAMILY_FIXED ? FIXED_FEATURES : FEATURE_COUNT;
    for (unsigned feature = 0; feature < features; feature++)
        load->allowed |= (unsigned)chance(load, feature == HAS_ALT ? 70 : 40) << feature;
    load->node_count = between(load, 3, chance(load, 50) ? 6 : WORKLOAD_NODES);
    const unsigned most_rounds = load->allowed >> HAS_PHASES & 1 ? 50 : 200;
    load->rounds = between(load, 20, shape->is_serial ? 20 + most_rounds / 4 : most_rounds);
    load->work_us = between(load, 400, 3000);
    load->kbits = speeds[between(load, 0, COUNT_OF(speeds) - 1)];
    const unsigned transfer_us = chance(load, 50) ? some_time(load, 1, 8) : some_time(load, 8, 45);
    load->bytes = transfer_us * load->kbits / 8000;
}

void workload_make(struct workload *load, enum family family, uint64_t seed)
{
    const struct shape *shape =
        &shapes[seed % (family == FAMILY_FIXED ? FIXED_SHAPES : COUNT_OF(shapes))];
    *load = (struct workload){.random = 2 * seed + family, .family = family, .shape = shape->name};
    choose_scale(load, shape);
    for (unsigned id = 0; id < load->node_count; id++)
        make_node(load, &load->nodes[id]);
    for (unsigned heavy = between(load, 0, 2); heavy > 0; heavy--) {
        const unsigned id = between(load, 0, load->node_count - 1);
        load->nodes[id].load = between(load, 130, 300);
    }
    shape->lay_out(load);
    const bool is_served = shape->lay_out == server || shape->lay_out == bus_server;
    const struct actor first = principal(load, is_served ? 1 : 0);
    if (uses(load, HAS_PERIOD, 100))
        add(first, STEP_PERIOD, some_time(load, 120, shape->is_serial ? 600 : 300), 0, 0);
    for (unsigned id = 0; id < load->node_count; id++)
        add_background(load, &load->nodes[id]);
}

void workload_halve_rounds(struct workload *load)
{
    assert_true(load->rounds >= 10);
    load->rounds /= 2;
    for (struct workload_node *node = load->nodes; node < load->nodes + load->node_count; node++)
        for (unsigned i = 0; i < node->process_count; i++)
            if (node->processes[i].rounds < AS_SERVER)
                node->processes[i].rounds /= 2;
}
