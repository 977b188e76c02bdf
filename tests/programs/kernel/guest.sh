#!/bin/sh
# The first process of the guest that tests/e2e/test_function_graph.py boots.
# Each section of its output follows a line "@@ NAME UPTIME".
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tracefs tracefs /sys/kernel/tracing
cd /tmp || exit
# On a terminal ftr would start a pager.
mkfifo output
cat output >/dev/ttyS1 &
copier=$!
exec >output 2>&1
tracing=/sys/kernel/tracing

section() {
	echo "@@ $1 $(cat /proc/uptime)"
}

settings() {
	section "$1"
	(cd $tracing && ls instances /run && grep -H . current_tracer tracing_on trace_clock \
		max_graph_depth set_event set_event_pid set_ftrace_pid set_ftrace_filter \
		set_graph_function options/event-fork options/function-fork buffer_size_kb) |
		sed 's/:.*(expanded: \(.*\))/:\1/'
}

record() {
	section "$1"
	shift
	echo 7 | ftr record --no-sched-preempt "$@" /bin/syscalls >/dev/null
	ftr replay -f none
}

echo 5 >$tracing/max_graph_depth
settings before

record shallow -k
section method
ftr info | grep 'kernel tracing'

record deep -K 3
section deep-cut
ftr replay -f none -K 1
settings after

mkfifo line
ftr record -K 2 -d killed sh -c 'echo >line; exec sleep 600 >&- 2>&-' &
read -r _ <line
section second
ftr record -K 2 /bin/syscalls repeat 1
record fallback -k
kill -9 $!
wait $!
settings killed
ftr record /bin/syscalls repeat 1
settings cleaned

record chosen -K 2 -F vfs_write@kernel

echo 1 >$tracing/events/sched/sched_process_exit/enable
section busy
ftr record -K 2 /bin/syscalls repeat 1
cat $tracing/set_event

section end
exec >&- 2>&-
wait $copier
reboot -f
