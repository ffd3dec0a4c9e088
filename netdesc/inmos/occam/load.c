/* From what the machine found to the model of a network. */
#include "netdesc/inmos/monitors.h"
#include "netdesc/inmos/occam/interpreter.h"
#include "netdesc/inmos/occam/occam.h"
#include "netdesc/settings_pool.h"

#include <stdlib.h>

bool occam_recognises(const struct source *source)
{
    static const char *const openings[] = {"NETWORK", "CONFIG",   "VAL",
                                           "#USE",    "#INCLUDE", "PLACED"};
    for (const char *at = source->text; *at; at += strspn(at, "\n")) {
        const size_t length = strcspn(at, " \t\n\"");
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if (length == strlen(openings[i]) && memcmp(at, openings[i], length) == 0)
                return true;
        at += strcspn(at, "\n");
    }
    return false;
}

int64_t occam_setting(const struct machine *machine, const char *name, int64_t fallback)
{
    const struct occam_value *value =
        machine_find(machine, names_find(&machine->script.spellings, name));
    return value && value->sort == SORT_NUMBER ? value->number : fallback;
}

static bool number_nodes(struct machine *machine)
{
    if (machine->network == NO_LINE && machine->missing)
        return machine_fail(machine, machine->missing,
                            "cannot find %.200s, and there is no NETWORK without it; name its "
                            "folder with -I or in ISEARCH",
                            machine->missing->text);
    if (machine->network == NO_LINE)
        return machine_fail(machine, NULL,
                            "there is no NETWORK; give the .pgm that describes the hardware");
    uint32_t count = 0;
    for (size_t i = 0; i < machine->parts.count; i++) {
        struct occam_part *part = &machine->parts.items[i];
        if (part->is_physical && (!part->type || !part->memsize))
            return machine_fail(machine, part->declared, "%s has no %s; SET it in the NETWORK",
                                occam_part_name(machine, i).text, part->type ? "memsize" : "type");
        if (part->is_physical)
            part->id = count++;
    }
    return count > 0 || machine_fail(machine, script_tokens(&machine->script, machine->network),
                                     "this NETWORK has no node; SET the type and memsize of one");
}

static bool add_nodes(struct machine *machine, struct net *net, bool with_reserves,
                      struct error *error)
{
    struct pool pool = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < machine->parts.count; i++) {
        const struct occam_part *part = &machine->parts.items[i];
        if (!part->is_physical)
            continue;
        struct net_settings settings = net_default_settings();
        settings.type = part->type;
        settings.memory = part->memory;
        settings.reserve = with_reserves ? part->reserve : -1;
        uint32_t index;
        ok = (pool_take(&pool, net, &settings, &index) || fail_memory(error)) &&
             net_add_node(net, occam_part_name(machine, i).text, index, error);
        if (!ok)
            machine_note(machine, part->declared, "%s", error->text);
    }
    pool_free(&pool);
    if (!ok)
        machine_report(machine, error);
    return ok;
}

static bool build(struct machine *machine, struct net *net, bool with_reserves, struct error *error)
{
    const struct occam_part *parts = machine->parts.items;
    bool ok = add_nodes(machine, net, with_reserves, error);
    for (size_t i = 0; ok && i < machine->wires.count; i++) {
        struct net_wire wire = machine->wires.items[i];
        wire.a.node = parts[wire.a.node].id;
        wire.b.node = parts[wire.b.node].id;
        ok = net_add_wire(net, wire, error);
    }
    const struct net_end host = {parts[machine->host.node].id, machine->host.link};
    return ok && (host.node == NET_NONE || net_set_host(net, host, error));
}

static bool run(struct machine *machine, const struct source *source,
                const struct net_options *options, struct error *error)
{
    machine->warnings = options->warnings;
    if (!script_read(&machine->script, source, options, error))
        return false;
    machine->visible = calloc(machine->script.spellings.texts.count + 1, sizeof *machine->visible);
    if (!machine->visible)
        return fail_memory(error);
    if (occam_run(machine) && number_nodes(machine))
        return true;
    machine_report(machine, error);
    return false;
}

bool occam_read(struct machine *machine, struct net *net, const struct source *source,
                const struct net_options *options, struct error *error)
{
    return run(machine, source, options, error) && build(machine, net, false, error);
}

static bool check_reserves(const struct machine *machine, struct error *error)
{
    for (size_t i = 0; i < machine->parts.count; i++) {
        const struct occam_part *part = &machine->parts.items[i];
        if (part->is_physical && (part->reserve < 0 || part->reserve >= part->memory))
            return source_fail(machine_source(machine, part->memsize), part->memsize->at, error,
                               "the monitor's reserve does not fit in %s; run 'vpmt-net "
                               "instrument' on this file again",
                               occam_part_name(machine, i).text);
    }
    return true;
}

static bool plan_reserves(struct machine *machine, struct error *error)
{
    struct net bare;
    net_init(&bare);
    struct inmos_monitor *plan =
        build(machine, &bare, false, error)
            ? inmos_plan_monitors(&bare, &(struct net_request){.reserve = -1}, machine->warnings,
                                  error)
            : NULL;
    net_free(&bare);
    if (!plan)
        return false;
    for (size_t i = 0; i < machine->parts.count; i++)
        if (machine->parts.items[i].is_physical)
            machine->parts.items[i].reserve = plan[machine->parts.items[i].id].size;
    free(plan);
    return true;
}

bool occam_load(struct net *net, const struct source *source, const struct net_options *options,
                struct error *error)
{
    struct machine machine = {0};
    bool ok = run(&machine, source, options, error);
    if (ok) {
        const int64_t stop_mode = occam_setting(&machine, OCCAM_STOP_MODE, -1);
        net->monitor.is_on = stop_mode >= 0 || options->add_monitor;
        net->monitor.stops_when_full = stop_mode > 0;
        ok = (stop_mode >= 0 ? check_reserves(&machine, error)
                             : !options->add_monitor || plan_reserves(&machine, error)) &&
             build(&machine, net, net->monitor.is_on, error);
    }
    machine_free(&machine);
    return ok;
}
