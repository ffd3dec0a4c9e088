#include "host/collect/region/read.h"

#include "base/array.h"
#include "host/collect/region/version1.h"
#include "host/collect/region/version2.h"

#include <inttypes.h>
#include <string.h>

/* No version's header is outside these; a lone magic word, as in the firmware's code, is. */
enum { LEAST_HEADER = 256, MOST_HEADER = 65536, MOST_VERSION = 255 };

static const struct region_format *const formats[] = {&region_version1, &region_version2};

enum region_kind region_read_header(struct region_header *header, const void *bytes, size_t size,
                                    struct error *error)
{
    struct {
        uint32_t magic, version, header_bytes;
    } start = {0};
    memcpy(&start, bytes, MIN(size, sizeof start));
    *header = (struct region_header){0};
    if (start.magic != VPMT_MAGIC || start.version == 0 || start.version > MOST_VERSION ||
        start.header_bytes < LEAST_HEADER || start.header_bytes > MOST_HEADER)
        return REGION_NONE;
    if (start.version > COUNT_OF(formats)) {
        error_format(
            error, "it has format version %" PRIu32 ", and this VPMT reads up to %u; upgrade VPMT",
            start.version, VPMT_REGION_VERSION);
        return REGION_UNREADABLE;
    }
    header->format = formats[start.version - 1];
    enum region_kind kind = REGION_UNREADABLE;
    if (size < REGION_HEADER_BYTES)
        error_format(error, "it is cut short within its header; dump the whole reserve");
    else if (!header->format->read_header(header, bytes, size) ||
             header->config.size < VPMT_MIN_RESERVE || header->config.size > VPMT_MAX_RESERVE)
        error_format(error, "its header is damaged; collect again, and " REGION_OVERWRITTEN);
    else
        kind = REGION_FOUND;
    header->stands_still = header->collected == REGION_STOOD_STILL;
    return kind;
}
