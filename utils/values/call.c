#include "utils/values/call.h"

void call_values_deinit(call_value_vector *values)
{
	vector_for_each(value, values)
		free(value->name);
	vector_deinit(values);
}

void call_deinit(struct call *call)
{
	type_table_deinit(&call->types);
	call_values_deinit(&call->arguments);
	call_values_deinit(&call->results);
}

struct call_value *call_add_argument(struct call *call, const char *name, uint32_t type,
				     struct place place)
{
	struct call_value value = {.name = xstrdup(name), .type = type, .place = place};
	unsigned int float_count = 0;

	vector_for_each(earlier, &call->arguments)
		float_count += earlier->float_number != 0;
	if (type_kind_is_float(call->types.items[type].kind))
		value.float_number = float_count + 1;
	else
		value.number = call->arguments.count - float_count + 1;
	vector_push(&call->arguments, value);
	return vector_last(&call->arguments);
}

void call_add_ellipsis(struct call *call)
{
	*vector_add(&call->arguments) = (struct call_value){
		.name = xstrdup(""),
		.type = type_table_add_word(&call->types, "..."),
	};
}

void call_set_result(struct call *call, uint32_t type, struct place place)
{
	call_values_deinit(&call->results);
	*vector_add(&call->results) =
		(struct call_value){.name = xstrdup(""), .type = type, .place = place};
}
