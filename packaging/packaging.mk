# The scripts read PREFIX, DESTDIR and MAINTAINER from the environment, where any name stays whole.
VERSION := $(shell sed -n 's/.*VPMT_VERSION "\(.*\)"/\1/p' base/command.h)
BUILT := $(PROGRAMS) $(HEADERS) $(RULES) $(FIRMWARE_SOURCES) $(if $(MPI_FAMILIES),$(MPI_LIBRARIES))
STAGE_ARGUMENTS := $(VERSION) $(BUILD) $(BUILT:$(BUILD)/%=%)

.PHONY: install uninstall deb dist
install: all ## build, and copy VPMT to PREFIX (/usr/local), below DESTDIR
	@packaging/install $(STAGE_ARGUMENTS)

uninstall: ## remove what was installed in PREFIX
	@packaging/uninstall

deb: all ## build a Debian package in build/
	@packaging/deb $(STAGE_ARGUMENTS)

dist: ## pack the source into a tarball in build/
	@packaging/dist $(VERSION) $(BUILD)
