// What the rest of the host sees of its operators: two tables.
#pragma once

#include <graft/driver/toolchain.hpp>

namespace host {

/// The host's own trait, for an operator without a definition that maps each float32 to another: the C for one, `x`.
template <class Op> struct codegen : graft::unspecialized {};

/// A table has one of these for each operator, which `of` gathers from the trait.
struct codegen_entry {
  graft::result<std::string> (*element)(const graft::attribute_list&) = nullptr;

  template <class Op> static constexpr codegen_entry of() { return {&codegen<Op>::element}; }
};

/// graft's operators and the host's.
[[nodiscard]] graft::result<graft::driver::toolchain> toolchain();
[[nodiscard]] const graft::table<codegen_entry>& generators();

}  // namespace host
