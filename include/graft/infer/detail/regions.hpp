// Lets the rules of control flow look into a host's regions as they do into graphs.
#pragma once

#include <graft/infer/detail/guards.hpp>
#include <graft/infer/rules.hpp>
#include <graft/ir/graph.hpp>

namespace graft::detail {

/// Each region gets an empty graph as its attribute, whose name leads back to it.
class host_regions final : private subgraph_runner {
 public:
  host_regions(const operator_call& given, call& state)
      : host_(*given.regions), space_(*state.space), attributes_(given.attributes) {
    for (const std::string& name : given.region_names) attributes_.set(name, graph{.name = name});
    state.attributes = &attributes_;
    state.subgraphs = this;
  }

 private:
  result<std::span<const fact>> run(const graph& body, std::span<const fact> inputs, condition when) override {
    if (proved(when)) return enter(body, inputs);
    const std::size_t old_guards = space_.guards.size();
    const auto supposing = [&]() -> result<std::span<const fact>> {
      const arena::scope supposed(space_.symbols);
      if (!assume(when)) return failure({"the region ", quote(body.name), " cannot run"});
      return enter(body, inputs);
    };
    result<std::span<const fact>> results = supposing();
    confine_guards(space_.guards, old_guards, results ? when : condition());
    return results;
  }

  result<std::span<const fact>> enter(const graph& body, std::span<const fact> inputs) {
    const result<std::vector<fact>> found = host_.infer(body.name, inputs);
    if (!found) return found.error();
    const std::span<fact> results = space_.keep<fact>(*found);
    for (fact& inferred : results) inferred = space_.refreshed(space_.adopted(inferred));
    return std::span<const fact>(results);
  }

  result<> look_ahead(condition /*when*/) override { return {}; }  // only the host knows what follows
  [[nodiscard]] const graph* subgraph(std::size_t /*position*/) const override { return nullptr; }
  /// Nested loops that are each unrolled would take exponential time.
  [[nodiscard]] bool has_budget() const override { return space_.bytes_used() < limits::nested_bytes / 16; }

  region_inferer& host_;
  workspace& space_;
  attribute_list attributes_;
};

}  // namespace graft::detail
