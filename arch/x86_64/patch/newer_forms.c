/* None of these jumps, and the size of each follows from its encoding alone. */
#include "arch/x86_64/patch/newer_forms.h"

#include <string.h>

#include "utils/base/macros.h"

#define LONGEST_INSTRUCTION 15

enum {
	PREFIX_EVEX = 0x62,
	PREFIX_LONG_VEX = 0xc4,
	PREFIX_SHORT_VEX = 0xc5,
	PREFIX_REPEAT = 0xf3,
	MAP_PLAIN = 1,
	MAP_WITH_IMMEDIATES = 3,
	MODE_REGISTER = 3,
	BASE_IN_INDEX_BYTE = 4,
	BASE_ABSENT = 5,
};

static void read_operand(const uint8_t *bytes, size_t modrm_offset, struct form *form)
{
	unsigned int mode = bytes[modrm_offset] >> 6;
	unsigned int base = bytes[modrm_offset] & 7;

	*form = (struct form){.size = modrm_offset + 1, .modrm_offset = modrm_offset};
	if (mode == MODE_REGISTER)
		return;
	if (!mode && base == BASE_ABSENT)
		form->base = BASE_CODE;
	if (base == BASE_IN_INDEX_BYTE)
		base = bytes[form->size++] & 7;
	if (!mode && base != BASE_ABSENT)
		return;
	form->displacement_offset = form->size;
	form->size += mode == 1 ? 1 : sizeof(int32_t);
}

static void read_vector_form(const uint8_t *bytes, size_t opcode_offset, unsigned int map,
			     struct form *form)
{
	static const uint8_t with_immediates[] = {0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6};

	read_operand(bytes, opcode_offset + 1, form);
	if (map == MAP_WITH_IMMEDIATES ||
	    (map == MAP_PLAIN &&
	     memchr(with_immediates, bytes[opcode_offset], sizeof(with_immediates))))
		form->immediate_offset = form->size++;
}

/* Those on mask registers have the older prefixes. */
static bool is_on_masks(unsigned int map, uint8_t opcode)
{
	if (map == MAP_WITH_IMMEDIATES)
		return opcode >= 0x30 && opcode <= 0x33;
	return map == MAP_PLAIN && (opcode >> 4 == 0x4 || opcode >> 4 == 0x9);
}

/* rdssp and incssp, and rstorssp, saveprevssp and their like. */
static bool read_shadow_stack_form(const uint8_t *bytes, struct form *form)
{
	size_t escape = (bytes[1] & 0xf0) == 0x40 ? 2 : 1;
	uint8_t opcode = bytes[escape + 1];
	unsigned int operation = bytes[escape + 2] >> 3 & 7;

	read_operand(bytes, escape + 2, form);
	return bytes[escape] == 0x0f && ((opcode == 0x1e && operation == 1) ||
					 ((opcode == 0xae || opcode == 0x01) && operation == 5));
}

bool read_newer_form(const struct code *code, struct form *form)
{
	uint8_t bytes[LONGEST_INSTRUCTION] = {0};
	struct form found = {0};

	memcpy(bytes, code->bytes, MIN(code->size, sizeof(bytes)));
	if (bytes[0] == PREFIX_EVEX)
		read_vector_form(bytes, 4, bytes[1] & 7, &found);
	else if (bytes[0] == PREFIX_LONG_VEX && is_on_masks(bytes[1] & 31, bytes[3]))
		read_vector_form(bytes, 3, bytes[1] & 31, &found);
	else if (bytes[0] == PREFIX_SHORT_VEX && is_on_masks(MAP_PLAIN, bytes[2]))
		read_vector_form(bytes, 2, MAP_PLAIN, &found);
	else if (bytes[0] != PREFIX_REPEAT || !read_shadow_stack_form(bytes, &found))
		return false;
	*form = found;
	return true;
}
