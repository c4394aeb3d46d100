// Which operator a node applies. Every pass asks here, so that all of them agree.
#pragma once

#include <graft/ir/functions.hpp>
#include <graft/ir/ge.hpp>
#include <graft/registry/table.hpp>

namespace graft {

/// At most one of `row` and `callee` is set, and neither is for an operator that the table lacks.
template <class Entry> struct resolution {
  operator_name name;
  typename table<Entry>::row row{};
  const function* callee = nullptr;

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
    return out;
  }

 private:
  std::span<const opset_import> imports_;
  function_index functions_;
};

}  // namespace graft
