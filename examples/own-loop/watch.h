#ifndef WATCH_H
#define WATCH_H

#include <vpmt/tasks.h>

extern vpmt_monitor *watched;

void watch_start(void);

#endif
