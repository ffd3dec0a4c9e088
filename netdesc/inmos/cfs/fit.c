/* A heap is often sized as all the memory that is left, so it is the heap that gives way. A program
 * can tell when its heap runs out. It cannot tell that of a stack, so no stack is ever cut. */
#include "netdesc/inmos/cfs/fit.h"

#include "base/units.h"
#include "netdesc/inmos/room.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SHARE = 3 }; /* a heap gives up one part in this many at most */

struct node {
    struct inmos_load load;
    struct cfs_amount largest; /* of the sizes, for a message to point at */
    int64_t stacks, largest_heap;
    int64_t givers; /* the sum of the heaps that would give way */
    int64_t cut;
};

struct fit {
    struct cfs_reader *reader;
    struct inmos_units *units;
    struct node *nodes;
    bool has_warned;
};

static struct inmos_place place_of(const struct cfs_token *token)
{
    return (struct inmos_place){token->source, token->at};
}

static bool is_monitored(const struct cfs_reader *reader, uint32_t node)
{
    return node != NET_NONE && reader->processors.items[node].is_booted &&
           net_reserve(reader->net, node);
}

/* Warns of the first amount that is given but cannot be worked out. */
static bool is_known(struct fit *fit, uint32_t node, struct cfs_amount amount)
{
    if (amount.name && !amount.is_known && !fit->has_warned) {
        inmos_warn_unchecked(fit->reader->net, node, place_of(amount.name),
                             fit->reader->options->warnings);
        fit->has_warned = true;
    }
    return amount.is_known;
}

static int64_t size_of(struct fit *fit, uint32_t node, struct cfs_amount size)
{
    if (!is_known(fit, node, size) || size.number <= 0)
        return 0;
    if (size.number > fit->nodes[node].largest.number)
        fit->nodes[node].largest = size;
    return size.number;
}

/* A heap with a location is outside the memory that the configurer shares out. */
static int64_t free_heap(const struct cfs_process *process)
{
    return process->needs.locations[CFS_HEAP].name ? 0 : MAX(process->needs.heap.number, 0);
}

static bool add_process(struct fit *fit, const struct cfs_process *process, uint32_t number)
{
    const struct inmos_unit unit = inmos_unit(fit->units, number);
    const struct cfs_needs *needs = &process->needs;
    const uint32_t id = process->node;
    struct node *node = &fit->nodes[id];
    const int64_t sizes[CFS_SEGMENTS] = {[CFS_CODE] = unit.code,
                                         [CFS_STACK] =
                                             size_of(fit, id, needs->stack) + unit.workspace,
                                         [CFS_VECTOR] = unit.vectors,
                                         [CFS_STATIC] = unit.statics,
                                         [CFS_HEAP] = size_of(fit, id, needs->heap)};
    for (size_t i = 0; i < CFS_SEGMENTS; i++) {
        const struct cfs_amount location = needs->locations[i];
        if (!location.name && i == CFS_CODE)
            inmos_add_code(&node->load, fit->units, number);
        else if (!location.name)
            node->load.bytes += sizes[i];
        else if (is_known(fit, id, location) &&
                 !inmos_check_location(fit->reader->net, id, (uint32_t)location.number, sizes[i],
                                       place_of(location.name), fit->reader->error))
            return false;
    }
    node->load.processes++;
    node->stacks += needs->locations[CFS_STACK].name ? 0 : sizes[CFS_STACK];
    node->largest_heap = MAX(node->largest_heap, free_heap(process));
    return true;
}

static bool add_loads(struct fit *fit)
{
    const struct cfs_reader *reader = fit->reader;
    for (size_t i = 0; i < reader->processes.count; i++) {
        const struct cfs_process *process = &reader->processes.items[i];
        const uint32_t unit = inmos_read_unit(fit->units, cfs_unit_name(reader, process));
        if (is_monitored(reader, process->node) && !add_process(fit, process, unit))
            return false;
    }
    for (uint32_t id = 0; id < reader->processors.count; id++) {
        const struct cfs_amount reserved = reader->processors.items[id].is.reserved;
        const int64_t bytes = is_monitored(reader, id) ? size_of(fit, id, reserved) : 0;
        if (bytes &&
            !inmos_check_reserved(reader->net, id, bytes, place_of(reserved.name), reader->error))
            return false;
        fit->nodes[id].load.bytes += bytes;
    }
    return true;
}

/* Small heaps beside a large one were sized for their needs, and keep them. */
static int64_t giving_heap(const struct fit *fit, const struct cfs_process *process)
{
    const int64_t heap = is_monitored(fit->reader, process->node) ? free_heap(process) : 0;
    return heap && 2 * heap >= fit->nodes[process->node].largest_heap ? heap : 0;
}

static bool choose_cuts(struct fit *fit)
{
    const struct cfs_reader *reader = fit->reader;
    for (size_t i = 0; i < reader->processes.count; i++) {
        const struct cfs_process *process = &reader->processes.items[i];
        if (giving_heap(fit, process))
            fit->nodes[process->node].givers += giving_heap(fit, process);
    }
    struct inmos_crowding crowding = {0};
    for (uint32_t id = 0; id < reader->processors.count; id++) {
        struct node *node = &fit->nodes[id];
        /* A guess at the code is ground for a cut only if the heaps take most of the memory. */
        struct inmos_load load = node->load;
        load.lacks_code &= 2 * node->givers > reader->processors.items[id].is.memory;
        const int64_t shortfall = inmos_shortfall(reader->net, id, INMOS_C, load);
        const struct cfs_token *blamed =
            node->largest.name ? node->largest.name : reader->processors.items[id].symbol->name;
        if (node->givers > node->stacks && shortfall * MOST_SHARE <= node->givers)
            node->cut = shortfall;
        else
            inmos_note_crowding(&crowding, reader->net, id, INMOS_C, node->load, place_of(blamed));
    }
    for (size_t i = 0; i < reader->processes.count; i++) {
        struct cfs_process *process = &reader->processes.items[i];
        const int64_t heap = giving_heap(fit, process);
        const struct node *node = heap ? &fit->nodes[process->node] : NULL;
        if (node && node->cut) /* in proportion, and rounded up to words */
            process->cut = (int32_t)(((node->cut * heap - 1) / node->givers + 4) / 4 * 4);
    }
    return inmos_check_crowding(&crowding, reader->net, reader->options->warnings, reader->error);
}

static void give_notice(const struct fit *fit, uint32_t first, uint32_t count)
{
    const struct cfs_reader *reader = fit->reader;
    const struct cfs_process *process = &reader->processes.items[first];
    const struct cfs_symbol *symbol = process->symbol;
    struct buffer names = {0};
    cfs_add_name(&names, reader, symbol, first - symbol->first);
    if (count > 1) {
        buffer_add_text(&names, " to ");
        cfs_add_name(&names, reader, symbol, first + count - 1 - symbol->first);
    }
    warn(reader->options->warnings, "%s %s %s %s of a heap of %s, to make room for the monitor%s",
         count > 1 ? "processes" : "process", buffer_text(&names),
         count > 1 ? "each lose" : "loses", format_size(process->cut).text,
         format_size(process->needs.heap.number).text,
         fit->nodes[process->node].load.lacks_code
             ? "; that is a guess, as a linked unit was not found"
             : "");
    buffer_free(&names);
}

uint32_t cfs_count_equal_cuts(const struct cfs_reader *reader, uint32_t first)
{
    const struct cfs_process *processes = reader->processes.items + first;
    uint32_t count = 1;
    while (first + count < reader->processes.count &&
           processes[count].symbol == processes->symbol && processes[count].cut == processes->cut &&
           processes[count].needs.heap.number == processes->needs.heap.number)
        count++;
    return count;
}

bool cfs_fit(struct cfs_reader *reader, struct inmos_units *units)
{
    struct fit fit = {reader, units, calloc(reader->processors.count, sizeof *fit.nodes), false};
    const bool ok =
        (fit.nodes || fail_memory(reader->error)) && add_loads(&fit) && choose_cuts(&fit);
    for (uint32_t first = 0, count; ok && first < reader->processes.count; first += count) {
        count = cfs_count_equal_cuts(reader, first);
        if (reader->processes.items[first].cut)
            give_notice(&fit, first, count);
    }
    free(fit.nodes);
    return ok;
}
