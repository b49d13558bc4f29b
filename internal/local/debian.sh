#!/bin/sh
# debian.sh PACKAGE...: install those of these Debian packages that are missing.
set -eu

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian. Tests skip without their equivalents of: $*" >&2
	exit 0
fi

for package; do
	shift
	if ! dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed'; then
		set -- "$@" "$package"
	fi
done
[ $# -gt 0 ] || exit 0

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $*"
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
