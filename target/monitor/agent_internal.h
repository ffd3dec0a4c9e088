/* What the agent's ports on buses need of the rest of it. */
#ifndef VPMT_AGENT_INTERNAL_H
#define VPMT_AGENT_INTERNAL_H

#include <vpmt/agent.h>

/* Acts on a message that came in by the port: answers, forwards or delivers it. */
void vpmt_agent_take(struct vpmt_agent *agent, uint32_t port, struct vpmt_frame *frame,
                     size_t size);

/* Obeys a request, puts the reply in its place, and returns the reply's size. */
size_t vpmt_agent_answer(struct vpmt_agent *agent, uint32_t port, uint8_t *message);

/* Seals and queues the message, if the port admits it. */
void vpmt_agent_send(struct vpmt_agent *agent, uint32_t port, struct vpmt_frame *frame,
                     size_t size);

#endif
