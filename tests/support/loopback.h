/* A socket that listens on a free port of 127.0.0.1. Child processes inherit it. */
#ifndef TESTS_SUPPORT_LOOPBACK_H
#define TESTS_SUPPORT_LOOPBACK_H

struct listener {
    int socket;
    char source[32]; /* "SCHEME:127.0.0.1:PORT" */
};

struct listener listen_on_loopback(const char *scheme);

#endif
