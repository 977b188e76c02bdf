#include "utils/record/relay.h"

#include "utils/base/units.h"
#include "utils/record/process_status.h"

/* How long a sender may take to go through the processes one by one. */
#define SENDER_PATIENCE (100 * NS_PER_MS)

struct stop_watch {
	pid_t ftr;
	pid_t program;
	pid_t in_group;
	struct demand demand;
};

/* The witness in the group tells a stop of the whole job from one that is meant for ftr alone. */
static void wake_ftr_if_needed(const void *context)
{
	const struct stop_watch *watch = context;
	const struct demand *demand = &watch->demand;

	if (process_state(watch->in_group) != 'T' || process_state(watch->ftr) != 'T')
		return;
	if (!process_is_stopped(watch->program) ||
	    (demand->is_there && demand->is_there(demand->context)))
		kill(watch->ftr, SIGCONT);
}

void relay_init(struct relay *relay, pid_t program, const sigset_t *signals, struct demand demand)
{
	*relay = (struct relay){.program = program};
	witness_init(&relay->in_group, signals, &(struct witness_role){0});

	struct stop_watch watch = {getpid(), program, relay->in_group.pid, demand};

	witness_init(&relay->outside, signals,
		     &(struct witness_role){true, wake_ftr_if_needed, &watch});
}

void relay_deinit(struct relay *relay)
{
	witness_deinit(&relay->outside);
	witness_deinit(&relay->in_group);
	vector_deinit(&relay->held);
}

static void forget_old_sightings(struct witness *witness, uint64_t now)
{
	for (int number = 1; number < NSIG; number++) {
		if (witness->sightings[number].time + SENDER_PATIENCE < now)
			witness->sightings[number].unmatched = 0;
	}
}

void relay_listen(struct relay *relay, uint64_t now)
{
	if (relay->held.count && now >= relay->held.items->time + SENDER_PATIENCE &&
	    witness_is_idle(&relay->in_group) && witness_is_idle(&relay->outside))
		relay->heard_until = now;
	forget_old_sightings(&relay->in_group, now);
	forget_old_sightings(&relay->outside, now);
	witness_listen(&relay->in_group, now);
	witness_listen(&relay->outside, now);
}

bool is_stop_signal(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* As in the kernel, SIGCONT and the signals that stop discard each other. */
static void discard_opposites(struct relay *relay, int number)
{
	size_t kept = 0;

	vector_for_each(held, &relay->held) {
		int other = held->info.si_signo;

		if (!(number == SIGCONT && is_stop_signal(other)) &&
		    !(other == SIGCONT && is_stop_signal(number)))
			relay->held.items[kept++] = *held;
	}
	relay->held.count = kept;
}

static bool is_from(const siginfo_t *info, pid_t pid)
{
	return pid && info->si_code <= 0 && info->si_pid == pid;
}

void relay_hold(struct relay *relay, const siginfo_t *info, uint64_t now)
{
	if (is_from(info, relay->outside.pid))
		return;
	discard_opposites(relay, info->si_signo);
	*vector_add(&relay->held) = (struct held_signal){*info, now};
}

/* In ftr's place the program would have led the group, and a leader cannot leave. */
static bool is_apart_from_job(const struct relay *relay)
{
	return getpgrp() == getpid() && getpgid(relay->program) != getpid();
}

/*
 * Only real-time signals queue. Of any other, one sighting accounts for all copies: timeout(1)
 * sends one to its child and then one to the group.
 */
static void drop_witnessed(struct relay *relay, struct witness *witness)
{
	sigset_t matched;
	size_t kept = 0;

	sigemptyset(&matched);
	vector_for_each(held, &relay->held) {
		int number = held->info.si_signo;
		uint32_t *unmatched = &witness->sightings[number].unmatched;

		if (*unmatched && number >= SIGRTMIN) {
			--*unmatched;
		} else if (*unmatched) {
			*unmatched = 0;
			sigaddset(&matched, number);
		} else if (!sigismember(&matched, number)) {
			relay->held.items[kept++] = *held;
		}
	}
	relay->held.count = kept;
}

static void send_on(const struct relay *relay, const struct held_signal *held)
{
	const siginfo_t *info = &held->info;
	bool was_for_group =
		relay->in_group.sightings[info->si_signo].time + SENDER_PATIENCE >= held->time;

	/* That one was meant for its parent. */
	if (is_from(info, relay->program))
		return;
	if (info->si_code == SI_QUEUE)
		sigqueue(relay->program, info->si_signo, info->si_value);
	else if (was_for_group && getpgid(relay->program) == relay->program)
		killpg(relay->program, info->si_signo);
	else
		kill(relay->program, info->si_signo);
}

void relay_pass_on(struct relay *relay)
{
	size_t kept = 0;

	if (!relay->held.count)
		return;
	drop_witnessed(relay, is_apart_from_job(relay) ? &relay->outside : &relay->in_group);
	vector_for_each(held, &relay->held) {
		if (held->time + SENDER_PATIENCE <= relay->heard_until)
			send_on(relay, held);
		else
			relay->held.items[kept++] = *held;
	}
	relay->held.count = kept;
}

void stop_by_signal(int number)
{
	struct sigaction old_action = {0};
	sigset_t old_mask;
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &old_action);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, &old_mask);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	sigaction(number, &old_action, NULL);
}

static void signal_witness(const struct witness *witness, int number)
{
	if (witness->pid)
		kill(witness->pid, number);
}

void relay_stop_with_program(struct relay *relay, int number)
{
	signal_witness(&relay->in_group, SIGSTOP);
	stop_by_signal(number);
	signal_witness(&relay->in_group, SIGCONT);
}
