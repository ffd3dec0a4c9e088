/* Steps from a frame to its caller's. Tables that were written by hand may be wrong, so nothing is
 * read from the stack that is not known to be readable. A signal handler may call all of it, but it
 * changes errno. */
#ifndef VPMT_MPI_FRAMES_H
#define VPMT_MPI_FRAMES_H

#include "functions.h"

/* By DWARF's numbers. */
#ifdef __x86_64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7, REGISTERS = 17 };
#else
enum { FRAME_POINTER = 29, STACK_POINTER = 31, REGISTERS = 32 };
#endif

struct frame {
    uintptr_t pc;
    uintptr_t values[REGISTERS];
    uint32_t known;      /* a bit for each */
    uintptr_t good_page; /* the last byte of the last page that was found readable, or 0 */
};

static inline void frame_set(struct frame *frame, unsigned number, uintptr_t value)
{
    frame->values[number] = value;
    frame->known |= 1U << number;
}

/* False if the word is not readable. */
bool frame_read(struct frame *frame, uintptr_t address, uintptr_t *word);

enum step { STEPPED, OUTERMOST, LOST, LACKS_FRAME_POINTER };

/* `address` is in the frame's instruction. After a step, `pc` is the return address. If the frame
 * pointer is lacking, the frame is as it was, and *saved is the size of the registers below that.
 */
enum step frame_step(struct frame *frame, const struct function *function, uintptr_t address,
                     uintptr_t *saved);

#endif
