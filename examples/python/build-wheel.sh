#!/bin/sh
# Builds an sdist, and from it a wheel for manylinux_2_28. usage: build-wheel.sh [FOLDER [PYTHON]]
# From Python 3.12 on, the wheel serves every later one too. Needs micromamba.
set -eu
package=$(cd "$(dirname "$0")" && pwd)
out=${1:-dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

micromamba create --yes --quiet --prefix "$work/env" --channel conda-forge "python=${2:-3.12}" pip patchelf cmake ninja \
  gxx_linux-64=13 sysroot_linux-64=2.28 libboost-headers nlohmann_json cli11
# conda-forge lacks these headers. Where the system lacks them too, CMake downloads them.
if [ -d /usr/include/protozero ]; then cp -r /usr/include/protozero "$work/env/include"; fi
in_env() { micromamba run --prefix "$work/env" "$@"; }
in_env python -m pip install --quiet build auditwheel
# The C++ library of so old a system is too old for C++20, so the module brings its own.
in_env python -m build --outdir "$work/built" --config-setting=cmake.define.CMAKE_PREFIX_PATH="$work/env" \
  --config-setting=cmake.define.CMAKE_MODULE_LINKER_FLAGS='-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL' "$package"
in_env auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --wheel-dir "$out" "$work"/built/*.whl
cp "$work"/built/*.tar.gz "$out"
