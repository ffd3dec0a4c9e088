#include "host/collect/postmortem/maps.h"

#include "base/file.h"
#include "base/text.h"
#include "netdesc/includes.h"

#include <stdlib.h>
#include <string.h>

static char *find_beside(const char *path)
{
    if (!path)
        return NULL;
    const char *name = path_name(path), *dot = strrchr(name, '.');
    const int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return includes_find_inmos(path, path_printf("%.*s.map", stem, name).text,
                               &(struct net_options){0});
}

bool maps_open(struct maps *maps, struct error *error)
{
    maps->has_looked = maps->path;
    return !maps->path || (maps->build = inmos_build_open(maps->path, maps->warnings, error));
}

static void look(struct maps *maps)
{
    struct error why;
    maps->has_looked = true;
    maps->found = find_beside(maps->boot_path);
    maps->path = maps->found = maps->found ? maps->found : find_beside(maps->net_path);
    if (maps->path && !maps_open(maps, &why))
        warn(maps->warnings, "%s", why.text);
}

struct inmos_program *maps_find(struct maps *maps, const char *node, bool is_root,
                                const struct inmos_memory *memory)
{
    if (!maps->has_looked)
        look(maps);
    if (!maps->build)
        return NULL;
    const char *only = inmos_build_only_node(maps->build), *name = is_root && only ? only : node;
    if (maps->unnamed_count == 0)
        maps->is_unlisted = !inmos_build_has_node(maps->build, name);
    return inmos_build_find(maps->build, name, memory);
}

void maps_note_use(struct maps *maps, const char *node, const struct examiner *examiner)
{
    const struct postmortem *found = &examiner->found;
    if (!examiner->program && (found->has_processes || found->weights.count > 0) &&
        maps->unnamed_count++ == 0)
        error_format(&maps->first_unnamed, "%s", node);
}

static struct phrase explain(const struct maps *maps)
{
    static const char remedy[] = "give --map the file that 'icollect -p' wrote for this program";
    if (!maps->path)
        return phrase("no map was found; %s", remedy);
    if (maps->is_unlisted)
        return phrase("%s has no processor of that name; name the nodes as it does, or %s",
                      maps->path, remedy);
    return phrase("%s is not of what ran there; %s", maps->path, remedy);
}

void maps_close(struct maps *maps)
{
    const size_t count = maps->unnamed_count;
    if (count > 0)
        warn(maps->warnings,
             "the places of %s%s stay addresses, and STOP in stop mode looks like an end, because "
             "%s",
             maps->first_unnamed.text, count > 1 ? phrase(" and %zu more", count - 1).text : "",
             explain(maps).text);
    inmos_build_free(maps->build);
    free(maps->found);
    *maps = (struct maps){0};
}
