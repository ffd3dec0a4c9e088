/* The least start-up for a Cortex-M: link startup.c with -T BOARD.ld -T ../common/sections.ld.
 * It calls main(). A handler that is not defined stops the processor. */
#ifndef VPMT_CORTEX_M_STARTUP_H
#define VPMT_CORTEX_M_STARTUP_H

void vpmt_reset(void);
void vpmt_fault_handler(void);
void vpmt_nmi_handler(void);
void vpmt_interrupt_handler(void); /* SysTick, and every device's interrupt */
void vpmt_sampling_handler(void);  /* takes the devices' in its place with VPMT_PROFILE */

#endif
