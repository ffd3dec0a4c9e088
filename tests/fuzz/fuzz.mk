# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target. They have a build of their own, with clang.
FUZZ_MAINS := $(call find,tests/fuzz,fuzz_*.c)
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(FUZZ_MAINS))
FUZZ_BUILD := $(BUILD)/instrumented
CHOSEN_FUZZERS := $(patsubst $(BUILD)/%,$(FUZZ_BUILD)/%,$(call chosen,$(FUZZERS)))
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -DNET_MAX_NODES=4096U -DNET_MAX_STEPS=16384
FUZZED := base/% netdesc/% host/trace/% host/collect/% host/formats/% host/analysis/% \
	host/report/% sim/transputer/host/% sim/port.c target/monitor/%
FUZZ_WRAPPED := any_case_path path_in_prefix line_open_tcp parallel_for fsync nanosleep

SECONDS = 300
CORPUS = $(FUZZ_BUILD)/corpus

.PHONY: fuzz fuzzers
fuzz: ## install what is missing, then fuzz each parser for SECONDS=300; ONLY=paraver picks by name
	@scripts/need build fuzz arm riscv
	@$(MAKE) $(PARALLEL) fuzzers BUILD="$(FUZZ_BUILD)" CC=clang CFLAGS="$(FUZZ_FLAGS)" OTF2_LIBS=
	@tests/fuzz/run "$(CORPUS)" $(if $(RUNS),-runs=$(RUNS),-max_total_time=$(SECONDS)) $(CHOSEN_FUZZERS)

fuzzers: $(call chosen,$(FUZZERS))

$(BUILD)/libfuzzed.a: $(call objects,$(filter $(FUZZED),$(LIBRARY_SOURCES)) \
		$(filter-out $(FUZZ_MAINS),$(call find,tests/fuzz,*.c)) \
		tests/support/inmos_build.c) $(BUILD)/sources
	@$(archive)

$(FUZZERS): LIBS = -fsanitize=fuzzer -u LLVMFuzzerCustomMutator $(REQUIRED_LIBS) \
	$(FUZZ_WRAPPED:%=-Wl,--wrap=%)
$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libfuzzed.a
	@mkdir -p $(@D)
	@$(link)
