#include "libmcount/unhooking.h"

#include "arch/x86_64/runtime/code_edit.h"
#include "libmcount/library_calls.h"
#include "libmcount/patches.h"
#include "libmcount/session.h"
#include "libmcount/trampolines.h"
#include "utils/base/macros.h"

/* Hooks go to sleep for pauses that are this many times as long as switching them takes. */
#define WORTHWHILE_PAUSE 16

/* The hooks read these. The first hold lasts until there is a sleeper. */
int64_t hook_holds = 1;
uintptr_t sleeper_sites[SLEEPER_SITES];
__thread uint16_t dozed_calls;

/* Only the thread with the code editor changes these. */
static uint32_t orders_taken;
static uint32_t unloads;
static bool is_asleep;
static const struct edge *sleepers[ALL_EDGES];
static bool is_sleeper[ALL_EDGES];
static uint32_t sleeper_count;
static uint64_t switching_time;

static const struct edge *edge_by_definition[MAX_DEFINITIONS];
/* Any thread may write these: they only guide a guess. */
static uint64_t last_release;
static bool was_pause_short;

static enum fate fate_of(const struct edge *edge)
{
	return LOAD(session->fates[word_definition(edge->word)]);
}

static bool switch_call(struct code_editor *editor, uintptr_t site, struct span file,
			struct span code, bool is_on)
{
	struct hook_switch hook = find_hook_switch(site, file.start, file.end);
	uint8_t wanted = is_on ? hook.on : hook.off;

	if (!hook.byte || *hook.byte == wanted)
		return true;
	if (!code_editor_open(editor, (uintptr_t)hook.byte, 1, code))
		return false;
	STORE(*hook.byte, wanted);
	return true;
}

/* False if the system forbids it. The site of a retired edge is in no file. */
static bool switch_hook(struct code_editor *editor, uintptr_t site, bool is_on)
{
	const struct module *module = known_module_holding(site);
	const struct trampolines *trampolines = module ? NULL : trampolines_at(site);

	if (module)
		return switch_call(editor, site, (struct span){module->start, module->end},
				   module->code, is_on);
	if (trampolines)
		return switch_call(editor, site, trampolines->code, trampolines->code, is_on);
	switch_library_call(site, is_on);
	return true;
}

static uintptr_t *sleeper_site_of(const struct edge *edge)
{
	return &sleeper_sites[edge->site / sizeof(uintptr_t) % SLEEPER_SITES];
}

static void add_sleeper(const struct edge *edge)
{
	if (!sleeper_count)
		ADD(hook_holds, -1);
	if (!is_sleeper[edge_index(edge)])
		sleepers[sleeper_count++] = edge;
	is_sleeper[edge_index(edge)] = true;
	STORE(*sleeper_site_of(edge), edge->site);
}

static void obey(struct code_editor *editor, const struct edge *edge)
{
	/* This edge serves all of a function's exits. Without it, each comes to unhook_exit. */
	if (edge->key == KEY_PAIRED_EXIT)
		edge_retire(edge);
	if (edge->key == KEY_PAIRED_EXIT || edge->key == KEY_PAIRED_TAIL_EXIT)
		return;
	if (fate_of(edge) == FATE_UNHOOKED) {
		switch_hook(editor, edge->site, false);
		if (trampolines_at(edge->site))
			try_to_unpatch(editor, edge->site);
		return;
	}
	add_sleeper(edge);
	if (is_asleep)
		switch_hook(editor, edge->site, false);
}

static NOT_INLINED void take_orders(void)
{
	struct code_editor editor;

	code_editor_begin(&editor, FEW_EDITS);
	for (uint32_t count = LOAD(session->order_count); !unloads && orders_taken < count;) {
		uint32_t id = session->orders[orders_taken++ % MAX_ORDERS] % MAX_DEFINITIONS;
		const struct edge *edge = LOAD(edge_by_definition[id]);

		if (edge)
			obey(&editor, edge);
	}
	code_editor_end(&editor);
}

static NOT_INLINED void obey_now(const struct edge *edge)
{
	struct code_editor editor;

	code_editor_begin(&editor, FEW_EDITS);
	obey(&editor, edge);
	code_editor_end(&editor);
}

void unhooking_learn(const struct edge *edge)
{
	if (!settings.unhooks)
		return;
	(void)EXCHANGE(edge_by_definition[word_definition(edge->word)], edge);
	if (fate_of(edge) != FATE_HOOKED)
		obey_now(edge);
}

bool is_unhooked(uint64_t word)
{
	return settings.unhooks && LOAD(session->fates[word_definition(word)]) == FATE_UNHOOKED;
}

void unhook_exit(uintptr_t site)
{
	struct code_editor editor;

	code_editor_begin(&editor, FEW_EDITS);
	switch_hook(&editor, site, false);
	code_editor_end(&editor);
}

static void switch_sleepers(struct code_editor *editor, bool is_on)
{
	for (uint32_t i = 0; i < sleeper_count; i++) {
		if (fate_of(sleepers[i]) == FATE_SLEEPS &&
		    !switch_hook(editor, sleepers[i]->site, is_on) && is_on)
			count_loss(LOST_PATCHES);
	}
}

/* Either this sees a new hold, or its thread sees `is_asleep` and waits for the editor. */
static NOT_INLINED void fall_asleep(void)
{
	uint64_t start = read_clock();
	struct code_editor editor;

	code_editor_begin(&editor, MANY_EDITS);
	if (!EXCHANGE(is_asleep, true)) {
		if (ADD(hook_holds, 0))
			STORE(is_asleep, false);
		else
			switch_sleepers(&editor, false);
	}
	code_editor_end(&editor);
	switching_time = read_clock() - start;
}

/* Flushing the editor interrupts the other threads, so none goes on with code it fetched before. */
static NOT_INLINED void wake_up(void)
{
	struct code_editor editor;

	code_editor_begin(&editor, MANY_EDITS);
	if (is_asleep) {
		switch_sleepers(&editor, true);
		code_editor_flush(&editor);
		STORE(is_asleep, false);
	}
	code_editor_end(&editor);
}

static bool is_pause_long(void)
{
	return read_clock() - last_release > WORTHWHILE_PAUSE * switching_time;
}

void unhooking_poll(void)
{
	if (!settings.unhooks)
		return;
	if (LOAD(session->order_count) != LOAD(orders_taken))
		take_orders();
	if (!LOAD(is_asleep) && !LOAD(hook_holds) && LOAD(sleeper_count) && is_pause_long())
		fall_asleep();
}

void hold_hooks_awake(void)
{
	if (ADD(hook_holds, 1) == 1)
		was_pause_short = !is_pause_long();
	if (LOAD(is_asleep))
		wake_up();
}

void release_hooks(void)
{
	int64_t left = ADD(hook_holds, -1);

	/* A call has returned twice, so the count can no longer be trusted. */
	if (left < 0) {
		ADD(hook_holds, INT32_MAX);
		wake_up();
	}
	if (left)
		return;
	last_release = read_clock();
	if (!was_pause_short && LOAD(sleeper_count))
		fall_asleep();
}

static void count_unloads(int change)
{
	struct code_editor editor;

	code_editor_begin(&editor, FEW_EDITS);
	unloads += change;
	/* Other code may come to the site of a retired edge, which is no address. */
	for (uint32_t i = 0; i < sleeper_count; i++)
		STORE(*sleeper_site_of(sleepers[i]), sleepers[i]->site);
	code_editor_end(&editor);
}

void unhooking_begin_unload(void)
{
	if (!settings.unhooks)
		return;
	hold_hooks_awake();
	count_unloads(1);
}

void unhooking_end_unload(void)
{
	if (!settings.unhooks)
		return;
	count_unloads(-1);
	release_hooks();
}
