#include "utils/record/planner.h"

#include <errno.h>
#include <signal.h>

#include "utils/base/monotonic.h"
#include "utils/record/foreign_pids.h"
#include "utils/record/patch_witness.h"

static int asking_thread(const struct planner *planner, const struct request *request)
{
	return request->tid
		       ?: find_foreign_process(planner->patcher.sites.arena, request->own_pid,
					       request->session_address);
}

static uint32_t plan_file(struct planner *planner, const struct request *request,
			  enum request_kind kind)
{
	struct arena *arena = planner->patcher.sites.arena;
	AUTO_FREE char *name = xstrndup(request->path, sizeof(request->path));
	int tid = asking_thread(planner, request);
	struct code_file *file = code_files_open(planner->patcher.sites.functions->files, tid,
						 request->subject, name);

	if (!file || (!file->plan && !arena_add_plan(arena, sizeof(struct file_plan), &file->plan)))
		return 0;

	struct file_plan *plan = (void *)(session_plans(arena->session) + file->plan);

	plan->location = file->location;
	plan->start = file->start;
	plan->end = file->end;
	if (kind != REQUEST_FILE && !file->has_planned_patches) {
		file->has_planned_patches = true;
		plan->patches = patcher_plan(&planner->patcher, file, kind == REQUEST_PROGRAM);
		plan->seeks_leaks =
			kind == REQUEST_PROGRAM &&
			symbols_have_name(elf_module_symbols(file->elf), "__lsan_do_leak_check");
	}
	return file->plan;
}

static uint32_t pass_news_on(const struct planner *planner, const struct request *request)
{
	const struct patch_witness *witness = planner->patcher.sites.functions->settings->witness;
	int tid = asking_thread(planner, request);

	if (witness)
		witness->hear(witness->context, tid, request->news);
	return 0;
}

static uint32_t plan_for(struct planner *planner, const struct request *request)
{
	enum request_kind kind = request->kind;

	if (kind == REQUEST_NEWS)
		return pass_news_on(planner, request);
	if (kind == REQUEST_POINTER)
		return plan_pointed_function(&planner->patcher.sites, request->subject);
	if (kind == REQUEST_SITE) {
		plan_late_sites(&planner->patcher.sites, request->subject);
		return 0;
	}
	if (kind == REQUEST_PAIRED)
		return plan_paired_function(&planner->patcher.sites, request->subject);
	return plan_file(planner, request, kind);
}

/* The program may replace a file as soon as it runs on. */
static void read_symbols(const struct code_files *files, size_t first)
{
	for (size_t i = first; i < files->all.count; i++)
		elf_module_symbols(files->all.items[i]->elf);
}

bool planner_answer(struct planner *planner)
{
	struct session *session = planner->patcher.sites.arena->session;
	uint32_t asked = LOAD(session->requests_asked);
	size_t old_files = planner->patcher.sites.functions->files->all.count;

	planner->patcher.sites.functions->files->period++;
	if (asked == planner->requests_seen)
		return false;
	planner->requests_seen = asked;
	for (size_t i = 0; i < MAX_REQUESTS; i++) {
		struct request *request = &session->requests[i];

		if (LOAD(request->state) != REQUEST_ASKED)
			continue;

		uint64_t start = monotonic_ns();

		request->plan = plan_for(planner, request);
		kernel_activity_excuse(planner->kernel, request->tid, start);
		STORE(request->state, REQUEST_ANSWERED);
		wake_waiters(&request->state);
	}
	read_symbols(planner->patcher.sites.functions->files, old_files);
	return true;
}

bool planner_is_asked_again(struct planner *planner)
{
	return changes_soon(&planner->patcher.sites.arena->session->requests_asked,
			    planner->requests_seen, &planner->misses);
}

void planner_sweep(struct planner *planner)
{
	for (size_t i = 0; i < MAX_REQUESTS; i++) {
		struct request *request = &planner->patcher.sites.arena->session->requests[i];

		if (LOAD(request->state) == REQUEST_ANSWERED && request->tid > 0 &&
		    kill(request->tid, 0) != 0 && errno == ESRCH)
			REPLACE(request->state, REQUEST_ANSWERED, REQUEST_FREE);
	}
}

void planner_deinit(struct planner *planner)
{
	site_planner_deinit(&planner->patcher.sites);
}
