/* Loads a .pgm: runs the interpreter, and builds the network from what it found. */
#include "netdesc/format.h"
#include "netdesc/inmos/monitors.h"
#include "netdesc/inmos/occam/interpreter.h"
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

int64_t occam_setting(const struct interpreter *interp, const char *name, int64_t fallback)
{
    const struct occam_value *value =
        interp_find(interp, names_find(&interp->script.spellings, name));
    return value && value->kind == OCCAM_NUMBER ? value->number : fallback;
}

static bool number_nodes(struct interpreter *interp)
{
    if (interp->network == NO_LINE && interp->missing)
        return interp_fail(interp, interp->missing,
                           "cannot find %.200s, and there is no NETWORK without it; name its "
                           "folder with -I or in ISEARCH",
                           interp->missing->text);
    if (interp->network == NO_LINE)
        return interp_fail(interp, NULL,
                           "there is no NETWORK; give the .pgm that describes the hardware");
    uint32_t count = 0;
    for (size_t i = 0; i < interp->parts.count; i++) {
        struct occam_part *part = &interp->parts.items[i];
        if (part->is_physical && (!part->type || !part->memsize))
            return interp_fail(interp, part->declared, "%s has no %s; SET it in the NETWORK",
                               occam_part_name(interp, i).text, part->type ? "memsize" : "type");
        if (part->is_physical)
            part->id = count++;
    }
    return count > 0 || interp_fail(interp, script_tokens(&interp->script, interp->network),
                                    "this NETWORK has no node; SET the type and memsize of one");
}

static bool add_nodes(struct interpreter *interp, struct net *net, struct error *error)
{
    struct pool pool = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < interp->parts.count; i++) {
        const struct occam_part *part = &interp->parts.items[i];
        if (!part->is_physical)
            continue;
        struct net_settings settings = net_default_settings();
        settings.type = part->type;
        settings.memory = part->memory;
        settings.reserve = net->monitor.is_on ? part->reserve : -1;
        uint32_t index;
        ok = (pool_take(&pool, net, &settings, &index) || fail_memory(error)) &&
             net_add_node(net, occam_part_name(interp, i).text, index, error);
        if (!ok)
            interp_set_error(interp, part->declared, "%s", error->text);
    }
    pool_free(&pool);
    if (!ok)
        interp_report(interp, error);
    return ok;
}

bool occam_build(struct interpreter *interp, struct net *net, struct error *error)
{
    const struct occam_part *parts = interp->parts.items;
    bool ok = add_nodes(interp, net, error);
    for (size_t i = 0; ok && i < interp->wires.count; i++) {
        struct net_wire wire = interp->wires.items[i];
        wire.a.node = parts[wire.a.node].id;
        wire.b.node = parts[wire.b.node].id;
        ok = net_add_wire(net, wire, error);
    }
    const struct net_end host = {parts[interp->host.node].id, interp->host.link};
    return ok && (host.node == NET_NONE || net_set_host(net, host, error));
}

bool occam_read(struct interpreter *interp, const struct source *source,
                const struct net_options *options, struct error *error)
{
    interp->warnings = options->warnings;
    if (!script_read(&interp->script, source, options, error))
        return false;
    interp->visible = calloc(interp->script.spellings.texts.count + 1, sizeof *interp->visible);
    if (!interp->visible)
        return fail_memory(error);
    if (occam_run(interp) && number_nodes(interp))
        return true;
    interp_report(interp, error);
    return false;
}

static bool check_reserves(const struct interpreter *interp, struct error *error)
{
    for (size_t i = 0; i < interp->parts.count; i++) {
        const struct occam_part *part = &interp->parts.items[i];
        if (part->is_physical && (part->reserve < 0 || part->reserve >= part->memory))
            return source_fail(interp_source(interp, part->memsize), part->memsize->at, error,
                               "the monitor's reserve does not fit in %s; run 'vpmt-net "
                               "instrument' on this file again",
                               occam_part_name(interp, i).text);
    }
    return true;
}

bool occam_load(struct net *net, const struct source *source, const struct net_options *options,
                struct error *error)
{
    struct interpreter interp = {0};
    bool ok = occam_read(&interp, source, options, error);
    if (ok) {
        const int64_t stop_mode = occam_setting(&interp, OCCAM_STOP_MODE, -1);
        net->monitor.is_on = stop_mode >= 0;
        net->monitor.stops_when_full = stop_mode > 0;
        ok = (stop_mode < 0 || check_reserves(&interp, error)) && occam_build(&interp, net, error);
    }
    interp_free(&interp);
    return ok && inmos_finish_loading(net, options, error);
}
