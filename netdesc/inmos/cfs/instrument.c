/* Instruments a .cfs.
 * The monitor goes into one fold at the end of the file. The fold lowers each processor's memory
 * by assigning it again, so it makes no difference where or how the user first gave it. It does the
 * same for a heap that must give way. */
#include "netdesc/format.h"

#include "base/text.h"
#include "netdesc/inmos/cfs/fit.h"
#include "netdesc/inmos/rebuild.h"

#include <inttypes.h>

#define PREFIX "vpmt_"

static bool check_room(struct cfs_reader *reader, const struct source *source)
{
    const struct cfs_tokens *tokens = &reader->tokens;
    if (tokens->fold.from && tokens->fold.source != source)
        return source_fail(tokens->fold.source, tokens->fold.from, reader->error,
                           "this included file has the monitor; remove this fold, or include the "
                           "file that it was made from");
    for (const struct cfs_token *token = tokens->list.items; token->kind != CFS_END; token++)
        if (!token->is_in_fold && text_starts_with(token->text, PREFIX))
            return cfs_fail(reader, token,
                            "names that start with " PREFIX " are the monitor's; rename this");
    return true;
}

/* icconf refuses a process on a processor that it cannot boot. */
static int64_t reserve_of(const struct cfs_reader *reader, uint32_t node)
{
    return reader->processors.items[node].is_booted ? net_reserve(reader->net, node) : 0;
}

static void warn_of_unbooted(const struct cfs_reader *reader)
{
    size_t count = 0, first = 0;
    for (size_t i = 0; i < reader->processors.count; i++)
        if (!reader->processors.items[i].is_booted && count++ == 0)
            first = i;
    if (count)
        warn(reader->options->warnings,
             "node %s%s no monitor, as no wire leads there from the root",
             reader->net->nodes.items[first].name, count > 1 ? " and others like it get" : " gets");
}

/* The monitor's type derives from `node`, since the user may have changed `process`. */
static void add_heading(struct buffer *fold, const struct net *net, const struct inmos_plan *plan)
{
    buffer_add_text(fold, CFS_FOLD_START ": vpmt-net instrument rewrites this fold */\n");
    if (plan->reserve >= 0)
        buffer_printf(fold, "val vpmt_reserve %" PRId64 ";\n", plan->reserve);
    buffer_printf(fold,
                  "val vpmt_nodes %zu;\n"
                  "val vpmt_stop_mode %" PRId64 ";\n"
                  "val vpmt_period_us %" PRId64 ";\n"
                  "val vpmt_halt_after_ms %" PRId64 ";\n"
                  "define node (element = \"process\", priority = 0,\n"
                  "             stacksize = 1K, heapsize = 1K,\n"
                  "             interface (int id, int base, int bytes,\n"
                  "                        int stop_mode = vpmt_stop_mode,\n"
                  "                        int period_us = vpmt_period_us,\n"
                  "                        int halt_after_ms = vpmt_halt_after_ms)) vpmt_monitor;\n"
                  "use \"vpmtmon.lku\" for vpmt_monitor;\n",
                  net->nodes.count, plan->stop_mode, plan->period_us, plan->halt_after_ms);
}

/* Names `count` elements of an array from `index` on, of which vpmt_i picks one. */
static void name_elements(struct buffer *name, const struct cfs_reader *reader,
                          const struct cfs_symbol *symbol, uint32_t index, uint32_t count)
{
    if (count == 1) {
        cfs_add_name(name, reader, symbol, index);
        return;
    }
    const struct cfs_value *sizes = reader->items.items + symbol->value.first;
    int64_t stride = 1;
    for (uint32_t i = 0; i < symbol->value.count; i++)
        stride *= (int64_t)sizes[i].number;
    buffer_add_text(name, symbol->name->text);
    for (uint32_t i = 0; i < symbol->value.count; i++) {
        stride /= (int64_t)sizes[i].number;
        if (index == 0)
            buffer_add_text(name, "[vpmt_i");
        else
            buffer_printf(name, "[(%u + vpmt_i)", index);
        if (stride > 1)
            buffer_printf(name, " / %" PRId64, stride);
        if (i > 0)
            buffer_printf(name, " %% %" PRId64, (int64_t)sizes[i].number);
        buffer_add_text(name, "]");
    }
}

static void add_monitors(struct buffer *fold, const struct cfs_reader *reader, uint32_t first,
                         uint32_t count)
{
    struct buffer name = {0};
    const struct cfs_symbol *symbol = reader->processors.items[first].symbol;
    name_elements(&name, reader, symbol, first - symbol->first, count);
    const char *node = buffer_text(&name);
    const int64_t taken =
        reader->processors.items[first].is.memory - inmos_base(reader->net, first);
    buffer_printf(fold, "vpmt_monitor (bytes = %" PRId64 ") vpmt_%u[%u];\n",
                  reserve_of(reader, first), first, count);
    buffer_printf(fold, "rep vpmt_i = 0 for %u {\n", count);
    buffer_printf(fold, "  %s (memory = %s.memory - %" PRId64 ");\n", node, node, taken);
    buffer_printf(fold, "  vpmt_%u[vpmt_i] (id = %u + vpmt_i, base = %s.memory);\n", first, first,
                  node);
    buffer_printf(fold, "  place vpmt_%u[vpmt_i] on %s;\n}\n", first, node);
    fold->failed |= name.failed;
    buffer_free(&name);
}

/* One replicator serves each run of equal processors in an array. */
static void add_all_monitors(struct buffer *fold, const struct cfs_reader *reader)
{
    const struct cfs_processor *nodes = reader->processors.items;
    for (uint32_t first = 0, end = 0; first < reader->processors.count; first = end) {
        while (end < reader->processors.count && nodes[end].symbol == nodes[first].symbol &&
               nodes[end].is.memory == nodes[first].is.memory &&
               reserve_of(reader, end) == reserve_of(reader, first))
            end++;
        if (reserve_of(reader, first))
            add_monitors(fold, reader, first, end - first);
    }
}

static void add_heap_cuts(struct buffer *fold, const struct cfs_reader *reader)
{
    for (uint32_t first = 0, count; first < reader->processes.count; first += count) {
        const struct cfs_process *process = &reader->processes.items[first];
        count = cfs_count_equal_cuts(reader, first);
        if (!process->cut)
            continue;
        struct buffer name = {0};
        name_elements(&name, reader, process->symbol, first - process->symbol->first, count);
        if (count > 1)
            buffer_printf(fold, "rep vpmt_i = 0 for %u\n  ", count);
        buffer_printf(fold, "%s (heapsize = %s.heapsize - %d);\n", buffer_text(&name),
                      buffer_text(&name), (int)process->cut);
        fold->failed |= name.failed;
        buffer_free(&name);
    }
}

static bool write_fold(struct source_editor *editor, const struct cfs_reader *reader,
                       const struct inmos_plan *plan)
{
    const char *start = editor->source->text, *end = start + editor->source->size;
    const char *from = reader->tokens.fold.from, *to = reader->tokens.fold.to;
    const char *last = to == end ? from : end;
    struct buffer fold = {0};
    if (last > start && last[-1] != '\n')
        buffer_add_text(&fold, "\n");
    add_heading(&fold, reader->net, plan);
    add_all_monitors(&fold, reader);
    add_heap_cuts(&fold, reader);
    buffer_add_text(&fold, CFS_FOLD_END "\n");
    if (from)
        source_replace(editor, from, to, "");
    source_replace(editor, end, end, buffer_text(&fold));
    const bool ok = !fold.failed || fail_memory(reader->error);
    buffer_free(&fold);
    return ok;
}

static bool instrument(struct source_editor *editor, struct cfs_reader *reader,
                       struct inmos_units *units, const struct net_request *request)
{
    struct inmos_plan plan = {cfs_fold_constant(reader, "vpmt_reserve", -1),
                              cfs_fold_constant(reader, "vpmt_stop_mode", 0),
                              cfs_fold_constant(reader, "vpmt_period_us", 0),
                              cfs_fold_constant(reader, "vpmt_halt_after_ms", 0)};
    if (!inmos_add_monitors(reader->net, &plan, request, reader->options->warnings, reader->error))
        return false;
    cfs_mark_booted(reader);
    warn_of_unbooted(reader);
    return cfs_fit(reader, units) && write_fold(editor, reader, &plan);
}

bool cfs_instrument(struct net *net, struct source_editor *editor, const char *output,
                    const struct net_request *request, const struct net_options *options,
                    struct error *error)
{
    struct cfs_reader reader = {
        .net = net, .options = options, .error = error, .ignores_fold = true};
    struct inmos_units units = {editor->source->path, output, .options = options};
    const struct inmos_build build = {INMOS_C, .units = &units};
    const bool ok = cfs_read(&reader, editor->source) && check_room(&reader, editor->source) &&
                    includes_check_output(&reader.tokens.includes, NULL, output, error) &&
                    instrument(editor, &reader, &units, request) &&
                    inmos_provide_monitor(build, output, request, error);
    if (ok && request->advice)
        buffer_add_text(request->advice,
                        "icconf will warn of attributes that have been reassigned: "
                        "that makes room for the monitor.\n");
    inmos_free_units(&units);
    cfs_free(&reader);
    return ok;
}
