/* Selects nodes by name, in any letter case. * stands for any text and ? for one character. */
#ifndef HOST_VIEW_NETWORK_SEARCH_H
#define HOST_VIEW_NETWORK_SEARCH_H

#include "host/view/widgets/prompt.h"

/* Adds to the selection. Fails with a suggestion if no node matches. */
bool search_select(struct view *view, const char *pattern, struct error *error);

/* Replaces the selection and brings it into view. Here a part of a name matches too. */
extern const struct question search_question;

#endif
