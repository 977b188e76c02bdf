#include "utils/kernel/tracefs/workplace.h"

#include <dirent.h>
#include <string.h>
#include <sys/file.h>

#include "utils/base/memory.h"
#include "utils/base/strings.h"
#include "utils/kernel/ftrace.h"

#define INSTANCE_PREFIX "ftr-"

static bool is_ours(const char *name)
{
	size_t length = strlen(INSTANCE_PREFIX);

	return starts_with(name, INSTANCE_PREFIX) && name[length] &&
	       !name[length + strspn(name + length, "0123456789")];
}

/* Its recorder holds a lock on it for as long as that lives. */
static void remove_if_abandoned(const struct tracefs_mount *mount, const char *name)
{
	AUTO_FREE char *folder = xasprintf("instances/%s", name);
	AUTO_FREE char *path = xasprintf("%s/%s", mount->path, folder);
	int lock = tracefs_lock(mount, folder, LOCK_EX | LOCK_NB);

	if (lock < 0)
		return;
	close(lock);
	rmdir(path);
}

/* The caller holds the lock on `instances`, without which no recorder comes or goes. */
static void clean_up(const struct tracefs_mount *mount)
{
	AUTO_FREE char *path = xasprintf("%s/instances", mount->path);
	DIR *instances = opendir(path);

	if (!instances)
		return;
	for (const struct dirent *entry; (entry = readdir(instances));) {
		if (is_ours(entry->d_name))
			remove_if_abandoned(mount, entry->d_name);
	}
	closedir(instances);
	journals_close_abandoned();
}

void ftrace_clean_up(void)
{
	if (!journals_exist())
		return;

	AUTO_MOUNT struct tracefs_mount mount;
	struct error *error = tracefs_mount_init(&mount);
	AUTO_CLOSE int lock = error ? -1 : tracefs_lock(&mount, "instances", LOCK_EX | LOCK_NB);

	if (lock >= 0)
		clean_up(&mount);
	error_destroy(error);
}

struct error *workplace_init(struct workplace *workplace)
{
	*workplace = (struct workplace){.journal.fd = -1, .instance_lock = -1, .top_lock = -1};
	TRY(tracefs_mount_init(&workplace->mount));

	AUTO_CLOSE int lock = tracefs_lock(&workplace->mount, "instances", LOCK_EX);
	AUTO_FREE char *folder = xasprintf("instances/" INSTANCE_PREFIX "%d", getpid());

	if (lock < 0)
		return error_from_errno("cannot open the instances of tracefs");
	clean_up(&workplace->mount);
	journal_open(&workplace->journal);
	workplace->instance = tracefs_instance_create(basename(folder));
	if (!workplace->instance)
		return error_from_errno("cannot make %s in tracefs", folder);
	workplace->instance_lock = tracefs_lock(&workplace->mount, folder, LOCK_EX);
	return NULL;
}

static void remove_instance(struct workplace *workplace)
{
	close_at_exit(&workplace->instance_lock);
	workplace->instance_lock = -1;
	if (!workplace->instance)
		return;
	tracefs_instance_destroy(workplace->instance);
	tracefs_instance_free(TAKE(workplace->instance));
}

void workplace_deinit(struct workplace *workplace)
{
	int lock =
		workplace->mount.path ? tracefs_lock(&workplace->mount, "instances", LOCK_EX) : -1;

	remove_instance(workplace);
	journal_close(&workplace->journal);
	close_at_exit(&workplace->top_lock);
	close_at_exit(&lock);
	tracefs_mount_deinit(&workplace->mount);
}

static struct error *check_top_is_idle(void)
{
	static const char *const idle_values[][2] = {
		{"current_tracer", "nop"}, {"set_event", ""},         {"set_event_pid", ""},
		{"set_ftrace_pid", ""},    {"set_ftrace_filter", ""}, {"set_graph_function", ""},
	};

	for (size_t i = 0; i < ARRAY_SIZE(idle_values); i++) {
		AUTO_FREE char *value = setting_read(NULL, idle_values[i][0]);

		if (value && strcmp(value, idle_values[i][1]) != 0)
			return error_create(ERROR_UNSUPPORTED,
					    "someone else is tracing the kernel (%s in tracefs is "
					    "'%s'); stop that, or use -k",
					    idle_values[i][0], value);
	}
	if (sum_of_statistic(NULL, "entries"))
		return error_create(ERROR_UNSUPPORTED,
				    "the kernel holds someone's trace, which would be erased; "
				    "empty the file `trace` in tracefs, or use -k");
	return NULL;
}

struct error *workplace_borrow_top(struct workplace *workplace)
{
	if (workplace->journal.fd < 0)
		return error_create(ERROR_UNSUPPORTED,
				    "cannot save the kernel's settings in %s; run ftr as root, or "
				    "use -k",
				    workplace->journal.path);
	workplace->top_lock = tracefs_lock(&workplace->mount, ".", LOCK_EX | LOCK_NB);
	if (workplace->top_lock < 0)
		return error_create(ERROR_UNSUPPORTED, "another ftr is tracing kernel functions; "
						       "wait for it, or use -k");
	return check_top_is_idle();
}

void workplace_move_to_top(struct workplace *workplace)
{
	remove_instance(workplace);
}

struct error *workplace_set_top(struct workplace *workplace, const char *file, const char *value)
{
	TRY(journal_remember(&workplace->journal, file));
	return setting_write(NULL, file, value);
}

struct error *workplace_set(struct workplace *workplace, const char *file, const char *value)
{
	if (workplace->instance)
		return setting_write(workplace->instance, file, value);
	return workplace_set_top(workplace, file, value);
}
