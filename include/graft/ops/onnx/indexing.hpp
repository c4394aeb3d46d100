// Operators that read or write by index.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/pad/trait.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
struct scatter_along_axis {};

struct Gather {
  static constexpr schema decl = standard("Gather", {1}, {"data", "indices"}, {"output"}, {{"axis", 0}});
};
struct GatherElements {
  static constexpr schema decl = standard("GatherElements", {11}, {"data", "indices"}, {"output"}, {{"axis", 0}});
};
struct GatherND {
  static constexpr schema decl = standard("GatherND", {11}, {"data", "indices"}, {"output"}, {{"batch_dims", 0}});
};
struct OneHot : category::discontinuous {
  static constexpr schema decl =
      standard("OneHot", {9}, {"indices", "depth", "values"}, {{"output", like{2}}}, {{"axis", -1}});
};
struct ReverseSequence : category::same_shape {
  static constexpr schema decl =
      standard("ReverseSequence", {10}, {"input", "sequence_lens"}, {"Y"}, {{"batch_axis", 1}, {"time_axis", 0}});
};
struct Scatter : scatter_along_axis {
  static constexpr schema decl = standard("Scatter", {9}, {"data", "indices", "updates"}, {"output"}, {{"axis", 0}});
};
struct ScatterElements : scatter_along_axis {
  static constexpr schema decl = standard("ScatterElements", {11}, {"data", "indices", "updates"}, {"output"},
                                          {{"axis", 0}, {"reduction", "none"}});
};
struct ScatterND : category::same_shape {
  static constexpr schema decl =
      standard("ScatterND", {11}, {"data", "indices", "updates"}, {"output"}, {{"reduction", "none"}});
};
struct TensorScatter {
  static constexpr schema decl = standard("TensorScatter", {24}, {"past_cache", "update", "write_indices?"},
                                          {"present_cache"}, {{"axis", -2}, {"mode", "linear"}});
};
struct Trilu : category::same_shape {
  static constexpr schema decl = standard("Trilu", {14}, {"input", "k?"}, {"output"}, {{"upper", 1}});
};

template <any_context Context> [[nodiscard]] std::string_view merging_of(Context c) {
  if constexpr (declares<typename Context::op>("reduction")) return c.text("reduction");
  return "none";
}
}  // namespace onnx

template <> struct contract<onnx::Gather> : clauses {
  static constexpr auto all = std::array{adopts("data output", classic | bfloat16), takes("indices", indices)};
};
template <> struct contract<onnx::Scatter> : clauses {
  static constexpr auto all = std::array{takes("data updates output", classic), takes("indices", indices)};
  static void apply(contract_context<onnx::Scatter> c) {
    c.check(c.opset() < 11, {"it is deprecated at opset ", c.opset()});
  }
};
template <> struct contract<onnx::ScatterElements> : clauses {
  static constexpr auto all = std::array{adopts("data updates output", classic | bfloat16),
                                         takes("indices", indices),
                                         has_attribute("reduction").since(16),
                                         one_of("reduction", "none add mul").advised(),
                                         one_of("reduction", "max min").since(18),
                                         one_of("reduction", "mean").since(29)};
  static void apply(contract_context<onnx::ScatterElements> c) {
    math::expect_dims(c, c.input_port("updates"), c.dims("indices"));
  }
};
template <> struct contract<onnx::GatherElements> : contract<onnx::Gather> {};

template <> struct shape_rule<onnx::Gather> {
  static void apply(context<onnx::Gather> c) { math::gather_shape(c, c.integer("axis")); }
};
template <> struct symbolic_kernel<onnx::Gather> {
  static void apply(context<onnx::Gather> c) { math::gather_elements(c, c.integer("axis")); }
};
template <> struct definition<onnx::Gather> {
  static scalar apply(definition_context<onnx::Gather> c) { return math::gathered(c, c.integer("axis")); }
};

template <std::same_as<onnx::Gather> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) { math::stream_gather(c, c.axis(c.integer("axis"), c.rank(0))); }
};

template <> struct shape_rule<onnx::GatherElements> {
  static void apply(context<onnx::GatherElements> c) { math::take_shape(c, c.integer("axis")); }
};
template <> struct symbolic_kernel<onnx::GatherElements> {
  static void apply(context<onnx::GatherElements> c) { math::take_elements(c, c.integer("axis")); }
};
template <> struct definition<onnx::GatherElements> {
  static scalar apply(definition_context<onnx::GatherElements> c) { return math::taken(c, c.integer("axis")); }
};

template <> struct contract<onnx::GatherND> : clauses {
  static constexpr auto all = std::array{adopts("data output", classic | bfloat16), takes("indices", int64),
                                         takes("indices", int32).since(29), has_attribute("batch_dims").since(12)};
};
template <> struct shape_rule<onnx::GatherND> {
  static void apply(context<onnx::GatherND> c) { math::gather_nd_shape(c, c.integer("batch_dims")); }
};
template <> struct symbolic_kernel<onnx::GatherND> {
  static void apply(context<onnx::GatherND> c) { math::gather_nd_elements(c, c.integer("batch_dims")); }
};
template <> struct definition<onnx::GatherND> {
  static scalar apply(definition_context<onnx::GatherND> c) { return math::gathered_nd(c, c.integer("batch_dims")); }
};

template <std::derived_from<onnx::scatter_along_axis> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::put_shape(c, c.integer("axis")); }
};
template <std::derived_from<onnx::scatter_along_axis> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) { math::put_elements(c, c.integer("axis"), onnx::merging_of(c)); }
};
template <std::derived_from<onnx::scatter_along_axis> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::put(c, c.integer("axis"), onnx::merging_of(c)); }
};

template <> struct contract<onnx::ScatterND> : clauses {
  static constexpr auto all = std::array{adopts("data updates output", classic | bfloat16),
                                         takes("indices", int64),
                                         takes("indices", int32).since(29),
                                         has_attribute("reduction").since(16),
                                         one_of("reduction", "none add mul").advised(),
                                         one_of("reduction", "max min").since(18),
                                         one_of("reduction", "mean").since(29)};
  static void apply(contract_context<onnx::ScatterND> c) {
    const shape indices = c.dims(1, 1);
    const std::size_t depth = math::index_depth(c, 0);
    if (c.ok())
      math::expect_dims(c, 2,
                        math::joined(math::part_of(indices, 0, indices.size() - 1), math::part_of(c.dims(0), depth)));
  }
};
template <> struct symbolic_kernel<onnx::ScatterND> {
  static void apply(context<onnx::ScatterND> c) { math::scatter_nd_elements(c, c.text("reduction")); }
};
template <> struct definition<onnx::ScatterND> {
  static scalar apply(definition_context<onnx::ScatterND> c) { return math::scattered_nd(c, c.text("reduction")); }
};

template <std::same_as<onnx::ScatterElements> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_scatter(c, c.axis(c.integer("axis"), c.rank(0))); }
};
template <std::same_as<onnx::ScatterND> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_scatter(c, std::nullopt); }
};

template <> struct contract<onnx::TensorScatter> : clauses {
  static constexpr auto all = std::array{
      takes("past_cache update present_cache", classic | float8s | nibbles | bfloat16 | float4e2m1 | float8e8m0),
      takes("write_indices", int64), one_of("mode", "linear circular")};
  static void apply(contract_context<onnx::TensorScatter> c) {
    math::expect_dims(c, c.input_port("write_indices"), {c.dims(0, 2)[0]});
  }
};
template <> struct shape_rule<onnx::TensorScatter> {
  static void apply(context<onnx::TensorScatter> c) {
    const shape cache = c.dims(0);
    const std::size_t axis = c.axis(c.integer("axis"), cache.size());
    const expr added = shape(c.input(1).dims)[axis];
    math::expect_dims(c, 1, math::with(cache, axis, added));
    c.require(added <= cache[axis], {"expected at most ", cache[axis], " new entries, found ", added});
    c.set(0, cache);
  }
};
template <> struct definition<onnx::TensorScatter> {
  static scalar apply(definition_context<onnx::TensorScatter> c) {
    const std::size_t axis = c.axis(c.integer("axis"), c.rank(0));
    const shape at = c.index();
    scalar place = c.has("write_indices") ? scalar(at[axis]) - c.load("write_indices", {at[0]}) : scalar(at[axis]);
    if (c.text("mode") == "circular") place = scalar::of(scalar_function::modulo, place, c.dims(0)[axis]);
    const expr added = c.dims("update")[axis];
    return where(
        place >= 0 && place < added,
        c.lookup(place, added, [&](expr k) { return c.load("update", math::with(at, axis, k)); }), c.load(0, at));
  }
};

template <> struct contract<onnx::OneHot> : clauses {
  static constexpr auto all = std::array{takes("indices", numbers), takes("depth", numbers),
                                         takes("values output", classic), takes("values output", bfloat16).since(28)};
  static void apply(contract_context<onnx::OneHot> c) {
    c.expect_one_element({1});
    math::expect_dims(c, c.input_port("values"), {2});
  }
};
template <> struct shape_rule<onnx::OneHot> {
  static void apply(context<onnx::OneHot> c) {
    math::one_hot_shape(c, c.integer("axis"), math::cast(c.single(1), c.type(1), dtype::int64).integer());
  }
};
template <> struct symbolic_kernel<onnx::OneHot> {
  static void apply(context<onnx::OneHot> c) {
    shape_rule<onnx::OneHot>::apply(c);
    if (c.input(2).count() != 2 || !c.has_value(2)) return c.unsupported({"it does not have two values"});
    math::one_hot_elements(c, c.integer("axis"), c.value(2)[1], c.value(2)[0], [&](expr index, expr depth) {
      // Before opset 11 the specification and onnxruntime differ on a negative index.
      return c.opset() < 11 && !proved(index >= 0) ? expr() : select(index < 0, index + depth, index);
    });
  }
};
template <> struct definition<onnx::OneHot> {
  static scalar apply(definition_context<onnx::OneHot> c) {
    return where(math::is_hot(c, c.integer("axis"), true), c.load("values", {1}), c.load("values", {0}));
  }
};

template <> struct contract<onnx::ReverseSequence> : clauses {
  static constexpr auto all =
      std::array{takes("input Y", classic), takes("input Y", bfloat16).since(28), takes("sequence_lens", int64)};
  static void apply(contract_context<onnx::ReverseSequence> c) {
    const std::int64_t batch = c.integer("batch_axis"), time = c.integer("time_axis");
    c.check((batch == 0 && time == 1) || (batch == 1 && time == 0),
            {"expected 0 and 1 as its axes, found ", batch, " and ", time});
    math::expect_dims(c, 1, {c.dims(0, 2)[batch == 0 ? 0 : 1]});
  }
};
template <> struct definition<onnx::ReverseSequence> {
  static scalar apply(definition_context<onnx::ReverseSequence> c) {
    const std::size_t time = c.axis(c.integer("time_axis"), c.rank(0));
    const shape at = c.index();
    const scalar length = c.load("sequence_lens", {at[c.axis(c.integer("batch_axis"), c.rank(0))]});
    return c.lookup(where(length > at[time], length - 1 - at[time], at[time]), c.dims(0)[time],
                    [&](expr k) { return c.load(0, math::with(at, time, k)); });
  }
};

template <> struct contract<onnx::Trilu> : clauses {
  static constexpr auto all = std::array{takes("input output", classic | bfloat16), takes("k", int64)};
  static void apply(contract_context<onnx::Trilu> c) {
    c.expect_one_element({1});
    (void)c.dims(0, 2);
  }
};
template <> struct definition<onnx::Trilu> {
  static scalar apply(definition_context<onnx::Trilu> c) { return math::triangle(c, c.flag("upper")); }
};

template <> struct piece_rule<onnx::Trilu> {
  static void apply(piece_context<onnx::Trilu> c) {
    const std::size_t row = c.dims(0, 2).size() - 2;
    if (c.is_cut(row) || c.is_cut(row + 1))
      c.set_scalar(1, (c.has("k") ? c.scalar("k") : 0) + c.part(row).begin - c.part(row + 1).begin);
  }
};
template <> struct symbolic_kernel<onnx::Trilu> {
  static void apply(context<onnx::Trilu> c) {
    c.set(0, c.dims(0, 2));
    const math::dense x(c, 0);
    const std::int64_t diagonal = c.has("k") ? c.constants("k")[0] : 0;
    math::fill(c, 0, [&](const math::position& at) {
      const std::int64_t offset = at.back() - at[at.size() - 2];
      return (c.flag("upper") ? offset >= diagonal : offset <= diagonal) ? x(at) : 0;
    });
  }
};

namespace onnx {
struct indexing_family : family<Gather, GatherElements, GatherND, OneHot, ReverseSequence, Scatter, ScatterElements,
                                ScatterND, TensorScatter, Trilu> {};
}  // namespace onnx

}  // namespace graft
