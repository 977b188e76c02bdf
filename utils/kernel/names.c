#include "utils/kernel/names.h"

void kernel_names_init(struct kernel_names *names, function_adder *add, void *context)
{
	*names = (struct kernel_names){.add = add, .context = context};
	kernel_names_add(names, xstrdup("linux:schedule"), ORIGIN_BLOCKED);
	kernel_names_add(names, xstrdup("linux:schedule (pre-empted)"), ORIGIN_PREEMPTED);
}

void kernel_names_deinit(struct kernel_names *names)
{
	vector_for_each(name, &names->all)
		free(name->text);
	vector_deinit(&names->all);
}

uint32_t kernel_names_add(struct kernel_names *names, char *text, enum function_origin origin)
{
	struct kernel_name *name = vector_add(&names->all);

	*name = (struct kernel_name){.origin = origin, .functions = {NO_ID, NO_ID}};
	name->text = text;
	return names->all.count - 1;
}

uint32_t kernel_names_function(struct kernel_names *names, uint32_t number, bool is_outside)
{
	struct kernel_name *name = &names->all.items[number];

	if (name->functions[is_outside] != NO_ID)
		return name->functions[is_outside];

	const struct trace_function function = {
		.symbol = name->text,
		.name = name->text,
		.origin = name->origin,
		.is_outside = is_outside,
		.file = "",
	};

	name->functions[is_outside] =
		names->add(names->context, &function,
			   is_off_cpu(name->origin) ? SCHEDULER_MODULE : KERNEL_MODULE);
	return name->functions[is_outside];
}
