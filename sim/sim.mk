# A message or a malloc passes through many of these, and is quicker if they are optimised as one.
SIM_HOT_SOURCES := $(addprefix sim/,arena.c bus.c crystal.c engine.c link.c port.c) \
	$(addprefix sim/native/,console.c heap.c libc_heap.c libc_random.c node.c program.c sim.c) \
	$(addprefix target/monitor/,clock.c hooks.c checkpoint.c facts.c status.c objects.c task_switch.c \
		task_waits.c task_events.c) $(wildcard target/runtime/*.c)
SIM_LTO ?= -flto=auto

$(BUILD)/bin/vpmt-sim: $(patsubst %.c,$(BUILD)/obj/%.lto.o,$(SIM_HOT_SOURCES))
$(BUILD)/bin/vpmt-sim: LIBS += $(SIM_LTO)

$(BUILD)/obj/%.lto.o: %.c $(CONFIGURATION)
	@mkdir -p $(@D)
	@$(compile) $(SIM_LTO)
