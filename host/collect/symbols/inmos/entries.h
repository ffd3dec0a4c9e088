/* Decodes a module's debugging records, without yet asking what they mean. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_ENTRIES_H
#define HOST_COLLECT_SYMBOLS_INMOS_ENTRIES_H

#include "host/collect/symbols/inmos/tcoff.h"

enum entry_tag {
    ENTRY_FILE = 0,
    ENTRY_FILE_END = 1,
    ENTRY_SEGMENT = 3,
    ENTRY_SEGMENT_END = 4,
    ENTRY_VARIABLE = 5,
    ENTRY_SCOPE = 6,
    ENTRY_SCOPE_END = 7,
    ENTRY_PROCEDURE = 9,
    ENTRY_CONSTANT = 10,
    ENTRY_FILE_NAME = 11,
    ENTRY_STUB = 12,
    ENTRY_VERSION = 13,
    ENTRY_MARK = 14,
    ENTRY_ADDRESS = 15,
    ENTRY_LINE = 17,
    ENTRY_TYPE = 22,
    ENTRY_ENUMERATOR = 24,
    ENTRY_MEMBER = 25,
    ENTRY_UNION_MEMBER = 26,
    ENTRY_PATH = 27
};

struct inmos_entry {
    uint32_t tag, index;
    uint32_t numbers[4]; /* in the record's order, without a variable's dimensions */
    uint32_t first_dimension;
    struct tcoff_bytes name;
};

/* An array's length, or where that is kept. */
struct inmos_dimension {
    uint32_t access, number;
};

struct inmos_entries {
    ARRAY(struct inmos_entry) all; /* sorted by index, which is the order of the source */
    ARRAY(struct inmos_dimension) dimensions;
};

/* False if a record is cut short or of an unknown kind: with some missing, the rest could mislead.
 * It starts as zeros, and the caller frees both arrays in any case. */
bool inmos_entries_decode(struct inmos_entries *entries, const struct tcoff_module *module);

#endif
