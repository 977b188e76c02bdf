#include "arch/x86_64/runtime/function_jump.h"

#include "arch/x86_64/opcodes.h"
#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/modules.h"
#include "libmcount/strings.h"

/* movabs $target, %r11; jmp *%r11 */
#define FAR_JUMP "\x49\xbb\0\0\0\0\0\0\0\0\x41\xff\xe3"
#define FAR_JUMP_TARGET 2

/* Where the function's moved instructions begin, or 0 if it is not patched. */
static uintptr_t after_patched_hook(const uint8_t *code)
{
	uintptr_t target = (uintptr_t)code + JUMP_SIZE + (int32_t) * (const distance *)(code + 1);
	bool has_hook = *code == OPCODE_JUMP && module_with_stub(target) &&
			*(const uint8_t *)target == OPCODE_CALL;

	return has_hook ? target + JUMP_SIZE : 0;
}

struct function_jump plan_function_jump(uintptr_t function, uintptr_t replacement)
{
	if (same_bytes((const void *)function, endbr64, sizeof(endbr64)))
		function += sizeof(endbr64);

	uintptr_t moved = after_patched_hook((const uint8_t *)function);
	intptr_t reach = (intptr_t)(replacement - (moved + JUMP_SIZE));
	struct function_jump near = {moved, JUMP_SIZE, {OPCODE_JUMP}};
	struct function_jump far = {function, sizeof(FAR_JUMP) - 1, FAR_JUMP};

	copy_bytes(near.bytes + 1, &reach, sizeof(distance));
	copy_bytes(far.bytes + FAR_JUMP_TARGET, &replacement, sizeof(replacement));
	return moved && reach == (int32_t)reach ? near : far;
}
