/* Any Cortex-M, in the instructions that an M0 has. Processes run on the process stack pointer,
 * and handlers on the main one. */
#include "../common/chip.h"
#include "../common/board.h"
#include "../common/image.h"
#include "startup.h"
#include "vpmt_fault.h"

#include <vpmt/stacks.h>

#ifdef __ARM_FP
#error "A switch saves no floating-point registers: compile with -mfloat-abi=soft."
#endif

enum { SAVED_R4 = 4, SAVED_RETURN = 8, SAVED_WORDS };

const char vpmt_chip_saved[] = VPMT_R8_TO_R11 VPMT_R4_TO_R7 VPMT_RETURN_WORD;
const uint32_t *const vpmt_chip_trapped_stack = 0;

static uintptr_t process_stack(void)
{
    uintptr_t stack;
    __asm__ volatile("mrs %0, psp" : "=r"(stack));
    return stack;
}

void vpmt_chip_start(void)
{
    __asm__ volatile("msr psp, %0\n"
                     "cpsie i" ::"r"(vpmt_stack_top)
                     : "memory");
}

void vpmt_chip_sleep(void)
{
    __asm__ volatile("dsb\n"
                     "wfi" ::
                         : "memory");
}

void vpmt_chip_begin(void);

uint32_t *vpmt_chip_new_stack(uint32_t *top, void (*entry)(void))
{
    uint32_t *saved = top - SAVED_WORDS;
    saved[SAVED_R4] = (uint32_t)(uintptr_t)entry;
    saved[SAVED_RETURN] = (uint32_t)(uintptr_t)vpmt_chip_begin + 2;
    return saved;
}

__asm__(".syntax unified\n" VPMT_ASSEMBLY_MACROS ".pushsection .text.vpmt_chip, \"ax\"\n"

        /* A new process returns into this, as if from its first call. */
        "function vpmt_chip_begin\n"
        "    .cfi_undefined lr\n"
        "    blx r4\n"
        "    blx r4\n"
        "    nop\n"
        "end_function vpmt_chip_begin\n"

        "function vpmt_chip_enter\n"
        "    .cfi_undefined lr\n"
        "    msr psp, r0\n"
        "    movs r0, #2\n"
        "    msr control, r0\n"
        "    isb\n"
        "    b 1f\n"
        "end_function vpmt_chip_enter\n"

        "function vpmt_chip_switch\n"
        "    push {r4-r7, lr}\n"
        "    .cfi_def_cfa_offset 20\n"
        "    saved_from -20, r4, r5, r6, r7, lr\n"
        "    mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11\n"
        "    push {r4-r7}\n"
        "    .cfi_def_cfa_offset 36\n"
        "    saved_from -36, r8, r9, r10, r11\n"
        "    mov r2, sp\n"
        "    str r2, [r0]\n"
        "    mov sp, r1\n"
        "1:  pop {r4-r7}\n"
        "    .cfi_def_cfa_offset 20\n"
        "    .cfi_register r8, r4; .cfi_register r9, r5\n"
        "    .cfi_register r10, r6; .cfi_register r11, r7\n"
        "    mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7\n"
        "    pop {r4-r7, pc}\n"
        "end_function vpmt_chip_switch\n"
        ".popsection");

void vpmt_interrupt_handler(void)
{
    vpmt_firmware_interrupt(process_stack());
}

#if VPMT_PROFILE
VPMT_FRAME_HANDLER(vpmt_sampling_handler, frame)
{
    if (vpmt_board_is_sampling())
        vpmt_firmware_sample(frame->pc, frame->lr);
    else
        vpmt_interrupt_handler();
}
#endif

VPMT_FRAME_HANDLER(vpmt_fault_handler, frame)
{
    if (vpmt_firmware_has_overflowed(process_stack()))
        vpmt_firmware_overflow();
    struct vpmt_fault fault;
    vpmt_read_fault(&fault, (uintptr_t)frame < (uintptr_t)vpmt_stack_top ? frame : 0);
    vpmt_firmware_fault(fault.address, fault.reason);
}
