#include "utils/values/plan.h"

#include "utils/values/compile.h"
#include "utils/values/explicit.h"

void values_plan_init(struct values_plan *plan, const struct values_request *request)
{
	struct signature signature = {
		.string_limit = MIN(request->string_limit, VALUES_MAX_STRING_LIMIT),
	};
	struct call call = {0};

	*plan = (struct values_plan){0};
	if (request->specs)
		explicit_apply(&call, request);

	signature.types = call.types;
	call.types = (type_table){0};
	compile_values(&call.arguments, &signature, &signature.entry, &plan->entry_program);
	compile_values(&call.results, &signature, &signature.exit, &plan->exit_program);
	if (call.arguments.count || call.results.count)
		signature_encode(&signature, &plan->signature);
	signature_deinit(&signature);
	call_deinit(&call);
}

void values_plan_deinit(struct values_plan *plan)
{
	text_deinit(&plan->entry_program);
	text_deinit(&plan->exit_program);
	text_deinit(&plan->signature);
}
