#include "host/trace/commit.h"

#include "base/file.h"
#include "host/trace/file/provenance.h"
#include "host/trace/trace.h"

#include <string.h>

/* An empty file, such as mktemp makes, or one with the new file's bytes. */
static bool adds_nothing(const char *old_path, const char *new_path)
{
    struct mapping old = {0}, fresh = {0};
    struct error unread;
    const bool result =
        file_map(old_path, &old, &unread) &&
        (!old.size || (file_map(new_path, &fresh, &unread) && fresh.size == old.size &&
                       memcmp(fresh.data, old.data, old.size) == 0));
    file_unmap(&old);
    file_unmap(&fresh);
    return result;
}

static bool is_reproducible(const char *path)
{
    struct error unread;
    struct trace *trace = trace_open(path, NULL, &unread);
    const bool result =
        trace && trace_run(trace)->capabilities.is_reproducible && !trace_is_damaged(trace);
    trace_close(trace);
    return result;
}

bool trace_commit(struct output *output, const char *source, const struct warnings *warnings,
                  struct error *error)
{
    if (!output->temporary)
        return output_commit(output, error);
    if (!output_flush(output, error)) {
        output_abandon(output);
        return false;
    }
    if (source)
        provenance_record(fileno(output->stream), source);
    if (provenance_holds(output->path) ||
        adds_nothing(output->path, output_writable_path(output)) || is_reproducible(output->path))
        return output_commit(output, error);
    return output_commit_keeping(output, OUTPUT_TRACE->extension, warnings, error);
}
