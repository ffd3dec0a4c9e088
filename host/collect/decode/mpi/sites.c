#include "host/collect/decode/mpi/sites.h"

#include "host/collect/decode/event_log.h"

#include <stdlib.h>
#include <string.h>

struct namer {
    struct node_table *table;
    struct names *texts;
    struct modules *modules;
    struct names functions; /* numbered from 1, like the states */
};

struct module sites_module(struct modules *modules, const struct region *region,
                           const struct vpmt_site *site)
{
    const bool has_address = site->file[0] == VPMT_MODULE_SIGN;
    return modules_read(modules, region,
                        has_address ? strtoul(region_text(site->file).text + 1, NULL, 10) : 0);
}

static const char *find_place(struct namer *namer, const struct decoded_node *node,
                              const struct vpmt_site *site)
{
    const struct module module = sites_module(namer->modules, node->region, site);
    return names_keep(namer->texts, modules_place(namer->modules, module, site->line).text);
}

static uint32_t find_state(struct namer *namer, const char *function)
{
    const uint32_t number = names_add(&namer->functions, function);
    if (number > namer->table->states.count &&
        !array_push(&namer->table->states, (struct run_state){function, false, NET_NONE}))
        namer->functions.failed = true;
    return number ? SPAN_FIRST_STATE + number - 1 : SPAN_IDLE;
}

static bool name_sites(struct namer *namer, struct rank *rank)
{
    const uint32_t count = event_log_site_count(rank->node->region);
    const struct vpmt_site *stored = event_log_sites(rank->node->region);
    rank->sites = calloc((size_t)count + 1, sizeof *rank->sites);
    if (!rank->sites)
        return false;
    for (uint32_t i = 0; i <= count; i++)
        rank->sites[i] = (struct call_site){"", "", SPAN_IDLE};
    for (uint32_t i = 0; i < count; i++) {
        if (!(stored[i].hash & 1) ||
            (stored[i].file[0] != VPMT_MODULE_SIGN && strncmp(stored[i].name, "MPI_", 4) != 0))
            continue;
        const char *name = names_keep(namer->texts, region_text(stored[i].name).text);
        rank->sites[i + 1] = (struct call_site){name, find_place(namer, rank->node, &stored[i]),
                                                find_state(namer, name)};
    }
    rank->node->idle_state = rank_site(rank, rank->facts.last_site).state;
    return true;
}

bool sites_name(const struct job *job, struct names *texts, struct modules *modules)
{
    struct namer namer = {job->table, texts, .modules = modules};
    bool ok = true;
    for (uint32_t node = 0; ok && node < job->table->nodes.count; node++)
        ok = !job_rank(job, node) || name_sites(&namer, &job->ranks[node]);
    ok = ok && !texts->failed && !namer.functions.failed && !modules->texts.failed;
    names_free(&namer.functions);
    return ok;
}
