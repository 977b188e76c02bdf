#include "libmcount/faults.h"

#include <errno.h>
#include <signal.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/libc_jumps.h"
#include "libmcount/loader.h"
#include "libmcount/patches.h"
#include "libmcount/strings.h"

#define LONGEST_INSTRUCTION 15
/* libc keeps the first two real-time signals for itself. */
#define LIBC_SIGNALS 2

/* The kernel calls this, which goes on to one of `fault_handlers` by way of the two below. */
INTERNAL void fault_entry(int number);
uintptr_t show_fault_origin(int number, siginfo_t *info, ucontext_t *context);
void resume_in_stub(uintptr_t fault, ucontext_t *context);

INTERNAL sighandler_t fault_handlers[SIGSEGV + 1];
static __typeof__(sigaction) *libc_sigaction;

/* 0 unless the stubs run there as the file would at that address. */
static uintptr_t exact_origin(uintptr_t address)
{
	const struct module *module = module_with_stub(address);

	return module && stub_mirrors_origin(module, address) ? origin_of_stub(module, address) : 0;
}

/* Returns the address of the fault, or 0 if there is nothing to put back later. */
uintptr_t show_fault_origin(int number, siginfo_t *info, ucontext_t *context)
{
	uintptr_t fault = *context_address(context);
	uintptr_t origin = exact_origin(fault);

	if (!origin)
		return 0;
	*context_address(context) = origin;
	if ((number == SIGFPE || number == SIGILL) && (uintptr_t)info->si_addr == fault)
		info->si_addr = (void *)origin;
	return fault;
}

/* The handler may have the instruction tried again or skipped, and a jump has taken its bytes. */
void resume_in_stub(uintptr_t fault, ucontext_t *context)
{
	uintptr_t wanted = *context_address(context);
	uintptr_t origin = exact_origin(fault);
	uintptr_t place = fault + (wanted - origin);

	if (wanted - origin > LONGEST_INSTRUCTION)
		return;
	/* What follows the instruction may be a hook, or a no-op that has no copy. */
	if (exact_origin(place) == wanted ||
	    (exact_origin(place - 1) == origin && exact_origin(place) != origin))
		*context_address(context) = place;
}

static int set_fault_action(int number, const struct sigaction *action, struct sigaction *old)
{
	sighandler_t previous = LOAD(fault_handlers[number]);
	struct sigaction own;

	if (action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
	    action->sa_handler != fault_entry) {
		copy_bytes(&own, action, sizeof(own));
		STORE(fault_handlers[number], own.sa_handler);
		own.sa_handler = fault_entry;
		action = &own;
	}

	int result = libc_sigaction(number, action, old);

	if (result)
		STORE(fault_handlers[number], previous);
	else if (old && old->sa_handler == fault_entry)
		old->sa_handler = previous;
	return result;
}

static int own_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	if (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL)
		return set_fault_action(number, action, old);
	if (number > 0 && number < NSIG && (unsigned int)number - __SIGRTMIN >= LIBC_SIGNALS)
		return libc_sigaction(number, action, old);
	errno = EINVAL;
	return -1;
}

void translate_faults(void)
{
	libc_sigaction = libc_definition("__libc_sigaction");
	if (libc_sigaction)
		replace_libc_function("sigaction", own_sigaction);
}
