/* Writes what an INMOS toolset would leave for some transputer code: object files, libraries, a
 * linked unit and a map. A fault in the source aborts the program.
 *
 * The source is that of host/collect/sources/transputer/assembler.h, and these lines:
 *     @object FILE SOURCE       a module begins, at a word. A SOURCE of "-" leaves only the records
 *                               that "oc -d" does, and one of "--" leaves none
 *     @library FILE             the same for a module of a library
 *     @proc NAME LINE           an exported procedure begins; the unit's entry is the first
 *     @static NAME LINE         one that is not exported
 *     @line LINE                a statement begins
 *     @parameter NAME WORD      that word above the return address points to a channel
 *     @channel NAME DEPTH WORD  after "ajw -DEPTH", that local is a channel
 *     @record TAG FIELD...      any other debugging record; a field is a number or a name
 *     @stubs                    the linker fills in the rest of the module
 * A name is in scope from the next @line. A procedure's name is not a label. */
#ifndef TESTS_SUPPORT_INMOS_BUILD_H
#define TESTS_SUPPORT_INMOS_BUILD_H

#include "base/buffer.h"

#include <stdint.h>

struct built_unit {
    const char *path;
    struct buffer text; /* to be put in the memory */
    uint32_t entry;
    struct buffer assembly;
};

/* All files go in the working folder. An object with the unit's own name is kept inside it, as the
 * configurer's are. */
struct built_unit build_unit(const char *path, const char *source);
void built_unit_free(struct built_unit *unit);

/* From the start of the text. */
uint32_t built_label(const struct built_unit *unit, const char *label);

/* One unit of a process. The rows of a node are adjacent, and so are those of a process, which has
 * the entry and the workspace of its last. An empty name is left out, as by "icollect -t". */
struct built_row {
    const char *node, *process;
    const struct built_unit *unit;
    uint32_t code;
    uint32_t workspace, workspace_end;
};

/* `wiring` ends the map, with lines such as "Connect HOST to processor 0 link 0". */
void build_map(const char *path, const struct built_row *rows, size_t count, const char *wiring);

#endif
