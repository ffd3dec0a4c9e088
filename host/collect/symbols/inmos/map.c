/* The lines that matter, of which any may give a range of addresses:
 *     Memory map for 'NAME' processor 1 T800
 *       LOW priority process 'NAME'
 *         Code from 'mid.cah', file offset 2
 *                              #800002E0  #800004EC       524
 *           Entry address      #800004EF
 *         Workspace            #80000150  #800002C0       368 */
#include "host/collect/symbols/inmos/map.h"

#include "base/text.h"
#include "host/collect/symbols/inmos/files.h"
#include "netdesc/inmos/listing/map.h"
#include "netdesc/options.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct rows rows;
    struct inmos_map *map;
    struct names *texts;
    struct map_node *node; /* or NULL */
    const char *process;
    struct map_code code; /* has a file while it waits for its addresses */
};

static const char *keep_quoted(const struct reader *reader)
{
    const char *open = strchr(reader->rows.line, '\''), *close = strrchr(reader->rows.line, '\'');
    if (open == close)
        return "";
    return inmos_keep_name(
        reader->texts, (struct tcoff_bytes){(const uint8_t *)open + 1, (size_t)(close - open - 1)});
}

/* Moves *text past it. */
static bool take_address(const char **text, uint32_t *address)
{
    const char *mark = strchr(*text, '#');
    if (!mark)
        return false;
    char *end;
    const unsigned long long number = strtoull(mark + 1, &end, 16);
    *address = (uint32_t)number;
    *text = end;
    return end > mark + 1 && number <= UINT32_MAX;
}

static bool add_range(struct reader *reader, struct address_range range)
{
    struct map_node *node = reader->node;
    struct map_code code = reader->code;
    const char *lower = reader->rows.lower;
    reader->code.file = NULL;
    if (range.start >= range.end)
        return true;
    if (text_starts_with(lower, "workspace") || text_starts_with(lower, "heap") ||
        text_starts_with(lower, "extra stack"))
        return array_push(&node->spaces, (struct map_space){reader->process, range});
    if (!code.file)
        return true;
    code.range = range;
    return array_push(&node->codes, code);
}

static void set_entry(const struct map_node *node, uint32_t entry)
{
    struct map_code *last = node->codes.count ? &node->codes.items[node->codes.count - 1] : NULL;
    if (last && range_holds(last->range, entry))
        last->entry = entry;
}

static bool read_detail(struct reader *reader)
{
    const char *lower = reader->rows.lower, *quote = strrchr(lower, '\'');
    const char *rest = quote ? quote : lower, *offset = strstr(rest, "file offset");
    if (text_starts_with(lower, "code from") && offset)
        reader->code = (struct map_code){
            .file = keep_quoted(reader),
            .process = reader->process,
            .offset = (uint32_t)strtoul(offset + strlen("file offset"), NULL, 10)};
    else if (strstr(lower, " process '"))
        reader->process = keep_quoted(reader);
    else if (strstr(lower, "priority user process")) /* that of "icollect -t" has no name */
        reader->process = "(program)";
    struct address_range range;
    if (!take_address(&rest, &range.start))
        return true;
    if (take_address(&rest, &range.end))
        return add_range(reader, range);
    if (text_starts_with(lower, "entry address"))
        set_entry(reader->node, range.start);
    return true;
}

static bool add_node(struct reader *reader, const char *name)
{
    struct inmos_map *map = reader->map;
    if (names_find(&map->names, name))
        return rows_fail(&reader->rows, "this processor is listed twice; keep one map in the file");
    if (!array_push(&map->nodes, (struct map_node){.codes = {0}}) || !names_add(&map->names, name))
        return fail_memory(reader->rows.error);
    reader->node = &map->nodes.items[map->nodes.count - 1];
    reader->process = "";
    reader->code.file = NULL;
    return true;
}

bool inmos_map_read(struct inmos_map *map, const char *path, struct names *texts,
                    struct error *error)
{
    struct source source;
    if (!source_read(&source, path, NET_MAX_DESCRIPTION, error))
        return false;
    struct reader reader = {{.source = &source, .error = error}, map, texts, .node = NULL};
    bool ok = true;
    while (ok && rows_next(&reader.rows)) {
        struct phrase name;
        if (icollect_names_node(&reader.rows, &name))
            ok = add_node(&reader, name.text);
        else if (reader.node)
            ok = read_detail(&reader) || fail_memory(error);
    }
    source_free(&source);
    if (ok && map->nodes.count == 0)
        return fail(error, "%s lists no processor; give the whole map that 'icollect -p' writes",
                    path);
    return ok;
}

void inmos_map_free(struct inmos_map *map)
{
    for (size_t i = 0; i < map->nodes.count; i++) {
        free(map->nodes.items[i].codes.items);
        free(map->nodes.items[i].spaces.items);
    }
    free(map->nodes.items);
    names_free(&map->names);
}
