/* Lets Ctrl+C end a run, and not the program, so that the nodes' memory is kept. */
#ifndef HOST_CMD_SIM_INTERRUPT_H
#define HOST_CMD_SIM_INTERRUPT_H

#include <signal.h>

/* For sim_options: set by SIGINT, SIGTERM, SIGHUP and SIGPIPE, once they are caught. */
const volatile sig_atomic_t *interrupt_flag(void);

/* Call it after sim_create(), so that Ctrl+C still ends a compilation at once. */
void interrupt_catch(void);

/* Lets the next Ctrl+C end the next thing. */
void interrupt_forget_ctrl_c(void);

#endif
