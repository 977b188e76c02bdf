#include "utils/patch/function_parts.h"

#define NO_OWNER UINT32_MAX

static uint32_t index_at(const struct code_scan *scan, uint64_t address)
{
	const struct symbol *symbol = symbol_holding(scan->symbols, address);

	return symbol ? (size_t)(symbol - scan->symbols->items) : scan->symbols->count;
}

/* In a stripped file, a part that only one function jumps to, and that no call could start. */
static bool may_be_adopted(const struct code_scan *scan, uint32_t index)
{
	const struct symbol *part = &scan->symbols->items[index];
	uint32_t traits = scan->functions[index].traits;

	return index < scan->symbols->count && !part->name && !(traits & TRAIT_HOOKED) &&
	       traits & (TRAIT_STARTS_OTHERWISE | TRAIT_JUMPS_INTO_OTHER) &&
	       !(ways_to(&scan->map, part->address) & WAY_CALL) &&
	       (traits & TRAIT_STARTS_OTHERWISE ||
		!(ways_to(&scan->map, part->address) & WAY_POINTER));
}

static void adopt_cold_parts(struct code_scan *scan, const direct_call_vector *jumps)
{
	size_t count = scan->symbols->count;
	AUTO_FREE uint32_t *jumpers = xcalloc(count + 1, sizeof(*jumpers));

	vector_for_each(jump, jumps) {
		uint32_t target = index_at(scan, jump->target);

		if (target < count && !(ways_to(&scan->map, jump->target) & WAY_SYMBOL) &&
		    !(scan->functions[target].traits & TRAIT_STARTS_OTHERWISE))
			scan->functions[jump->source].traits |= TRAIT_JUMPS_INTO_OTHER;
		jumpers[target] = !jumpers[target] || jumpers[target] == jump->source + 1
					  ? jump->source + 1
					  : NO_OWNER;
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t jumper = jumpers[i] - 1;

		scan->functions[i].owner = scan->symbols->items[i].owner;
		if (jumper < count && may_be_adopted(scan, i) && !may_be_adopted(scan, jumper) &&
		    scan->symbols->items[jumper].owner == jumper)
			scan->functions[i].owner = jumper;
	}
	scan->functions[count].owner = count;
}

/* Links each function to its parts, in the order of their addresses. */
static void gather_parts(struct code_scan *scan)
{
	for (size_t i = 0; i < scan->symbols->count; i++)
		scan->functions[i].first_part = NO_PART;
	for (size_t i = scan->symbols->count; i-- > 0;) {
		struct scanned_function *part = &scan->functions[i];
		struct scanned_function *owner = &scan->functions[part->owner];

		part->next_part = owner->first_part;
		owner->first_part = i;
		owner->traits |= part->traits & TRAITS_OF_PARTS;
	}
}

static void sort_out_jumps(struct code_scan *scan, const direct_call_vector *jumps)
{
	vector_for_each(jump, jumps) {
		uint32_t owner = scan->functions[jump->source].owner;

		if (owner < scan->symbols->count &&
		    owner == scan->functions[index_at(scan, jump->target)].owner)
			continue;
		add_way(&scan->map, jump->target, jump->way);
		if (ways_to(&scan->map, jump->target) & WAY_SYMBOL)
			vector_push(&scan->transfers, *jump);
	}
	vector_for_each(transfer, &scan->transfers) {
		transfer->source = scan->functions[transfer->source].owner;
		transfer->target = index_at(scan, transfer->target);
	}
}

void join_function_parts(struct code_scan *scan, const direct_call_vector *jumps)
{
	adopt_cold_parts(scan, jumps);
	gather_parts(scan);
	sort_out_jumps(scan, jumps);
}
