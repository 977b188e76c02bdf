/*
 * Replaces a busy function's call of its hook with a jump to a stub that makes that call. From
 * there the hook can go on through an opener, so that the function's return is predicted: see
 * "Returns" in doc/design.md.
 */
#pragma once

#include "libmcount/new_edge.h"
#include "libmcount/ring.h"

/* For an entry in the slow path. It leaves the site as it is if there is any doubt. */
void consider_rerouting(struct writer *writer, enum hook_kind kind, const struct edge *edge);
/* For good. The caller has the code editor. */
void stop_rerouting(void);

/* For a hook's site in such a stub, the one that it stands for. Any other is returned as it is. */
uintptr_t site_before_rerouting(uintptr_t site);

static inline bool is_rerouted(uintptr_t site)
{
	return site_before_rerouting(site) != site;
}
