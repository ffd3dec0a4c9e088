#include "host/cmd/sim/postmortems.h"

#include "base/text.h"
#include "host/collect/postmortem/copy.h"
#include "host/collect/postmortem/ending.h"
#include "host/collect/region/read.h"
#include "sim/transputer/host/iserver.h"

#include <inttypes.h>

static void add_observation(struct examiner *examiner, const struct machine_node *node)
{
    const struct observation *seen = node->observation;
    struct postmortem *found = &examiner->found;
    for (uint32_t page = 0; page <= node->size / OBSERVED_PAGE_BYTES; page++)
        for (uint32_t at = 0; seen->cycles[page] && at < OBSERVED_PAGE_BYTES; at++)
            if (seen->cycles[page][at])
                examiner_add_work(examiner, VPMT_T_MOST_NEGATIVE + page * OBSERVED_PAGE_BYTES + at,
                                  seen->cycles[page][at]);
    found->heaviest = 1;
    for (size_t i = 0; i < seen->places.count; i++) {
        const struct observed_place *place = &seen->places.items[i];
        const uint32_t entry = examiner_add_work(examiner, place->address, 0);
        examiner->failed |=
            !array_push(&found->samples, (struct postmortem_sample){place->time, entry});
    }
    found->wakes_from = seen->wakes_from;
    examiner->failed |= !array_copy(&found->wakes, &seen->wakes);
}

static bool read_header(struct region_header *header, const uint8_t *bytes, size_t size)
{
    return bytes && region_read_header(header, bytes, size, &(struct error){0}) == REGION_FOUND;
}

/* The root halts by it, as a rank does by MPI_Abort. A fault of its own is not to be hidden. */
static void add_failure(struct examiner *examiner, int32_t status)
{
    struct postmortem *found = &examiner->found;
    const char *own = found->halt_reason;
    for (size_t i = 0; !own && i < found->processes.count; i++)
        if (found->processes.items[i].status == TASK_HALTED)
            own = RUN_MET_STOP;
    const struct phrase reason =
        phrase("%s%sthe program told the host that it failed, with status %" PRId32 "%s",
               own ? own : "", own ? "; and " : "", status,
               status == ISERVER_FAILURE ? " (sps.failure or EXIT_FAILURE)" : "");
    found->halt_reason = names_keep(&examiner->texts, reason.text);
}

static bool examine(const struct machine *machine, uint32_t id, struct maps *maps,
                    enum host_state host, int32_t failure)
{
    const struct network *network = machine_network(machine);
    const struct sim_state *state = &network->states[id];
    struct board *board = &network->boards[id];
    struct region region = {.bytes = board->region};
    if (state->status == SIM_UNBOOTED ||
        !read_header(&region.header, board->region, board->region_size))
        return true;
    const struct machine_node node = machine_inspect(machine, id);
    struct region_header monitor;
    const bool has_monitor = read_header(&monitor, node.own_region, REGION_FRONT_BYTES);
    struct memory_copy copy = {node.memory,
                               {VPMT_T_MOST_NEGATIVE, VPMT_T_MOST_NEGATIVE + node.size}};
    const uint32_t size = has_monitor ? (uint32_t)(node.own_region - node.memory) : node.size;
    const struct stopped_chip chip = {
        node.state, {memory_copy_read, &copy}, VPMT_T_MOST_NEGATIVE + size, memory_copy_skip};
    const char *name = network->net->nodes.items[id].name;
    const bool is_root = id == network->net->host.node;
    struct examiner examiner;
    examiner_open(&examiner, maps_find(maps, name, is_root, &chip.memory));
    ending_examine(&examiner, &chip, has_monitor ? &monitor : NULL, STOPPED_BY_HOST);
    struct postmortem *found = &examiner.found;
    found->host = is_root ? host : HOST_NOT_ASKED;
    if (found->has_processes && state->reason)
        found->halt_reason = state->reason;
    if (found->has_processes && found->host == HOST_TOLD_FAILURE)
        add_failure(&examiner, failure);
    if (node.observation) {
        found->stop = (struct postmortem_stop){0}; /* it is on another clock, and is not needed */
        add_observation(&examiner, &node);
    } else {
        examiner_add_samples(&examiner, &region);
    }
    maps_note_use(maps, name, &examiner);
    struct buffer bytes = {0};
    examiner_close(&examiner, &region.header, &bytes);
    board->places = (uint8_t *)bytes.data;
    board->places_size = bytes.size;
    return !bytes.failed;
}

bool postmortems_add(const struct machine *machine, struct maps *maps, enum host_state host,
                     int32_t failure)
{
    bool ok = true;
    for (uint32_t id = 0; ok && id < machine_network(machine)->net->nodes.count; id++)
        ok = examine(machine, id, maps, host, failure);
    return ok;
}
