/* What a kind of processor and the shared code supply to each other. */
#ifndef VPMT_CHIP_H
#define VPMT_CHIP_H

#include <stdint.h>

/* vpmt-net generate sets it for profile=on. */
#ifndef VPMT_PROFILE
#define VPMT_PROFILE 0
#endif

/* For a chip's assembly, so that debuggers and the collector can name and unwind its functions.
 * `saved_from` says that registers lie one after another, from that offset in the frame. */
#define VPMT_ASSEMBLY_MACROS                                                                       \
    ".cfi_sections .debug_frame\n"                                                                 \
    ".macro function name\n"                                                                       \
    "    .global \\name; .type \\name, %function\n"                                                \
    "\\name: .cfi_startproc\n"                                                                     \
    ".endm\n"                                                                                      \
    ".macro end_function name\n"                                                                   \
    "    .cfi_endproc; .size \\name, . - \\name\n"                                                 \
    ".endm\n"                                                                                      \
    ".macro saved_from offset, registers:vararg\n"                                                 \
    "    .set .Lsaved, \\offset\n"                                                                 \
    "    .irp register, \\registers\n"                                                             \
    "        .cfi_offset \\register, .Lsaved; .set .Lsaved, .Lsaved + 4\n"                         \
    "    .endr\n"                                                                                  \
    ".endm\n"

/* What a switch saves, for vpmt_stacks_describe(); and the main stack's `pointer_at`. */
extern const char vpmt_chip_saved[];
extern const uint32_t *const vpmt_chip_trapped_stack;

/* Lets interrupts in. */
void vpmt_chip_start(void);

/* Returns when an interrupt is pending, even if the lock keeps it out. */
void vpmt_chip_sleep(void);

/* Lays out a stack below `top` so that a switch to it calls `entry`, and returns its pointer. */
uint32_t *vpmt_chip_new_stack(uint32_t *top, void (*entry)(void));
void vpmt_chip_switch(uint32_t **from, uint32_t *to);
void vpmt_chip_enter(uint32_t *first) __attribute__((noreturn));

/* The chip calls these with interrupts kept out, on a stack that no process uses. `stack` is the
 * pointer of the process that was running. */
void vpmt_firmware_interrupt(uintptr_t stack);
int vpmt_firmware_has_overflowed(uintptr_t stack);
void vpmt_firmware_overflow(void) __attribute__((noreturn));
void vpmt_firmware_fault(uint32_t address, const char *reason) __attribute__((noreturn));
void vpmt_firmware_sample(uint32_t pc, uint32_t link_register);

#endif
