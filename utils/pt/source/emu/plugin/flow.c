/*
 * Turns the blocks that QEMU runs into packets. Where a branch went is only known when the next
 * block starts, and that block may be a signal handler's instead.
 */
#include "utils/base/monotonic.h"
#include "utils/pt/source/emu/plugin/plugin.h"

/* A callback's data is the same for all threads that run a block, so it cannot lead to this. */
static __thread struct thread own_thread;

struct thread *current_thread(void)
{
	return &own_thread;
}

static bool is_entered_as_handler(const struct thread *thread, uint64_t address)
{
	for (size_t signal = 1; signal < SIGNAL_COUNT; signal++)
		if (atomic_load_explicit(&thread->plugin->handlers[signal], memory_order_relaxed) ==
		    address)
			return !thread->cpu || guest_cpu_has_signal_frame(thread->cpu);
	return false;
}

/* Only for the block that is starting. */
static inline bool is_handler(const struct thread *thread, uint64_t address)
{
	return UNLIKELY(
		       atomic_load_explicit(&thread->plugin->handler_hints[address % HANDLER_HINTS],
					    memory_order_relaxed)) &&
	       is_entered_as_handler(thread, address);
}

static inline bool can_lead_to(const struct thread *thread, const struct instruction *instruction,
			       uint64_t next)
{
	bool is_indirect = instruction->kind != BRANCH_NONE && !instruction->is_direct;

	return instruction_can_lead_to(instruction, next) &&
	       !(is_indirect && is_handler(thread, next));
}

static inline void retire(const struct thread *thread, const struct instruction *instruction,
			  uint64_t next)
{
	struct packet_encoder *encoder = &thread->slot->encoder;

	if (instruction->kind != BRANCH_NONE && encode_branch(encoder, instruction, next))
		encode_tick(encoder, next, monotonic_ns());
}

static void remember_interrupted(struct thread *thread, const struct instruction *instruction)
{
	thread->interrupted[++thread->signal_depth % MAX_NESTED_SIGNALS] = *instruction;
}

/*
 * Whether the instruction before a signal ran, and where it went, shows only when the handler has
 * returned. So it is written then.
 */
static void leave_kernel(struct thread *thread, uint64_t next)
{
	struct instruction held = {0};

	if (thread->is_resuming)
		held = thread->interrupted[thread->signal_depth-- % MAX_NESTED_SIGNALS];
	thread->is_resuming = false;
	if (is_handler(thread, next)) {
		remember_interrupted(thread, &held);
	} else if (held.size && next != held.address && can_lead_to(thread, &held, next)) {
		encode_start(&thread->slot->encoder, held.address, monotonic_ns());
		retire(thread, &held, next);
		return;
	}
	encode_start(&thread->slot->encoder, next, monotonic_ns());
}

/* The block before did not end as its last instruction should. */
static void leave_block_oddly(struct thread *thread, const struct translation *before,
			      uint64_t next)
{
	struct packet_encoder *encoder = &thread->slot->encoder;
	uint64_t reached = thread->slot->reached;
	bool reached_last = reached == before->last.address;

	/* A REP goes round, or QEMU gave up the rest of the block. */
	if (next >= reached && next <= before->last.address && !is_handler(thread, next))
		return;
	/* Unless a handler starts, this is a far jump, which QEMU does not report. */
	if (reached_last && instruction_is_far(&before->last)) {
		encode_system_call(encoder, monotonic_ns());
		reached_last = false;
	} else {
		encode_interrupt(encoder, reached, monotonic_ns());
	}
	if (is_handler(thread, next))
		remember_interrupted(thread,
				     reached_last ? &before->last : &(struct instruction){0});
	encode_start(encoder, next, monotonic_ns());
}

/* The decoder picks code by time, so it must learn the time before new code runs. */
static void note_new_code(struct thread *thread, uint64_t next, unsigned int version)
{
	thread->code_version = version;
	encode_interrupt(&thread->slot->encoder, next, monotonic_ns());
	encode_start(&thread->slot->encoder, next, monotonic_ns());
}

/* `host_frame` is what QEMU's code has in rbp. Only the first block is sure to be in its state. */
static void find_registers(struct thread *thread, void *host_frame, uint64_t address)
{
	struct plugin *plugin = thread->plugin;

	if (!plugin->has_run) {
		plugin->shows_registers = guest_cpu_is_at(plugin, host_frame, address);
		plugin->has_run = true;
	}
	thread->cpu = plugin->shows_registers ? host_frame : NULL;
}

static void arrive_oddly(struct thread *thread, const struct translation *before, uint64_t address)
{
	if (!thread->slot)
		thread_begin(thread, thread->plugin->pid, thread->plugin->pid);
	if (thread->cpu && is_handler(thread, address))
		guest_cpu_align_signal_frame(thread->plugin, thread->cpu);
	if (before)
		leave_block_oddly(thread, before, address);
	else if (thread_is_traced(thread))
		leave_kernel(thread, address);
}

static void on_block(unsigned int cpu, void *data)
{
	struct thread *thread = &own_thread;
	const struct translation *block = data;
	const struct translation *before = thread->running;
	unsigned int version =
		atomic_load_explicit(&block->plugin->code_version, memory_order_relaxed);

	(void)cpu;
	if (UNLIKELY(!before)) {
		thread->plugin = block->plugin;
		find_registers(thread, *(void **)__builtin_frame_address(0), block->start);
		thread->code_version = version;
		arrive_oddly(thread, NULL, block->start);
		if (!thread_is_traced(thread))
			return;
	} else if (LIKELY(thread->slot->reached == before->last.address &&
			  can_lead_to(thread, &before->last, block->start))) {
		retire(thread, &before->last, block->start);
	} else {
		arrive_oddly(thread, before, block->start);
	}
	if (UNLIKELY(thread->code_version != version))
		note_new_code(thread, block->start, version);
	thread->running = block;
	thread->slot->reached = block->start;
}

/* A fault can end a block anywhere. */
static void on_instruction(unsigned int cpu, void *address)
{
	(void)cpu;
	own_thread.slot->reached = (uintptr_t)address;
}

static void watch_code(struct plugin *plugin, const struct qemu_plugin_insn *instruction)
{
	AUTO_TEXT struct text records = {0};
	uint64_t address = qemu_plugin_insn_vaddr(instruction);
	size_t size = qemu_plugin_insn_size(instruction);

	if (code_watch_knows(&plugin->watch, address, qemu_plugin_insn_data(instruction), size))
		return;

	struct perf_origin origin = thread_origin(plugin);

	code_watch_learn(&plugin->watch, &origin, address, size, &records);
	if (!records.length)
		return;
	emulator_arena_save(plugin->arena, &records);
	atomic_fetch_add(&plugin->code_version, 1);
}

/* False for the commonest instructions that touch only registers: moves, sums and comparisons. */
static bool may_fault(const struct qemu_plugin_insn *instruction)
{
	static const uint8_t with_operands[] = {0x01, 0x09, 0x21, 0x29, 0x31, 0x39,
						0x63, 0x81, 0x83, 0x85, 0x89, 0xc1};
	const uint8_t load_address = 0x8d;
	const uint8_t *bytes = qemu_plugin_insn_data(instruction);

	if (qemu_plugin_insn_size(instruction) < 2)
		return true;
	bytes += (bytes[0] & 0xf0) == 0x40 && qemu_plugin_insn_size(instruction) > 2;

	bool names_memory = bytes[1] < 0xc0;

	return names_memory ? bytes[0] != load_address
			    : !memchr(with_operands, bytes[0], sizeof(with_operands));
}

void watch_block(struct plugin *plugin, struct qemu_plugin_tb *block)
{
	struct translation *translation = xcalloc(1, sizeof(*translation));
	struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, 0);

	translation->plugin = plugin;
	translation->start = qemu_plugin_insn_vaddr(instruction);
	qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, QEMU_PLUGIN_CB_NO_REGS, translation);

	pthread_mutex_lock(&plugin->lock);
	if (!plugin->code_version) {
		plugin->watch.host_bias =
			(uintptr_t)qemu_plugin_insn_haddr(instruction) - translation->start;
		atomic_store(&plugin->arena->has_started, true);
	}
	watch_code(plugin, instruction);
	for (size_t i = 1; i < qemu_plugin_tb_n_insns(block); i++) {
		instruction = qemu_plugin_tb_get_insn(block, i);
		watch_code(plugin, instruction);
		if (!may_fault(instruction) && i + 1 < qemu_plugin_tb_n_insns(block))
			continue;
		qemu_plugin_register_vcpu_insn_exec_cb(
			instruction, on_instruction, QEMU_PLUGIN_CB_NO_REGS,
			(void *)(uintptr_t)qemu_plugin_insn_vaddr(instruction));
	}
	classify(plugin->classifier, qemu_plugin_insn_vaddr(instruction),
		 qemu_plugin_insn_data(instruction), qemu_plugin_insn_size(instruction),
		 &translation->last);
	translation->last.size = qemu_plugin_insn_size(instruction);
	pthread_mutex_unlock(&plugin->lock);
}
