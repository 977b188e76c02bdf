/* Lays a file's patches out as the runtime reads them: see libmcount/patch_plan.h. */
#include "utils/patch/patches.h"

static struct patch_plan header_of(const struct patches *patches)
{
	struct patch_plan header = {
		.fixup_count = patches->stubs.fixups.count,
		.import_count = patches->scan.imports->functions.count,
		.code_size = patches->stubs.code.length,
	};

	for (size_t i = 0; i <= patches->scan.symbols->count; i++)
		header.edit_count += patches->functions[i].edit_count;
	return header;
}

size_t patches_plan_size(const struct patches *patches)
{
	struct patch_plan header = header_of(patches);

	if (!header.edit_count)
		return 0;
	return sizeof(header) + header.edit_count * sizeof(struct planned_edit) +
	       header.fixup_count * sizeof(struct planned_fixup) +
	       header.import_count * sizeof(struct planned_import) + header.code_size +
	       patches->stubs.origins.count * sizeof(struct origin);
}

static void list_segments(const struct elf_file *file, struct patch_plan *plan)
{
	size_t count = 0;

	vector_for_each(segment, &file->segments) {
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) ||
		    segment->p_flags & PF_W || count == MOST_CODE_SEGMENTS)
			continue;
		plan->segments[count].start = segment->p_vaddr;
		plan->segments[count++].end = segment->p_vaddr + segment->p_memsz;
	}
}

#define put_items(next, vector)                                                               \
	((vector)->count                                                                      \
		 ? mempcpy(next, (vector)->items, (vector)->count * vector_item_size(vector)) \
		 : (next))

void patches_write_plan(const struct patches *patches, const struct elf_file *file,
			struct patch_plan *plan)
{
	const struct stubs *stubs = &patches->stubs;
	struct planned_edit *edit = plan->edits;

	*plan = header_of(patches);
	list_segments(file, plan);
	for (size_t i = 0; i <= patches->scan.symbols->count; i++) {
		const struct patched_function *function = &patches->functions[i];

		if (!function->edit_count)
			continue;
		memcpy(edit, stubs->edits.items + function->first_edit,
		       function->edit_count * sizeof(*edit));
		edit->flags |= EDIT_STARTS_GROUP;
		edit += function->edit_count;
	}

	struct planned_import *planned = put_items((void *)edit, &stubs->fixups);

	for (size_t i = 0; i < plan->import_count; i++) {
		const struct import *import = &patches->scan.imports->functions.items[i];

		*planned++ = (struct planned_import){
			import->got_address, patches->imports[i].hooks.site, import->name_offset};
	}
	(void)put_items(mempcpy(planned, stubs->code.data, stubs->code.length), &stubs->origins);
}
