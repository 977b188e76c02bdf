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
		set_graph_function options/event-fork options/function-fork buffer_size_kb)
}

# --fold prints each thread whole.
replay() {
	ftr replay -f none --fold "$@"
}

record() {
	section "$1"
	shift
	echo 7 | ftr record --no-sched-preempt "$@" /bin/syscalls >/dev/null
	replay
}

echo 5 >$tracing/max_graph_depth
echo 100 >$tracing/buffer_size_kb
settings before

record shallow -k
section method
ftr info | grep 'kernel tracing'

record deep -K 3
section deep-cut
replay -K 1
settings after

mkfifo line
ftr record -k -d killed /bin/syscalls wait >line 2>&1 &
read -r _ <line
if ftr info | grep -q 'top level'; then
	section second
	ftr record -K 2 /bin/syscalls repeat 1
fi
record beside -k
kill -9 $!
wait $!
settings killed
ftr record /bin/syscalls repeat 1
settings cleaned

record chosen -k -F vfs_write@kernel

echo 1 >$tracing/events/sched/sched_process_exit/enable
section busy
ftr record -K 2 /bin/syscalls repeat 1
cat $tracing/set_event

section end
exec >&- 2>&-
wait $copier
reboot -f
