# Keep to what macOS has: GNU make 3.81 and BSD tools.

PYTHON ?= python3
PREFIX ?= /usr/local
# zsh and sh leave the ~ of PREFIX=~/.local alone.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
SHARE = $(DESTDIR)$(PREFIX)/share
LOCAL := $(or $(PEEP_LOCAL),.local)
LAUNCHER := $(PYTHON) internal/local/local.py

# MAIN is the package to build, or its folder in any module. The launcher and `peep deploy`, which
# run make again, hand it on as PEEP_MAIN.
unexport MAIN
override PEEP_MAIN := $(patsubst ~/%,$(HOME)/%,$(or $(if $(filter command,$(origin MAIN)),$(value MAIN)),$(value PEEP_MAIN),./cmd/peep))
export PEEP_MAIN
QUOTED_MAIN := '$(subst ','\'',$(PEEP_MAIN))'
IN_FOLDER := $(shell test -d $(QUOTED_MAIN) && echo yes)
GO_BUILD := go build $(if $(IN_FOLDER),-C $(QUOTED_MAIN))
PACKAGE := $(if $(IN_FOLDER),.,$(QUOTED_MAIN))
# Each is a module of its own, which ./... does not reach.
EXAMPLES := $(patsubst %/go.mod,./%/...,$(wildcard examples/*/go.mod))
IN_EXAMPLES := GOWORK="$$PWD/examples/go.work"

VERSION := $(shell git describe --always --dirty 2>/dev/null || echo unknown)
# Updates are ordered by the time of their commit.
STAMP := peep-release/$(shell git log -1 --format=%ct 2>/dev/null)/$(VERSION)/end
FLAGS := $(shell sed -n "s/^-.*/'&'/p" internal/build.flags)
BUILD := $(GO_BUILD) $(FLAGS) -ldflags '-s -w -funcalign=4 -X example.com/peep/cmd.version=$(VERSION) -X example.com/peep/internal/slot.stamp=$(STAMP)'
BOARDS := arm64 armv7 armv6 amd64 riscv64
DIST := $(BOARDS:%=dist/peep-linux-%)
# 14 MiB
SIZE_LIMIT := 14680064
BUDGET_TESTS := ./audio/... ./internal/audio/... ./channels/eyes ./channels/eyes/internal/panel ./channels/voice ./internal/face ./internal/screen ./internal/shape

# The race detector and malgo need cgo and a C compiler.
HAVE_CGO = $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC | cut -d' ' -f1))
GO_TEST = $(if $(HAVE_CGO),go test -race,CGO_ENABLED=0 go test)

GOLANGCI_VERSION := v2.15.0
GOLANGCI_DIR = $(LOCAL)/golangci-lint-$(GOLANGCI_VERSION)
RUFF = RUFF_NO_CACHE=true "$(LOCAL)/lint/bin/ruff" --config internal/local/pyproject.toml
PYTHON_SOURCES = internal/local $(wildcard internal/e2e/testdata/*.py internal/audio/echo/testdata/*.py)
SHELL_SOURCES = .ci/run $(shell find . -name '.?*' -prune -o -name '*.sh' -print)

E2E_PACKAGES := qemu-system-arm cpio jq kmod minisign mosquitto mosquitto-clients sox tmux zbar-tools chromium \
	lame opus-tools ffmpeg g++ bind9-dnsutils iproute2 e2fsprogs fakeroot openssh-client socat \
	lintian bash-completion zsh fish mtools xz-utils \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross

# SAY is text. It travels in the environment, where neither make nor a shell expands it.
unexport SAY
export PEEP_SAY := $(value SAY)

# So are these. They count only on make's command line, since some shells export a HOST.
WORDS := HOST BOARD BINARY REPLACE DRY REBOOT FILE PURGE BOOT IMAGE OUT WIFI COUNTRY SSH_KEY
unexport $(WORDS)
$(foreach w,$(WORDS),$(eval export PEEP_$w := $$(if $$(filter command,$$(origin $w)),$$(value $w))))
# But `DRY=1 make deploy` must not deploy.
export PEEP_DRY := $(value DRY)
arg = $(if $(PEEP_$1),"$$PEEP_$1")
opt = $(if $(PEEP_$1),--$2="$$PEEP_$1")
MANAGE := config logs backup restore rollback uninstall

.PHONY: deploy $(MANAGE) help run build desktop dist bundles install test e2e soak fuzz lint bench compare intents size pruned clean $(DIST)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / {printf "  make %-9s %s\n", $$1, $$2}' Makefile

run: ## build and start peep, with local servers if need be; SAY="..." speaks to it
	@exec $(LAUNCHER) run

build: ## build bin/peep, static; MAIN=FOLDER builds a peep of your own, here and in run, dist and deploy
	CGO_ENABLED=0 $(BUILD) -o "$$PWD/bin/peep" $(PACKAGE)

# Never static: miniaudio loads the sound libraries at run time.
desktop: ## build bin/peep with sound for macOS, PipeWire and PulseAudio (needs a C compiler)
	CGO_ENABLED=1 $(BUILD) -tags malgo,nethttpomithttp2 -o "$$PWD/bin/peep" $(PACKAGE)

dist: $(DIST) ## build static binaries, tarballs and Debian packages for Linux in dist/
	go run ./internal/dist $(DIST)

$(DIST): dist/peep-linux-%:
	CGO_ENABLED=0 GOOS=linux GOARCH=$(patsubst armv%,arm GOARM=%,$*) $(BUILD) -o "$$PWD/$@" $(PACKAGE)

bundles: build $(DIST) ## sign the binaries in dist/ for `peep update`
	bin/peep update bundle $(DIST)

install: build ## copy peep, its completions and its manual page under PREFIX (default /usr/local)
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/man/man1" \
		"$(SHARE)/bash-completion/completions" "$(SHARE)/zsh/site-functions" "$(SHARE)/fish/vendor_completions.d"
	install -m 755 bin/peep "$(DESTDIR)$(PREFIX)/bin/peep"
	install -m 644 internal/dist/files/peep.1 "$(SHARE)/man/man1/peep.1"
	bin/peep completion bash >"$(SHARE)/bash-completion/completions/peep"
	bin/peep completion zsh >"$(SHARE)/zsh/site-functions/_peep"
	bin/peep completion fish >"$(SHARE)/fish/vendor_completions.d/peep.fish"

deploy: ## install or update peep on HOST=pi@kitchen.local [BOARD=...], or put it on a card: BOOT=... or IMAGE=...
	$(if $(filter command,$(origin WIFI_PASSWORD)),$(error Any user can read a command line: leave WIFI_PASSWORD out and be asked, or export it))
	@$(MAKE) -s build
	@exec bin/peep deploy --source . $(call opt,BOARD,board) $(call opt,BINARY,binary) $(call opt,REPLACE,replace) \
		$(call opt,BOOT,boot) $(call opt,IMAGE,image) $(call opt,OUT,out) \
		$(call opt,WIFI,wifi) $(call opt,COUNTRY,country) $(call opt,SSH_KEY,ssh-key) \
		$(call opt,DRY,dry-run) $(call opt,REBOOT,reboot) -- $(call arg,HOST)

config: ## edit, check and apply the config of HOST
logs: ## follow the log of HOST
backup: ## save the config and tape of HOST [as FILE]
restore: ## give HOST the backup FILE
rollback: ## go back to the previous binary of HOST
uninstall: ## take peep off HOST; PURGE=1 deletes its config and tape too
$(MANAGE):
	$(if $(and $(PEEP_DRY),$(filter-out logs backup,$@)),$(error make $@ has no dry run: leave DRY out to do it))
	@$(MAKE) -s build
	@exec bin/peep deploy $@ $(call opt,PURGE,purge) -- $(if $(PEEP_HOST)$(PEEP_FILE),"$$PEEP_HOST") $(call arg,FILE)

test: ## run the quick tests
	$(GO_TEST) ./...
	$(IN_EXAMPLES) $(GO_TEST) $(EXAMPLES)
	cd internal/local && PYTHONPATH=scripts $(PYTHON) -m unittest discover -b -s tests

e2e: ## install real models and QEMU, and run the slow tests too
	sh internal/local/debian.sh $(E2E_PACKAGES)
	$(LAUNCHER) install servers
	$(LAUNCHER) install pymicro
	$(LAUNCHER) install miservice
	$(LAUNCHER) install ntfy
	$(LAUNCHER) install homeassistant
	npm install --prefix "$(LOCAL)/zigbee" --ignore-scripts --no-audit --no-fund zigbee-herdsman-converters@26.139.0
	go test -tags e2e -p 1 -count=1 -timeout 60m ./...
	$(IN_EXAMPLES) go test $(EXAMPLES)

soak: ## run the tests that take hours: kills, power cuts, a year, a bad network
	sh internal/local/debian.sh $(E2E_PACKAGES)
	go test -tags soak -count=1 -timeout 6h -v ./internal/soak
	go test -tags soak -count=1 -timeout 2h -v -run Soak ./firmware/update

FUZZTIME ?= 30s
fuzz: ## run each fuzz target for FUZZTIME, one at a time; ONLY=TEXT picks by path or name
	@grep -rHo --include='*_test.go' --exclude-dir='.?*' '^func Fuzz[A-Za-z0-9]*' . | grep -F -- '$(ONLY)' | sort | { \
		status=0; \
		while read -r file name; do \
			echo "$${file%/*} $$name"; \
			nice go test "$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x -parallel 1 || status=1; \
		done; \
		exit $$status; \
	}

lint: ## install pinned linters, and check the Go, Python, JavaScript and shell sources
	CGO_ENABLED=0 go vet ./...
	go vet -tags 'e2e soak $(if $(HAVE_CGO),malgo)' ./...
	test -x "$(GOLANGCI_DIR)/golangci-lint" || CGO_ENABLED=0 \
		GOBIN="$$(mkdir -p "$(GOLANGCI_DIR)" && cd "$(GOLANGCI_DIR)" && pwd)" \
		go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	"$(GOLANGCI_DIR)/golangci-lint" run --allow-parallel-runners
	$(IN_EXAMPLES) "$(GOLANGCI_DIR)/golangci-lint" run --allow-parallel-runners $(EXAMPLES)
	$(LAUNCHER) install lint
	$(RUFF) check $(PYTHON_SOURCES)
	$(RUFF) format --diff $(PYTHON_SOURCES)
	"$(LOCAL)/lint/bin/mypy" --config-file internal/local/pyproject.toml \
		--cache-dir "$(LOCAL)/cache/mypy" $(PYTHON_SOURCES)
	sh internal/local/jslint/run.sh "$(LOCAL)/jslint"
	"$(LOCAL)/shellcheck/bin/shellcheck" $(SHELL_SOURCES)

bench: ## run every benchmark, and then `make compare`
	sh internal/local/debian.sh lame libspeexdsp1 libwebrtc-audio-processing1 mosquitto sox
	$(LAUNCHER) install pymicro
	go test $(filter-out '-trimpath',$(FLAGS)) -tags e2e,nethttpomithttp2 -timeout 60m -p 1 -run '^$$' -bench . -benchmem ./...
	$(if $(filter Linux,$(shell uname)),$(MAKE) compare)

# In a network namespace with only loopback, so that nothing a peer sends can leave.
compare: build ## check the budgets, beside any of PEERS="PATH/picoclaw PATH/nanobot PATH/bub" (Linux)
	CGO_ENABLED=0 go test -run 'Allocat|KernelIsSmall' $(BUDGET_TESTS)
	PEEP_PEERS="$(patsubst ~/%,$(HOME)/%,$(PEERS))" CGO_ENABLED=0 go test -exec 'unshare --map-root-user --net' \
		-timeout 30m -run '^$$' -bench . -benchtime 1x ./internal/bench

intents: ## score the reflexes on the sentences in DIR
	@CGO_ENABLED=0 go run ./agent/reflex/internal/score "$(or $(DIR),$(or $(PEEP_DATA),../shared/data)/home/intents-en)"

size: pruned build $(DIST) ## print the binaries' sizes, and fail past 14 MiB
	@wc -c bin/peep $(DIST) | awk '$$2 != "total" { \
		over = $$1 > $(SIZE_LIMIT); failed += over; \
		printf "%6.2f MiB  %s%s\n", $$1 / 1048576, $$2, over ? "  is over the budget" : "" \
	} END { exit failed }'

# One reachable reflective method call, as in text/template, makes the linker keep every method.
pruned:
	@deps=$$(CGO_ENABLED=0 $(GO_BUILD) $(FLAGS) -ldflags=-dumpdep -o /dev/null $(PACKAGE) 2>&1) && \
	if printf '%s\n' "$$deps" | grep -F '<ReflectMethod>'; then \
		echo 'these calls stop the linker from dropping unused methods' >&2; exit 1; \
	fi

clean: ## remove bin/ and dist/; .local/ stays
	rm -rf bin dist
