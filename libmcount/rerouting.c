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
#define BLOCK_SIZE (BLOCK_CODE_SIZE + BLOCK_CODE_SIZE / ORIGIN_SPAN * sizeof(struct origin))

/* Its code starts with the hooks' addresses, in the room of one stub. */
struct block {
	struct trampolines trampolines;
	uintptr_t next_stub;
};

/* Only the thread with the code editor changes these. */
static struct block blocks[MAX_BLOCKS];
static uint32_t block_count;
static bool has_given_up;

bool is_rerouted(uintptr_t site)
{
	return (uintptr_t)trampolines_at(site) - (uintptr_t)blocks < sizeof(blocks);
}

static struct block *add_block(struct span file)
{
	void *memory = block_count < MAX_BLOCKS ? map_near(file, BLOCK_SIZE) : NULL;
	struct span code = {(uintptr_t)memory, (uintptr_t)memory + BLOCK_CODE_SIZE};

	if (!memory)
		return NULL;
	write_stub_hooks(code.start);
	if (!make_executable(memory, BLOCK_CODE_SIZE)) {
		unmap_memory(memory, BLOCK_SIZE);
		return NULL;
	}

	struct block *block = &blocks[block_count++];

	block->next_stub = code.start + STUB_SIZE;
	/* Origins are unsigned, and sites may lie on either side. */
	trampolines_announce(&block->trampolines, code, code.start - (UINT64_C(1) << 31));
	return block;
}

static struct block *block_for(struct span file)
{
	for (struct block *block = blocks; block < blocks + block_count; block++) {
		if (block->next_stub < block->trampolines.code.end &&
		    is_near(file, block->trampolines.code))
			return block;
	}
	return add_block(file);
}

/* False if the system forbids it, or has no room. */
static bool reroute(struct code_editor *editor, struct span file, const struct hook_call *call)
{
	struct block *block = block_for(file);

	if (!block || !code_editor_open(editor, block->next_stub, STUB_SIZE, (struct span){0}) ||
	    !code_editor_open(editor, call->start, call->end - call->start, (struct span){0}))
		return false;

	const struct trampolines *trampolines = &block->trampolines;
	uintptr_t stub = block->next_stub;

	block->next_stub += STUB_SIZE;
	describe_stub(origin_at(trampolines, stub), call->end - 1 - trampolines->bias);
	write_stub(stub, trampolines->code.start, call);
	jump_to_stub(call, stub);
	return true;
}

static struct span file_around(uintptr_t site)
{
	const struct module *module = known_module_holding(site);
	const struct trampolines *trampolines = trampolines_at(site);

	if (module)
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
	if (find_call(file, site, &call) && !reroute(&editor, file, &call))
		STORE(has_given_up, true);
	code_editor_end(&editor);
}

void consider_rerouting(struct writer *writer, enum hook_kind kind, const struct edge *edge)
{
	if (settings.rerouting == REROUTE_NONE ||
	    (settings.rerouting == REROUTE_BUSY &&
	     writer->head - writer->last_rerouting < WORDS_BETWEEN_TRIES))
		return;
	if (kind == HOOK_LIBRARY_CALL || !edge->thunk || edge->opens || !has_plain_slot(edge) ||
	    LOAD(has_given_up))
		return;
	writer->last_rerouting = writer->head;
	try_to_reroute(kind, edge->site);
}
