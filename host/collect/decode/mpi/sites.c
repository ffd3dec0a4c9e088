#include "host/collect/decode/mpi/sites.h"

#include "base/places.h"
#include "host/trace/model/span.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct module {
    struct vpmt_module file;
    struct places places;
};

struct namer {
    struct run *run;
    struct names paths, functions; /* numbered from 1, like the modules and the states */
    ARRAY(struct module) modules;
};

/* Its number; 0 if the site names none, or memory ran out. */
static uint32_t find_module(struct namer *namer, const struct region *region,
                            const struct vpmt_site *site)
{
    struct module module = {0};
    const uint64_t offset = strtoul(region_text(site->file).text + 1, NULL, 10);
    const uint32_t size = region->header.config.size;
    if (offset >= size - sizeof module.file)
        return 0;
    const char *path = (const char *)region->bytes + offset + sizeof module.file;
    if (*path != '/' || !memchr(path, '\0', size - sizeof module.file - offset))
        return 0;
    memcpy(&module.file, region->bytes + offset, sizeof module.file);
    const uint32_t number = names_add(&namer->paths, path);
    if (number > namer->modules.count && !array_push(&namer->modules, module))
        namer->paths.failed = true;
    return namer->paths.failed ? 0 : number;
}

static uint32_t find_state(struct namer *namer, const char *function)
{
    const uint32_t number = names_add(&namer->functions, function);
    const struct run_state state = {names_keep(&namer->run->texts, function), false, NET_NONE};
    if (number > namer->run->states.count && !array_push(&namer->run->states, state))
        namer->functions.failed = true;
    return number ? SPAN_FIRST_STATE + number - 1 : SPAN_IDLE;
}

/* The first pass only asks for the addresses. */
static void visit_sites(struct namer *namer, struct rank *rank, bool is_resolved)
{
    const struct vpmt_event_log *log = &rank->region->header.events;
    const struct vpmt_site *stored = (const void *)(rank->region->bytes + log->sites);
    for (uint32_t i = 0; i < log->site_count; i++) {
        const bool has_module = stored[i].file[0] == VPMT_MODULE_SIGN;
        if (!(stored[i].hash & 1) || (!has_module && strncmp(stored[i].name, "MPI_", 4) != 0))
            continue;
        const uint32_t module = has_module ? find_module(namer, rank->region, &stored[i]) : 0;
        const char *line =
            module ? places_find(&namer->modules.items[module - 1].places, stored[i].line).text
                   : "";
        if (!is_resolved)
            continue;
        char source[300] = "";
        if (module && !*line)
            snprintf(source, sizeof source, "%s+0x%" PRIx32,
                     path_name(names_text(&namer->paths, module)), stored[i].line);
        const struct region_text name = region_text(stored[i].name);
        rank->sites[i + 1] = (struct call_site){
            names_add(&namer->run->texts, name.text),
            names_add(&namer->run->texts, *line ? line : source), find_state(namer, name.text)};
    }
}

/* Another build's lines would mislead. */
static void resolve(struct module *module, const char *path, const struct warnings *warnings)
{
    struct stat status;
    struct error why;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint32_t)status.st_size != module->file.size ||
        (uint32_t)status.st_mtime != module->file.modified)
        warn(warnings, "%s is gone or has changed since the run, so its calls have no lines", path);
    else if (!places_resolve(&module->places, path, &why))
        warn(warnings, "the calls in %s have no lines: %s", path, why.text);
}

bool sites_name(const struct job *job, struct run *run, const struct warnings *warnings)
{
    struct namer namer = {.run = run};
    bool ok = true;
    for (size_t i = 0; i < job->ranks.count; i++)
        visit_sites(&namer, &job->ranks.items[i], false);
    for (uint32_t i = 0; i < namer.modules.count; i++)
        resolve(&namer.modules.items[i], names_text(&namer.paths, i + 1), warnings);
    for (size_t i = 0; ok && i < job->ranks.count; i++) {
        struct rank *rank = &job->ranks.items[i];
        rank->sites =
            calloc((size_t)rank->region->header.events.site_count + 1, sizeof *rank->sites);
        ok = rank->sites;
        if (ok)
            visit_sites(&namer, rank, true);
    }
    ok = ok && !namer.paths.failed && !namer.functions.failed;
    for (size_t i = 0; i < namer.modules.count; i++)
        places_free(&namer.modules.items[i].places);
    free(namer.modules.items);
    names_free(&namer.paths);
    names_free(&namer.functions);
    return ok;
}
