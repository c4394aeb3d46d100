// The descriptors that GE wants at the ports of each node.
//
// `origin_shape` is marked as initialized, or a file that GE saves again would look as if it were not inferred. The
// outputs of the graph get `_origin_output_tensor_name`, which names those of the compiled model.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/ge_ports.hpp>
#include <graft/lower/detail/ranges.hpp>
#include <unordered_map>

namespace graft::detail {

/// Spelling a descriptor's formulas takes longer than lowering its node, and most tensors of a model are like some
/// other. So each different one is spelled once, and shared.
class port_describer {
 public:
  explicit port_describer(const drafts& all) : drafts_(all) {}

  void add_to(node& op, const fitted_bounds& fitted) {
    const auto* image_format = op.attributes.get<std::string>("data_format");
    const auto ports_of = [&](const value_list& values) {
      std::vector<shared_descriptor> ports;
      ports.reserve(values.size());
      for (const value_id id : values) ports.push_back(described(as_term(id), image_format, fitted));
      return ports;
    };
    ge_details& details = op.ge.ensure();
    details.inputs = ports_of(is_ge_input(op) ? op.outputs : op.inputs);
    details.outputs = ports_of(op.outputs);
    if (is_ge_input(op))
      name_input_dims(edit(details.outputs[0]), drafts_.shown(drafts_.about(as_term(op.outputs[0]))));
  }

 private:
  [[nodiscard]] shared_descriptor described(term value, const std::string* image_format, const fitted_bounds& fitted) {
    const fact& inferred = drafts_.about(value);
    const fact* usual = inferred.present() ? drafts_.usual(value) : nullptr;
    const bool is_image = image_format != nullptr && image_format->size() == inferred.dims.size();
    set_key(inferred, usual, fitted);
    if (is_image) key_ += *image_format;
    shared_descriptor& shared = spelled_[key_];
    if (shared != nullptr) return shared;
    descriptor& port = edit(shared) = spell(inferred, usual);
    if (is_image && inferred.present() && *image_format != port.layout) {
      port.layout = *image_format;
      port.attributes.set(origin_format_attribute, port.layout);
    }
    narrow_ranges(port, inferred, fitted);
    return shared;
  }

  static void narrow_ranges(descriptor& port, const fact& inferred, const fitted_bounds& fitted) {
    for (std::size_t k = 0; k < inferred.dims.size(); ++k) {
      const interval* narrower = fitted.narrowed(inferred.dims[k]);
      const auto* stored = narrower != nullptr ? port.attributes.get<dim_ranges>(range_attribute) : nullptr;
      if (stored == nullptr) continue;
      dim_ranges ranges = *stored;
      ranges[k] = to_ge_range(*narrower);
      port.attributes.set(range_attribute, std::move(ranges));
    }
  }

  /// All that a descriptor depends on. Formulas are interned, so their bytes tell them apart.
  void set_key(const fact& inferred, const fact* usual, const fitted_bounds& fitted) {
    const auto append = [&]<class T>(const T& part) { key_.append(reinterpret_cast<const char*>(&part), sizeof part); };
    const auto append_formula = [&](expr e) {
      append(reinterpret_cast<std::uintptr_t>(e.node()));
      append(e.offset());
    };
    const bool shows_value =
        is_integer(inferred.type) && inferred.constant == nullptr && inferred.value.size() <= limits::rank;
    key_.clear();
    append(std::array<std::size_t, 5>{static_cast<std::size_t>(inferred.kind), static_cast<std::size_t>(inferred.type),
                                      inferred.ranked ? 1U : 0U, inferred.dims.size(),
                                      shows_value ? inferred.value.size() : 0});
    for (const expr dim : inferred.dims) {
      append_formula(dim);
      append(bounds(dim));  // which differ inside a subgraph
      append(fitted.narrowed(dim) != nullptr ? *fitted.narrowed(dim) : interval{});
    }
    for (const element item : shows_value ? inferred.value : std::span<const element>()) append_formula(item.integer());
    for (const expr dim : usual != nullptr ? usual->dims : std::span<const expr>()) append_formula(dim);
  }

  [[nodiscard]] descriptor spell(const fact& inferred, const fact* usual) const {
    if (!inferred.present()) return {.layout = "FORMAT_RESERVED"};  // with no type, GE's mark of a port that is not fed
    descriptor port{.layout = "ND"}, named;
    describe_port(port, inferred);
    describe_port(named, drafts_.shown(inferred));
    port.symbolic_shape = std::move(named.symbolic_shape);
    // GE cannot spell the cases that a formula has for sizes of 0, so it gets the formula for the usual sizes.
    if (usual != nullptr && inferred.ranked && port.symbolic_shape.empty() && !constant_dims(inferred)) {
      descriptor for_usual_sizes;
      describe_port(for_usual_sizes, *usual);
      port.symbolic_shape = std::move(for_usual_sizes.symbolic_shape);
    }
    if (inferred.kind != value_kind::tensor && inferred.kind != value_kind::unknown) port.type = dtype::resource;
    return port;
  }

  const drafts& drafts_;
  std::string key_;
  std::unordered_map<std::string, shared_descriptor> spelled_;
};

}  // namespace graft::detail
