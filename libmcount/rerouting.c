#include "libmcount/rerouting.h"

#include "arch/x86_64/runtime/code_edit.h"
#include "libmcount/modules.h"
#include "libmcount/session.h"
#include "libmcount/task.h"
#include "libmcount/trampolines.h"

/*
 * A thread takes the slow path whenever its clock needs a new base, and so most often in the
 * functions that it calls most. This many records take far longer than one rerouting does.
 */
#define WORDS_BETWEEN_TRIES 8192

#define MAX_BLOCKS 64
#define BLOCK_CODE_SIZE (4 * PAGE_BYTES)
#define BLOCK_STUBS (BLOCK_CODE_SIZE / STUB_SIZE)

/* It lies near the files that it serves. */
struct block_memory {
	uint8_t code[BLOCK_STUBS][STUB_SIZE]; /* the room of the first holds the hooks' addresses */
	struct origin origins[BLOCK_CODE_SIZE / ORIGIN_SPAN];
	uintptr_t stubs[BLOCK_STUBS];
};

struct block {
	struct trampolines trampolines;
	struct block_memory *memory;
	size_t used;
};

/* Only the thread with the code editor changes these. */
static struct block blocks[MAX_BLOCKS];
static uint32_t block_count;
static bool has_stopped;

uintptr_t site_before_rerouting(uintptr_t site)
{
	for (const struct block *block = blocks; block < blocks + LOAD(block_count); block++) {
		if (span_holds(block->trampolines.code, site))
			return site_of_stub(site - site % STUB_SIZE);
	}
	return site;
}

void stop_rerouting(void)
{
	STORE(has_stopped, true);
}

static struct block *add_block(struct span file)
{
	struct block_memory *memory =
		block_count < MAX_BLOCKS ? map_near(file, sizeof(*memory)) : NULL;
	struct span code = {(uintptr_t)memory, (uintptr_t)memory + BLOCK_CODE_SIZE};

	if (!memory)
		return NULL;
	write_stub_hooks(code.start);
	if (!make_executable(memory, BLOCK_CODE_SIZE)) {
		unmap_memory(memory, sizeof(*memory));
		return NULL;
	}

	struct block *block = &blocks[block_count];

	block->memory = memory;
	block->used = 1;
	/* Origins are unsigned, and sites may lie on either side. */
	trampolines_announce(&block->trampolines, code, code.start - (UINT64_C(1) << 31));
	ADD(block_count, 1);
	return block;
}

static struct block *block_for(struct span file)
{
	for (struct block *block = blocks; block < blocks + block_count; block++) {
		if (block->used < BLOCK_STUBS &&
		    is_near(file, (struct span){(uintptr_t)block->memory,
						(uintptr_t)(block->memory + 1)}))
			return block;
	}
	return add_block(file);
}

/* A library that is loaded again at one address needs no new stubs, and so no new edges. */
static const uintptr_t *old_stub(const struct hook_call *call)
{
	for (const struct block *block = blocks; block < blocks + block_count; block++) {
		const uintptr_t *stubs = block->memory->stubs;

		for (size_t i = 1; i < block->used; i++) {
			if (stub_serves(stubs[i], block->trampolines.code.start, call))
				return &stubs[i];
		}
	}
	return NULL;
}

/* NULL if the system forbids it, or has no room. */
static const uintptr_t *new_stub(struct code_editor *editor, struct span file,
				 const struct hook_call *call)
{
	struct block *block = block_for(file);

	if (!block)
		return NULL;

	const struct trampolines *trampolines = &block->trampolines;
	uintptr_t *stub = &block->memory->stubs[block->used];

	*stub = (uintptr_t)block->memory->code[block->used];
	if (!code_editor_open(editor, *stub, STUB_SIZE, (struct span){0}))
		return NULL;
	describe_stub(origin_at(trampolines, *stub), call->end - 1 - trampolines->bias);
	write_stub(*stub, trampolines->code.start, call);
	ADD(block->used, 1);
	return stub;
}

static void reroute(struct code_editor *editor, struct span file, const struct hook_call *call)
{
	const uintptr_t *stub = old_stub(call) ?: new_stub(editor, file, call);

	if (stub &&
	    code_editor_open(editor, call->start, call->end - call->start, (struct span){0}))
		jump_to_stub(call, stub);
	else
		stop_rerouting();
}

/* One that mocks a function may put back a part of the call, which it has saved long before. */
static bool may_be_changed(const struct module *module)
{
	const struct module *program = known_module_holding(loaded_program().dynamic);

	return module->may_change_code || !program || program->may_change_code;
}

/* Empty if its code must stay as it is. */
static struct span file_around(uintptr_t site)
{
	const struct module *module = known_module_holding(site);
	const struct trampolines *trampolines = trampolines_at(site);

	if (module && !may_be_changed(module))
		return (struct span){module->start, module->end};
	return trampolines ? trampolines->code : (struct span){0};
}

static bool find_call(struct span file, uintptr_t site, struct hook_call *call)
{
	return find_hook_call(site, file.start, file.end, call) &&
	       (can_jump_at_once(call) || task_is_alone());
}

static NOT_INLINED void try_to_reroute(enum hook_kind kind, uintptr_t site)
{
	struct hook_call call = {.is_after_prologue = kind == HOOK_AFTER_PROLOGUE};
	struct span file = file_around(site);
	struct code_editor editor;

	if (!file.start || is_rerouted(site) || !find_call(file, site, &call) ||
	    !code_editor_try(&editor, FEW_EDITS))
		return;
	/* Another thread, or a signal handler, may have come first. */
	if (!has_stopped && find_call(file, site, &call))
		reroute(&editor, file, &call);
	code_editor_end(&editor);
}

void consider_rerouting(struct writer *writer, enum hook_kind kind, const struct edge *edge)
{
	if (settings.rerouting == REROUTE_NONE ||
	    (settings.rerouting == REROUTE_BUSY &&
	     writer->head - writer->last_rerouting < WORDS_BETWEEN_TRIES))
		return;
	if (kind == HOOK_LIBRARY_CALL || !edge->thunk || edge->opens || !has_plain_slot(edge) ||
	    LOAD(has_stopped))
		return;
	writer->last_rerouting = writer->head;
	try_to_reroute(kind, edge->site);
}
