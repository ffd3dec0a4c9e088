/* A linked unit: its text, and the modules that it was linked from. All nodes that run it share
 * it, so it counts in offsets from the start of its text. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_UNIT_H
#define HOST_COLLECT_SYMBOLS_INMOS_UNIT_H

#include "host/collect/symbols/inmos/files.h"
#include "host/collect/symbols/inmos/flow.h"
#include "host/collect/symbols/inmos/map.h"
#include "host/collect/symbols/inmos/program.h"
#include "host/collect/symbols/inmos/records.h"

struct inmos_module {
    const char *file;
    uint32_t file_offset;
    const char *name; /* such as "work.tah" or "libc.lib(ChanIn)" */
    struct address_range range;
    enum inmos_owner owner;
    bool has_source; /* the user has it */
    bool starts_c;   /* it prepares for main() */
    struct inmos_records records;
};

struct inmos_symbol {
    uint32_t offset;
    const char *name;
};

struct inmos_unit {
    struct inmos_files *files;
    const char *file;
    enum inmos_owner owner; /* of its own modules, as against those from libraries */
    bool is_users; /* it is built from the user's sources, and does not come with the tools */
    enum inmos_finding finding;
    struct buffer text;                 /* whole, or empty */
    ARRAY(struct inmos_module) modules; /* sorted */

    /* These, and the modules' records, wait until the unit is studied. */
    bool is_studied;
    ARRAY(struct inmos_symbol) symbols; /* sorted */
    struct flow flow;
};

/* From the name of a unit's file. */
enum inmos_owner inmos_unit_owner(const char *file);

/* If its file cannot be used, the text is taken from the memory. NULL if memory runs out. */
struct inmos_unit *inmos_unit_open(struct inmos_files *files, const struct map_code *code,
                                   const struct inmos_memory *memory);

/* Reads its object files and follows its code, the first time. */
void inmos_unit_study(struct inmos_unit *unit);
void inmos_unit_free(struct inmos_unit *unit);

/* These three give NULL if there is none. */
const struct inmos_module *inmos_unit_module(const struct inmos_unit *unit, uint32_t offset);

/* The symbol at `entry`, if it is the last one at or before `offset`. */
const char *inmos_unit_symbol(const struct inmos_unit *unit, uint32_t entry, uint32_t offset);

/* Of the statement whose code is at that offset of the unit, which must be in the module. */
const struct inmos_mark *inmos_unit_mark(const struct inmos_unit *unit,
                                         const struct inmos_module *module, uint32_t offset);

#endif
