/* The pages of findings, the matrix and the histogram, and the keys that filter them. */
#ifndef HOST_VIEW_PAGES_PAGES_H
#define HOST_VIEW_PAGES_PAGES_H

#include "host/view/widgets/panel.h"

extern const struct page findings_page, matrix_page, histogram_page;
extern const struct binding filter_keys[];

#endif
