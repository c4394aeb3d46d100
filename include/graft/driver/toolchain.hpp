// The tables of all passes, as one value.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/lower/lowering.hpp>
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
  table_stack<rewrite_entry<simplification>> simplifications;
  table_stack<contract_entry> contracts = table_of<contract_entry, registry<>>;
  std::vector<named_rewrite> rewrites{};
  table_stack<streaming_entry> streams = table_of<streaming_entry, registry<>>;

  /// What `simplify` applies: `rewrites`, and the rules among `simplifications` that are no lists.
  [[nodiscard]] rewrite_set all_rewrites() const;

  /// These operators and rewrites, and those of `base`. An operator of both must be registered here as `replacing<Op>`.
  [[nodiscard]] result<toolchain> over(const toolchain& base) const;
  /// For `a.over(b.over(c))`. It passes an error on.
  [[nodiscard]] result<toolchain> over(const result<toolchain>& base) const { return base ? over(*base) : base; }
};

/// Compiles every trait that the operators of a registry have, and a `rewrite_list`.
template <class Registry, class Rewrites = rewrite_list<>> [[nodiscard]] toolchain toolchain_of() {
  return {table_of<inference_entry, Registry>,
          table_of<slicing_entry, Registry>,
          table_of<lowering_entry<ge::target>, Registry>,
          table_of<lowering_entry<onnx::target>, Registry>,
          table_of<rewrite_entry<simplification>, Registry>,
          table_of<contract_entry, Registry>,
          rewrite_set(Rewrites{}).named,
          table_of<streaming_entry, Registry>};
}

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/toolchain.ipp>
#endif
