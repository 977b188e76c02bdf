#include "utils/values/plan.h"

#include "arch/x86_64/prologue.h"
#include "utils/values/compile.h"
#include "utils/values/dwarf_call.h"
#include "utils/values/explicit.h"
#include "utils/values/prototypes.h"
#include "utils/values/signature.h"

/* Keeps the values that were asked for. The user's items take the place of the automatic ones. */
static void select_values(struct call *call, const struct values_request *request)
{
	static const struct value_specs none;
	const struct value_specs *specs = request->specs ? request->specs : &none;
	struct call declared = {0};

	if (!request->auto_arguments || value_specs_have_arguments(specs)) {
		declared.arguments = call->arguments;
		call->arguments = (call_value_vector){0};
	}
	if (!request->auto_retval || value_specs_have_retval(specs)) {
		declared.results = call->results;
		call->results = (call_value_vector){0};
	}
	if (specs->count)
		explicit_add_values(call, request, &declared);
	call_deinit(&declared);
}

/* Changes each place from that at the function's start to that at its hook. */
static void follow_prologue(struct call *call, const struct values_request *request)
{
	struct code code = {.address = request->address};

	/* The hook of a patched function counts as returning to its second byte. */
	if (!call->arguments.count || !request->module || request->hook_address <= code.address + 1)
		return;
	code.size = request->hook_address - code.address;
	code.bytes = elf_module_bytes(request->module, code.address, code.size);
	if (!code.bytes) {
		call_values_deinit(&call->arguments);
		return;
	}

	struct prologue *prologue = prologue_create(&code);
	vector_for_each(value, &call->arguments) {
		struct place *place = &value->place;

		if (place->count == 1 && !place->is_indirect)
			place->parts[0].size =
				MIN(place->parts[0].size, call->types.items[value->type].size);
		for (unsigned int i = 0; i < place->count; i++)
			place->parts[i] = prologue_move(prologue, place->parts[i]);
	}
	prologue_destroy(prologue);
}

static void compile_call(struct values_plan *plan, struct call *call, uint32_t string_limit)
{
	struct signature signature = {.string_limit = string_limit, .types = call->types};

	call->types = (type_table){0};
	compile_values(&call->arguments, &signature, &signature.entry, &plan->entry_program);
	compile_values(&call->results, &signature, &signature.exit, &plan->exit_program);
	if (call->arguments.count || call->results.count)
		signature_encode(&signature, &plan->signature);
	plan->has_symbols = signature_has_symbols(&signature);
	signature_deinit(&signature);
}

void values_plan_init(struct values_plan *plan, const struct values_request *request)
{
	struct call call = {0};

	*plan = (struct values_plan){0};
	if (!request->auto_arguments && !request->auto_retval &&
	    !(request->specs && request->specs->count))
		return;
	if (request->module)
		plan->is_from_dwarf = dwarf_call_describe(&call, request);
	else
		prototype_describe(&call, request->symbol);
	select_values(&call, request);
	follow_prologue(&call, request);
	compile_call(plan, &call, MIN(request->string_limit, VALUES_MAX_STRING_LIMIT));
	call_deinit(&call);
}

void values_plan_deinit(struct values_plan *plan)
{
	text_deinit(&plan->entry_program);
	text_deinit(&plan->exit_program);
	text_deinit(&plan->signature);
}
