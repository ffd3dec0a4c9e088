#include "host/collect/sources/transputer/tree.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/transputer.h>
#include <vpmt/wire.h>

/* An unbooted transputer answers within microseconds. */
#define BRIEF_WAIT (2 * NS_PER_MS)
#define FULL_WAIT (50 * NS_PER_MS)

/* What the slowest action needs, however short --timeout is. */
#define LEAST_AGENT_WAIT NS_PER_S

bool tree_init(struct tree *tree, struct adapter *adapter, const struct net *net, int64_t timeout,
               struct error *error)
{
    *tree = (struct tree){.adapter = adapter,
                          .timeout = timeout,
                          .net = net,
                          .branches = calloc(net->nodes.count, sizeof *tree->branches),
                          .path = calloc(net->nodes.count, sizeof *tree->path)};
    return (tree->branches && tree->path) || fail_memory(error);
}

void tree_free(struct tree *tree)
{
    free(tree->branches);
    free(tree->path);
}

void tree_add(struct tree *tree, uint32_t node, struct net_end way)
{
    const uint32_t depth = way.node == NET_HOST ? 0 : tree->branches[way.node].depth + 1;
    tree->branches[node] = (struct branch){true, way, depth, NET_NONE};
}

static bool exchange(struct tree *tree, const void *output, size_t output_size, void *input,
                     size_t input_size, int64_t wait)
{
    struct adapter *adapter = tree->adapter;
    size_t put = 0, got = 0;
    tree->is_lost =
        tree->is_lost ||
        !adapter->write(adapter, output, output_size, MAX(wait, tree->timeout), &put,
                        &tree->loss) ||
        (put == output_size && !adapter->read(adapter, input, input_size, wait, &got, &tree->loss));
    return !tree->is_lost && put == output_size && got == input_size;
}

static void put_words(uint8_t *bytes, const void *words, size_t size)
{
    for (size_t i = 0; i < size / 4; i++)
        vpmt_put32(bytes + 4 * i, ((const uint32_t *)words)[i]);
}

/* route_to() must have been called. With no `reply`, one word comes back as a receipt. */
static bool send_request(struct tree *tree, uint32_t node, struct agent_request request,
                         const void *payload, void *reply)
{
    uint8_t bytes[sizeof request + AGENT_CHUNK], receipt[4];
    request.hops = tree->branches[node].depth;
    if (!reply) {
        request.reply_from = AGENT_BASE + AGENT_A;
        request.reply_size = sizeof receipt;
    }
    put_words(bytes, &request, sizeof request);
    if (payload)
        memcpy(bytes + sizeof request, payload, request.payload_size);
    if (exchange(tree, bytes, sizeof request + request.payload_size, reply ? reply : receipt,
                 request.reply_size, MAX(tree->timeout, LEAST_AGENT_WAIT)))
        return true;
    if (!tree->is_lost)
        error_format(&tree->loss, "%s or a node on the way to it stopped answering; collect again",
                     tree->net->nodes.items[node].name);
    tree->is_lost = true;
    return false;
}

static uint32_t output_channel(uint32_t link)
{
    return VPMT_T_LINK_WORDS + 4 * link;
}

static bool route_to(struct tree *tree, uint32_t node)
{
    const uint32_t depth = tree->branches[node].depth;
    for (uint32_t i = depth; i-- > 0; node = tree->branches[node].way.node)
        tree->path[i] = node;
    for (uint32_t i = 0; i < depth; i++) {
        const struct net_end way = tree->branches[tree->path[i]].way;
        const struct agent_request turn = {
            .action = AGENT_POKE, .a = AGENT_BASE + AGENT_ONWARD, .b = output_channel(way.link)};
        if (tree->branches[way.node].onward != way.link &&
            !send_request(tree, way.node, turn, NULL, NULL))
            return false;
        tree->branches[way.node].onward = way.link;
    }
    return true;
}

static bool ask(struct tree *tree, uint32_t node, struct agent_request request, const void *payload,
                void *reply)
{
    return route_to(tree, node) && send_request(tree, node, request, payload, reply);
}

bool tree_read(struct tree *tree, uint32_t node, uint32_t address, void *bytes, uint32_t size)
{
    const struct agent_request request = {.reply_from = address, .reply_size = size};
    return size == 0 || ask(tree, node, request, NULL, bytes);
}

bool tree_store(struct tree *tree, uint32_t node, uint32_t address, const uint32_t *words,
                size_t count)
{
    const struct agent_request request = {
        .action = AGENT_STORE, .payload_size = 4 * (uint32_t)count, .a = address};
    uint8_t payload[AGENT_CHUNK];
    put_words(payload, words, request.payload_size);
    return ask(tree, node, request, payload, NULL);
}

bool tree_poke(struct tree *tree, uint32_t node, uint32_t address, uint32_t word, int64_t pause)
{
    const struct agent_request request = {
        .action = AGENT_POKE, .a = address, .b = word, .ticks = (uint32_t)(pause / AGENT_TICK_NS)};
    return ask(tree, node, request, NULL, NULL);
}

static bool move_on(struct tree *tree, uint32_t node, enum agent_action action, uint32_t *address,
                    uint32_t end, uint32_t word)
{
    uint8_t found[4];
    const struct agent_request request = {.action = action,
                                          .reply_from = AGENT_BASE + AGENT_A,
                                          .reply_size = sizeof found,
                                          .a = *address,
                                          .b = end,
                                          .c = word};
    if (!ask(tree, node, request, NULL, found))
        return false;
    *address = vpmt_get32(found);
    return true;
}

bool tree_search(struct tree *tree, uint32_t node, uint32_t *address, uint32_t end, uint32_t word)
{
    return move_on(tree, node, AGENT_SEARCH, address, end, word);
}

bool tree_sift(struct tree *tree, uint32_t node, uint32_t *address, uint32_t end, uint32_t top)
{
    return move_on(tree, node, AGENT_SIFT, address, end, top);
}

static bool talk_to_root(struct tree *tree, struct talk talk)
{
    uint8_t output[AGENT_CHUNK] = {0}, *input = talk.input;
    memcpy(output, talk.output, talk.output_size);
    for (uint32_t round = 0; round <= talk.repeats; round++) {
        if (!exchange(tree, output, talk.output_size,
                      input ? input + round * talk.input_size : NULL, talk.input_size,
                      talk.is_brief ? FULL_WAIT : tree->timeout))
            return false;
        vpmt_put32(output + 1, vpmt_get32(output + 1) + 4);
    }
    return true;
}

static bool talk_within(struct tree *tree, struct net_end way, struct talk talk, int64_t wait)
{
    const uint32_t rounds = talk.repeats + 1, size = rounds * talk.input_size;
    const struct agent_request request = {.action = AGENT_TALK,
                                          .payload_size = talk.output_size,
                                          .reply_from = AGENT_BASE + AGENT_DONE,
                                          .reply_size = 4 + size,
                                          .a = output_channel(way.link),
                                          .b = talk.input_size,
                                          .c = rounds,
                                          .ticks = (uint32_t)(wait / AGENT_TICK_NS)};
    uint8_t reply[4 + AGENT_CHUNK];
    if (!ask(tree, way.node, request, talk.output, reply))
        return false;
    if (talk.input)
        memcpy(talk.input, reply + 4, size);
    return vpmt_get32(reply) != 0;
}

bool tree_talk(struct tree *tree, struct net_end way, struct talk talk)
{
    if (way.node == NET_HOST)
        return talk_to_root(tree, talk);
    return talk_within(tree, way, talk, talk.is_brief ? BRIEF_WAIT : FULL_WAIT);
}

bool tree_test_wire(struct tree *tree, struct net_end from, struct net_end to)
{
    static const uint8_t word[] = {0x55, 0xAA, 0x00, 0xFF};
    uint8_t input[4 + sizeof word];
    talk_within(tree, to, (struct talk){.input_size = sizeof word}, 0);
    return tree_talk(tree, from, (struct talk){.output = word, .output_size = sizeof word}) &&
           tree_read(tree, to.node, AGENT_BASE + AGENT_DONE, input, sizeof input) &&
           vpmt_get32(input) && memcmp(input + 4, word, sizeof word) == 0;
}
