#include "utils/record/patcher.h"

#include "utils/base/strings.h"
#include "utils/filter/hook_rules.h"
#include "utils/patch/patches.h"
#include "utils/record/facts.h"

struct job {
	struct patcher *patcher;
	struct code_file *file;
	const char *module;
	bool is_program;
};

struct tally {
	size_t patched;
	size_t partial;
	size_t entry_only;
	size_t hooked;
	size_t skipped;
};

struct error *patcher_check(const struct filter_rules *rules)
{
#ifndef HAVE_CAPSTONE
	if (filter_rules_patch_scope(rules) != PATCH_NOTHING)
		return error_create(ERROR_UNSUPPORTED,
				    "-P needs capstone, which this ftr was built without; install "
				    "libcapstone-dev and build it again, or compile with -pg");
#endif
	(void)rules;
	return NULL;
}

static bool chooses(const void *context, const struct symbol *function)
{
	const struct job *job = context;
	AUTO_NAMES struct symbol_names names;

	symbol_names_init(&names, job->patcher->functions, job->file, function);
	return filter_rules_want_patch(job->patcher->rules, &names.all, job->is_program);
}

static void explain(const struct job *job, const struct symbol *function, const char *what,
		    const char *why)
{
	if (!job->patcher->functions->settings->is_verbose)
		return;

	AUTO_NAMES struct symbol_names names;

	symbol_names_init(&names, job->patcher->functions, job->file, function);

	AUTO_FREE char *sentence =
		xasprintf("%s: %s %s: %s", job->module, what, names.all.name, why);

	job->patcher->notice(sentence);
}

static void count(const struct job *job, const struct symbol *function,
		  const struct verdict *verdict, struct tally *tally)
{
	if (verdict->reason == REASON_NOT_CHOSEN || verdict->reason == REASON_COLD_PART)
		return;
	if (verdict->reason == REASON_HOOKED) {
		tally->hooked++;
		return;
	}
	if (verdict->method == METHOD_NONE) {
		tally->skipped++;
		explain(job, function, "skipped", reason_text(verdict->reason));
		return;
	}
	tally->patched++;
	tally->partial += verdict->misses_calls;
	tally->entry_only += verdict->is_entry_only;
	if (verdict->misses_calls)
		explain(job, function, "may miss calls of", reason_text(verdict->reason));
	if (verdict->is_entry_only)
		explain(job, function, "estimates the ends of", "it uses its return address");
}

static void put_tally(struct text *out, const struct tally *tally)
{
	text_printf(out, "patched %zu function%s, skipped %zu", tally->patched,
		    plural(tally->patched), tally->skipped);
	if (tally->hooked)
		text_printf(out, "; %zu had hooks already", tally->hooked);
	if (tally->partial)
		text_printf(out, "; only the direct calls of %zu are traced", tally->partial);
	if (tally->entry_only)
		text_printf(out, "; the ends of %zu are estimated", tally->entry_only);
}

static void report(const struct job *job, const struct patches *patches, const char *refusal)
{
	const struct functions *functions = job->patcher->functions;
	AUTO_TEXT struct text line = {0};
	struct tally tally = {0};

	for (size_t i = 0; !refusal && i < patches->symbols->count; i++)
		count(job, &patches->symbols->items[i], &patches->verdicts[i], &tally);
	text_printf(&line, "%s: ", job->module);
	if (refusal)
		text_printf(&line, "patched nothing, because %s", refusal);
	else
		put_tally(&line, &tally);
	write_fact(functions->writer, "process", "patching", "%s", text_string(&line));
	if (!functions->settings->is_verbose && tally.skipped + tally.partial + tally.entry_only)
		text_puts(&line, " (-v says why)");
	job->patcher->notice(text_string(&line));
}

/* False if there is no room. */
static bool publish(struct arena *arena, const struct patches *patches, uint32_t *offset)
{
	AUTO_TEXT struct text plan = {0};

	patches_write_plan(patches, &plan);

	void *room = arena_add_plan(arena, plan.length, offset);

	if (room)
		memcpy(room, plan.data, plan.length);
	return room;
}

static void plan_file(const struct job *job)
{
	struct patches patches;

	patches_init(&patches, job->file->elf, chooses, job);
	if (patches.has_chosen) {
		bool fits = publish(job->patcher->arena, &patches, &job->file->patches_plan);

		job->patcher->has_chosen = true;
		report(job, &patches,
		       fits ? patches.refusal : "-P chose more functions than there is room for");
	}
	patches_deinit(&patches);
}

uint32_t patcher_plan(struct patcher *patcher, uint64_t location, bool is_program)
{
	uint64_t address;
	struct code_file *file = code_files_find(patcher->functions->files, location, &address);

	if (!file || file->has_planned_patches)
		return file ? file->patches_plan : 0;

	const struct job job = {patcher, file, basename(elf_module_path(file->elf)), is_program};

	file->has_planned_patches = true;
	if (filter_rules_may_patch(patcher->rules, job.module, is_program))
		plan_file(&job);
	return file->patches_plan;
}

void patcher_advise(const struct patcher *patcher, string_vector *sentences)
{
	if (filter_rules_patch_scope(patcher->rules) != PATCH_NOTHING && !patcher->has_chosen)
		vector_push(sentences,
			    xstrdup("-P patched nothing; it looks in the executable, and "
				    "in a library only with -P FUNC@LIBRARY"));
}
