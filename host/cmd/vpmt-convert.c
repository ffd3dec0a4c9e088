/* vpmt-convert: writes a run, or a part of one, in another format. */
#include "base/command.h"
#include "base/file.h"
#include "base/units.h"
#include "host/formats/cut.h"
#include "host/formats/export.h"
#include "host/formats/import.h"

#include <stdlib.h>
#include <string.h>

#define FOR_A_WINDOW "vpmt-report --profile takes --from and --to"

struct request {
    struct read_options options;
    struct destination destination;
    struct cut cut;
    struct option_list node_patterns;
};

/* Commas separate the patterns, unless the whole list is a node's name. */
static bool choose_listed(const struct run *run, const char *list, bool *is_chosen,
                          struct error *error)
{
    char *copy = strdup(list), *rest = copy;
    const char *commas = run_find_node(run, list) == NET_NONE ? "," : "";
    bool ok = copy || fail_memory(error);
    for (const char *pattern; ok && (pattern = strsep(&rest, commas));)
        ok =
            run_choose_nodes(run, pattern + (*commas ? strspn(pattern, " ") : 0), is_chosen, error);
    free(copy);
    return ok;
}

static struct trace *cut_as_asked(const struct trace *trace, const struct request *request,
                                  struct error *error)
{
    const struct run *run = trace_run(trace);
    const struct option_list *patterns = &request->node_patterns;
    bool *is_chosen = calloc(run->nodes.count, sizeof *is_chosen);
    bool ok = is_chosen || fail_memory(error);
    for (size_t i = 0; ok && i < patterns->count; i++)
        ok = choose_listed(run, patterns->items[i], is_chosen, error) ||
             fail(error, "--nodes: %s %s", request->destination.source_path, error->text);
    const struct cut cut = {request->cut.from, MIN(request->cut.to, run->duration),
                            patterns->count > 0 ? is_chosen : NULL};
    struct trace *part = ok ? cut_trace(trace, &cut, request->options.warnings, error) : NULL;
    free(is_chosen);
    return part;
}

static int convert(const struct command *command, const struct request *request)
{
    const struct destination *destination = &request->destination;
    const struct cut *cut = &request->cut;
    struct error error;
    const struct writer *writer = export_find_writer(destination, &error);
    if (!writer)
        return command_misused(command, "%s", error.text);
    if ((destination->by_node || destination->by_task) && writer != &folded_writer)
        return command_misused(command, "--by-node and --by-task are for a .folded file");
    if (cut->from >= cut->to)
        return command_misused(command, "the range is empty; give a --to later than %s",
                               format_time(cut->from).text);
    struct trace *trace = import_open(destination->source_path, &request->options, &error);
    if (!trace)
        return command_failed(command, &error);
    const int64_t duration = trace_run(trace)->duration;
    if (cut->from > 0 && cut->from >= duration) {
        trace_close(trace);
        return command_misused(command, "%s ends at %s; give a --from before that",
                               destination->source_path, format_time(duration).text);
    }
    const bool cuts_time = cut->from > 0 || cut->to < duration;
    if (cuts_time && writer == &folded_writer) {
        trace_close(trace);
        return command_misused(command, "folded stacks are of the whole run; " FOR_A_WINDOW);
    }
    if (cuts_time && trace_run(trace)->profile.nodes &&
        path_has_extension(destination->path, ".vpmt"))
        warn(destination->warnings,
             "left out the profile, which is of the whole run; " FOR_A_WINDOW);
    if (cuts_time || request->node_patterns.count > 0) {
        struct trace *whole = trace;
        trace = cut_as_asked(whole, request, &error);
        trace_close(whole);
    }
    const bool ok = trace && export_trace(writer, trace, destination, &error);
    trace_close(trace);
    return ok ? command_finish(command, EXIT_SUCCESS) : command_failed(command, &error);
}

static void print_formats(FILE *stream)
{
    import_print_formats(stream);
    export_print_formats(stream);
}

int main(int argc, char **argv)
{
    struct request request = {READ_DEFAULTS, .cut.to = INT64_MAX};
    const struct option_row options[] = {
        {0, "from", "TIME", OPTION_TIME, &request.cut.from, "keep from this time, which becomes 0"},
        {0, "to", "TIME", OPTION_TIME, &request.cut.to, "keep up to this time"},
        {0, "nodes", "NAMES", OPTION_LIST, &request.node_patterns,
         "keep these, with commas between; * and ? match"},
        {0, "by-node", NULL, OPTION_FLAG, &request.destination.by_node,
         "begin each folded stack with its node"},
        {0, "by-task", NULL, OPTION_FLAG, &request.destination.by_task,
         "begin each folded stack with its task"},
        READ_OPTION_ROWS(request.options),
        {0},
    };
    const struct command command = {
        .name = "vpmt-convert",
        .summary = "Writes a run, or a part of one, in another format.",
        .examples = "  vpmt-convert big.prv.gz big.vpmt\n"
                    "  vpmt-convert run.vpmt run.prv\n"
                    "  vpmt-convert run.vpmt run.folded --by-task\n"
                    "  vpmt-convert run.vpmt part.json --from 1.5s --to 2s --nodes 'root,w[*]'\n",
        .usage = "IN OUT [OPTION...]",
        .options = options,
        .print_more_help = print_formats,
        .min_operands = 2,
        .max_operands = 2,
    };
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    struct progress progress = {0};
    const struct warnings warnings = command_warnings(&command);
    request.options.warnings = &warnings;
    request.options.progress = &progress;
    request.destination.path = operands.items[1];
    request.destination.source_path = operands.items[0];
    request.destination.warnings = &warnings;
    request.destination.source_reader = import_find_reader(operands.items[0]);
    return convert(&command, &request);
}
