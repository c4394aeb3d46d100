// Which operator a node applies. Every pass asks here, so that all of them agree.
#pragma once

#include <graft/ir/functions.hpp>
#include <graft/ir/ge.hpp>
#include <graft/registry/table.hpp>

namespace graft {

namespace detail {
/// The newest `ai.onnx` opset that the built-in rules were written for.
inline constexpr std::int64_t newest_onnx_opset = 29;

/// The first attribute or input of a node that its schema lacks, as in `attribute 'window'`; otherwise empty.
[[nodiscard]] inline std::string unaccounted_part(const schema& decl, const node& op, std::int64_t opset) {
  // A compiled node is no plain application of its operator anyway, and is checked against its stored shapes.
  if (op.ge && op.attributes.find("imply_type") != nullptr) return {};
  for (const attribute& entry : op.attributes)
    if (!accounts_for(decl, entry) && !(op.ge && is_ge_bookkeeping(entry.name)))
      return "attribute " + quote(entry.name);
  // ONNX's own operators keep their ports within an opset, so there one more input is a fault of the model.
  if (decl.domain.empty() && opset <= newest_onnx_opset) return {};
  for (std::size_t port = decl.inputs.size(); port < op.inputs.size(); ++port)
    if (op.inputs[port] != value_id::none && !has_port(decl.inputs, port)) return concat({"input ", port});
  return {};
}
}  // namespace detail

/// At most one of `row` and `callee` is set. Neither is for an operator that the table lacks, nor for a node with an
/// attribute or an input that its schema lacks: no rule accounts for that, so no pass may go by the rules.
template <class Entry> struct resolution {
  operator_name name;
  typename table<Entry>::row row{};
  const function* callee = nullptr;
  /// For such a node, what it has too much, and the row that it would otherwise have.
  std::string unaccounted{};
  typename table<Entry>::row nominal{};

  /// Why there is no row.
  [[nodiscard]] std::string obstacle() const {
    return unaccounted.empty() ? "graft does not know its operator" : "no rule accounts for its " + unaccounted;
  }

  /// A domain that the model does not import counts at its newest opset.
  [[nodiscard]] std::int64_t opset() const { return name.opset.value_or(opset_range::open); }
};

/// It refers to the model, which must outlive it.
class operator_resolver {
 public:
  explicit operator_resolver(const model& source) : imports_(source.opsets), functions_(source) {}
  explicit operator_resolver(model&&) = delete;

  /// `own_imports` are those of the function that `op` is part of, which prevail over the model's.
  template <class Entry>
  [[nodiscard]] resolution<Entry> resolve(const node& op, const table<Entry>& operators,
                                          std::span<const opset_import> own_imports = {}) const {
    resolution<Entry> out{identify(op, own_imports)};
    if (!out.name.opset) out.name.opset = opset_of(imports_, out.name.domain);
    const function* callee = functions_.find(op);
    // A model's function hides an operator of the same name, except one of the standard.
    if (callee == nullptr || out.name.domain.empty())
      out.row = operators.find(out.name.domain, out.name.type, out.opset());
    if (!out.row) out.callee = callee;
    out.nominal = out.row;
    if (out.row) out.unaccounted = detail::unaccounted_part(*out.row.decl, op, out.opset());
    if (!out.unaccounted.empty()) out.row = {};
    return out;
  }

 private:
  std::span<const opset_import> imports_;
  function_index functions_;
};

}  // namespace graft
