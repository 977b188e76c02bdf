/* The plugin's start, and what it learns from system calls: threads, processes and handlers. */
#include "utils/pt/source/emu/plugin/plugin.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "utils/base/monotonic.h"
#include "utils/base/strings.h"
#include "utils/pt/perf/writer.h"

const int qemu_plugin_version = QEMU_PLUGIN_VERSION;

/* For the callbacks that take no data: those of translation, system calls and fork. */
static struct plugin instance = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct perf_origin thread_origin(const struct plugin *plugin)
{
	return (struct perf_origin){plugin->pid, gettid(), monotonic_ns()};
}

bool thread_is_traced(const struct thread *thread)
{
	return thread->slot && thread->slot != &thread->plugin->spare;
}

static void claim_slot(struct thread *thread)
{
	struct plugin *plugin = thread->plugin;

	thread->slot = emulator_arena_claim(plugin->arena, plugin->pid, gettid()) ?: &plugin->spare;
}

static void release_slot(struct thread *thread)
{
	if (thread_is_traced(thread))
		emulator_arena_release(thread->plugin->arena, thread->slot);
	thread->slot = &thread->plugin->spare;
}

static void save_name(const struct plugin *plugin, bool is_exec)
{
	AUTO_TEXT struct text records = {0};
	struct perf_origin origin = thread_origin(plugin);
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	perf_put_name(&records, &origin, name, is_exec);
	emulator_arena_save(plugin->arena, &records);
}

void thread_begin(struct thread *thread, int32_t parent_pid, int32_t parent_tid)
{
	struct plugin *plugin = thread->plugin;
	AUTO_TEXT struct text records = {0};
	struct perf_origin origin = thread_origin(plugin);

	claim_slot(thread);
	perf_put_fork(&records, &origin, parent_pid, parent_tid);
	emulator_arena_save(plugin->arena, &records);
}

static void thread_end(struct thread *thread)
{
	struct plugin *plugin = thread->plugin;
	AUTO_TEXT struct text records = {0};

	release_slot(thread);
	/* Another thread may have changed it. */
	save_name(plugin, false);

	struct perf_origin origin = thread_origin(plugin);

	perf_put_exit(&records, &origin);
	emulator_arena_save(plugin->arena, &records);
}

/* QEMU has just read this page. */
static bool read_page(void *context, uint64_t address, uint8_t *page)
{
	const struct plugin *plugin = context;

	memcpy(page, (const void *)(uintptr_t)(address + plugin->watch.host_bias), CODE_PAGE_SIZE);
	return true;
}

static bool is_exec(int64_t number)
{
	return number == SYS_execve || number == SYS_execveat;
}

/* The slot stays taken, which keeps ftr waiting, until the next QEMU sweeps it. */
static void begin_exec(struct plugin *plugin, int64_t number, uint64_t path, uint64_t argv,
		       uint64_t environment)
{
	if (number == SYS_execve)
		follow_exec(plugin, path, argv, environment);
	/* It is counted now, as a call that succeeds does not return. */
	atomic_fetch_add(&plugin->arena->lost_programs, 1);
}

static void on_system_call(qemu_plugin_id_t id, unsigned int cpu, int64_t number, uint64_t a1,
			   uint64_t a2, uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6,
			   uint64_t a7, uint64_t a8)
{
	struct thread *thread = current_thread();
	struct plugin *plugin = &instance;

	(void)id, (void)cpu, (void)a4, (void)a5, (void)a6, (void)a7, (void)a8;
	thread->arguments[0] = a1;
	thread->arguments[1] = a2;
	if (thread->running)
		encode_system_call(&thread->slot->encoder, monotonic_ns());
	thread->running = NULL;
	thread->is_resuming |= number == SYS_rt_sigreturn;
	if (number == SYS_rt_sigaction && a2)
		read_memory(plugin, a2, &thread->new_handler, sizeof(thread->new_handler));
	/* QEMU ignores this advice, by which libmcount and others notice a fork. */
	if (number == SYS_madvise && a3 == MADV_WIPEONFORK)
		madvise((void *)(uintptr_t)(a1 + plugin->watch.host_bias), a2, MADV_WIPEONFORK);
	if (is_exec(number))
		begin_exec(plugin, number, a1, a2, a3);
	if (number == SYS_exit || number == SYS_exit_group)
		thread_end(thread);
}

static void note_handler(struct plugin *plugin, uint64_t signal, uint64_t address)
{
	atomic_store(&plugin->handler_hints[address % HANDLER_HINTS], true);
	atomic_store(&plugin->handlers[signal], address);
}

static void on_system_return(qemu_plugin_id_t id, unsigned int cpu, int64_t number, int64_t result)
{
	struct thread *thread = current_thread();
	struct plugin *plugin = &instance;

	(void)id, (void)cpu;
	if (is_exec(number))
		atomic_fetch_sub(&plugin->arena->lost_programs, 1);
	if (system_call_failed(result))
		return;
	if (number == SYS_rt_sigaction && thread->arguments[1] &&
	    thread->arguments[0] < SIGNAL_COUNT)
		note_handler(plugin, thread->arguments[0], thread->new_handler);
	if (number == SYS_prctl && thread->arguments[0] == PR_SET_NAME)
		save_name(plugin, false);
	if (number == SYS_mmap || number == SYS_munmap || number == SYS_mremap) {
		pthread_mutex_lock(&plugin->lock);
		code_watch_system_call(&plugin->watch, number, thread->arguments, result);
		pthread_mutex_unlock(&plugin->lock);
	}
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
	(void)id;
	watch_block(&instance, block);
}

static void before_fork(void)
{
	pthread_mutex_lock(&instance.lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&instance.lock);
}

static void after_fork_in_child(void)
{
	struct thread *thread = current_thread();
	int32_t parent = instance.pid;

	after_fork();
	instance.pid = getpid();
	thread_begin(thread, parent,
		     thread_is_traced(thread) ? thread->slot->encoder.record.tid : parent);
}

static struct emulator_arena *attach(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);
	struct emulator_arena *arena =
		mmap(NULL, sizeof(*arena), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return arena != MAP_FAILED && arena->size == sizeof(*arena) ? arena : NULL;
}

static const char *setting_of(const char *word, const char *name)
{
	return starts_with(word, name) ? word + strlen(name) : NULL;
}

static void begin_program(struct plugin *plugin, const char *path)
{
	struct thread *thread = current_thread();

	thread->plugin = plugin;
	plugin->pid = getpid();
	plugin->program = realpath(path, NULL) ?: xstrdup(path);
	plugin->classifier = classifier_create();
	plugin->watch.read_page = read_page;
	plugin->watch.context = plugin;
	prctl(PR_SET_NAME, basename(path));
	claim_slot(thread);
	emulator_arena_sweep(plugin->arena, thread_is_traced(thread) ? thread->slot : NULL);
	save_name(plugin, true);
}

int qemu_plugin_install(qemu_plugin_id_t id, const void *info, int argc, char **argv)
{
	const char *arena = argc == 2 ? setting_of(argv[0], "arena=") : NULL;
	const char *program = arena ? setting_of(argv[1], "program=") : NULL;

	(void)info;
	instance.arena = program ? attach(arena) : NULL;
	if (!instance.arena)
		return -1;
	begin_program(&instance, program);
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
	qemu_plugin_register_vcpu_syscall_ret_cb(id, on_system_return);
	return 0;
}
