// The tables of all passes, as one value.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/lower/lowering.hpp>
#include <graft/pad/rule.hpp>
#include <graft/registry/registry.hpp>
#include <graft/registry/table_stack.hpp>
#include <graft/rewrite/rewrite.hpp>
#include <graft/slice/inferer.hpp>
#include <graft/stream/rule.hpp>

namespace graft::driver {

/// Copies share the tables, and threads may share a toolchain.
struct toolchain {
  table_stack<inference_entry> rules;
  table_stack<slicing_entry> inferers;
  table_stack<lowering_entry<ge::target>> lowerings;
  table_stack<lowering_entry<onnx::target>> raisings;
  table_stack<contract_entry> contracts = table_of<contract_entry, registry<>>;
  rewrite_set rewrites{};
  table_stack<streaming_entry> streams = table_of<streaming_entry, registry<>>;
  table_stack<padding_entry> paddings = table_of<padding_entry, registry<>>;

  /// These operators and rewrites, and those of `base`. An operator of both must be registered here as `replacing<Op>`.
  [[nodiscard]] result<toolchain> over(const toolchain& base) const {
    toolchain out = *this;
    result<> verdict;
    const auto lay = [&]<class Entry>(table_stack<Entry> toolchain::* pass) {
      const result<table_stack<Entry>> stacked = (this->*pass).over(base.*pass);
      if (stacked)
        out.*pass = *stacked;
      else if (verdict)
        verdict = stacked.error();
    };
    lay(&toolchain::rules);
    lay(&toolchain::inferers);
    lay(&toolchain::lowerings);
    lay(&toolchain::raisings);
    lay(&toolchain::contracts);
    lay(&toolchain::streams);
    lay(&toolchain::paddings);
    if (!verdict) return verdict.error();
    out.rewrites.add(base.rewrites);
    return out;
  }
  /// For `a.over(b.over(c))`. It passes an error on.
  [[nodiscard]] result<toolchain> over(const result<toolchain>& base) const { return base ? over(*base) : base; }
};

/// Compiles every trait that the operators of a registry have, and a `rewrite_list`.
template <class Registry, class Rewrites = rewrite_list<>> [[nodiscard]] toolchain toolchain_of() {
  return {table_of<inference_entry, Registry>,
          table_of<slicing_entry, Registry>,
          table_of<lowering_entry<ge::target>, Registry>,
          table_of<lowering_entry<onnx::target>, Registry>,
          table_of<contract_entry, Registry>,
          Rewrites{},
          table_of<streaming_entry, Registry>,
          table_of<padding_entry, Registry>};
}

}  // namespace graft::driver
