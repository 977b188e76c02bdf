#include "utils/pt/source/step/targets.h"

#include <string.h>

#include "utils/pt/decode/image.h"

#define LOADER_NOTICE "_dl_debug_state"
#define EDITOR_NOTICE "ftr_editing_code" /* see libmcount/patch_news.h */

static bool is_selected(const struct targets *targets, const struct code_image *image,
			const struct code_function *function)
{
	AUTO_FREE char *name = demangle(function->symbol, targets->demangle);
	struct function_names names = {function->symbol, name, image->name, false};

	return filter_rules_select(targets->rules, &names);
}

static void add_targets(const struct targets *targets, struct image_set *set,
			struct target_file *file)
{
	struct code_image *image = image_set_open(set, 0);

	vector_for_each(part, &image->parts) {
		if (part->owner != part->address)
			continue;

		const struct code_function *function =
			image_set_function(set, image, part->address);
		struct target target = {image_file_offset(image, part->address), TARGET_SELECTED};

		if (!strcmp(function->symbol, LOADER_NOTICE))
			target.role = TARGET_LOADER;
		else if (image->is_hooks && !strcmp(function->symbol, EDITOR_NOTICE))
			target.role = TARGET_EDITOR;
		if (target.role != TARGET_SELECTED ||
		    (!image->is_hooks && is_selected(targets, image, function)))
			vector_push(&file->targets, target);
	}
}

/* Through the decoder's images, so that the names are those of the trace. */
const struct target_file *targets_in(struct targets *targets, const char *path)
{
	const uint64_t *known = string_map_find(&targets->files, path);

	if (known)
		return (const struct target_file *)(uintptr_t)*known;

	struct target_file *file = xcalloc(1, sizeof(*file));
	struct mapped_file mapped = {.path = xstrdup(path)};
	struct recording one_file = {.files = {&mapped, 1, 1}};
	struct image_set set;

	file->path = mapped.path;
	image_set_init(&set, &one_file, &(struct image_search){0});
	add_targets(targets, &set, file);
	image_set_deinit(&set);
	string_map_set(&targets->files, file->path, (uintptr_t)file);
	return file;
}
