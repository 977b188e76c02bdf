/* How the kernel names the functions that serve system calls. */
#pragma once

/* Each comes before `sys_NAME`. A call without arguments is one function under all three. */
#define SYSCALL_PREFIXES "__x64_", "__ia32_", SYSCALL_BODY_PREFIX
#define SYSCALL_BODY_PREFIX "__do_"
