#include "host/collect/decode/mpi/sites.h"

#include "host/collect/decode/event_log.h"
#include "host/collect/symbols/resolver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct namer {
    struct node_table *table;
    struct names *texts;
    struct resolver resolver;
    struct names functions;          /* numbered from 1, like the states */
    struct names unchanged, changed; /* the modules that have been compared with their files */
};

/* The path of the module that the site's address lies in; NULL if it names none. */
static const char *read_module(const struct decoded_node *node, const struct vpmt_site *site,
                               struct vpmt_module *module)
{
    const uint64_t offset = strtoul(region_text(site->file).text + 1, NULL, 10);
    const size_t room = node->config.size - sizeof *module;
    if (site->file[0] != VPMT_MODULE_SIGN || offset >= room)
        return NULL;
    const char *path = (const char *)node->region->bytes + offset + sizeof *module;
    memcpy(module, node->region->bytes + offset, sizeof *module);
    return *path == '/' && memchr(path, '\0', room - offset) ? path : NULL;
}

/* Another build's lines would mislead. */
static bool is_unchanged(struct namer *namer, const char *path, const struct vpmt_module *module)
{
    if (names_find(&namer->unchanged, path) || names_find(&namer->changed, path))
        return names_find(&namer->unchanged, path);
    struct stat status;
    const bool is_same = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                         (uint32_t)status.st_size == module->size &&
                         (uint32_t)status.st_mtime == module->modified;
    if (!is_same)
        warn(namer->resolver.warnings,
             "%s is gone or has changed since the run, so its calls have no lines", path);
    names_add(is_same ? &namer->unchanged : &namer->changed, path);
    return is_same;
}

static const char *find_place(struct namer *namer, const struct decoded_node *node,
                              const struct vpmt_site *site)
{
    struct vpmt_module module;
    const char *path = read_module(node, site, &module);
    if (!path)
        return "";
    const char *line = is_unchanged(namer, path, &module)
                           ? resolver_find(&namer->resolver, path, site->line).text
                           : "";
    char address[300];
    snprintf(address, sizeof address, "%s+0x%" PRIx32, path_name(path), site->line);
    return names_keep(namer->texts, *line ? line : address);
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

bool sites_name(const struct job *job, struct names *texts, const struct warnings *warnings)
{
    struct namer namer = {job->table, texts, .resolver = {.warnings = warnings}};
    bool ok = true;
    for (uint32_t node = 0; ok && node < job->table->nodes.count; node++)
        ok = !job_rank(job, node) || name_sites(&namer, &job->ranks[node]);
    ok = ok && !texts->failed && !namer.functions.failed;
    resolver_free(&namer.resolver);
    names_free(&namer.functions);
    names_free(&namer.unchanged);
    names_free(&namer.changed);
    return ok;
}
