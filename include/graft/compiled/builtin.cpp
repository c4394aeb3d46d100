// The tables of the built-in operators. Reading their headers is a third of the work, so they share one unit.
#include <graft/driver/builtin_rules.ipp>
#include <graft/driver/builtin_toolchain.ipp>
