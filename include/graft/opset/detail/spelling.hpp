// Spelling a node for another opset, as far as its contract says how.
#pragma once

#include <graft/check/node_check.hpp>
#include <graft/rewrite/formulas.hpp>

namespace graft::detail {

[[nodiscard]] inline bool has_default_value(const attribute_value& value, const attribute_spec& spec) {
  if (const auto* whole = value.get<std::int64_t>())
    return spec.has_default && static_cast<double>(*whole) == spec.number;
  if (const auto* real = value.get<float>()) return spec.has_default && *real == static_cast<float>(spec.number);
  return spec.has_default && value.get<std::string>() != nullptr && *value.get<std::string>() == spec.text;
}

/// ONNX has made inputs of many attributes, under the same names. `c` sees the node as it was.
class respelling {
 public:
  respelling(node_context c, const schema& decl, std::span<const clause> all, node_sink& out)
      : c_(c), decl_(decl), all_(all), out_(out) {}

  /// What it cannot move or drop stays, for the contract to refuse.
  void apply(node& op) const {
    for (std::size_t port = 0; port < std::min(op.inputs.size(), decl_.inputs.size()); ++port) {
      const std::string_view name = decl_.inputs[port].name;
      if (op.inputs[port] == value_id::none || has(clause::subject::input, name) ||
          decl_.attributes.find(name) == decl_.attributes.size() || !c_.is_constant(port))
        continue;
      if (const integer_list numbers = c_.constants(port); !numbers.empty())
        op.attributes.set(name, std::vector<std::int64_t>(numbers.begin(), numbers.end()));
      op.inputs[port] = value_id::none;
    }
    std::erase_if(op.attributes, [&](const attribute& entry) {
      return !has(clause::subject::attribute, entry.name) && takes_out(entry, op);
    });
    for (value_list* ports : {&op.inputs, &op.outputs})
      while (!ports->empty() && ports->back() == value_id::none) ports->pop_back();
  }

 private:
  [[nodiscard]] bool has(clause::subject what, std::string_view name) const {
    return opsets_with(all_, what, name).contains(out_.opset());
  }

  [[nodiscard]] bool takes_out(const attribute& entry, node& op) const {
    const std::size_t place = decl_.attributes.find(entry.name), port = decl_.inputs.find(entry.name);
    if (place == decl_.attributes.size()) return true;  // no rule reads it
    const auto* list = entry.value.get<std::vector<std::int64_t>>();
    const auto* real = entry.value.get<float>();
    if (port == decl_.inputs.size() || (list == nullptr && real == nullptr))
      return has_default_value(entry.value, decl_.attributes[place]);
    op.inputs.resize(std::max(op.inputs.size(), port + 1), value_id::none);
    op.inputs[port] = out_.shared_constant(list != nullptr ? make_vector(*list) : make_scalar(*real));
    if (real != nullptr && c_.type(0) != dtype::float32) op.inputs[port] = emit_cast(out_, op.inputs[port], c_.type(0));
    return true;
  }

  node_context c_;
  const schema& decl_;
  std::span<const clause> all_;
  node_sink& out_;
};

}  // namespace graft::detail
