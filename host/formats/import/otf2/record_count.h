/* How many whole records a file of an archive holds. libotf2 does not notice where a file was
 * cut, and would decode whatever lies in its buffer after that. */
#ifndef HOST_FORMATS_IMPORT_OTF2_RECORD_COUNT_H
#define HOST_FORMATS_IMPORT_OTF2_RECORD_COUNT_H

#include <stdbool.h>
#include <stdint.h>

struct record_count {
    uint64_t records;
    bool exists, is_whole;
};

struct record_count otf2_count_records(const char *path, uint64_t chunk_size, bool holds_events);

#endif
