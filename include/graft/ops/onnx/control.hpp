// If, Loop and Scan.
#pragma once

#include <graft/infer/math/control.hpp>
#include <graft/ir/graph.hpp>
#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct If {
  static constexpr schema decl =
      standard("If", {1}, {"cond"}, {{"outputs...", dtype::undefined}},
               {required("then_branch", attribute_kind::graph), required("else_branch", attribute_kind::graph)});
};
struct Loop {
  static constexpr schema decl =
      standard("Loop", {1}, {"M?", "cond?", "v_initial..."}, {{"v_final_and_scan_outputs...", dtype::undefined}},
               {required("body", attribute_kind::graph)});
};
struct Scan {
  static constexpr schema decl = standard("Scan", {9}, {"initial_state_and_scan_inputs..."},
                                          {{"final_state_and_scan_outputs...", dtype::undefined}},
                                          {required("body", attribute_kind::graph),
                                           required("num_scan_inputs", attribute_kind::integer),
                                           {"scan_input_axes", attribute_kind::integers},
                                           {"scan_input_directions", attribute_kind::integers},
                                           {"scan_output_axes", attribute_kind::integers},
                                           {"scan_output_directions", attribute_kind::integers}});
};
/// Every tensor has a batch dim in front.
struct Scan8 {
  static constexpr schema decl = standard("Scan", {8, 8}, {"sequence_lens?", "initial_state_and_scan_inputs..."},
                                          {{"final_state_and_scan_outputs...", dtype::undefined}},
                                          {required("body", attribute_kind::graph),
                                           required("num_scan_inputs", attribute_kind::integer),
                                           {"directions", attribute_kind::integers}});
};

/// Follows a Loop, whose body maps (index, condition, carried...) to (condition, carried..., scanned...).
class loop_rule {
 public:
  loop_rule(node_context c, const graph* body)
      : c_(c),
        body_(body),
        initial_(c.inputs().subspan(std::min<std::size_t>(c.input_count(), 2))),
        limit_(c.has(0) ? max(c.scalar(0), 0) : expr()),
        entered_(c.has(1) ? math::truth(c.single(1)) : condition(true)) {}

  void apply() const {
    if (!unrolled()) summarize();
  }

 private:
  /// The body's results, with its condition moved from the front to the back.
  [[nodiscard]] std::span<const fact> iterate(expr index, std::span<const fact> carried, condition when) const {
    std::vector<fact> inputs{math::scalar_of(c_, dtype::int64, index), math::scalar_of(c_, dtype::boolean, 1)};
    inputs.insert(inputs.end(), carried.begin(), carried.end());
    const std::span<fact> results = c_.space().keep(math::run(c_, body_, inputs, when));
    c_.check(results.size() > std::max(carried.size(), c_.output_count()),
             {"expected the body to return a condition and ", c_.output_count(), " values, found ", results.size(),
              " in all"});
    if (!c_.ok()) return {};
    std::rotate(results.begin(), results.begin() + 1, results.end());
    return results;
  }

  /// Runs a short loop iteration by iteration, as long as each condition is decided.
  [[nodiscard]] bool unrolled() const {
    if (!proved(entered_) || (c_.has(0) && !(limit_.constant() > 0))) return false;
    std::span<const fact> carried = initial_;
    std::vector<fact> scanned;
    for (std::int64_t trips = 1; trips <= limits::unrolled_iterations && c_.ok(); ++trips) {
      const std::span<const fact> results = iterate(trips - 1, carried, true);
      if (!c_.ok()) return true;
      carried = results.first(carried.size());
      scanned.resize(results.size());
      for (std::size_t k = carried.size(); k < results.size(); ++k)
        scanned[k] = trips == 1 ? results[k] : either(c_.space(), {}, scanned[k], results[k]);
      const condition goes_on = math::truth(results.back());
      if (identical(limit_, trips) || (c_.has(1) && refuted(goes_on))) {
        for (std::size_t k = 0; k < c_.output_count(); ++k)
          c_.set(k, k < carried.size() ? carried[k] : math::stacked(c_, scanned[k], trips));
        return true;
      }
      if (!proved(goes_on) || !c_.subgraphs()->has_budget()) break;
    }
    return false;
  }

  void summarize() const {
    std::size_t last = 0;
    const auto step = [&](expr index, std::span<const fact> carried, condition when) {
      const std::span<const fact> results = iterate(index, carried, refuted(when) ? condition() : when);
      last = results.size() - 1;
      return results;
    };
    const math::loop_analysis loop(c_, initial_, c_.has(0) ? entered_ && limit_ > 0 : entered_, step);
    if (!c_.ok()) return;
    const condition goes_on = math::truth(loop.varying(last));
    expr trips = proved(goes_on) ? limit_ : math::first_failure(goes_on, loop.index()) + 1;
    if (c_.has(0)) trips = min(trips, limit_);
    // Without a condition input the specification ignores the body's condition, and onnxruntime obeys it.
    if (!c_.has(1) && !identical(trips, limit_)) trips = {};
    trips = refuted(entered_) ? 0 : either(entered_, trips, 0);
    if (!trips.known()) trips = c_.data_size("trips", limit_);
    for (std::size_t k = 0; k < c_.output_count(); ++k)
      c_.set(k, k < initial_.size() ? loop.carried(k, trips) : math::stacked(c_, loop.invariant(k), trips));
  }

  node_context c_;
  const graph* body_;
  std::span<const fact> initial_;
  expr limit_;
  condition entered_;
};

[[nodiscard]] inline fact without_dim(node_context c, const fact& whole, std::int64_t given_axis, expr& extent) {
  if (!whole.ranked) return {.kind = value_kind::tensor, .type = whole.type};
  shape dims = whole.dims;
  const std::size_t axis = c.axis(given_axis, dims.size());
  extent = c.same(extent, dims[axis], "lengths of the scanned inputs");
  dims.erase(axis);
  return c.space().tensor_of(whole.type, dims);
}

/// The last `count` of `inputs` are scanned, and the others are states.
[[nodiscard]] inline std::vector<fact> scan(node_context c, const graph* body, std::vector<fact> inputs,
                                            std::int64_t count, const integer_list& input_axes,
                                            const integer_list& output_axes) {
  c.check(count >= 1 && to_index(count) <= inputs.size(),
          {"expected between 1 and ", inputs.size(), " scanned inputs, found ", count});
  if (!c.ok()) return {};
  const std::size_t states = inputs.size() - to_index(count);
  expr length;
  for (std::size_t k = states; k < inputs.size(); ++k)
    inputs[k] = without_dim(c, inputs[k], input_axes[k - states], length);
  const auto step = [&](expr, std::span<const fact> carried, condition when) {
    std::vector<fact> all = inputs;
    std::copy(carried.begin(), carried.end(), all.begin());
    const std::span<fact> results = c.space().keep(math::run(c, body, all, refuted(when) ? condition() : when));
    // A state keeps its shape.
    for (std::size_t k = 0; k < std::min(states, results.size()); ++k) {
      if (!carried[k].ranked || !results[k].ranked) continue;
      if (proved(when)) math::same(c, carried[k].dims, results[k].dims);
      if (!identical(carried[k].dims, results[k].dims))
        results[k] = c.space().tensor_of(results[k].type, carried[k].dims);
    }
    return std::span<const fact>(results);
  };
  const math::loop_analysis loop(c, std::span(inputs).first(states), length > 0, step);
  std::vector<fact> out;
  for (std::size_t k = 0; k < c.output_count() && c.ok(); ++k)
    out.push_back(k < states ? loop.carried(k, length)
                             : math::stacked(c, loop.invariant(k), length, output_axes[k - states]));
  return out;
}
}  // namespace onnx

template <> struct contract<onnx::If> : clauses {
  static constexpr auto all = std::array{takes("cond", boolean),
                                         takes("outputs", classic).apart().until(12),
                                         takes("outputs", classic).apart().or_containers().since(13),
                                         takes("outputs", bfloat16).apart().or_containers().since(16),
                                         takes("outputs", float8s).apart().or_containers().since(19),
                                         takes("outputs", nibbles).apart().or_containers().since(21),
                                         takes("outputs", float4e2m1).apart().or_containers().since(23),
                                         takes("outputs", float8e8m0).apart().or_containers().since(24),
                                         takes("outputs", bit_pairs).apart().or_containers().since(25)};
  static void apply(contract_context<onnx::If> c) {
    c.expect_one_element({0});
    const auto *first = c.find<graph>("then_branch"), *second = c.find<graph>("else_branch");
    c.check(first->outputs.size() == c.output_count() && second->outputs.size() == c.output_count(),
            {"expected ", c.output_count(), " outputs of each branch, found ", first->outputs.size(), " and ",
             second->outputs.size()});
    for (std::size_t k = 0; k < c.output_count(); ++k)
      c.expect_same_type(c.result_type(*first, k), c.result_type(*second, k), "the results of the branches");
  }
};
template <> struct shape_rule<onnx::If> {
  static void apply(context<onnx::If> c) {
    math::branch(c, c.find<graph>("then_branch"), c.find<graph>("else_branch"), {});
  }
};

template <> struct contract<onnx::Loop> : clauses {
  static constexpr auto all =
      std::array{takes("M", int64),
                 takes("cond", boolean),
                 takes("v_initial v_final_and_scan_outputs", classic).apart().until(12),
                 takes("v_initial v_final_and_scan_outputs", classic).apart().or_containers().since(13),
                 takes("v_initial v_final_and_scan_outputs", bfloat16).apart().or_containers().since(16),
                 takes("v_initial v_final_and_scan_outputs", float8s).apart().or_containers().since(19),
                 takes("v_initial v_final_and_scan_outputs", nibbles).apart().or_containers().since(21),
                 takes("v_initial v_final_and_scan_outputs", float4e2m1).apart().or_containers().since(23),
                 takes("v_initial v_final_and_scan_outputs", float8e8m0).apart().or_containers().since(24),
                 takes("v_initial v_final_and_scan_outputs", bit_pairs).apart().or_containers().since(25)};
  static void apply(contract_context<onnx::Loop> c) {
    c.expect_one_element({0, 1});
    const graph& body = *c.find<graph>("body");
    const std::size_t carried = std::max<std::size_t>(c.input_count(), 2) - 2;
    c.check(body.inputs.size() == carried + 2,
            {"expected the body to take ", carried + 2, " inputs, found ", body.inputs.size()});
    c.expect_same_type(c.result_type(body, 0), dtype::boolean, "the body's first result and a condition");
    for (std::size_t k = 0; k < carried; ++k)
      c.expect_same_type(c.type(k + 2), c.result_type(body, k + 1), "what the body takes and what it passes on");
  }
};
template <> struct shape_rule<onnx::Loop> {
  static void apply(context<onnx::Loop> c) { onnx::loop_rule(c, c.find<graph>("body")).apply(); }
};

template <> struct contract<onnx::Scan> : clauses {
  static constexpr auto all =
      std::array{takes("initial_state_and_scan_inputs final_state_and_scan_outputs", classic).apart(),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", bfloat16).apart().since(16),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", float8s).apart().since(19),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", nibbles).apart().since(21),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", float4e2m1).apart().since(23),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", float8e8m0).apart().since(24),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", bit_pairs).apart().since(25)};
};
template <> struct shape_rule<onnx::Scan> {
  static void apply(context<onnx::Scan> c) {
    math::set_all(c, onnx::scan(c, c.find<graph>("body"), {c.inputs().begin(), c.inputs().end()},
                                c.integer("num_scan_inputs"), c.list("scan_input_axes"), c.list("scan_output_axes")));
  }
};

template <> struct contract<onnx::Scan8> : clauses {
  static constexpr auto all =
      std::array{takes("sequence_lens", int64),
                 takes("initial_state_and_scan_inputs final_state_and_scan_outputs", classic).apart()};
};
template <> struct shape_rule<onnx::Scan8> {
  static void apply(context<onnx::Scan8> c) {
    expr batch;
    std::vector<fact> values;
    for (std::size_t k = 1; k < c.input_count(); ++k) values.push_back(onnx::without_dim(c, c.input(k), 0, batch));
    values = onnx::scan(c, c.find<graph>("body"), values, c.integer("num_scan_inputs"), {}, {});
    for (fact& result : values) result = math::stacked(c, result, batch);
    math::set_all(c, values);
  }
};

template <> struct cost_rule<onnx::If> {
  /// Where the data chooses the branch, this is the work of the dearer one.
  static expr apply(cost_context<onnx::If> c) {
    const condition when = simplified(math::truth(c.single(0)));
    if (proved(when) || refuted(when))
      return c.work_of(proved(when) ? c.find<graph>("then_branch") : c.find<graph>("else_branch"));
    const expr if_true = c.work_of(c.find<graph>("then_branch")), if_false = c.work_of(c.find<graph>("else_branch"));
    return when.known() ? select(when, if_true, if_false) : max(if_true, if_false);
  }
};
template <> struct cost_rule<onnx::Loop> {
  /// Where a condition may end the loop sooner, this is the work of all the iterations that it may take.
  static expr apply(cost_context<onnx::Loop> c) {
    const expr each = c.work_of(c.find<graph>("body"));
    return identical(each, 0) ? 0 : each * (c.has("M") ? max(c.scalar("M"), 0) : expr());
  }
};
template <> struct cost_rule<onnx::Scan> {
  static expr apply(cost_context<onnx::Scan> c) {
    const std::size_t first = c.input_count() - to_index(c.integer("num_scan_inputs"));
    const expr steps = c.dims(first)[c.axis(c.list("scan_input_axes").value_or(0, 0), c.rank(first))];
    return c.work_of(c.find<graph>("body")) * steps;
  }
};
template <> struct cost_rule<onnx::Scan8> : math::unknown_cost {};

namespace onnx {
struct control_family : family<If, Loop, Scan, Scan8> {};
}  // namespace onnx

}  // namespace graft
