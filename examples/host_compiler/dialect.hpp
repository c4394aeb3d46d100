// What the rest of the host sees of its operators: three tables.
#pragma once

#include <graft/infer/rules.hpp>
#include <graft/lower/lowering.hpp>
#include "program.hpp"

namespace host {
// [target]
struct target {
  static constexpr std::string_view domain = "host";
  static constexpr int opset = 1;
};
// [end]

/// A node of the host's dialect, as its own trait sees it.
struct site {
  const graft::attribute_list& attributes;
  std::vector<buffer> inputs;
  std::vector<std::string> names;
  buffer output;

  /// Element `[row][column]` of an input, whose rows broadcast.
  [[nodiscard]] std::string at(std::size_t port, const std::string& row, const std::string& column) const {
    return graft::concat({names[port], "[",
                          proved(inputs[port].rows == 1) ? "0" : "(" + row + ") * " + to_c(inputs[port].columns), " + ",
                          column, "]"});
  }
};

// [trait]
/// The host's own trait: the C for one element, and how many operations it takes.
template <class Op> struct codegen : graft::unspecialized {};

struct codegen_entry {
  std::string (*element)(const site&) = nullptr;
  graft::expr (*cost)(const site&) = nullptr;

  template <class Op> static constexpr codegen_entry of() { return {&codegen<Op>::element, &codegen<Op>::cost}; }
};
// [end]

[[nodiscard]] const graft::inference_table& rules();
[[nodiscard]] const graft::lowering_table<target>& lowerings();
[[nodiscard]] const graft::table<codegen_entry>& generators();
}  // namespace host
