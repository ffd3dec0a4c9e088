# Each tests/**/test_NAME.c is a cmocka program. Other C files below tests/support/ are shared.
TEST_SOURCES := $(call find,tests,test_*.c)
SUPPORT_SOURCES := $(call find,tests/support,*.c)
SUPPORT := $(BUILD)/libsupport.a
TESTS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
chosen = $(if $(ONLY),$(foreach path,$(1),$(if $(findstring $(ONLY),$(path:$(BUILD)/%=%)),$(path))),$(1))
CHOSEN_TESTS := $(strip $(call chosen,$(TESTS)))
# These go first, or one core would be left to end them alone.
LONGEST_TESTS := %/test_any_store
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test check check-inmos check-traces check-layers check-links lint format strict strict-clang
test: ## install what is missing, then run every test, plain and under ASan and UBSan
	@scripts/need build viewer test arm riscv
	@$(MAKE) $(PARALLEL) check
	@$(MAKE) $(PARALLEL) check BUILD="$(BUILD)/sanitized" CFLAGS="$(SANITIZE)"

check: $(if $(CHOSEN_TESTS),all $(CHOSEN_TESTS)) ## run the tests once and install nothing; ONLY=trace picks by name
	$(if $(CHOSEN_TESTS),,$(error No test's path holds '$(ONLY)'. To list them: find tests -name 'test_*.c'))
	@scripts/run-tests "$(BUILD)" $(filter $(LONGEST_TESTS),$(CHOSEN_TESTS)) \
		$(filter-out $(LONGEST_TESTS),$(CHOSEN_TESTS))

check-inmos: all ## check the occam monitor with your own INMOS toolset; INMOS=DIR
	@scripts/check-inmos "$(BUILD)" "$$INMOS"

check-traces: all ## check other tools' traces against tables of known answers; TRACES=DIR
	@scripts/check-traces "$(BUILD)" "$$TRACES"

$(BUILD)/obj/tests/%.o: WARNINGS = -Wall -Wextra

$(SUPPORT): $(call objects,$(SUPPORT_SOURCES)) $(BUILD)/sources
	@$(archive)

$(TESTS): LIBS += -lcmocka
$(TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(link)

ALL_CODE := $(call find,base examples host netdesc scripts sim target tests,*.[ch])
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(ALL_CODE)))

lint: check-layers check-links $(TIDY_STAMPS) ## run clang-format and clang-tidy; check the layers and the manual's links
	@clang-format --dry-run --Werror $(ALL_CODE)

check-layers: $(call objects,$(filter-out $(OTF2_UNUSED),$(SOURCES)))
	@scripts/check-layers $^

check-links:
	@scripts/check-links README.md CHANGELOG.md $(call find,docs,*.md)

$(BUILD)/tidy/target/%: LANGUAGE = $(TARGET_FLAGS)
$(BUILD)/tidy/tests/released/%: LANGUAGE = -std=c99 -ffreestanding -Itarget/include
$(SDL_SOURCES:%=$(BUILD)/tidy/%.ok): LANGUAGE = $(HOST_FLAGS) $(SDL_CFLAGS)
$(BUILD)/tidy/%.ok: % .clang-tidy $(CONFIGURATION) $(filter %.h,$(ALL_CODE))
	@mkdir -p $(@D)
	@echo "tidy $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

format: ## rewrite all code with clang-format
	@clang-format -i $(ALL_CODE)

strict: strict-clang ## compile the source with warnings as errors, gcc's and clang's
	@$(MAKE) $(PARALLEL) all BUILD="$(BUILD)/strict" CFLAGS="-O2 -Werror"

clang_check = echo $(2) | xargs -r -n 16 -P $$(nproc) clang -fsyntax-only -Werror $(WARNINGS) $(1)
strict-clang:
	@scripts/need clang
	@$(call clang_check,$(HOST_FLAGS) $(SDL_CFLAGS),$(filter-out target/% $(OTF2_UNUSED),$(SOURCES)))
	@$(call clang_check,$(TARGET_FLAGS),$(filter target/%,$(SOURCES)))
	@$(call clang_check,$(MPI_LANGUAGE),$(if $(MPI_FAMILIES),$(call find,$(MPI_PORT),*.c)))

# The transputer's C monitor is tested and linted against mocks of the INMOS headers.
$(BUILD)/obj/tests/%transputer.o $(BUILD)/tidy/tests/%transputer.c.ok: \
	LANGUAGE = $(HOST_FLAGS) -Itests/support/inmos
$(BUILD)/tidy/target/ports/transputer/%: LANGUAGE = -std=c89 -pedantic -Itests/support/inmos

# So is the port for ThreadX, against mocks of that kernel's.
$(BUILD)/obj/tests/%threadx.o $(BUILD)/tidy/tests/%threadx.c.ok: \
	LANGUAGE = $(HOST_FLAGS) -Itests/support/threadx
$(BUILD)/tidy/target/ports/threadx/%: LANGUAGE = $(TARGET_FLAGS) -I. -Itests/support/threadx
$(BUILD)/tidy/tests/target/ports/firmware/%: LANGUAGE = --target=armv7m-none-eabi $(TARGET_FLAGS) -I.
$(BUILD)/tidy/tests/e2e/programs/bare/%: LANGUAGE = --target=armv7m-none-eabi $(TARGET_FLAGS)
$(BUILD)/tidy/examples/own-loop/%: LANGUAGE = $(HOST_FLAGS) -Itarget/ports/cortex-m
