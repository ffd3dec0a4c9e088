#include "netdesc/generate/plan.h"

#include "base/file.h"
#include "netdesc/language/flags.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_STACK = 768, MOST_USUAL_STACK = 65536, STACK_ALIGNMENT = 16 };

uint32_t plan_console(const struct plan *plan, uint32_t node)
{
    const uint32_t link = plan->net->host.link;
    return link != NET_NONE && net_leads_to_host(plan->net, node, link) ? link : plan->link_count;
}

static bool is_in_use(const struct plan *plan, uint32_t node, uint32_t port)
{
    return port == plan->link_count ? net_leads_to_host(plan->net, node, NET_NONE)
                                    : !net_is_free(plan->net, node, port);
}

static uint32_t ports_in_use(const struct plan *plan, uint32_t node, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t port = 0; port < end; port++)
        count += is_in_use(plan, node, port);
    return count;
}

/* If the board has fewer UARTs than ports, the ports in use take them in order, and the console
 * gets any that is left. */
uint32_t plan_uart(const struct plan *plan, uint32_t node, uint32_t port)
{
    if (plan->request->uarts > plan->link_count)
        return port;
    const uint32_t uart = ports_in_use(plan, node, port);
    const bool is_wanted = is_in_use(plan, node, port) || port == plan_console(plan, node);
    return is_wanted && uart < plan->request->uarts ? uart : NET_NONE;
}

/* An open port with nothing on it shows a wire that the description lacks. Behind a bus, though,
 * the collector would have to wait for each in turn. */
bool plan_opens(const struct plan *plan, uint32_t node, uint32_t port)
{
    return plan_uart(plan, node, port) != NET_NONE &&
           (plan->net->buses.count == 0 || port == plan->link_count || is_in_use(plan, node, port));
}

void plan_add_argument(struct buffer *arguments, const char *start, const char *rest)
{
    buffer_add_text(arguments, "\"");
    for (int part = 0; part < 2; part++)
        for (const char *at = part ? rest : start; *at; at++)
            buffer_printf(arguments, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    buffer_add_text(arguments, "\"\n");
}

static bool check_readable(const char *what, const char *path, struct error *error)
{
    return access(path, R_OK) == 0 || fail_errno(error, "cannot read %s %s", what, path);
}

static bool add_program(struct plan *plan, uint32_t node, struct error *error)
{
    const struct net_settings *settings = net_settings_of(plan->net, node);
    uint32_t *number = &plan->program_of[plan->net->nodes.items[node].settings];
    if (*number)
        return true;
    if (settings->programs.count == 0)
        return fail(error, "%s has no program; add program=FILE.c to its line",
                    plan->net->nodes.items[node].name);
    for (size_t i = 0; i < settings->programs.count; i++)
        if (!check_readable("the program", settings->programs.items[i], error))
            return false;
    struct buffer arguments = {0}, flags = {0};
    for (size_t i = 0; i < settings->programs.count; i++) {
        const char *path = settings->programs.items[i];
        plan_add_argument(&arguments, *path == '/' ? "" : plan->here, path);
    }
    for (size_t i = 0; i < settings->cflags.count; i++)
        flags_add(&flags, settings->cflags.items[i], plan->here, &(bool){false});
    for (size_t at = 0; at < flags.size && !flags.failed; at += strlen(flags.data + at) + 1)
        plan_add_argument(&arguments, flags.data + at, "");
    *number = arguments.failed || flags.failed ? 0 : names_add(&plan->programs, arguments.data);
    buffer_free(&arguments);
    buffer_free(&flags);
    return *number || fail_memory(error);
}

static bool check_node(const struct plan *plan, uint32_t node, struct error *error)
{
    const struct net_settings *settings = net_settings_of(plan->net, node);
    const char *name = plan->net->nodes.items[node].name;
    const uint32_t uarts = ports_in_use(plan, node, plan->link_count + 1);
    if (uarts > plan->request->uarts)
        return fail(error,
                    "%s needs %u UARTs for its links%s, but the board has %" PRId64
                    "; use fewer links, or give your own --board and its --uarts",
                    name, uarts,
                    net_leads_to_host(plan->net, node, plan->net->host.link) ? " and the host" : "",
                    plan->request->uarts);
    if (settings->memory > INT32_MAX || settings->memory % 4 || settings->stack > settings->memory)
        return fail(error,
                    "%s: memory= must be a multiple of 4 below 2G, and more than stack=", name);
    for (size_t i = 0; i < settings->parameters.count; i++) {
        const struct net_parameter *parameter = &settings->parameters.items[i];
        if (parameter->value < INT32_MIN || parameter->value > INT32_MAX)
            return fail(error, "%s: %s=%" PRId64 " does not fit in this target's 32-bit long", name,
                        parameter->key, parameter->value);
    }
    return true;
}

static bool add_ports(struct plan *plan, uint32_t node, struct error *error)
{
    uint32_t wired = 0, buses = 0;
    for (uint32_t port = 0; port <= plan->link_count; port++) {
        const struct net_bus *bus = net_bus_on(plan->net, node, port);
        wired += !bus && plan_opens(plan, node, port);
        if (!bus)
            continue;
        if (bus->end_count > PLAN_MOST_MEMBERS)
            return fail(error, "bus %s has %zu nodes, but firmware takes %d on one; split it",
                        bus->name, bus->end_count, PLAN_MOST_MEMBERS);
        buses++;
        plan->member_count = MAX(plan->member_count, bus->end_count);
    }
    plan->wired_uarts = MAX(plan->wired_uarts, wired);
    plan->bus_count = MAX(plan->bus_count, buses);
    return true;
}

static bool add_node(struct plan *plan, uint32_t node, struct error *error)
{
    const struct net_settings *settings = net_settings_of(plan->net, node);
    plan->memory = MAX(plan->memory, settings->memory);
    plan->below_reserves =
        MIN(plan->below_reserves, settings->memory - net_reserve(plan->net, node));
    plan->stack = MAX(plan->stack, settings->stack);
    return add_ports(plan, node, error) && check_node(plan, node, error) &&
           add_program(plan, node, error);
}

static bool find_board(struct plan *plan, struct error *error)
{
    const struct generate_request *request = plan->request;
    const char *own = request->board;
    if (own && (strlen(own) < 2 || strcmp(own + strlen(own) - 2, ".c") != 0))
        return fail(error, "--board is a C file, with a .ld of the same name beside it; not %s",
                    own);
    plan->board_code = own ? path_beside(plan->here, own)
                           : string_printf("%sports/%s/%s.c", plan->sources, request->target->chip,
                                           request->target->board);
    const char *code = plan->board_code;
    plan->board_map = code ? string_printf("%.*s.ld", (int)strlen(code) - 2, code) : NULL;
    return (plan->board_map || fail_memory(error)) && check_readable("the board", code, error) &&
           check_readable("the board's memory map", plan->board_map, error);
}

static bool find_folders(struct plan *plan, struct error *error)
{
    const char *folder = plan->request->folder;
    char *current = getcwd(NULL, 0);
    if (!current)
        return fail_errno(error, "cannot find the current folder");
    plan->here = string_printf("%s/", current);
    plan->folder =
        string_printf("%s/%s/", *folder == '/' ? "" : current, folder + (*folder == '/'));
    plan->sources = path_in_prefix("share/vpmt/target/");
    free(current);
    if (!plan->here || !plan->folder || !plan->sources)
        return fail_memory(error);
    return file_is_folder(plan->sources) ||
           fail(error, "the firmware's sources are not in %s; build or install VPMT again",
                plan->sources);
}

static void warn_of_differences(const struct plan *plan)
{
    const struct warnings *warnings = plan->request->warnings;
    if (!plan->net->monitor.is_on)
        warn(warnings, "nothing will be monitored; add the monitor with 'vpmt-net instrument'");
    for (size_t i = 0; i < plan->net->wires.count; i++) {
        if (plan->net->wires.items[i].is_buffered) {
            warn(warnings, "firmware has no buffered links: every vpmt_out() waits for its peer");
            return;
        }
    }
}

bool plan_make(struct plan *plan, const struct net *net, const struct generate_request *request,
               struct error *error)
{
    *plan = (struct plan){.net = net,
                          .request = request,
                          .end = (uint32_t)net->nodes.count,
                          .link_count = NET_BANK_LINKS,
                          .program_of = calloc(net->settings.count + 1, sizeof *plan->program_of),
                          .below_reserves = INT64_MAX};
    if (!plan->program_of)
        return fail_memory(error);
    if (request->node) {
        plan->first = net_find_node(net, request->node);
        plan->end = plan->first + 1;
        if (plan->first == NET_NONE)
            return fail(error, "there is no node '%s'; 'vpmt-net show' lists them", request->node);
    }
    for (uint32_t node = 0; node < net->nodes.count; node++)
        for_each_link (link, net_links_in_use(net, node))
            plan->link_count = MAX(plan->link_count, link + 1);
    if (!find_folders(plan, error) || !find_board(plan, error))
        return false;
    for (uint32_t node = plan->first; node < plan->end; node++)
        if (!add_node(plan, node, error))
            return false;
    if (plan->stack == 0)
        plan->stack = MIN(plan->below_reserves / 4 / request->processes, MOST_USUAL_STACK);
    plan->stack = (MAX(plan->stack, LEAST_STACK) + STACK_ALIGNMENT - 1) & -STACK_ALIGNMENT;
    warn_of_differences(plan);
    return true;
}

void plan_free(struct plan *plan)
{
    free(plan->here);
    free(plan->sources);
    free(plan->folder);
    free(plan->board_code);
    free(plan->board_map);
    free(plan->program_of);
    names_free(&plan->programs);
}
