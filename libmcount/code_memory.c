#include "libmcount/code_memory.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include "libmcount/session.h"
#include "utils/base/macros.h"

/* Of a 32-bit distance, less a margin. */
#define REACH ((UINT64_C(1) << 31) - (1 << 20))
#define LOWEST_ADDRESS (1 << 16)
#define BLOCK_BYTES (64 * PAGE_BYTES)

/* The generation of the process that has the editor. After a fork, that thread is gone. */
static uint64_t editor_owner;
static __thread bool is_editor_lent;

static void *map_at(uintptr_t wanted, size_t size)
{
	long mapped = SYSCALL(mmap, wanted, size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if ((uintptr_t)mapped == wanted)
		return (void *)mapped;
	if (!syscall_failed(mapped))
		unmap_memory((void *)mapped, size);
	return NULL;
}

bool is_near(struct span file, struct span other)
{
	return MAX(file.end, other.end) - MIN(file.start, other.start) <= REACH;
}

/* Below it or else far above, because the heap grows upward from an executable's end. */
void *map_near(struct span file, size_t size)
{
	uintptr_t start = page_start(file.start);
	void *memory = NULL;

	size = page_end(size);
	for (uintptr_t gap = size;
	     !memory && gap + LOWEST_ADDRESS <= start && gap + (file.end - start) < REACH;
	     gap += page_end(gap / 4))
		memory = map_at(start - gap, size);
	for (uintptr_t end = start + REACH; !memory && end > file.end + size + REACH / 2;
	     end -= page_end(MAX(size, REACH / 64)))
		memory = map_at(end - size, size);
	return memory;
}

bool make_executable(void *memory, size_t size)
{
	return SYSCALL(mprotect, memory, size, PROT_READ | PROT_EXEC) == 0;
}

bool code_editor_try(struct code_editor *editor, enum edit_count edits)
{
	uint64_t generation = current_generation();

	editor->edits = edits;
	editor->old_signal_mask = block_signals();
	editor->count = 0;
	editor->is_borrowed = EXCHANGE(is_editor_lent, false);
	if (editor->is_borrowed)
		return true;

	uint64_t owner = LOAD(editor_owner);

	if (owner != generation && REPLACE(editor_owner, owner, generation))
		return true;
	restore_signals(&editor->old_signal_mask);
	return false;
}

void code_editor_begin(struct code_editor *editor, enum edit_count edits)
{
	while (!code_editor_try(editor, edits))
		SYSCALL(sched_yield);
}

void code_editor_lend(void)
{
	STORE(is_editor_lent, true);
}

void code_editor_flush(struct code_editor *editor)
{
	for (; editor->count; editor->count--) {
		const struct span *span = &editor->open[editor->count - 1];

		make_executable((void *)span->start, span->end - span->start);
	}
}

void code_editor_end(struct code_editor *editor)
{
	code_editor_flush(editor);
	STORE(is_editor_lent, editor->is_borrowed);
	if (!editor->is_borrowed)
		STORE(editor_owner, 0);
	restore_signals(&editor->old_signal_mask);
}

/* Has the kernel OR a zero into the page, which fails if it is read-only. */
static bool is_writable(uintptr_t page)
{
	uint32_t nobody = 0;

	return SYSCALL(futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
		       FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/* The read-only pages around this one. Those that the program has made writable must stay so. */
static struct span read_only_run(uintptr_t page, struct span code)
{
	uintptr_t block = page - page % BLOCK_BYTES;
	struct span run = {page, page + PAGE_BYTES};

	if (page < page_start(code.start) || page >= code.end)
		return run;
	while (run.start > MAX(block, code.start) && !is_writable(run.start - PAGE_BYTES))
		run.start -= PAGE_BYTES;
	while (run.end < MIN(block + BLOCK_BYTES, code.end) && !is_writable(run.end))
		run.end += PAGE_BYTES;
	return run;
}

static bool open_page(struct code_editor *editor, uintptr_t page, struct span code)
{
	for (size_t i = editor->count; i-- > 0;) {
		if (span_holds(editor->open[i], page))
			return true;
	}
	if (is_writable(page))
		return true;

	struct span run =
		read_only_run(page, editor->edits == MANY_EDITS ? code : (struct span){0});

	if (SYSCALL(mprotect, run.start, run.end - run.start, PROT_READ | PROT_WRITE | PROT_EXEC))
		return false;
	editor->open[editor->count++] = run;
	return true;
}

bool code_editor_open(struct code_editor *editor, uintptr_t address, size_t size, struct span code)
{
	if (editor->count + 2 > MAX_OPEN_SPANS)
		code_editor_flush(editor);
	return open_page(editor, page_start(address), code) &&
	       open_page(editor, page_start(address + size - 1), code);
}
