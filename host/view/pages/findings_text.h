/* The paragraphs of the findings page. */
#ifndef HOST_VIEW_PAGES_FINDINGS_TEXT_H
#define HOST_VIEW_PAGES_FINDINGS_TEXT_H

#include "host/view/view.h"

/* Brings them up to date with the marked range, once that has settled. */
void entries_refresh(struct view *view);

#endif
