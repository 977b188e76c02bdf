/* A jump that takes the place of a whole function. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct function_jump {
	uintptr_t address;
	size_t size;
	uint8_t bytes[16];
};

/* If -P has patched the function, the jump comes after the hook, so its calls are still seen. */
struct function_jump plan_function_jump(uintptr_t function, uintptr_t replacement);
