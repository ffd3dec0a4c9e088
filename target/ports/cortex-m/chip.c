/* Any Cortex-M, in the instructions that an M0 has. Processes run on the process stack pointer,
 * and handlers on the main one. */
#include "../common/chip.h"
#include "../common/board.h"
#include "../common/image.h"
#include "startup.h"

#ifdef __ARM_FP
#error "A switch saves no floating-point registers: compile with -mfloat-abi=soft."
#endif

#define CFSR VPMT_REGISTER(0xE000ED28)
#define MMFAR VPMT_REGISTER(0xE000ED34)
#define BFAR VPMT_REGISTER(0xE000ED38)

enum { SAVED_WORDS = 9, FRAME_PC = 6, RETURNS_TO_PROCESS = 4 };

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

uint32_t *vpmt_chip_new_stack(uint32_t *top, void (*entry)(void))
{
    top[-1] = (uint32_t)(uintptr_t)entry;
    return top - SAVED_WORDS;
}

__asm__(".syntax unified\n"
        ".pushsection .text.vpmt_chip, \"ax\"\n"
        ".global vpmt_chip_enter, vpmt_chip_switch, vpmt_fault_handler\n"

        ".thumb_func\n"
        "vpmt_chip_enter:\n"
        "    msr psp, r0\n"
        "    movs r0, #2\n"
        "    msr control, r0\n"
        "    isb\n"
        "    b 1f\n"

        ".thumb_func\n"
        "vpmt_chip_switch:\n"
        "    push {r4-r7, lr}\n"
        "    mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11\n"
        "    push {r4-r7}\n"
        "    mov r2, sp\n"
        "    str r2, [r0]\n"
        "    mov sp, r1\n"
        "1:  pop {r4-r7}\n"
        "    mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7\n"
        "    pop {r4-r7, pc}\n"

        ".thumb_func\n"
        "vpmt_fault_handler:\n"
        "    mov r0, lr\n"
        "    mov r1, sp\n"
        "    bl vpmt_chip_fault\n"
        ".popsection");

void vpmt_interrupt_handler(void)
{
    vpmt_firmware_interrupt(process_stack());
}

/* Only an M3 and up record the cause of a fault. */
static void halt_with_cause(uint32_t address)
{
#if __ARM_ARCH_ISA_THUMB >= 2
    static const struct {
        uint32_t bits;
        const char *format;
    } causes[] = {
        {0x00000080, "HardFault: forbidden access to 0x%08lx"},
        {0x00008000, "HardFault: bus error at 0x%08lx"},
        {0x00020101, "HardFault: jump to an address that holds no code"},
        {0x00010000, "HardFault: undefined instruction"},
        {0x01000000, "HardFault: unaligned access"},
        {0x02000000, "HardFault: division by zero"},
    };
    const uint32_t status = CFSR;
    for (uint32_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (status & causes[i].bits)
            vpmt_firmware_fault(address, causes[i].format, i == 0 ? MMFAR : BFAR);
#endif
    vpmt_firmware_fault(address, "HardFault at 0x%08lx", address);
}

void vpmt_chip_fault(uint32_t exception_return, const uint32_t *main_stack);

void vpmt_chip_fault(uint32_t exception_return, const uint32_t *main_stack)
{
    if (vpmt_firmware_has_overflowed(process_stack()))
        vpmt_firmware_overflow();
    const uint32_t *frame =
        exception_return & RETURNS_TO_PROCESS ? (const uint32_t *)process_stack() : main_stack;
    const int is_readable = (uintptr_t)frame < (uintptr_t)vpmt_stack_top;
    halt_with_cause(is_readable ? frame[FRAME_PC] : 0);
}
