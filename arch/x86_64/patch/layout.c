#include "arch/x86_64/patch/layout.h"

#include "arch/x86_64/opcodes.h"
#include "arch/x86_64/patch/frame_use.h"

#define SHORT_REACH 120
#define MOST_PASSES 256

/* What is tried in turn for a jump that has no room. */
enum remedy {
	MOVE_NEIGHBOURS,
	MOVE_ALL_IN_REACH,
	MOVE_CALLS, /* one at a time, on each side in turn */
	GIVE_UP = MOVE_CALLS + 8,
};

/* Bytes that nothing runs any more. */
struct gap {
	uint64_t start;
	uint64_t end;
	const struct node *node; /* the first that has any of them */
};

struct layout {
	struct disassembly *listing;
	VECTOR(struct gap) gaps;
	VECTOR(struct node *) displaced;      /* with the padding */
	VECTOR(struct node *) short_branches; /* that stay */
	VECTOR(struct node *) cramped;        /* those whose jumps have too little room */
	bool has_changed;
};

static bool is_redirected(const struct node *node)
{
	return node->callee.kind || node->stub || node->is_removed;
}

static bool wants_hook(const struct node *node)
{
	return node->on_arrival.kind || node->before.kind || node->checks_pointer;
}

bool can_change_in_place(const struct node *node)
{
	const struct instruction *instruction = &node->instruction;
	bool is_long = target_of(instruction) ? has_long_reach(instruction) : is_redirected(node);
	/* Such a hook can run once the call has been made. An entry hook cannot. */
	bool is_return_hook = node->on_arrival.kind >= HOOK_EXIT && is_call(instruction);

	if (node->before.kind || node->checks_pointer)
		return false;
	return node->on_arrival.kind ? is_long && is_return_hook : is_long || !is_redirected(node);
}

static bool is_real_call(const struct node *node)
{
	return is_call(&node->instruction) && !node->is_removed &&
	       (!node->callee.kind || node->callee.kind >= HOOK_PAIRED_ENTRY);
}

static bool can_move(const struct node *node)
{
	return node && !node->is_pinned && !node->is_padding &&
	       (node->may_move_call || (!is_real_call(node) && !is_syscall(&node->instruction)));
}

/* False if it has moved already, or cannot. */
static bool move(struct layout *layout, struct node *node)
{
	if (!can_move(node) || node->placement == PLACED_MOVED)
		return false;
	node->placement = PLACED_MOVED;
	layout->has_changed = true;
	return true;
}

static void keep_home(struct layout *layout, struct node *node)
{
	node->is_pinned = true;
	node->placement = PLACED_HOME;
	node->is_lost = !can_change_in_place(node);
	layout->has_changed = true;
}

static void force(struct layout *layout, struct node *node)
{
	node->may_move_call = true;
	if (can_move(node))
		move(layout, node);
	else
		keep_home(layout, node);
}

/* False if some cannot move, or there are none. */
static bool move_short_branches(struct layout *layout, struct node *target)
{
	uint32_t index = target - layout->listing->nodes.items;

	vector_for_each(branch, &layout->short_branches) {
		if ((*branch)->target == index && (*branch)->is_pinned)
			return false;
	}
	vector_for_each(branch, &layout->short_branches) {
		if ((*branch)->target == index)
			move(layout, *branch);
	}
	return target->has_short_branches;
}

/* Nothing comes after a hook's call but by way of the stub, once that call has moved. */
static bool is_entered(const struct node *node)
{
	const struct node *previous = node_before(node);

	if (previous && previous->placement == PLACED_MOVED && is_call(&previous->instruction))
		return is_real_call(previous) || node->is_shared;
	return node->is_entered;
}

static void find_jumps(struct layout *layout)
{
	struct disassembly *listing = layout->listing;

	vector_for_each(branch, &layout->short_branches)
		listing->nodes.items[(*branch)->target].has_short_branches = false;
	layout->short_branches.count = 0;
	layout->displaced.count = 0;
	vector_for_each(node, &listing->nodes) {
		node->has_jump = false;
		if (node->placement != PLACED_HOME || node->is_padding)
			vector_push(&layout->displaced, node);
		if (node->target == NO_NODE || node->placement == PLACED_MOVED ||
		    has_long_reach(&node->instruction))
			continue;
		listing->nodes.items[node->target].has_short_branches = true;
		vector_push(&layout->short_branches, node);
	}
	vector_for_each(displaced, &layout->displaced) {
		struct node *node = *displaced;
		const struct node *previous = node_before(node);

		node->island = 0;
		node->has_jump =
			!node->is_padding && (is_entered(node) || node->has_short_branches ||
					      (previous && previous->placement != PLACED_MOVED));
	}
}

/* Moves what leads to the node, so that it needs no jump of its own. */
static bool move_ways_in(struct layout *layout, struct node *node)
{
	struct node *previous = node_before(node);
	bool is_run_into = previous && previous->placement != PLACED_MOVED;

	if ((is_run_into ? node->is_shared || node->on_arrival.kind || !can_move(previous) ||
				   is_real_call(previous)
			 : is_entered(node)) ||
	    node == &layout->listing->nodes.items[layout->listing->first] ||
	    (node->has_short_branches && !move_short_branches(layout, node)))
		return false;
	move(layout, previous);
	return true;
}

/* The bytes of a proxied call stay, and an arrival hook is not for branches. */
static void keep_ways_apart(struct layout *layout, struct node *node)
{
	if (node->placement == PLACED_PROXIED && node->has_jump && !move_ways_in(layout, node))
		force(layout, node);
	else if (node->placement == PLACED_MOVED && node->on_arrival.kind &&
		 node->has_short_branches && !move_short_branches(layout, node))
		keep_home(layout, node);
}

static bool is_free(const struct node *node)
{
	return node && (node->is_padding || (node->placement == PLACED_MOVED && !node->has_jump));
}

/* The last of the nodes whose bytes are free for a jump at the first. */
static struct node *last_of_run(struct node *node)
{
	while (is_free(node_after(node)))
		node++;
	return node;
}

static bool make_room(struct layout *layout, struct node *node, struct node *last)
{
	struct node *next = node_after(last);
	bool can_take_next =
		can_move(next) && (!next->is_entered ||
				   (!next->is_shared && node_before(next) && !is_real_call(last)));

	if (can_take_next && goes_on(&last->instruction) && !next->has_short_branches &&
	    move(layout, next))
		return true;
	if (move_ways_in(layout, node))
		return true;
	return can_take_next && (move(layout, next) || move_short_branches(layout, next));
}

static void measure_runs(struct layout *layout)
{
	const struct node *done = NULL;

	layout->gaps.count = 0;
	layout->cramped.count = 0;
	vector_for_each(displaced, &layout->displaced) {
		struct node *node = *displaced;

		if (node->placement == PLACED_PROXIED || (done && node <= done))
			continue;

		struct node *last = last_of_run(node);
		struct gap gap = {node->instruction.address + (node->has_jump ? JUMP_SIZE : 0),
				  last->instruction.end, node};

		if (gap.start + JUMP_SIZE <= gap.end)
			vector_push(&layout->gaps, gap);
		else if (gap.start > gap.end && !make_room(layout, node, last))
			vector_push(&layout->cramped, node);
		done = last;
	}
}

static bool leads_to_pointer_call(const struct node *node)
{
	while (node && !node->checks_pointer && node->placement == PLACED_MOVED)
		node = node_after(node);
	return node && node->checks_pointer;
}

/*
 * A signal may come just as the island's jump is to run. An unwinder then goes by the rules of that
 * place, so the frame must be the same there. Those rules end with the function's last instruction.
 * Past it an unwinder stops, so that is a last resort for a call that would be lost.
 */
static bool take_island(struct gap *gap, struct node *node)
{
	uint64_t from = node->instruction.address;

	for (const struct node *host = gap->node; host && host->instruction.address < gap->end;
	     host = node_after(host)) {
		uint64_t place = MAX(host->instruction.address, gap->start);
		const struct node *next = host;

		while (next && next->is_padding)
			next = node_after(next);

		bool unwinds_alike =
			next ? host->stack == node->stack && host->frame == node->frame
			     : node->tries >= MOVE_CALLS && leads_to_pointer_call(node);

		if (!unwinds_alike || place >= host->instruction.end ||
		    place + JUMP_SIZE > gap->end || place + SHORT_REACH < from ||
		    place > from + SHORT_REACH)
			continue;
		node->island = place;
		gap->start = place + JUMP_SIZE;
		return true;
	}
	return false;
}

static bool find_island(struct layout *layout, struct node *node)
{
	uint64_t from = node->instruction.address;

	if (last_of_run(node)->instruction.end < from + SHORT_JUMP_SIZE)
		return false;
	find_depths(layout->listing);
	vector_for_each(gap, &layout->gaps) {
		if (gap->end + SHORT_REACH > from && gap->start <= from + SHORT_REACH &&
		    take_island(gap, node))
			return true;
	}
	return false;
}

static void move_around(struct layout *layout, struct node *center, uint64_t reach)
{
	struct node *nodes = layout->listing->nodes.items;
	struct node *node = center;

	while (node > nodes && node[-1].instruction.address + reach >= center->instruction.address)
		node--;
	for (; node < nodes + layout->listing->nodes.count &&
	       node->instruction.address <= center->instruction.address + reach;
	     node++)
		move(layout, node);
}

static void move_nearest_call(struct layout *layout, struct node *center, int step)
{
	struct node *nodes = layout->listing->nodes.items;

	for (int64_t i = center - nodes; i >= 0 && i < (int64_t)layout->listing->nodes.count;
	     i += step) {
		if (nodes[i].instruction.address - center->instruction.address + SHORT_REACH >
		    2 * (uint64_t)SHORT_REACH)
			return;
		if (is_real_call(&nodes[i]) && !nodes[i].may_move_call && !nodes[i].is_pinned) {
			force(layout, &nodes[i]);
			return;
		}
	}
}

static void try_remedy(struct layout *layout, struct node *node)
{
	const struct node *last = last_of_run(node);
	const struct node *next = node_after(last);
	bool is_hopeless = last->instruction.end - node->instruction.address < SHORT_JUMP_SIZE &&
			   (!next || next->is_entered || next->is_pinned);
	enum remedy remedy = is_hopeless ? GIVE_UP : node->tries++;

	layout->has_changed = true;
	if (remedy <= MOVE_ALL_IN_REACH)
		move_around(layout, node,
			    remedy == MOVE_NEIGHBOURS ? SHORT_REACH / 4 : SHORT_REACH);
	else if (remedy < GIVE_UP)
		move_nearest_call(layout, node, (remedy - MOVE_CALLS) % 2 ? -1 : 1);
	else
		keep_home(layout, node);
}

static void take_pass(struct layout *layout)
{
	layout->has_changed = false;
	find_jumps(layout);
	vector_for_each(node, &layout->displaced)
		keep_ways_apart(layout, *node);
	if (!layout->has_changed)
		measure_runs(layout);
	if (layout->has_changed)
		return;

	size_t left = 0;

	vector_for_each(node, &layout->cramped) {
		if (!find_island(layout, *node))
			layout->cramped.items[left++] = *node;
	}
	for (size_t i = 0; i < left; i++)
		try_remedy(layout, layout->cramped.items[i]);
}

/* Most jumps find room among the plain instructions next to them, which saves passes. */
static void take_plain_room(struct layout *layout, struct node *node)
{
	struct node *first = node;
	struct node *last = node;

	while (node->placement == PLACED_MOVED &&
	       last->instruction.end - first->instruction.address < JUMP_SIZE) {
		struct node *next = node_after(last);
		bool takes_next = next && !next->is_entered && !next->is_target &&
				  (next->is_padding || (next->is_run_into && can_move(next)));

		if (takes_next) {
			move(layout, next);
			last = next;
		} else if (!first->is_entered && !first->is_target && !first->on_arrival.kind &&
			   move(layout, node_before(first))) {
			first--;
		} else {
			return;
		}
	}
}

static void place_wanted(struct layout *layout, struct node *node)
{
	if (layout->listing->is_stand_in && !node->is_padding) {
		node->placement = PLACED_MOVED;
		node->is_lost = node->on_arrival.kind >= HOOK_EXIT;
	} else if (can_change_in_place(node)) {
		return;
	} else if (node->checks_pointer && is_call(&node->instruction) && !node->is_pinned) {
		node->placement = PLACED_PROXIED;
	} else {
		force(layout, node);
		take_plain_room(layout, node);
	}
}

void lay_out(struct disassembly *listing)
{
	struct layout layout = {.listing = listing, .has_changed = !listing->is_stand_in};

	vector_for_each(node, &listing->nodes) {
		if (listing->is_stand_in || wants_hook(node) || is_redirected(node))
			place_wanted(&layout, node);
	}
	for (int pass = 0; layout.has_changed && pass < MOST_PASSES; pass++)
		take_pass(&layout);
	for (size_t i = 0; layout.has_changed && i < listing->nodes.count; i++) {
		listing->nodes.items[i].has_jump = false;
		keep_home(&layout, &listing->nodes.items[i]);
	}
	vector_deinit(&layout.gaps);
	vector_deinit(&layout.displaced);
	vector_deinit(&layout.short_branches);
	vector_deinit(&layout.cramped);
}
