/* How many whole records a file of an archive holds. libotf2 does not notice where a file was
 * cut, and would decode whatever lies in its buffer after that. */
#ifndef HOST_FORMATS_IMPORT_OTF2_RECORD_COUNT_H
#define HOST_FORMATS_IMPORT_OTF2_RECORD_COUNT_H

#include <stdbool.h>
#include <stdint.h>

struct extent {
    uint64_t records;
    bool exists, is_whole;
};

struct extent otf2_extent(const char *path, uint64_t chunk_size, bool holds_events);

#endif
