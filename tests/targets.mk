# The targets that check ftr. doc/testing.md describes them.

UNIT_SOURCES := $(call find,tests/unit,%.c)
UNIT_TESTS := $(patsubst %.c,build/%,$(filter tests/unit/test_%,$(UNIT_SOURCES)))
TEST_HELPER_SOURCES := $(filter-out tests/unit/test_%,$(UNIT_SOURCES))

build/libtesting.a: $(call objects,$(TEST_HELPER_SOURCES))

$(UNIT_TESTS): %: %.o build/libtesting.a build/libcmds.a build/libutils.a
	$(LINK) $< build/libtesting.a $(FTR_LIBS) -lcmocka

# `make test_NAME` builds and runs one unit test.
$(notdir $(UNIT_TESTS)): %: build/tests/unit/%
	$<

.PHONY: $(notdir $(UNIT_TESTS))
