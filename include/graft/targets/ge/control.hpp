// If, and Loop as While. A GE subgraph sees nothing of its parent, so captured values go in through ports.
#pragma once

#include <graft/ops/onnx/control.hpp>
#include <graft/targets/ge/terms.hpp>

namespace graft {

namespace ge {
/// The variables of the While are the counter, the condition, the limit, the carried values, the scanned outputs so
/// far, and the captured values.
class loop_lowering {
 public:
  loop_lowering(builder c, const graph& body)
      : c_(c),
        body_(body),
        carried_(std::max<std::size_t>(c.input_count(), 2) - 2),
        scanned_(std::max(c.output_count(), carried_) - carried_) {}

  void apply() const {
    const std::optional<std::vector<fact>> inside = c_.sink().inputs_of(body_);
    if (!inside || inside->size() != carried_ + 2) return c_.unsupported({"the analysis did not reach its body"});
    const auto scalar = [&](term x) {
      return c_.about(x).ranked && c_.about(x).dims.empty() ? x : reshape(c_, x, c_.constant(integer_list()));
    };
    terms initial{c_.index(0), c_.has(1) ? scalar(c_.in(1)) : cast(c_, c_.index(1), dtype::boolean),
                  c_.has(0) ? scalar(c_.in(0)) : c_.index(int64_max)};
    std::vector<fact> variables{c_.space().tensor_of(dtype::int64, {}), c_.space().tensor_of(dtype::boolean, {}),
                                c_.about(initial[2])};
    for (std::size_t k = 0; k < carried_; ++k) {
      initial.push_back(c_.in(k + 2));
      variables.push_back((*inside)[k + 2]);
    }
    for (std::size_t k = 0; k < scanned_; ++k) {
      const fact& whole = c_.output(carried_ + k);
      initial.push_back(nothing_like(whole));
      variables.push_back(c_.space().tensor_of(whole.type, math::with(whole.dims, 0, expr())));
    }
    for (const term outer : c_.sink().captured()) variables.push_back(c_.about(initial.emplace_back(outer)));
    const graph test = c_.sink().nest("cond", variables, 0, [&](const terms& v) { return terms{goes_on(v)}; });
    const graph step = c_.sink().nest("body", variables, 0, [&](const terms& v) { return iterate(v); });
    const terms out = emit<While>(c_, initial, {{"cond", test}, {"body", step}}, initial.size()).all;
    c_.results({out.begin() + 3, out.end()});
  }

 private:
  /// No items yet, each of the dims that they will have.
  [[nodiscard]] term nothing_like(const fact& whole) const {
    const std::optional<std::vector<std::int64_t>> dims =
        constant_dims(c_.space().tensor_of(whole.type, math::with(whole.dims, 0, 0)));
    if (!whole.ranked || !dims) c_.unsupported({"the items of a scanned output have dims that are not constant"});
    return c_.constant(tensor{whole.type, dims.value_or(std::vector<std::int64_t>())});
  }

  [[nodiscard]] term goes_on(const terms& v) const {
    return c_.has(0) ? emit<LogicalAnd>(c_, {emit<Less>(c_, {v[0], v[2]}), v[1]}) : v[1];
  }

  [[nodiscard]] terms iterate(terms v) const {
    terms inputs{v[0], v[1]};
    inputs.insert(inputs.end(), v.begin() + 3, v.begin() + 3 + to_signed(carried_));
    const terms results = c_.sink().expand(body_, inputs, {v.begin() + 3 + to_signed(carried_ + scanned_), v.end()});
    v[0] = add(c_, v[0], c_.index(1));
    v[1] = reshape(c_, results[0], c_.constant(integer_list()));
    for (std::size_t k = 0; k < carried_ + scanned_ && k + 1 < results.size(); ++k)
      v[k + 3] = k < carried_ ? results[k + 1] : concat(c_, {v[k + 3], unsqueeze(c_, results[k + 1], {0})}, 0);
    return v;
  }

  builder c_;
  const graph& body_;
  std::size_t carried_, scanned_;
};
}  // namespace ge

template <> struct lowering<onnx::If, ge::target> {
  static void apply(lowering_context<onnx::If> c) {
    const auto* if_true = c.find<graph>("then_branch");
    const auto* if_false = c.find<graph>("else_branch");
    terms inputs = c.sink().captured();
    // The analysis skips a branch that cannot run, and then there is nothing to decide.
    if (!c.sink().inputs_of(*if_true) || !c.sink().inputs_of(*if_false))
      return c.results(c.sink().expand(c.sink().inputs_of(*if_true) ? *if_true : *if_false, {}, inputs));
    std::vector<fact> parameters;
    for (const term outer : inputs) parameters.push_back(c.about(outer));
    const auto branch = [&](std::string_view role, const graph& body) {
      return c.sink().nest(role, parameters, 1, [&](const terms& outer) { return c.sink().expand(body, {}, outer); });
    };
    inputs.insert(inputs.begin(), c.in(0));
    c.results(emit<ge::If>(
                  c, inputs,
                  {{"then_branch", branch("then_branch", *if_true)}, {"else_branch", branch("else_branch", *if_false)}},
                  c.output_count())
                  .all);
  }
};

template <> struct lowering<onnx::Loop, ge::target> {
  static void apply(lowering_context<onnx::Loop> c) { ge::loop_lowering(c, *c.find<graph>("body")).apply(); }
};

}  // namespace graft
