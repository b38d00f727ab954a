/* editions.h: the result as the server has it open. One that is still being written can be opened
 * again, while the requests under way finish on the older edition.
 * Threads: any number may share it. */
#pragma once

#include "server/api.h"

struct editions;

/* Takes over the profile. */
struct editions *editions_create(struct profile *profile, struct server_setup setup);
/* There must be no loan. */
void editions_destroy(struct editions *editions);
DEFINE_CLEANUP(editions, editions_destroy)

/* Opens an incomplete result again if a file of it has changed in size. */
struct error *editions_refresh(struct editions *editions);

/* `api` stays valid until the loan is released. */
struct edition_loan {
    struct api *api;
    struct editions *editions;
    struct edition *edition;
};

struct edition_loan editions_borrow(struct editions *editions);
void edition_loan_release(struct edition_loan *loan);
