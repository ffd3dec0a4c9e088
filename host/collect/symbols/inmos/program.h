/* What an INMOS toolset has recorded of a network's program: icollect's map, the linked units that
 * it names, and their object files' debugging records. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_PROGRAM_H
#define HOST_COLLECT_SYMBOLS_INMOS_PROGRAM_H

#include "base/error.h"
#include "host/collect/symbols/inmos/memory.h"
#include "host/trace/model/stack.h"

/* Whose code is at an address. */
enum inmos_owner {
    INMOS_NO_CODE,
    INMOS_USER,    /* compiled from the user's sources */
    INMOS_LIBRARY, /* linked in from a library, such as hostio.lib or libc.lib */
    INMOS_SUPPORT, /* what the compiler or configurer calls unasked, such as VIRTUAL.OUT% */
    INMOS_SYSTEM,  /* a process that icollect adds to start the others */
    INMOS_ROUTER,  /* a process that the configurer adds to share links among channels */
    INMOS_MONITOR  /* VPMT's */
};

struct inmos_frame {
    /* With no caller. Its kind is FRAME_CALLED, or FRAME_ADDRESS if nothing names the code. */
    struct stack_frame frame;
    enum inmos_owner owner;
    uint32_t iptr, wptr; /* within the instruction; and the workspace, if it is known */
};

#define INMOS_MOST_FRAMES 64U

/* A process's calls, innermost first. A branch of a PAR goes on with the callers of that PAR. */
struct inmos_stack {
    struct inmos_frame frames[INMOS_MOST_FRAMES];
    uint32_t count;  /* at least 1 */
    const char *gap; /* why the callers from there on are not known; NULL if there are none */
    /* The procedure that was started as this process, or whose PAR it is a branch of. */
    const char *process; /* if a gap hides that, the map's name for the workspace's process */
    /* Of that procedure. A process of the user's runs a router's code to use a virtual channel. */
    enum inmos_owner owner;
};

struct inmos_build;   /* a whole network's */
struct inmos_program; /* one node's; it and all texts last as long as the build */

/* Reads the map. Other files are read when they are needed, from beside the map or along ISEARCH,
 * and a user's file that is missing or has changed gets one warning. NULL on failure. */
struct inmos_build *inmos_build_open(const char *map_path, const struct warnings *warnings,
                                     struct error *error);
void inmos_build_free(struct inmos_build *build);

/* The name of the map's processor if it has just one, or NULL. */
const char *inmos_build_only_node(const struct inmos_build *build);
bool inmos_build_has_node(struct inmos_build *build, const char *node);

/* By the processor's name in the configuration. NULL if the map has none of that name, or the
 * memory does not hold the code that the map puts there. */
struct inmos_program *inmos_build_find(struct inmos_build *build, const char *node,
                                       const struct inmos_memory *memory);

/* The configured process whose workspace or heap is at that address, or NULL. */
const char *inmos_program_space_owner(const struct inmos_program *program, uint32_t address);

/* Of the instruction that has a byte at that address. */
struct inmos_frame inmos_program_place(struct inmos_program *program, uint32_t address);

/* `address` is a byte of the instruction that the process is in, and `wptr` has no priority. That
 * instruction must not yet have moved the workspace or jumped: give the one that a blocked process
 * waits in, and the next of any other. It stops, with a gap, rather than give a frame that may be
 * false. */
void inmos_program_unwind(struct inmos_program *program, const struct inmos_memory *memory,
                          uint32_t address, uint32_t wptr, struct inmos_stack *stack);

/* What the innermost of those frames that has a name for the channel calls it, such as "down.in"
 * or "work[3]"; or NULL. The text lasts until the next call. */
const char *inmos_program_name_channel(struct inmos_program *program,
                                       const struct inmos_memory *memory,
                                       const struct inmos_stack *stack, uint32_t channel);

#endif
