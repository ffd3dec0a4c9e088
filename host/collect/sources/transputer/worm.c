#include "host/collect/sources/transputer/worm.h"

#include "base/units.h"
#include "host/collect/region/read.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/transputer.h>
#include <vpmt/wire.h>

#define SUBSYSTEM_PAUSE (100 * NS_PER_MS)

/* A peek of the lowest word, in two parts. A 16-bit transputer answers after the first. */
static enum contact probe_word_size(struct tree *tree, struct net_end way)
{
    static const uint8_t peek[] = {VPMT_T_PEEK, 0x00, 0x00, 0x00, 0x80};
    uint8_t word[4];
    if (tree_talk(tree, way, (struct talk){peek, 3, word, 2, .is_brief = true}))
        return IS_16_BIT;
    const bool answers = tree_talk(tree, way, (struct talk){peek + 3, 2, word, .input_size = 4});
    return answers ? BOOTED : SILENT;
}

static bool peek_low_memory(struct tree *tree, struct net_end way, uint8_t *low)
{
    for (uint32_t at = 0; at < AGENT_END; at += AGENT_CHUNK) {
        uint8_t peek[5] = {VPMT_T_PEEK};
        vpmt_put32(peek + 1, AGENT_BASE + at);
        const uint32_t words = MIN(AGENT_END - at, AGENT_CHUNK) / 4;
        if (!tree_talk(tree, way, (struct talk){peek, 5, low + at, 4, .repeats = words - 1}))
            return false;
    }
    return true;
}

/* Whatever is booted lands on MemStart, so the loader is there only if nothing has run since. */
static bool holds_loader(const uint8_t *low, const struct buffer *loader)
{
    return memcmp(low + (VPMT_T414_MEMSTART - AGENT_BASE), loader->data, loader->size) == 0 ||
           memcmp(low + (VPMT_T800_MEMSTART - AGENT_BASE), loader->data, loader->size) == 0;
}

static bool holds_region(const uint8_t *low)
{
    struct region_header header;
    struct error unused;
    for (size_t at = 0; at < AGENT_END; at += 4)
        if (region_read_header(&header, low + at, AGENT_END - at, &unused) != REGION_NONE)
            return true;
    return false;
}

static bool load(struct worm *worm, struct net_end way, struct agent_greeting *greeting)
{
    const struct buffer *loader = &worm->code.loader, *agent = &worm->code.agent;
    uint8_t boot[AGENT_CHUNK] = {(uint8_t)loader->size}, input[sizeof *greeting];
    memcpy(boot + 1, loader->data, loader->size);
    if (!tree_talk(&worm->tree, way,
                   (struct talk){boot, 1U + boot[0], input, .input_size = sizeof input}))
        return false;
    for (size_t at = 0; at < sizeof input; at += 4)
        memcpy((char *)greeting + at, &(uint32_t){vpmt_get32(input + at)}, 4);
    for (uint32_t at = 0, size; at < agent->size; at += size) {
        size = MIN((uint32_t)agent->size - at, AGENT_CHUNK);
        const uint32_t ready = at + size == agent->size ? 4 : 0;
        if (!tree_talk(&worm->tree, way,
                       (struct talk){agent->data + at, size, input, .input_size = ready}))
            return false;
    }
    return true;
}

static enum contact boot(struct worm *worm, uint32_t node, struct net_end way)
{
    struct worm_node *own = &worm->nodes[node];
    struct agent_greeting greeting;
    const enum contact answer = probe_word_size(&worm->tree, way);
    if (answer != BOOTED)
        return answer;
    if (!peek_low_memory(&worm->tree, way, own->saved.low))
        return UNBOOTABLE;
    const bool held_agent = holds_loader(own->saved.low, &worm->code.loader);
    if (!held_agent && holds_region(own->saved.low))
        return REGION_TOO_LOW;
    if (!load(worm, way, &greeting))
        return UNBOOTABLE;
    tree_add(&worm->tree, node, way);
    own->boot_link = (greeting.boot_channel - VPMT_T_LINK_WORDS) / 4 % VPMT_T_LINKS;
    saved_state_read(&own->saved, &worm->tree, node, &greeting, held_agent);
    worm->order.items[worm->order.count++] = node;
    return BOOTED;
}

/* Only a silent node is tried again through another wire, since the first may be at fault. */
static bool try_node(struct worm *worm, uint32_t node, struct net_end way)
{
    enum contact *contact = &worm->nodes[node].contact;
    if (*contact > SILENT)
        return false;
    const enum contact found = boot(worm, node, way);
    if (!worm->tree.is_lost)
        *contact = found;
    return *contact == BOOTED;
}

static bool set_line(struct worm *worm, uint32_t root, uint32_t line, bool level)
{
    return tree_poke(&worm->tree, root, line, level, SUBSYSTEM_PAUSE);
}

/* One that is held in reset takes no byte, and one that the host has reset answers. */
static bool has_free_neighbour(struct worm *worm, uint32_t root)
{
    for (struct net_end way = {root, 0}; way.link < VPMT_T_LINKS; way.link++) {
        const uint32_t node = net_peer(worm->tree.net, root, way.link).node;
        if (node != NET_NONE && node != root && way.link != worm->nodes[root].boot_link &&
            worm->nodes[node].contact == NOT_TRIED && probe_word_size(&worm->tree, way) != SILENT)
            return true;
    }
    return false;
}

/* Nothing can ask a neighbour whether it still runs: its program would take the question for its
 * input. So the port is driven whether or not there is one. */
static bool drive_subsystem(struct worm *worm, uint32_t root)
{
    if (worm->options->lacks_subsystem || worm->tree.net->nodes.count == 1)
        return true;
    worm->root_drives_others = set_line(worm, root, VPMT_T_SUBSYSTEM_ANALYSE, worm->analyses) &&
                               set_line(worm, root, VPMT_T_SUBSYSTEM_RESET, true) &&
                               !has_free_neighbour(worm, root);
    return set_line(worm, root, VPMT_T_SUBSYSTEM_RESET, false) &&
           set_line(worm, root, VPMT_T_SUBSYSTEM_ANALYSE, false);
}

static bool fail_root(const struct worm *worm, uint32_t root, struct error *error)
{
    const struct tree *tree = &worm->tree;
    if (tree->is_lost)
        return fail(error, "%s", tree->loss.text);
    return fail(error, "cannot use the root, %s, through %s: %s", tree->net->nodes.items[root].name,
                tree->adapter->name, worm_failure(worm, root));
}

bool worm_start(struct worm *worm, struct adapter *adapter, const struct net *net, bool analyses,
                const struct source_options *options, struct error *error)
{
    const size_t count = net->nodes.count;
    *worm = (struct worm){
        .options = options, .analyses = analyses, .nodes = calloc(count, sizeof *worm->nodes)};
    if (!worm->nodes || !array_reserve(&worm->order, count))
        return fail_memory(error);
    if (!tree_init(&worm->tree, adapter, net, options->timeout, error) ||
        !agent_assemble(&worm->code, error) || !adapter->reset(adapter, analyses, error))
        return false;
    for (uint32_t node = 0; node < count; node++)
        if (net_is_16_bit(net_settings_of(net, node)->type))
            worm->nodes[node].contact = IS_16_BIT;
    const uint32_t root = net->host.node;
    return (try_node(worm, root, (struct net_end){NET_HOST, NET_NONE}) &&
            drive_subsystem(worm, root)) ||
           fail_root(worm, root, error);
}

void worm_free(struct worm *worm)
{
    tree_free(&worm->tree);
    agent_free(&worm->code);
    free(worm->nodes);
    free(worm->order.items);
}

bool worm_is_interrupted(const struct worm *worm)
{
    return worm->options->interrupted && *worm->options->interrupted;
}

uint32_t worm_advance(struct worm *worm)
{
    while (worm->tried < VPMT_T_LINKS * worm->order.count && worm_can_go_on(worm)) {
        const struct net_end way = {worm->order.items[worm->tried / VPMT_T_LINKS],
                                    worm->tried % VPMT_T_LINKS};
        const uint32_t node = net_peer(worm->tree.net, way.node, way.link).node;
        worm->tried++;
        if (node != NET_NONE && way.link != worm->nodes[way.node].boot_link &&
            try_node(worm, node, way))
            return node;
    }
    return NET_NONE;
}

const char *worm_failure(const struct worm *worm, uint32_t node)
{
    const bool may_need_subsystem = worm->options->lacks_subsystem && worm->order.count == 1;
    switch (worm->nodes[node].contact) {
    case SILENT:
        return may_need_subsystem
                   ? "it does not answer; if the root drives its Reset, leave out --no-subsystem"
                   : "it does not answer; check its power, its links' cables and speed, and its "
                     "Reset and Analyse";
    case IS_16_BIT:
        return "it is a 16-bit transputer, which the agent cannot run on or pass through";
    case REGION_TOO_LOW:
        return "its region is so low in memory that the agent would overwrite it; give it a "
               "smaller reserve";
    case UNBOOTABLE:
        /* An unbooted transputer obeys whichever link speaks first. */
        if (node == worm->tree.net->host.node && worm->tree.net->nodes.count > 1)
            return "it answered, but the agent did not start on it; if it drives the others' "
                   "Reset, one that still runs may have sent to it, so collect again once they "
                   "have come to rest";
        return "it answered, but the agent did not start on it; collect again";
    default:
        if (worm->tree.is_lost)
            return worm->tree.loss.text;
        return worm_is_interrupted(worm) ? "the collection was interrupted"
                                         : "no declared wire leads to it from a node that answers";
    }
}
