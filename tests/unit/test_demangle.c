#include "tests/unit/workshop.h"
#include "utils/base/text.h"
#include "utils/symbols/demangle.h"

static void expect(const char *symbol, enum demangle_style style, const char *expected)
{
#ifndef HAVE_DEMANGLE
	if (symbol != expected) {
		print_message("built without libiberty\n");
		skip();
	}
#endif
	AUTO_FREE char *name = demangle(symbol, style);

	assert_string_equal(name, expected);
}

static void expect_simple(const char *symbol, const char *expected)
{
	expect(symbol, DEMANGLE_SIMPLE, expected);
}

static void parameters_and_template_arguments_are_left_out(void **state)
{
	(void)state;
	expect_simple("_Z3addii", "add");
	expect_simple("_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector::size");
	expect_simple("_ZNSt6vectorIiSaIiEED2Ev", "std::vector::~vector");
	expect_simple("_Z3maxIiET_S0_S0_", "max");
	expect_simple("_Z4callIPFviEEvT_", "call");
	expect_simple("_Z4withIXadL_Zlt1AS0_EEEvv", "with");
	expect_simple("_ZNSo5flushEv", "std::basic_ostream::flush");
	expect_simple("_Z4nameB5cxx11v", "name");
	expect_simple("_Z3addii.constprop.0", "add");
	expect_simple("_ZThn8_NK1A1vEv", "non-virtual thunk to A::v");
	expect_simple("_GLOBAL__sub_I__ZN1a1bEv", "_GLOBAL__sub_I_a::b");
}

static void operators_keep_their_signs(void **state)
{
	(void)state;
	expect_simple("_Znwm", "operator new");
	expect_simple("_ZdaPv", "operator delete[]");
	expect_simple("_ZNK1AltERKS_", "A::operator<");
	expect_simple("_ZN1AltIiEEbT_", "A::operator<");
	expect_simple("_ZN1AlsIiEEbT_", "A::operator<<");
	expect_simple("_ZN1ArsIiEEbT_", "A::operator>>");
	expect_simple("_ZN1AplIiEEbT_", "A::operator+");
	expect_simple("_ZN1AIiEptEv", "A::operator->");
	expect_simple("_ZNO1AclEi", "A::operator()");
	expect_simple("_ZNK1AcvSt6vectorIiSaIiEEEv", "A::operator(cast)");
	expect_simple("_ZNK1AcvPFvvEEv", "A::operator(cast)");
	expect_simple("_ZN1A9operatorsIiEEvv", "A::operators");
}

static void local_and_unnamed_things_are_named_as_in_uftrace(void **state)
{
	(void)state;
	expect_simple("_ZN12_GLOBAL__N_14helpEi", "_GLOBAL__N_1::help");
	expect_simple("_ZZ4mainENKUliE_clEi", "main::$_0::operator()");
	expect_simple("_ZZ4mainENK3$_0clEi", "main::$_0::operator()");
	expect_simple("_ZZNK1A1fEiENKUlT_E0_clIiEEDaS0_", "A::f::$_1::operator()");
	expect_simple("_ZZNK1AcviEvEN1L1fEv", "A::operator(cast)::L::f");
}

static void both_rust_schemes_give_the_same_names(void **state)
{
	(void)state;
	expect_simple("_ZN1r10S$LT$T$GT$3inh17h5bc7b3932994fe70E", "r::S::inh");
	expect_simple(
		"_RINvMs_Cs6GmmlP4bgsG_1rINtB5_1SINtNtCslNYArtu3iFV_5alloc3vec3VechEE3inhdEB5_",
		"r::S::inh");
	expect_simple("_ZN39_$LT$r..S$LT$T$GT$$u20$as$u20$r..Tr$GT$2go17h73285a7384299f78E",
		      "<r::S as r::Tr>::go");
	expect_simple("_RNvXCs6GmmlP4bgsG_1rINtB2_1ShENtB2_2Tr2go", "<r::S as r::Tr>::go");
	expect_simple("_ZN1r4main17h086b0cfd890a8ea9E.llvm.123", "r::main");
	expect_simple("_RINvC1r4callFEmE", "r::call");
}

static void full_names_leave_nothing_out(void **state)
{
	(void)state;
	expect("_ZNK1AIiE1fEPKc", DEMANGLE_FULL, "A<int>::f(char const*) const");
	expect("_Z3addii.cold", DEMANGLE_FULL, "add(int, int) [clone .cold]");
	expect("_ZN1r4main17h086b0cfd890a8ea9E", DEMANGLE_FULL, "r::main::h086b0cfd890a8ea9");
}

static void other_names_stay_as_they_are(void **state)
{
	const char *const names[] = {"", "main", "i", "f.part.0", "_Z", "_ZN3ab", "_R", "_Reset"};
	const char *mangled = "_Z3addii";

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		expect(names[i], DEMANGLE_SIMPLE, names[i]);
		expect(names[i], DEMANGLE_FULL, names[i]);
	}
	expect(mangled, DEMANGLE_NO, mangled);
}

static void long_templates_are_demangled(void **state)
{
	char symbol[4096] = "_Z4longI";
	char *end = symbol + strlen(symbol);

	(void)state;
	for (int i = 0; i < 300; i++)
		end = stpcpy(end, "7Element");
	stpcpy(end, "Evv");
	expect_simple(symbol, "long");
}

static void names_that_would_exhaust_memory_or_stack_stay_mangled(void **state)
{
	AUTO_TEXT struct text doubling = {0};
	AUTO_TEXT struct text deep = {0};

	(void)state;
	text_puts(&doubling, "_Z1fI1P1AS0_IS1_S1_E");
	for (const char *last = "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
		text_printf(&doubling, "S0_IS%c_S%c_E", *last, *last);
	text_puts(&doubling, "Evv");
	expect_simple(text_string(&doubling), text_string(&doubling));

	text_puts(&deep, "_Z1fI");
	text_repeat(&deep, 'P', 1000000);
	text_puts(&deep, "iEvv");
	expect_simple(text_string(&deep), text_string(&deep));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parameters_and_template_arguments_are_left_out),
		cmocka_unit_test(operators_keep_their_signs),
		cmocka_unit_test(local_and_unnamed_things_are_named_as_in_uftrace),
		cmocka_unit_test(both_rust_schemes_give_the_same_names),
		cmocka_unit_test(full_names_leave_nothing_out),
		cmocka_unit_test(other_names_stay_as_they_are),
		cmocka_unit_test(long_templates_are_demangled),
		cmocka_unit_test(names_that_would_exhaust_memory_or_stack_stay_mangled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
