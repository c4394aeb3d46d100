// GE finds the tensors of a dynamic port by their names, so every operator lists the names of its ports.
#pragma once

#include <graft/ir/graph.hpp>
#include <graft/registry/schema.hpp>

namespace graft::detail {

/// The operators that the lowering pass adds by itself.
inline constexpr schema data_ports{"ge", "Data", {}, {"x"}, {"y"}};
inline constexpr schema constant_ports{"ge", "Const", {}, {}, {"y"}};
inline constexpr schema identity_ports{"ge", "Identity", {}, {"x"}, {"y"}};
inline constexpr schema sink_ports{"ge", "NetOutput", {}, {"__input..."}, {}};
inline constexpr schema call_ports{"ge", "PartitionedCall", {}, {"args..."}, {"output..."}};

/// The tensors of a variadic port `x` are `x0`, `x1` and so on.
template <std::size_t Capacity>
void name_side(node& op, std::string_view side, const constant_list<port, Capacity>& ports, std::size_t count) {
  std::vector<std::string> names(count);
  std::vector<std::int64_t> positions(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t declared = std::min(k, ports.size() - 1);
    names[k] =
        ports[declared].variadic ? concat({ports[declared].name, k - declared}) : std::string(ports[declared].name);
    positions[k] = to_signed(k);
  }
  op.attributes.set(concat({"_", side, "_name_key"}), std::move(names));
  op.attributes.set(concat({"_", side, "_name_value"}), std::move(positions));
}

inline void name_ports(node& op, const schema& decl) {
  name_side(op, "input", decl.inputs, op.inputs.size());
  name_side(op, "output", decl.outputs, op.outputs.size());
}

}  // namespace graft::detail
