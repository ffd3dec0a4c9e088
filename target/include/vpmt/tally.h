/* What the checks of <vpmt/checks.h> keep among the sites of the event log. */
#ifndef VPMT_TALLY_H
#define VPMT_TALLY_H

#include <vpmt/region.h>

enum vpmt_tally_kind {
    VPMT_TALLY_PASSES = 1,
    VPMT_TALLY_SENDS, /* to a peer that was not expected */
    VPMT_TALLY_RECEIVES
};

#define VPMT_TALLY_FILE "/"

/* It takes a slot of the sites. So does the list of expected peers, whose kind is 0. */
struct vpmt_tally {
    uint32_t hash, line;
    uint32_t kind; /* enum vpmt_tally_kind */
    uint32_t site;
    struct vpmt_wide count;
    struct vpmt_wide time; /* of the first message */
    uint32_t peer, rule;   /* the second is the site that declared the peers */
    char file[24];         /* VPMT_TALLY_FILE */
};

#endif
