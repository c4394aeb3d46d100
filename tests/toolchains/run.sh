#!/bin/sh
# Checks the toolchains that hosts use: each compiler and standard, hidden visibility, and threads under TSan.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang clang-19 libc++-19-dev libc++abi-19-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
strict="-Iinclude  -Wall -Wextra -Wconversion -Wshadow -Wpedantic -Werror -fno-rtti"

for compiler in g++ clang++ "clang++-19 -stdlib=libc++"; do
  for standard in c++20 c++2b; do
    echo "$compiler -std=$standard"
    $compiler -std=$standard $strict -fno-exceptions -fsyntax-only include/graft/compiled/builtin.cpp
    echo '#include <graft/graft.hpp>' | $compiler -std=$standard $strict -fsyntax-only -xc++ -
    $compiler -std=$standard $strict examples/custom_lowering.cpp -o "$work/example" && "$work/example" >/dev/null
  done
done

threaded="g++ -std=c++20 $strict -fno-exceptions -fsanitize=thread -fvisibility=hidden -fPIC"
for name in first second; do
  $threaded -shared -DPLUGIN=$name tests/toolchains/plugin.cpp -o "$work/lib$name.so"
done
$threaded tests/toolchains/threads.cpp "$work/libfirst.so" "$work/libsecond.so" -o "$work/threads"
setarch -R "$work/threads"  # TSan cannot place its memory under the widest address randomization
echo "all toolchains pass"
