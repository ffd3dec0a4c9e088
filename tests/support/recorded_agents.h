/* Stands in for firmware that is already flashed, with the replies that its agents once gave. */
#ifndef TESTS_SUPPORT_RECORDED_AGENTS_H
#define TESTS_SUPPORT_RECORDED_AGENTS_H

/* The file holds the frames of both directions, in the order in which they crossed the line.
 * Answers the requests that come on the socket, until it is closed. */
void recorded_agents_answer(const char *path, int socket);

#endif
