// How a contract sees its node.
#pragma once

#include <graft/infer/context.hpp>

namespace graft {

/// A node whose outputs have their facts already. Only what is refuted is a fault, and nothing becomes a guard.
class checking_context : public node_context {
 public:
  using result_typer = function_ref<dtype(const graph&, std::size_t)>;
  checking_context(call& state, result_typer typer) : node_context(state), typer_(typer) {}

  /// The element type of an output of a subgraph, as it is inferred or else stored.
  [[nodiscard]] dtype result_type(const graph& body, std::size_t port) const { return typer_(body, port); }

  /// A type that is not known fits any.
  void expect_same_type(dtype a, dtype b, const char* what) const {
    check(a == b || a == dtype::undefined || b == dtype::undefined,
          {"expected one type for ", what, ", found ", a, " and ", b});
  }

  void expect_flag(std::string_view name, std::int64_t value) const {
    check(value == 0 || value == 1, {"expected attribute ", quote(name), " to be 0 or 1, found ", value});
  }

  /// These two pass over an input that is left out, or whose rank is not known.
  void expect_one_element(std::initializer_list<std::size_t> ports) const {
    for (const std::size_t port : ports)
      if (input(port).ranked)
        require(equal(product(dims(port)), 1), {"expected one element as input ", port, ", found ", dims(port)});
  }
  void expect_rank(std::initializer_list<std::size_t> ports, std::size_t least, std::size_t most) const {
    for (const std::size_t port : ports)
      if (input(port).ranked) (void)dims(port, least, most);
  }

 private:
  result_typer typer_;
};

template <operator_type Op> using contract_context = operator_context<Op, checking_context>;

}  // namespace graft
