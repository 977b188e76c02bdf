/* Questions about one function's instructions, answered by disassembling it. */
#pragma once

#include "arch/x86_64/linkage.h"

struct code_flow;

/* NULL if ftr was built without a disassembler. */
struct code_flow *code_flow_create(struct data_reader data);
void code_flow_destroy(struct code_flow *flow);

/* The function that the next questions are about, within borrowed code that it may jump around. */
void code_flow_set_function(struct code_flow *flow, const struct code *code, uint64_t start,
			    uint64_t end);

/*
 * False if these bytes, with any prefixes, are known to be parts of other instructions. Ask in the
 * order of addresses.
 */
bool code_flow_may_be_instruction(struct code_flow *flow, uint64_t start, uint64_t end);

/*
 * True if these bytes are known to load a register whose value, on every path, is only called or
 * jumped through: never stored, passed, returned or compared. Landing pads are not looked at.
 */
bool code_flow_only_calls_loaded(struct code_flow *flow, uint64_t start, uint64_t end);
