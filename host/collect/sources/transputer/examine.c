#include "host/collect/sources/transputer/examine.h"

#include "host/collect/postmortem/ending.h"
#include "host/collect/postmortem/maps.h"
#include "host/collect/postmortem/success.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1024 };

struct block {
    uint8_t bytes[BLOCK_BYTES];
};

/* Each block of the node's memory is fetched once. */
struct remote_memory {
    struct worm *worm;
    uint32_t node, top;
    ARRAY(struct block) blocks;
    struct id_map indexes;
    bool failed; /* memory ran out */
};

static const struct saved_state *saved_of(const struct remote_memory *remote)
{
    return &remote->worm->nodes[remote->node].saved;
}

static const struct block *find_block(struct remote_memory *remote, uint32_t start)
{
    const uint32_t index = id_map_get(&remote->indexes, start);
    if (index != ID_ABSENT)
        return &remote->blocks.items[index];
    struct block block;
    if (!worm_can_go_on(remote->worm) ||
        !tree_read(&remote->worm->tree, remote->node, start, block.bytes, BLOCK_BYTES))
        return NULL;
    const uint32_t offset = start - AGENT_BASE;
    if (offset < AGENT_END)
        memcpy(block.bytes, saved_of(remote)->low + offset, MIN(AGENT_END - offset, BLOCK_BYTES));
    remote->failed |= !array_push(&remote->blocks, block) ||
                      !id_map_set(&remote->indexes, start, (uint32_t)remote->blocks.count - 1);
    return remote->failed ? NULL : &remote->blocks.items[remote->blocks.count - 1];
}

static bool read_remote(void *context, uint32_t address, void *bytes, uint32_t size)
{
    struct remote_memory *remote = context;
    const uint32_t offset = address - AGENT_BASE, low_size = saved_of(remote)->low_size;
    if (!range_holds((struct address_range){AGENT_BASE, remote->top}, address) ||
        size > remote->top - address ||
        (low_size < AGENT_END && offset < AGENT_END && offset + size > low_size))
        return false;
    for (uint32_t done = 0, part; done < size; done += part) {
        const uint32_t within = (address + done) % BLOCK_BYTES;
        const struct block *block = find_block(remote, address + done - within);
        if (!block)
            return false;
        part = MIN(size - done, BLOCK_BYTES - within);
        memcpy((uint8_t *)bytes + done, block->bytes + within, part);
    }
    return true;
}

/* The agent sifts what has not been fetched, which is far quicker than fetching it. */
static uint32_t skip_remote(void *context, uint32_t address, uint32_t top)
{
    struct remote_memory *remote = context;
    while (address < top && address - AGENT_BASE >= AGENT_END &&
           id_map_get(&remote->indexes, address - address % BLOCK_BYTES) == ID_ABSENT) {
        const uint32_t stop = address + MIN(top - address, WORM_SEARCH_STEP);
        if (!worm_can_go_on(remote->worm) ||
            !tree_sift(&remote->worm->tree, remote->node, &address, stop, top))
            return top;
        if (address != stop)
            break;
    }
    return address;
}

static uint32_t find_remote(void *context, uint32_t address, uint32_t top, uint32_t word)
{
    struct remote_memory *remote = context;
    const struct saved_state *saved = saved_of(remote);
    for (; address - AGENT_BASE < AGENT_END; address += 4)
        if (address - AGENT_BASE < saved->low_size &&
            vpmt_get32(saved->low + (address - AGENT_BASE)) == word)
            return address;
    while (address < top) {
        const uint32_t stop = address + MIN(top - address, WORM_SEARCH_STEP);
        if (!worm_can_go_on(remote->worm) ||
            !tree_search(&remote->worm->tree, remote->node, &address, stop, word))
            return top;
        if (address != stop)
            break;
    }
    return address;
}

/* Processes may have been in what is lost, so finding none does not show that all have ended. */
static void allow_for_lost_memory(struct raw_regions *raw, const char *name,
                                  struct postmortem *found)
{
    raw_regions_warn(
        raw,
        "an earlier collection overwrote the lowest memory of %s, so its processes may "
        "be missing or have no place; prefer that collection's trace",
        name);
    found->has_processes = found->processes.count > 0 || found->halt_reason;
}

bool examine_node(struct raw_regions *raw, struct worm *worm, uint32_t node, struct region *region,
                  uint32_t base)
{
    const struct saved_notes *notes = &worm->nodes[node].saved.notes;
    const char *name = raw->net.nodes.items[node].name;
    const bool is_root = node == raw->net.host.node;
    struct remote_memory remote = {worm, node, .top = base};
    const struct stopped_chip chip = {notes->state, {read_remote, &remote}, base, skip_remote};
    struct examiner examiner;
    examiner_open(&examiner, maps_find(worm->options->maps, name, is_root, &chip.memory));
    const enum stop_signal signal =
        worm->root_drives_others && !is_root ? STOPPED_BY_ROOT : STOPPED_BY_HOST;
    if (notes->is_known && !ending_examine(&examiner, &chip, &region->header, signal) &&
        worm_can_go_on(worm))
        raw_regions_warn(
            raw,
            "no monitor was running on %s, so its log is left from an earlier run; boot the "
            "instrumented program, and collect before booting another",
            name);
    if (examiner.found.has_processes && saved_of(&remote)->low_size < AGENT_END)
        allow_for_lost_memory(raw, name, &examiner.found);
    else if (is_root && success_was_told(&examiner, &chip, raw->net.host.link, find_remote))
        examiner.found.host = HOST_TOLD_SUCCESS;
    examiner_add_samples(&examiner, region);
    maps_note_use(worm->options->maps, name, &examiner);
    struct buffer bytes = {.failed = remote.failed};
    examiner_close(&examiner, &region->header, &bytes);
    raw_regions_give_places(raw, region, &bytes);
    free(remote.blocks.items);
    id_map_free(&remote.indexes);
    return worm_can_go_on(worm);
}
