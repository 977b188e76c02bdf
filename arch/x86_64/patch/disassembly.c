#include "arch/x86_64/patch/disassembly.h"

#include <sys/syscall.h>

#include "arch/x86_64/opcodes.h"

#define LONGEST_PADDING 32
#define OPCODE_XBEGIN_OPERAND 0xf8
#define OPCODE_LOAD_EAX 0xb8

void disassembly_deinit(struct disassembly *listing)
{
	vector_deinit(&listing->nodes);
}

void disassembly_clear(struct disassembly *listing)
{
	*listing = (struct disassembly){.nodes = listing->nodes};
	listing->nodes.count = 0;
}

static bool is_endbr64(const struct instruction *instruction)
{
	return instruction->form.size == sizeof(endbr64) &&
	       !memcmp(instruction->bytes, endbr64, sizeof(endbr64));
}

static bool is_filler(const struct instruction *instruction)
{
	return instruction->form.flow == FLOW_NOP || *instruction->bytes == OPCODE_BREAKPOINT;
}

static bool must_stay(const struct instruction *instruction)
{
	const struct form *form = &instruction->form;

	return form->flow == FLOW_TRAP || is_endbr64(instruction) ||
	       (form->base == BASE_CODE && !form->displacement_offset) ||
	       (form->flow == FLOW_PINNED && !is_syscall(instruction)) ||
	       (form->flow == FLOW_SHORT_BRANCH &&
		instruction->bytes[form->immediate_offset - 1] == OPCODE_XBEGIN_OPERAND);
}

/* Where the no-ops that follow a function end. */
static uint64_t end_of_padding(const struct code_map *map, uint64_t start)
{
	struct instruction filler = {.end = start};
	uint64_t end = start;

	for (; end < start + LONGEST_PADDING && code_map_read(map, end, &filler) &&
	       is_filler(&filler);
	     end = filler.end) {
		for (uint64_t address = end; address < filler.end; address++) {
			if (ways_to(map, address))
				return end;
		}
	}
	return end;
}

void disassembly_add(struct disassembly *listing, const struct code_map *map, uint64_t start,
		     uint64_t end)
{
	uint64_t address = start;
	uint64_t padded_end = end;

	while (address < padded_end) {
		struct node *node = vector_add(&listing->nodes);
		uint8_t ways = ways_to(map, address);

		memset(&node->target, 0, sizeof(*node) - offsetof(struct node, target));
		node->target = NO_NODE;
		if (!code_map_read(map, address, &node->instruction)) {
			listing->nodes.count--;
			listing->is_doubtful = true;
			address++;
			continue;
		}
		node->is_entered = ways & ~WAY_SYMBOL;
		node->is_shared = ways & (address == start ? WAY_INNER | WAY_LANDING : ~WAY_SYMBOL);
		node->is_landing_pad = ways & WAY_LANDING;
		node->is_pinned = must_stay(&node->instruction);
		/* Tables are read too far, but a call or a jump means what it says. */
		while (++address < node->instruction.end)
			listing->is_doubtful |=
				ways_to(map, address) & (WAY_CALL | WAY_JUMP | WAY_BRANCH);
		if (address == end && !goes_on(&node->instruction))
			padded_end = end_of_padding(map, end);
	}
	listing->is_doubtful |= address > padded_end;
}

static uint32_t index_holding(const struct disassembly *listing, uint64_t address)
{
	const struct node *nodes = listing->nodes.items;
	size_t count = listing->nodes.count;

	if (!count || address < nodes->instruction.address ||
	    address >= nodes[count - 1].instruction.end)
		return NO_NODE;

	size_t index = FIRST_WHERE(i, 0, count, nodes[i].instruction.end > address);

	return nodes[index].instruction.address <= address ? index : NO_NODE;
}

static void link_branch(struct disassembly *listing, struct node *node)
{
	uint64_t address = target_of(&node->instruction);
	uint32_t index = index_holding(listing, address);

	if (index == NO_NODE)
		return;
	if (listing->nodes.items[index].instruction.address != address) {
		listing->is_doubtful = true;
	} else if (!is_call(&node->instruction)) {
		node->target = index;
		listing->nodes.items[index].is_target = true;
	}
}

void disassembly_link(struct disassembly *listing, uint64_t start)
{
	listing->first = index_holding(listing, start);
	if (listing->first == NO_NODE)
		return;
	listing->nodes.items[listing->first].is_entered = true;
	vector_for_each(node, &listing->nodes) {
		if (target_of(&node->instruction))
			link_branch(listing, node);
	}
	vector_for_each(node, &listing->nodes) {
		struct node *next = node + 1;

		node->is_padding = !node->is_run_into && !node->is_entered && !node->is_target &&
				   is_filler(&node->instruction);
		/* Code that nothing is known to reach may be reached all the same. */
		node->is_entered |= !node->is_run_into && !node->is_target && !node->is_padding;
		node->has_next = node != vector_last(&listing->nodes) &&
				 next->instruction.address == node->instruction.end;
		if (!node->has_next)
			continue;
		next->is_run_into = goes_on(&node->instruction) && !node->is_padding;
		next->is_entered |= is_call(&node->instruction);
		/* -fsplit-stack has `call __morestack; ret`, and that goes on after the `ret`. */
		if (node->instruction.form.flow == FLOW_RETURN && node_before(node) &&
		    is_call(&node[-1].instruction) && !is_filler(&next->instruction))
			next->is_entered = true;
	}
}

struct node *node_returned_to(const struct node *call)
{
	struct node *next = node_after(call);

	return next && is_endbr64(&next->instruction) && !next->is_target && !next->is_shared
		       ? node_after(next)
		       : next;
}

uint64_t return_address_at(const struct node *node)
{
	const struct node *previous = node_before(node);

	return (previous && is_endbr64(&previous->instruction) ? previous : node)
		->instruction.address;
}

struct node *disassembly_opening(const struct disassembly *listing)
{
	struct node *first = &listing->nodes.items[listing->first];

	return is_endbr64(&first->instruction) ? node_after(first) ?: first : first;
}

static bool sets_up_frame(const struct instruction *instruction)
{
	enum stack_effect effect = instruction->form.effect;

	return effect == EFFECT_PUSH || effect == EFFECT_SUBTRACT ||
	       effect == EFFECT_STACK_TO_FRAME;
}

void disassembly_assume_any_target(struct disassembly *listing)
{
	const struct node *opening = disassembly_opening(listing);
	const struct node *body = opening + 1;

	/* No jump from the body leads to a place before the frame is complete. */
	for (const struct node *node = opening; node && node->instruction.form.flow <= FLOW_NOP;
	     node = node_after(node)) {
		if (node->instruction.form.flow == FLOW_NOP && node != body)
			continue;
		if (sets_up_frame(&node->instruction) || node->instruction.form.flow == FLOW_NOP)
			body = node + 1;
	}
	vector_for_each(node, &listing->nodes) {
		if (!node->is_padding &&
		    (node < listing->nodes.items + listing->first || node >= body))
			node->is_entered = node->is_shared = true;
	}
}

void disassembly_pin(struct disassembly *listing)
{
	struct node *opening = disassembly_opening(listing);

	vector_for_each(node, &listing->nodes) {
		node->is_pinned = true;
		node->is_padding = false;
	}
	for (; opening && opening->instruction.form.flow == FLOW_NOP &&
	       !is_endbr64(&opening->instruction);
	     opening = node_after(opening))
		opening->is_pinned = false;
}

bool is_shorter_than_jump(const struct code_map *map, uint64_t start, uint64_t end)
{
	struct instruction first;

	if (end - start >= sizeof(endbr64) + JUMP_SIZE || !code_map_read(map, start, &first))
		return false;
	return end_of_padding(map, end) - (is_endbr64(&first) ? first.end : start) < JUMP_SIZE;
}

static bool code_has(const struct code_map *map, uint64_t start, uint64_t end, const char *bytes)
{
	struct code code = code_slice(&map->code, start, end);

	return memmem(code.bytes, code.size, bytes, strlen(bytes));
}

enum slot_rule slot_rule_of_hook(const struct code_map *map, uint64_t start, uint64_t site,
				 bool is_after_prologue)
{
	if (!is_after_prologue) /* pop %r10 */
		return code_has(map, site, site + 2, "\x41\x5a") ? SLOT_UNDER_STATIC_CHAIN
								 : SLOT_ON_TOP;
	if (code_has(map, start, site, "\x41\xff\x72\xf8")) /* push -8(%r10) */
		return SLOT_BELOW_R10;
	return code_has(map, start, site, "\x41\xff\x75\xf8") ? SLOT_BELOW_R13 : SLOT_ABOVE_FRAME;
}

/* Compilers load the number last, or nearly so. A wrong guess only costs a hook, or lacks one. */
bool may_concern_hooks(const struct node *syscall)
{
	const struct node *node = node_before(syscall);

	for (; node && node->instruction.form.flow <= FLOW_NOP; node = node_before(node)) {
		int64_t number = node->instruction.immediate;

		if (*node->instruction.bytes == OPCODE_LOAD_EAX)
			return number == SYS_seccomp || number == SYS_prctl || number == SYS_fork ||
			       number == SYS_clone || number == SYS_execve ||
			       number == SYS_exit_group;
	}
	return true;
}
