// If, and Loop and Scan as While. A GE subgraph sees nothing of its parent, so captured values go in through ports.
#pragma once

#include <graft/ops/onnx/control.hpp>
#include <graft/targets/ge/counted_loop.hpp>

namespace graft {

namespace ge {
[[nodiscard]] inline term as_scalar(builder c, term x) {
  return c.about(x).ranked && c.about(x).dims.empty() ? x : reshape(c, x, c.constant(integer_list()));
}
[[nodiscard]] inline term always(builder c) { return cast(c, c.index(1), dtype::boolean); }

/// The facts of the body's inputs, of which there must be `count`; nothing if the node cannot be lowered.
[[nodiscard]] inline std::optional<std::vector<fact>> body_inputs(builder c, const graph& body, std::size_t count) {
  std::optional<std::vector<fact>> inside = c.sink().inputs_of(body);
  if (!inside || inside->size() != count) c.unsupported({"its body cannot run, or the analysis did not reach it"});
  return c.ok() ? inside : std::nullopt;
}

/// The dims of the items of a stacked output.
[[nodiscard]] inline shape item_dims(builder c, std::size_t port, std::int64_t axis) {
  if (!c.output(port).ranked) c.unsupported({"the rank of output ", port, " is not known"});
  shape dims = c.output(port).dims;
  dims.erase(c.axis(axis, dims.size()));
  return dims;
}

/// Moves the first of `results` into `carried`, and returns the rest.
[[nodiscard]] inline terms carry(terms results, terms& carried) {
  const auto rest = results.begin() + to_signed(std::min(carried.size(), results.size()));
  std::copy(results.begin(), rest, carried.begin());
  return {rest, results.end()};
}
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
    inputs.insert(inputs.begin(), ge::as_scalar(c, c.in(0)));  // GE takes any other for true, unless it is empty
    c.results(emit<ge::If>(
                  c, inputs,
                  {{"then_branch", branch("then_branch", *if_true)}, {"else_branch", branch("else_branch", *if_false)}},
                  c.output_count())
                  .all);
  }
};

template <> struct lowering<onnx::Loop, ge::target> {
  static void apply(lowering_context<onnx::Loop> c) {
    const graph& body = *c.find<graph>("body");
    const std::size_t carried = std::max<std::size_t>(c.input_count(), 2) - 2;
    const std::optional<std::vector<fact>> inside = ge::body_inputs(c, body, carried + 2);
    if (!inside) return;
    const ge::counted_loop::state first{c.index(0),
                                        c.has(1) ? ge::as_scalar(c, c.in(1)) : ge::always(c),
                                        {c.all_inputs().end() - to_signed(carried), c.all_inputs().end()},
                                        c.sink().captured()};
    ge::counted_loop loop(c, c.has(0) ? ge::as_scalar(c, c.in(0)) : term::none, first, std::span(*inside).subspan(2));
    for (std::size_t k = carried; k < c.output_count(); ++k) loop.add_stack(c.output(k).type, ge::item_dims(c, k, 0));
    c.results(loop.run([&](ge::counted_loop::state& now) {
      terms inputs{now.index, now.goes_on};
      inputs.insert(inputs.end(), now.carried.begin(), now.carried.end());
      const terms results = c.sink().expand(body, inputs, now.fixed);
      now.goes_on = ge::reshape(c, results[0], c.constant(integer_list()));
      return ge::carry({results.begin() + 1, results.end()}, now.carried);
    }));
  }
};

template <> struct lowering<onnx::Scan, ge::target> {
  static void apply(lowering_context<onnx::Scan> c) {
    const graph& body = *c.find<graph>("body");
    const std::optional<std::vector<fact>> inside = ge::body_inputs(c, body, c.input_count());
    if (!inside) return;
    const std::size_t scanned = to_index(c.integer("num_scan_inputs")), states = c.input_count() - scanned;
    const integer_list input_axes = c.list("scan_input_axes"), output_axes = c.list("scan_output_axes");
    const auto directed = [&](term x, std::int64_t axis, std::int64_t backwards) {
      return backwards != 0 ? ge::slice(c, x, axis, -1, -int64_max, -1) : x;
    };
    ge::counted_loop::state first{
        c.index(0), ge::always(c), {c.all_inputs().begin(), c.all_inputs().end() - to_signed(scanned)}, {}};
    for (std::size_t k = 0; k < scanned; ++k)
      first.fixed.push_back(directed(c.in(states + k), input_axes[k], c.list("scan_input_directions")[k]));
    for (const term outer : c.sink().captured()) first.fixed.push_back(outer);
    const term length = ge::dim_of(c, c.in(states), c.axis(input_axes[0], c.rank(states)));
    ge::counted_loop loop(c, ge::as_scalar(c, length), first, *inside);
    for (std::size_t k = states; k < c.output_count(); ++k)
      loop.add_stack(c.output(k).type, ge::item_dims(c, k, output_axes[k - states]));
    terms out = loop.run([&](ge::counted_loop::state& now) {
      terms inputs = now.carried;
      for (std::size_t k = 0; k < scanned; ++k) inputs.push_back(ge::gather(c, now.fixed[k], now.index, input_axes[k]));
      return ge::carry(c.sink().expand(body, inputs, {now.fixed.begin() + to_signed(scanned), now.fixed.end()}),
                       now.carried);
    });
    for (std::size_t k = states; k < out.size() && c.ok(); ++k) {
      out[k] = directed(out[k], 0, c.list("scan_output_directions")[k - states]);
      integer_list order = math::count_up(1, c.output(k).dims.size());
      order.insert(c.axis(output_axes[k - states], order.size() + 1), 0);
      if (order[0] != 0) out[k] = ge::transpose(c, out[k], order);
    }
    c.results(out);
  }
};

}  // namespace graft
