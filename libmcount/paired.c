#include "libmcount/paired.h"

#include "libmcount/modules.h"
#include "libmcount/pauses.h"
#include "libmcount/pending_exits.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/sites.h"

/* A cache for the hooks' fast paths, in which each entry is a key above a site. */
uint64_t paired_sites[PAIRED_SITES];
static bool has_paired_sites;

static NOT_INLINED uint32_t add_site(struct site *site)
{
	if (settings.counters) {
		PAUSE;

		site->plan = ask_recorder(REQUEST_PAIRED, site->function, 0);
	}
	return site_add(site);
}

static uint32_t site_for(uintptr_t key, uintptr_t hook_return, uintptr_t function, uint32_t flags)
{
	uint64_t *cached = &paired_sites[key % PAIRED_SITES];
	uint64_t id = LOAD(*cached) ^ key << ARGUMENT_SITE_BITS;

	if (id <= ARGUMENT_SITE)
		return id;
	/* These hooks cannot wake the others for a function that -F selects. */
	if (!LOAD(has_paired_sites) && !EXCHANGE(has_paired_sites, true))
		hold_hooks_awake();

	struct site site = {.location = hook_return ? location_of(hook_return) : NO_LOCATION,
			    .function = location_of(function),
			    .flags = SITE_PAIRED | flags};

	id = site_find(&site) ?: add_site(&site);
	/* The fast paths read no counters. */
	if (id && !sites[id].plan)
		STORE(*cached, key << ARGUMENT_SITE_BITS | id);
	return id;
}

uint32_t paired_entry_site(uintptr_t hook_return, uintptr_t function)
{
	return site_for(hook_return >> PAIRED_KEY_SHIFT, hook_return, function, 0);
}

uint32_t paired_exit_site(uintptr_t function, bool is_tail_call)
{
	return site_for((function >> PAIRED_KEY_SHIFT) + is_tail_call, 0, function,
			is_tail_call ? SITE_FRAME_GONE : 0);
}

void forget_paired_sites(void)
{
	for (size_t i = 0; LOAD(has_paired_sites) && i < PAIRED_SITES; i++) {
		if (LOAD(paired_sites[i]))
			STORE(paired_sites[i], 0);
	}
}
