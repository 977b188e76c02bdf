/* Works out what a seccomp filter would do with a system call. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

/* Returns a SECCOMP_RET_ action. It is safe to run a filter that the kernel would reject. */
uint32_t run_seccomp_filter(const struct sock_filter *filter, size_t length,
			    const struct seccomp_data *call);
