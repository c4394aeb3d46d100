// What every header needs first: the language version, and the choice between header-only and compiled use.
#pragma once

#if __cplusplus < 202002L
#error "graft needs C++20: compile with -std=c++20 or later"
// A compiler goes on after #error, but not after a missing file. Hundreds of further errors would bury the first.
#include <graft/stopping_here_because_graft_needs_cpp20>
#endif

// A header declares, and the .ipp file beside it defines. By default each header includes its .ipp file. The target
// graft::compiled sets GRAFT_COMPILED, and compiles each .ipp file once, in graft/compiled/.
#ifdef GRAFT_COMPILED
#define GRAFT_INLINE
#else
#define GRAFT_INLINE inline
#endif
