/* The section of a region that tells where its tasks' stacks are, and keeps a snapshot of them; see
 * docs/internals/region-format.md. Addresses are the node's, and offsets the region's. */
#ifndef VPMT_STACK_TABLE_H
#define VPMT_STACK_TABLE_H

#include <vpmt/task_table.h>

/* Stack n is that of task n. This one is of start-up, the handlers and a main loop's jobs. */
#define VPMT_MAIN_STACK 0U

/* What a switched-out task has at its stack pointer, a byte for each item from the lowest address.
 * 1 to 31 are a word with the register of that DWARF number. The task's own pointer lies beyond. */
enum vpmt_saved_item {
    VPMT_SAVED_END,
    VPMT_SAVED_OTHER = 0x40,   /* a word that says nothing of the callers */
    VPMT_SAVED_RETURN,         /* a word with the return address of the call that switched */
    VPMT_SAVED_PC,             /* a word with the address of the next instruction */
    VPMT_SAVED_EXC_RETURN,     /* a word whose bit 4 is clear if the task uses the FPU */
    VPMT_SAVED_FPU,            /* 16 words if it does */
    VPMT_SAVED_EXCEPTION_FRAME /* as a Cortex-M pushes it; with the FPU's part if it does */
};

/* How the kernel switches. It is all zeros where there is none, or it is not known. */
struct vpmt_stack_kernel {
    /* The word at `current_at` is 0 while all tasks are switched out. Otherwise, adding
     * `pointer_offset` to it gives the `pointer_at` of the one that is not. */
    uint32_t current_at, pointer_offset;
    uint8_t saved[36]; /* enum vpmt_saved_item; empty if that is not known */
    uint32_t check;    /* vpmt_sum() of the words above */
};

/* It is valid if its check holds and `top` is not 0. */
struct vpmt_stack {
    /* The word with its pointer while it is switched out. For the main stack, the word in which a
     * trap's entry keeps the pointer that it found, if it changes stacks; or 0. */
    uint32_t pointer_at;
    uint32_t bottom, top; /* `top` is just beyond it */
    uint32_t check;       /* vpmt_sum() of the words above */
};

enum vpmt_chip { VPMT_CHIP_UNKNOWN, VPMT_CHIP_CORTEX_M, VPMT_CHIP_RISCV };

/* Those of the monitor itself, as it took the snapshot. */
struct vpmt_registers {
    uint32_t pc; /* 0 if it was taken after a reset, and has only the switched-out tasks */
    uint32_t sp, link;
    uint32_t frame_pointers[2]; /* r7 and r11; or s0 */
    uint32_t task_sp;           /* psp; or the word at the main stack's `pointer_at` */
    uint32_t exception;         /* ipsr; or mepc */
};

/* The part of a stack that was in use. It is all zeros if that is not known. */
struct vpmt_stack_copy {
    uint32_t pointer, size; /* up to the top */
    uint32_t offset, kept;  /* of the first of those bytes, which the snapshot holds */
    uint32_t rest_hash;     /* vpmt_hash_words() of the others, which the agent serves */
};

/* A copy for each stack follows, and then the bytes that they keep. */
struct vpmt_snapshot {
    uint32_t hash;    /* vpmt_hash_words() from `stamp` up to `end` */
    uint32_t stamp;   /* vpmt_snapshot_stamp(); with any other, there is no snapshot */
    uint32_t end;     /* the offset just beyond the last byte that is kept */
    uint32_t running; /* the task that was not switched out, or else VPMT_MAIN_STACK */
    struct vpmt_registers registers;
};

struct vpmt_stack_layout {
    uint32_t chip;          /* enum vpmt_chip */
    uint32_t capacity;      /* of stacks, the main one included */
    uint32_t snapshot, end; /* its room */
    uint32_t seal;          /* vpmt_sum() of the words above */
};

/* The stacks follow. */
struct vpmt_stacks {
    struct vpmt_stack_layout layout;
    struct vpmt_stack_kernel kernel;
};

/* Of a frozen region, given its processor log's salt and the low word of `frozen_at`. */
static inline uint32_t vpmt_snapshot_stamp(uint32_t salt, uint32_t frozen_at)
{
    return (salt * 0x9E3779B1U + frozen_at) | 1;
}

static inline uint32_t vpmt_hash_on(uint32_t hash, const volatile void *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        hash = ((hash << 5 | hash >> 27) ^ ((const volatile uint32_t *)words)[i]) * 16777619U;
    return hash;
}

static inline uint32_t vpmt_hash_words(const volatile void *words, uint32_t count)
{
    return vpmt_hash_on(VPMT_MAGIC, words, count);
}

#endif
