// GE finds the tensors of a dynamic port by their names, so every operator lists the names of its ports.
#pragma once

#include <graft/ir/graph.hpp>
#include <graft/registry/schema.hpp>
#include <map>

namespace graft::detail {

/// The operators that the lowering pass adds by itself.
inline constexpr schema data_ports{"ge", "Data", {}, {"x"}, {"y"}};
inline constexpr schema writable_data_ports{"ge", "RefData", {}, {"x"}, {"y"}};
inline constexpr schema constant_ports{"ge", "Const", {}, {}, {"y"}};
inline constexpr schema identity_ports{"ge", "Identity", {}, {"x"}, {"y"}};
inline constexpr schema sink_ports{"ge", "NetOutput", {}, {"__input..."}, {}};
inline constexpr schema call_ports{"ge", "PartitionedCall", {}, {"args..."}, {"output..."}};

/// Nodes of one operator with as many ports share the values of these attributes.
class port_namer {
 public:
  /// A node that has the names already keeps them.
  void add_to(node& op, const schema& decl) {
    if (op.attributes.find("_input_name_key") != nullptr) return;
    const auto [entry, is_new] = lists_.try_emplace({&decl, op.inputs.size(), op.outputs.size()});
    if (is_new) {
      name_side(entry->second, "input", decl.inputs, op.inputs.size());
      name_side(entry->second, "output", decl.outputs, op.outputs.size());
    }
    op.attributes.insert(op.attributes.end(), entry->second.begin(), entry->second.end());
  }

 private:
  /// The tensors of a variadic port `x` are `x0`, `x1` and so on.
  template <std::size_t Capacity>
  static void name_side(attribute_list& out, std::string_view side, const constant_list<port, Capacity>& ports,
                        std::size_t count) {
    std::vector<std::string> names(count);
    std::vector<std::int64_t> positions(count);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t declared = std::min(k, ports.size() - 1);
      names[k] =
          ports[declared].variadic ? concat({ports[declared].name, k - declared}) : std::string(ports[declared].name);
      positions[k] = to_signed(k);
    }
    out.set(concat({"_", side, "_name_key"}), std::move(names));
    out.set(concat({"_", side, "_name_value"}), std::move(positions));
  }

  std::map<std::tuple<const schema*, std::size_t, std::size_t>, attribute_list> lists_;
};

}  // namespace graft::detail
