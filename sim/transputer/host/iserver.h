/* The host's side of the INMOS iserver protocol, from one request to one reply. */
#ifndef SIM_TRANSPUTER_HOST_ISERVER_H
#define SIM_TRANSPUTER_HOST_ISERVER_H

#include "base/buffer.h"

#include <signal.h>
#include <stdint.h>
#include <stdio.h>

struct iserver_words {
    const char *const *items;
    size_t count;
};

/* All that a guest may see. What it points to must outlive the server. */
struct iserver_options {
    const char *boot_path;
    struct iserver_words arguments;
    struct iserver_words folders, read_folders;
    struct iserver_words variables; /* NAME=VALUE, or NAME for the host's value */
    int64_t board_bytes;            /* IBOARDSIZE, unless that is among the variables */
    int input;
    FILE *output, *messages;                  /* NULL drops the bytes */
    const volatile sig_atomic_t *interrupted; /* these two may be NULL */
    const struct warnings *warnings;
};

enum iserver_state {
    ISERVER_SERVING,
    ISERVER_EXITED,
    ISERVER_OUT_OF_KEYS /* the guest keeps asking for a key, though the input has ended */
};

/* The toolsets' sps.failure and EXIT_FAILURE. */
enum { ISERVER_FAILURE = -999999999 };

struct iserver;

/* NULL on failure. The guest's date starts at ours, or at SOURCE_DATE_EPOCH. */
struct iserver *iserver_create(const struct iserver_options *options, struct error *error);

/* Closes the guest's files, and restores the terminal. */
void iserver_free(struct iserver *server);

/* `request` is what follows a packet's 16-bit size. `reply` becomes a whole packet, with its size,
 * unless it has `failed`. Any bytes at all get a reply. */
enum iserver_state iserver_answer(struct iserver *server, const uint8_t *request, size_t size,
                                  int64_t now_ns, struct buffer *reply);

/* The status with which the guest has exited, if that is a failure; or else 0. */
int32_t iserver_failure(const struct iserver *server);

/* False if the guest has exited with a failure, or has run out of keys. */
bool iserver_check(const struct iserver *server, struct error *error);

#endif
