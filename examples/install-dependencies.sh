#!/bin/sh
# Installs the Debian packages that building graft needs, and those given as arguments, if they are missing.
set -eu
if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed. CMake names whatever is missing." >&2
  exit 0
fi
missing=
for package in g++ cmake make libboost-dev nlohmann-json3-dev libprotozero-dev libcli11-dev doctest-dev "$@"; do
  dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
