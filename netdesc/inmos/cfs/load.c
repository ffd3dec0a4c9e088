/* Loads a .cfs: defines the built-in names, runs the statements, and checks the network. */
#include "netdesc/format.h"
#include "netdesc/inmos/cfs/reader.h"
#include "netdesc/inmos/monitors.h"

#include <ctype.h>
#include <stdlib.h>
#include <vpmt/transputer.h>

/* The toolsets define most names both in lower case and in capitals. */
static void predefine(struct cfs_reader *reader, const char *name, struct cfs_symbol symbol)
{
    symbol.may_be_redefined = true;
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        char spelled[16] = "";
        for (size_t i = 0; name[i]; i++)
            spelled[i] = (char)(is_upper ? toupper(name[i]) : tolower(name[i]));
        const uint32_t number = names_find(&reader->tokens.words, spelled);
        if (number && !(is_upper && symbol.is.role == CFS_EDGE))
            reader->symbols[number] = symbol;
    }
}

static void predefine_all(struct cfs_reader *reader)
{
    static const char *const constants[] = {"false", "true", "high", "low"};
    static const char *const processes[] = {"process", "highprocess", "lowprocess"};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        predefine(reader, constants[i],
                  (struct cfs_symbol){.is.role = CFS_CONSTANT,
                                      .value = cfs_whole(reader->next, (double)(i % 2))});
    const struct cfs_symbol process = {.is = {CFS_OTHER, .is_process = true}, .is_type = true};
    for (size_t i = 0; i < COUNT_OF(processes); i++)
        predefine(reader, processes[i], process);
    struct cfs_symbol processor = {.is.role = CFS_PROCESSOR, .is_type = true};
    predefine(reader, "processor", processor);
    for (const char *const *type = net_types; *type; type++) {
        processor.is.type = *type;
        predefine(reader, *type, processor);
    }
    predefine(reader, "host", (struct cfs_symbol){.is.role = CFS_EDGE});
}

void cfs_mark_booted(const struct cfs_reader *reader)
{
    const struct net *net = reader->net;
    struct cfs_processor *processors = reader->processors.items;
    /* With no host, the network boots from ROM, and the root is named on icconf's command line. */
    const bool is_rootless = net->host.link == NET_NONE && net->wires.count;
    const uint32_t root = is_rootless ? net->wires.items[0].a.node : net->host.node;
    processors[root].is_booted = true;
    for (uint32_t node = root, last = root;; node = processors[node].next_booted) {
        for (uint32_t link = 0; link < VPMT_T_LINKS; link++) {
            const uint32_t peer = net_peer(net, node, link).node;
            if (peer != NET_NONE && !processors[peer].is_booted) {
                processors[peer].is_booted = true;
                processors[last].next_booted = peer;
                last = peer;
            }
        }
        if (node == last)
            return;
    }
}

/* Why the network looks incomplete, for the error on a missing include; or NULL. */
static const char *find_defect(const struct cfs_reader *reader)
{
    if (reader->processors.count == 0)
        return "there is no processor";
    cfs_mark_booted(reader);
    for (size_t i = 0; i < reader->processors.count; i++) {
        const struct cfs_attributes *node = &reader->processors.items[i].is;
        if (!node->memory || !node->type)
            return "a processor has no type or no memory";
        if (!reader->processors.items[i].is_booted)
            return "a processor is not connected";
    }
    return reader->net->host.link == NET_NONE ? "the host is not connected" : NULL;
}

static bool check_includes(struct cfs_reader *reader)
{
    const struct cfs_token *missing = reader->tokens.missing.items;
    if (reader->tokens.missing.count == 0)
        return true;
    const char *defect = find_defect(reader);
    if (defect)
        return cfs_fail(reader, missing,
                        "cannot find %s, and without it %s; name its folder with -I or in ISEARCH",
                        missing->text, defect);
    warn(reader->options->warnings,
         "cannot find %s%s; the network is whole without it, but if it adds hardware, name its "
         "folder with -I",
         missing->text, reader->tokens.missing.count > 1 ? ", among others" : "");
    return true;
}

static bool give_settings(struct cfs_reader *reader)
{
    struct net *net = reader->net;
    struct net_settings settings = net_default_settings();
    net->monitor.is_on = reader->tokens.fold.from && !reader->ignores_fold;
    net->settings.count = 0;
    for (size_t i = 0; i < reader->processors.count; i++) {
        const struct cfs_processor *processor = &reader->processors.items[i];
        const struct cfs_attributes *is = &processor->is;
        if (!is->type || !is->memory)
            return cfs_fail(reader, processor->symbol->name, "processor %s has no %s",
                            net->nodes.items[i].name,
                            is->type ? "memory; give it some, as in (memory = 1M)"
                                     : "type; give it one, as in (type = \"T800\")");
        const int64_t reserve = net->monitor.is_on ? processor->taken / 4 * 4 : -1;
        if (is->type != settings.type || is->memory != settings.memory ||
            reserve != settings.reserve) {
            settings.type = is->type;
            settings.memory = is->memory;
            settings.reserve = reserve;
            if (!array_push(&net->settings, settings))
                return fail_memory(reader->error);
        }
        net->nodes.items[i].settings = (uint32_t)net->settings.count - 1;
    }
    return true;
}

static bool read_statements(struct cfs_reader *reader)
{
    while (reader->next->kind != CFS_END) {
        const bool is_in_fold = reader->next->is_in_fold;
        reader->is_skipping = is_in_fold && reader->ignores_fold && !cfs_is(reader->next, "val");
        if (cfs_statement(reader))
            continue;
        return is_in_fold && !reader->ignores_fold &&
               fail(reader->error,
                    "%s\nIf the network has changed, run 'vpmt-net instrument' again.",
                    reader->error->text);
    }
    return true;
}

bool cfs_read(struct cfs_reader *reader, const struct source *source)
{
    if (!cfs_read_tokens(&reader->tokens, source, reader->options, reader->error))
        return false;
    reader->next = reader->tokens.list.items;
    reader->symbols = calloc(reader->tokens.words.texts.count + 1, sizeof *reader->symbols);
    if (!reader->symbols)
        return fail_memory(reader->error);
    predefine_all(reader);
    if (!read_statements(reader) || !check_includes(reader))
        return false;
    if (reader->processors.count == 0)
        return cfs_fail(reader, reader->next,
                        "there is no processor; declare one, as in: T800 (memory = 1M) root;");
    return give_settings(reader);
}

int64_t cfs_fold_constant(const struct cfs_reader *reader, const char *name, int64_t fallback)
{
    const struct cfs_symbol *symbol = &reader->symbols[names_find(&reader->tokens.words, name)];
    return symbol->value.kind == CFS_WHOLE ? (int64_t)symbol->value.number : fallback;
}

void cfs_free(struct cfs_reader *reader)
{
    cfs_free_tokens(&reader->tokens);
    free(reader->symbols);
    free(reader->items.items);
    free(reader->processors.items);
    free(reader->processes.items);
    names_free(&reader->unit_names);
}

bool cfs_load(struct net *net, const struct source *source, const struct net_options *options,
              struct error *error)
{
    struct cfs_reader reader = {.net = net, .options = options, .error = error};
    const bool ok = cfs_read(&reader, source);
    if (ok && net->monitor.is_on) {
        const int64_t count = (int64_t)net->nodes.count;
        net->monitor.stops_when_full = cfs_fold_constant(&reader, "vpmt_stop_mode", 0) != 0;
        if (cfs_fold_constant(&reader, "vpmt_nodes", count) != count)
            warn(options->warnings,
                 "%s has gained or lost processors since the monitor was added, so logs may get "
                 "the wrong names; run 'vpmt-net instrument' on it again, and rebuild",
                 source->path);
    }
    cfs_free(&reader);
    return ok && inmos_finish_loading(net, options, error);
}
