/* A B004 or B008 board, through the Linux driver that makes /dev/link0. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_DEVICE_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_DEVICE_H

#include "host/collect/sources/transputer/adapter.h"

#include <sys/types.h>

enum device_request { DEVICE_ANALYSE = 0x10, DEVICE_RESET = 0x12, DEVICE_ERROR = 0x20 };

/* The system calls of these names, which a test replaces. */
struct device_calls {
    int (*open)(const char *path);
    int (*ioctl)(int descriptor, enum device_request request);
    ssize_t (*read)(int descriptor, void *bytes, size_t size);
    ssize_t (*write)(int descriptor, const void *bytes, size_t size);
    int (*close)(int descriptor);
};

extern const struct device_calls device_system_calls;

/* NULL on failure. The arguments must outlive the adapter, which uses SIGALRM while it is open. */
struct adapter *device_open(const char *path, const struct device_calls *calls,
                            struct error *error);

#endif
