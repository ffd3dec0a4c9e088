/* A 32-bit RISC-V in machine mode. Hart 0 is the node, and any others sleep.
 * Traps use the top of the stack. Start-up uses the part below, as does a fault within a trap. */
#include "../common/chip.h"
#include "../common/board.h"
#include "../common/image.h"
#include "vpmt_fault.h"

#include <vpmt/port.h>
#include <vpmt/stacks.h>

#if defined __riscv_flen || __riscv_xlen != 32
#error "A switch saves only 32-bit integer registers: compile with -march=rv32imac or the like."
#endif

enum { SAVED_RETURN, SAVED_S1 = 2, SAVED_WORDS = 16 };

#define IS_INTERRUPT 0x80000000U
#define KEPT "ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11"
#define SCRATCH "ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7"
#define TRAP_STACK_BYTES "1536"

const char vpmt_chip_saved[] = VPMT_RETURN_WORD
    "\x08\x09\x12\x13\x14\x15\x16\x17\x18\x19\x1A\x1B" VPMT_OTHER_WORD VPMT_OTHER_WORD
        VPMT_OTHER_WORD;
const uint32_t *const vpmt_chip_trapped_stack = vpmt_stack_top - 4;

__asm__(VPMT_ASSEMBLY_MACROS
        ".macro each operation, registers:vararg\n"
        "    .set .Loffset, 0\n"
        "    .irp register, \\registers\n"
        "        \\operation \\register, .Loffset(sp)\n"
        "        .set .Loffset, .Loffset + 4\n"
        "    .endr\n"
        ".endm\n"
        ".pushsection .vectors, \"ax\"\n"

        "function vpmt_reset\n"
        "    .cfi_undefined ra\n"
        "    csrw mie, zero\n"
        "    csrr t0, mhartid\n"
        "    beqz t0, 2f\n"
        "1:  wfi\n"
        "    j 1b\n"
        "2:  la sp, vpmt_stack_top\n"
        "    csrw mscratch, sp\n"
        "    addi sp, sp, -" TRAP_STACK_BYTES "\n"
        "    la t0, vpmt_chip_trap_entry\n"
        "    csrw mtvec, t0\n"
        "    call vpmt_chip_boot\n"
        "    j 1b\n"
        "end_function vpmt_reset\n"

        /* The frame's address is that of the trap's stack, so the caller's sp has a rule too. */
        "    .balign 64\n"
        "function vpmt_chip_trap_entry\n"
        "    .cfi_undefined sp\n"
        "    csrrw sp, mscratch, sp\n"
        "    addi sp, sp, -80\n"
        "    .cfi_def_cfa_offset 80\n"
        "    each sw, " SCRATCH "\n"
        "    saved_from -80, " SCRATCH "\n"
        "    addi a0, sp, 80 - " TRAP_STACK_BYTES "\n"
        "    csrrw a0, mscratch, a0\n"
        "    sw a0, 64(sp)\n"
        "    .cfi_offset sp, -16\n"
        "    csrr a1, mcause\n"
        "    csrr a2, mepc\n"
        "    mv a3, ra\n"
        "    call vpmt_chip_trap\n"
        "    addi a0, sp, 80\n"
        "    csrw mscratch, a0\n"
        "    each lw, " SCRATCH "\n"
        "    lw sp, 64(sp)\n"
        "    .cfi_def_cfa_offset 0\n"
        "    .cfi_restore sp; .cfi_restore ra\n"
        "    mret\n"
        "end_function vpmt_chip_trap_entry\n"
        ".popsection\n"
        ".pushsection .text.vpmt_chip, \"ax\"\n"

        /* A new process returns into this, as if from its first call. */
        "function vpmt_chip_begin\n"
        "    .cfi_undefined ra\n"
        "    .option push; .option norvc\n"
        "    jalr s1\n"
        "    jalr s1\n"
        "    nop\n"
        "    .option pop\n"
        "end_function vpmt_chip_begin\n"

        "function vpmt_chip_enter\n"
        "    .cfi_undefined ra\n"
        "    mv a1, a0\n"
        "    j 3f\n"
        "end_function vpmt_chip_enter\n"

        "function vpmt_chip_switch\n"
        "    addi sp, sp, -64\n"
        "    .cfi_def_cfa_offset 64\n"
        "    each sw, " KEPT "\n"
        "    saved_from -64, " KEPT "\n"
        "    sw sp, 0(a0)\n"
        "3:  mv sp, a1\n"
        "    each lw, " KEPT "\n"
        "    addi sp, sp, 64\n"
        "    .cfi_def_cfa_offset 0\n"
        "    .irp register, " KEPT "; .cfi_restore \\register; .endr\n"
        "    ret\n"
        "end_function vpmt_chip_switch\n"
        ".popsection");

void vpmt_chip_boot(void);
void vpmt_chip_begin(void);
void vpmt_chip_trap(uintptr_t stack, uint32_t cause, uint32_t pc, uint32_t link_register);

void vpmt_chip_boot(void)
{
    vpmt_load_variables();
    main();
}

static __attribute__((noinline)) void halt_on_fault(uintptr_t stack)
{
    if (vpmt_firmware_has_overflowed(stack))
        vpmt_firmware_overflow();
    struct vpmt_fault fault;
    vpmt_read_fault(&fault);
    vpmt_firmware_fault(fault.address, fault.reason);
}

void vpmt_chip_trap(uintptr_t stack, uint32_t cause, uint32_t pc, uint32_t link_register)
{
    if (!(cause & IS_INTERRUPT))
        halt_on_fault(stack);
    else if (VPMT_PROFILE && vpmt_board_is_sampling())
        vpmt_firmware_sample(pc, link_register);
    else
        vpmt_firmware_interrupt(stack);
}

void vpmt_chip_start(void)
{
    const uint32_t timer_and_external = 0x880;
    __asm__ volatile("csrw mie, %0" ::"r"(timer_and_external));
    vpmt_port_unlock(VPMT_MSTATUS_MIE);
}

void vpmt_chip_sleep(void)
{
    __asm__ volatile("wfi" ::: "memory");
}

uint32_t *vpmt_chip_new_stack(uint32_t *top, void (*entry)(void))
{
    uint32_t *saved = top - SAVED_WORDS;
    saved[SAVED_S1] = (uint32_t)(uintptr_t)entry;
    saved[SAVED_RETURN] = (uint32_t)(uintptr_t)vpmt_chip_begin + 4;
    return saved;
}
