/* The memory folder: what the simulator leaves and the collector reads.
 *
 * Every file in it that ends in VPMT_DUMP_EXTENSION is a memory dump, which holds any number of
 * regions, each on a multiple of 4 bytes and found by its header. The description is optional. */
#ifndef VPMT_MEMORY_H
#define VPMT_MEMORY_H

#define VPMT_DUMP_EXTENSION ".bin"
#define VPMT_FOLDER_DUMP "vpmt-memory.bin"
#define VPMT_PLACES_EXTENSION ".places" /* optional; the stacks of some regions, in words */
#define VPMT_FOLDER_PLACES "vpmt-memory" VPMT_PLACES_EXTENSION
#define VPMT_FOLDER_NETWORK "vpmt-network.net"
#define VPMT_FOLDER_NOTES "vpmt-notes.txt" /* optional; each line becomes a note in the trace */
#define VPMT_FOLDER_RANK "vpmt-rank-"      /* then an MPI rank's number, and the extension */
#define VPMT_FOLDER_RANKS VPMT_FOLDER_RANK "[0-9]*" VPMT_DUMP_EXTENSION /* for fnmatch() */
#define VPMT_FOLDER_RECEIPTS "vpmt-collected" /* a struct vpmt_receipt for each rank, by number */
#define VPMT_FOLDER_JOB "vpmt-job-"           /* begins a subfolder with another job's logs */

#endif
