#include "notes.h"

#include "calls.h"

#include <string.h>

void notes_add(enum vpmt_event_kind kind, const char *name, const char *file, unsigned line,
               long value)
{
    struct thread_log *log = log_of_thread();
    if (!log)
        return;
    calls_set_time(log);
    uint32_t site = 0;
    if (name) {
        log_lock();
        site = vpmt_monitor_site(log->monitor, name, file ? basename(file) : NULL, line);
        log_unlock();
    }
    *log_draft(log) = (struct vpmt_call){
        .event = {.what = VPMT_EVENT_WHAT(kind, site), .value = wide((uint64_t)value)}};
    log_commit(log);
}
