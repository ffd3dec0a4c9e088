#include "sim/native/stubs.h"

#include "sim/native/node.h"

#ifdef __x86_64__

#define STUBS 4096
#define CODE_BYTES 16
#define VECTOR_STATE 0xE7 /* x87, SSE, AVX and AVX-512 */
#define XSAVE_BYTES 2752
#define QUOTED(number) #number
#define TEXT(number) QUOTED(number)

__attribute__((used)) struct stub stub_table[STUBS];
extern char stub_entries[STUBS][CODE_BYTES];

_Static_assert(sizeof(struct stub) == 32 && offsetof(struct stub, blocks) == 8 &&
                   offsetof(struct stub, was_called) == 16,
               "the code below knows this layout");

/* No call passes anything in r10 or r11. A sample that falls due is taken at once, with the
 * arguments saved, since the next block may be another function's. */
/* clang-format off */
__asm__(".pushsection .text\n.balign " TEXT(CODE_BYTES) "\n.globl stub_entries\nstub_entries:\n"
        ".set .Loffset, 0\n.rept " TEXT(STUBS) "\n"
        "lea stub_table + .Loffset(%rip), %r11; jmp .Lenter\n"
        ".balign " TEXT(CODE_BYTES) "\n.set .Loffset, .Loffset + 32\n.endr\n"
        ".Lenter: movb $1, 16(%r11)\n"
        "mov 8(%r11), %r10; sub %r10, %fs:node_blocks_left@tpoff\n"
        "js .Lrun_out\n.Lleave: jmp *(%r11)\n"
        ".Lrun_out: cmpb $0, %fs:node_is_sampled@tpoff; je .Lleave\n"
        "push %rbp; mov %rsp, %rbp\n"
        ".irp register, rax, rdi, rsi, rdx, rcx, r8, r9, r11; push %\\register; .endr\n"
        "sub $" TEXT(XSAVE_BYTES) ", %rsp; and $-64, %rsp\n"
        ".irp word, 0, 1, 2, 3, 4, 5, 6, 7; movq $0, 512 + 8 * \\word(%rsp); .endr\n"
        "mov $" TEXT(VECTOR_STATE) ", %eax; xor %edx, %edx; xsave (%rsp)\n"
        "mov 8(%rbp), %rdi; lea 16(%rbp), %rsi; mov (%rbp), %rdx; call node_sample_at\n"
        "mov $" TEXT(VECTOR_STATE) ", %eax; xor %edx, %edx; xrstor (%rsp)\n"
        "lea -64(%rbp), %rsp\n"
        ".irp register, r11, r9, r8, rcx, rdx, rsi, rdi, rax, rbp; pop %\\register; .endr\n"
        "jmp *(%r11)\n.popsection");
/* clang-format on */

struct stub *stub_allocate(void *target, uint32_t cycles)
{
    for (size_t i = 0; i < STUBS; i++) {
        if (!stub_table[i].target) {
            stub_table[i] = (struct stub){target, node_blocks_for(cycles), .code = stub_entries[i]};
            return &stub_table[i];
        }
    }
    return NULL;
}

#else

struct stub *stub_allocate(void *target, uint32_t cycles)
{
    (void)target, (void)cycles;
    return NULL;
}

#endif
