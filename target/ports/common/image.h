/* The addresses that sections.ld defines. */
#ifndef VPMT_IMAGE_H
#define VPMT_IMAGE_H

#include <stdint.h>

extern const uint32_t vpmt_image_start[], vpmt_image_end[], vpmt_data_image[];
extern const char vpmt_helper_code[], vpmt_runtime_code[], vpmt_program_code[]; /* in that order */
extern uint32_t vpmt_ram[], vpmt_variables_end[], vpmt_stack_top[];
extern uint32_t vpmt_data_start[], vpmt_data_end[], vpmt_bss_end[];
extern const volatile uint32_t vpmt_id_word;

int main(void);

/* Gives variables their first values. The stores are volatile, or they would become a memcpy(). */
static inline void vpmt_load_variables(void)
{
    const uint32_t *from = vpmt_data_image;
    for (volatile uint32_t *to = vpmt_data_start; to != vpmt_bss_end; to++)
        *to = (uintptr_t)to < (uintptr_t)vpmt_data_end ? *from++ : 0;
}

#endif
