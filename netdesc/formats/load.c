#include "netdesc/formats/load.h"

#include "base/file.h"
#include "base/output.h"
#include "netdesc/format.h"

#include <string.h>
#include <unistd.h>
#include <vpmt/memory.h>

/* The first row is also the default. */
static const struct net_format {
    const char *extension, *summary;
    net_recogniser *recognises;
    net_loader *load;
    net_instrumenter *instrument; /* NULL for a listing, from which nothing is built */
} formats[] = {
    {".net", "VPMT's own language", language_recognises, language_load, language_instrument},
    {".pgm", "an occam 2 toolset configuration", occam_recognises, occam_load, occam_instrument},
    {".cfs", "an INMOS C configuration", cfs_recognises, cfs_load, cfs_instrument},
    {".map", "the map that icollect -p writes", icollect_recognises, icollect_load, NULL},
    {".ispy", "what ispy or check prints, under any name", ispy_recognises, ispy_load, NULL},
};

static const struct net_options no_options;

/* The name decides, unless the content is not of that format and is of another. */
static const struct net_format *find_format(const struct source *source)
{
    const struct net_format *named = formats;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (path_has_extension(source->path, formats[i].extension))
            named = &formats[i];
    if (named->recognises(source))
        return named;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].recognises(source))
            return &formats[i];
    return named;
}

void net_print_formats(FILE *stream)
{
    fputs("Description formats:\n", stream);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        fprintf(stream, "  %-6s %s\n", formats[i].extension, formats[i].summary);
}

bool net_load(struct net *net, const char *path, const struct net_options *options,
              struct error *error)
{
    struct source source;
    net_init(net);
    options = options ? options : &no_options;
    /* A memory folder's description is our own: it may be huge, and its paths hold any bytes. */
    const bool is_own = strcmp(path_name(path), VPMT_FOLDER_NETWORK) == 0;
    if (!source_read(&source, path, is_own ? SIZE_MAX : NET_MAX_DESCRIPTION, error))
        return false;
    source.needs_check &= !is_own;
    const bool ok = find_format(&source)->load(net, &source, options, error);
    source_free(&source);
    if (!ok)
        net_free(net);
    return ok;
}

static bool check_request(const struct net_format *format, const char *input,
                          const struct net_request *request, struct error *error)
{
    const bool is_for_transputers = format != formats;
    if (!format->instrument)
        return fail(error,
                    "%s (%s) cannot be instrumented, as nothing is built from it; give the .pgm, "
                    ".cfs or .net that you build from",
                    input, format->summary);
    if (is_for_transputers && request->logs_events == NET_ON)
        return fail(error,
                    "a transputer's monitor samples, and sees no events; leave out --events");
    if (is_for_transputers && request->profiles == NET_OFF)
        return fail(error, "a transputer's monitor always keeps a profile; leave out --no-profile");
    if (!is_for_transputers && request->is_for_dos != NET_AS_IT_IS)
        return fail(error, "--dos and --no-dos are for .pgm and .cfs files; leave them out");
    if (!is_for_transputers && (request->period_ns || request->halt_after_ns))
        return fail(error, "--period and --halt-after are for .pgm and .cfs files; leave them out");
    return true;
}

/* Only the compiler knows which headers a program uses, so go by the extension. */
static bool check_output(const char *input, const char *output, struct error *error)
{
    static const char *const extensions[] = {".c", ".h", ".occ"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(output, extensions[i]) && access(output, F_OK) == 0 &&
            !file_is_same(input, output))
            return fail(error, "%s is source code, and would be lost; choose another output",
                        output);
    return !output_is_kind(output, OUTPUT_TRACE) ||
           fail(error, "%s is a trace, and would be lost; choose another output", output);
}

bool net_instrument(const char *input, const char *output, const struct net_request *request,
                    const struct net_options *options, bool *has_changed, struct error *error)
{
    struct source source;
    if (!source_read(&source, input, NET_MAX_DESCRIPTION, error))
        return false;
    struct source_editor editor = {.source = &source};
    struct net net;
    net_init(&net);
    const struct net_format *format = find_format(&source);
    bool ok =
        check_request(format, input, request, error) && check_output(input, output, error) &&
        format->instrument(&net, &editor, output, request, options ? options : &no_options, error);
    *has_changed = source_finish(&editor, request->wants_lf);
    ok = ok && (!editor.copy.failed || fail_memory(error));
    if (ok && (*has_changed || !file_is_same(input, output)))
        ok = output_write_file(output, editor.copy.data, editor.copy.size, error);
    net_free(&net);
    buffer_free(&editor.copy);
    source_free(&source);
    return ok;
}
