/* A node's main(): it finds its id, compares clocks with its neighbours, and runs its program. */
#include "internal.h"

#include <vpmt/profile.h>

#define MEETING_LIMIT (10000 * VPMT_MILLISECOND)
#define SYNC_PATIENCE (250 * VPMT_MILLISECOND)

struct vpmt_this_node vpmt_this;

__attribute__((weak)) uint32_t vpmt_board_id(void)
{
    return vpmt_id_word;
}

static int has_alts(void)
{
    extern const char vpmt_alt_start[], vpmt_alt_end[]; /* from sections.ld */
    return (uintptr_t)vpmt_alt_end > (uintptr_t)vpmt_alt_start;
}

static vpmt_monitor *open_monitor(const struct vpmt_firmware_node *setup)
{
    const struct vpmt_image image = vpmt_image_of(vpmt_image_start, vpmt_image_end);
    struct vpmt_config config = {
        .size = setup->reserve,
        .id = setup->config.id,
        .build = image.hash,
        .clock_hz = vpmt_board_clock_hz,
        .options = vpmt_firmware.options | VPMT_COUNTS_TRAFFIC,
        .tick_hz = vpmt_board_tick_hz,
        .image = image,
        .links = 1, /* never 0, which stands for all */
    };
    for (uint32_t link = 0; link < VPMT_LINKS; link++) {
        config.links |= (uint32_t)(setup->config.peers[link] != VPMT_NO_PEER) << link;
        config.buses |= (uint32_t)(setup->config.peers[link] == VPMT_ON_BUS) << link;
    }
    for (size_t i = 0; i < sizeof config.name && setup->config.name[i]; i++)
        config.name[i] = setup->config.name[i];
    vpmt_monitor *monitor =
        vpmt_monitor_open(vpmt_ram + (setup->memory - setup->reserve) / 4, &config);
    vpmt_tasks_open(monitor, vpmt_firmware.process_count | (has_alts() ? VPMT_WITH_RING : 0));
    if (config.options & VPMT_CONTINUE_ON_RESET)
        vpmt_monitor_continue(monitor);
    vpmt_this.keeps_log = monitor->frozen != VPMT_NOT_FROZEN;
    vpmt_open_stacks(monitor);
    if (VPMT_PROFILE)
        vpmt_profile_open(monitor, VPMT_PROFILE_OF_REGISTERS);
    return monitor;
}

struct meeting {
    uint64_t retry_at;
    uint32_t rounds_left;
};

/* Takes the next step towards a clock sample from that link, and says whether all are done. */
static int has_met(uint32_t link, struct meeting *meeting, uint64_t now)
{
    struct vpmt_agent *agent = &vpmt_this.agent;
    const enum vpmt_neighbour_state neighbour = vpmt_link_neighbour(link);
    if (vpmt_this.setup->config.peers[link] == VPMT_NO_PEER)
        return 1;
    if (vpmt_is_on_bus(link))
        return vpmt_bus_link_has_met(link);
    if (neighbour != VPMT_MET_MONITORED || !agent->monitor)
        return neighbour != VPMT_NOT_MET;
    const uint32_t rounds_left = agent->ports[link]->sync_rounds;
    if (meeting->retry_at && rounds_left == 0)
        return 1;
    if (rounds_left == meeting->rounds_left) {
        if (now < meeting->retry_at)
            return 0;
        vpmt_agent_sync(agent, link, VPMT_SYNC_BEFORE);
    }
    *meeting = (struct meeting){now + SYNC_PATIENCE, agent->ports[link]->sync_rounds};
    return 0;
}

/* Waits for the wired neighbours. One that starts later can still join. */
static void meet_neighbours(void)
{
    struct meeting meetings[VPMT_LINKS] = {{0}};
    const uint64_t limit = vpmt_uptime() + MEETING_LIMIT;
    for (uint64_t now; (now = vpmt_uptime()) < limit; vpmt_pause()) {
        const uint32_t saved = vpmt_port_lock();
        int is_done = 1;
        for (uint32_t link = 0; link < VPMT_LINKS; link++)
            is_done &= has_met(link, &meetings[link], now);
        vpmt_send_queued();
        vpmt_port_unlock(saved);
        if (is_done)
            return;
    }
}

static void run_program(void)
{
    meet_neighbours();
    vpmt_this.began = vpmt_uptime();
    struct vpmt_process *first = vpmt_runtime_start(&vpmt_this.runtime);
    if (first)
        vpmt_enter_process(first);
}

/* A node with an unknown id only prints an error, where the first node would. */
static void keep_only_console(struct vpmt_firmware_node *setup)
{
    for (uint32_t link = 0; link < VPMT_LINKS; link++) {
        setup->config.peers[link] = VPMT_NO_PEER;
        if (link != setup->console)
            setup->uarts[link] = VPMT_NO_UART;
    }
}

int main(void)
{
    static struct vpmt_firmware_node setup;
    vpmt_port_lock();
    vpmt_board_start();
    const uint32_t id = vpmt_firmware.node_count > 1 ? vpmt_board_id() : 0;
    const int is_known = id < vpmt_firmware.node_count;
    setup = vpmt_firmware.nodes[is_known ? id : 0];
    if (!is_known)
        keep_only_console(&setup);
    else if (setup.reserve)
        vpmt_this.agent.monitor = vpmt_this.runtime.monitor = open_monitor(&setup);
    vpmt_this.setup = &setup;
    vpmt_this.runtime.config = &setup.config;
    vpmt_open_ports();
    if (VPMT_PROFILE && vpmt_this.runtime.monitor)
        vpmt_start_sampling();
    vpmt_chip_start();
    if (!is_known)
        vpmt_say("vpmt: there is no node %lu; write this node's id to the word at 0x%08lx\n",
                 (unsigned long)id, (unsigned long)(uintptr_t)&vpmt_id_word);
    else if (vpmt_this.keeps_log)
        vpmt_say(
            "vpmt: the log from before the reset is kept; collect with --rearm to run again\n");
    else
        run_program();
    for (;;)
        vpmt_pause();
}

void vpmt_firmware_interrupt(uintptr_t stack)
{
    if (vpmt_firmware_has_overflowed(stack))
        vpmt_firmware_overflow();
    vpmt_serve();
}

/* The process's own address may be lost, so its latest call of the runtime is reported. */
void vpmt_firmware_overflow(void)
{
    vpmt_widen_stack(vpmt_this.runtime.current);
    vpmt_firmware_fault(vpmt_this.runtime.current->address, "stack overflow; raise stack=");
}

void vpmt_firmware_fault(uint32_t address, const char *reason)
{
    vpmt_port_lock();
    vpmt_runtime_stop(&vpmt_this.runtime, reason, address);
    vpmt_say("vpmt: halted: %s\n", reason);
    for (;;)
        vpmt_serve();
}
