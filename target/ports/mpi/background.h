/* Threads of the recorder's own. */
#ifndef VPMT_MPI_BACKGROUND_H
#define VPMT_MPI_BACKGROUND_H

#include <pthread.h>
#include <signal.h>

/* It takes none of the program's signals. A log that is cut short raises SIGBUS on any thread. */
static inline void background_start(void *(*run)(void *))
{
    sigset_t most, before;
    sigfillset(&most);
    sigdelset(&most, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &most, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

#endif
