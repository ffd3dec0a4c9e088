/* Closes the logs when the run is over. */
#include "sim/network.h"

#include <zlib.h>

/* Marks waits for data that is in flight on a buffered link, which nothing else in a region shows.
 */
static void mark_arrivals(const struct board *board)
{
    struct vpmt_region *region = (struct vpmt_region *)board->monitor;
    for (uint32_t number = 0; number < board->link_count; number++) {
        const struct link *link = board->links[VPMT_RECEIVED][number];
        if (!link || !link->is_buffered || !link->crossing)
            continue;
        for (struct vpmt_wait *wait = region->waits;
             wait < region->waits + MIN(region->wait_count, VPMT_WAITS); wait++) {
            if (vpmt_wide_get(&wait->lanes) & VPMT_INPUT(number))
                wait->flags |= VPMT_WAIT_ARRIVING;
            wait->check = vpmt_wait_check(wait);
        }
        struct vpmt_tasks *tasks =
            (struct vpmt_tasks *)((char *)region + region->directory[VPMT_SECTION_TASKS]);
        for (uint32_t i = 0; region->directory[VPMT_SECTION_TASKS] && i < tasks->count; i++) {
            struct vpmt_task *task = (struct vpmt_task *)(tasks + 1) + i;
            if (vpmt_wide_get(&task->wait.lanes) & VPMT_INPUT(number))
                task->wait.flags |= VPMT_WAIT_ARRIVING;
            task->wait_check = vpmt_task_wait_check(&task->wait);
        }
    }
}

bool network_has_logs(const struct network *network)
{
    for (size_t id = 0; id < network->net->nodes.count; id++)
        if (network->boards[id].region)
            return true;
    return false;
}

/* The same run must leave the same bytes, so its identity is a checksum of all the headers. */
static void number_run(const struct network *network)
{
    uLong sum = 0;
    for (size_t id = 0; id < network->net->nodes.count; id++)
        if (network->boards[id].monitor)
            sum =
                crc32(sum, (const Bytef *)network->boards[id].monitor, sizeof(struct vpmt_region));
    for (size_t id = 0; id < network->net->nodes.count; id++) {
        vpmt_monitor *monitor = network->boards[id].monitor;
        if (monitor)
            vpmt_guarded_store(&monitor->facts_check, &monitor->run, (uint32_t)sum);
    }
}

void network_freeze(const struct network *network)
{
    for (size_t id = 0; id < network->net->nodes.count; id++) {
        struct board *board = &network->boards[id];
        board_catch_up(board, network->engine.now);
        if (!board->monitor || board->monitor->frozen)
            continue;
        mark_arrivals(board);
        vpmt_monitor_freeze(board->monitor, VPMT_FROZEN_BY_HOST, NULL);
    }
    number_run(network);
}
