/* Stands in for archive.c in a build without libotf2. */
#include "host/formats/import/otf2/archive.h"

bool otf2_read_archive(struct trace_builder *builder, const char *anchor, struct progress *progress,
                       struct error *error)
{
    (void)builder, (void)progress;
    return fail(error,
                "%s is an OTF2 archive, and VPMT was built without libotf2; install version 3 "
                "(Debian's libopen-trace-format2-dev) and build VPMT again",
                anchor);
}
