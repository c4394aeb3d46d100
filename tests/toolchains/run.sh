#!/bin/sh
# Checks the toolchains that hosts use: each compiler and standard, hidden visibility, and threads under TSan.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang clang-19
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
strict="-Iinclude -Wall -Wextra -Wconversion -Wshadow -Wpedantic -Werror -fno-rtti"

# The build has g++ with C++20, and .ci/compilers the newest of both. clang 19 warns of a deprecated call inside
# the std::stable_sort of libstdc++ 12; the other compilers keep that warning.
for compiler in "clang++-19 -std=c++2b -Wno-deprecated-declarations" "g++ -std=c++2b" "clang++ -std=c++20"; do
  echo "$compiler"
  $compiler $strict -fno-exceptions -fsyntax-only include/graft/compiled/builtin.cpp
  echo '#include <graft/graft.hpp>' | $compiler $strict -fsyntax-only -xc++ -
  $compiler $strict examples/custom_lowering.cpp -o "$work/example"
  "$work/example" >/dev/null
done

threaded="g++ -std=c++20 $strict -fno-exceptions -fsanitize=thread -fvisibility=hidden -fPIC"
for name in first second; do
  $threaded -shared -DPLUGIN=$name tests/toolchains/plugin.cpp -o "$work/lib$name.so"
done
$threaded tests/toolchains/threads.cpp "$work/libfirst.so" "$work/libsecond.so" -o "$work/threads"
setarch -R "$work/threads"  # TSan cannot place its memory under the widest address randomization
echo "all toolchains pass"
