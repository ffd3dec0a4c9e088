/* Where a thread of an MPI rank is, and was sampled; see docs/internals/region-format.md. All of it
 * lies in that thread's own region. */
#ifndef VPMT_RANK_STACKS_H
#define VPMT_RANK_STACKS_H

#include <vpmt/profile_table.h>
#include <vpmt/rank.h>

/* A code stands for an address in a module, in a stack or in the profile: its high bits are the
 * number of a window, from 1, and its low bits the offset in that. Window 0 is in no file. */
#define VPMT_WINDOW_BITS 22
#define VPMT_MOST_WINDOWS 1022U

/* In the profile, the innermost code of a sample that found the thread asleep. Its weight is in
 * microseconds of real time, and that of any other in microseconds of the thread's processor time.
 */
#define VPMT_CODE_ASLEEP 0xFFFFFFFEU

/* The only code of a sample of processor time in which the program kept the timer's signal off. */
#define VPMT_CODE_UNSEEN 0xFFFFFFFDU

#define VPMT_STACK_CODES 200U

/* A stack outside MPI is taken again well within this time, for as long as it can be. */
#define VPMT_STACK_LIFE 500000000U

struct vpmt_window {
    uint32_t module; /* the offset of a struct vpmt_module */
    uint32_t first;  /* the address of its first byte, as the linker gave it */
};

struct vpmt_rank_stack {
    struct vpmt_wide time;
    uint32_t wait_number; /* the thread's, at that time */
    uint32_t count;
    /* Innermost first, and each within an instruction. The last may be VPMT_PROFILE_GAP. */
    uint32_t codes[VPMT_STACK_CODES];
    uint32_t seal; /* vpmt_sum() of the words above */
};

/* The latest stack of each kind is kept, so it may be of a call or a burst that has ended. */
enum vpmt_stack_kind {
    VPMT_STACK_IN_CALL,
    VPMT_STACK_OUTSIDE,
    VPMT_STACK_OF_ENDING,
    VPMT_STACK_KINDS
};

struct vpmt_rank_stacks {
    struct vpmt_array windows;
    struct vpmt_rank_stack latest[VPMT_STACK_KINDS];
};

#endif
