// Operators that read or write by index.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/slice/math/movement.hpp>

namespace graft {

namespace onnx {
struct scatter_along_axis {};

struct Gather : category::piecewise {
  static constexpr schema decl = standard("Gather", {1}, {"data", "indices"}, {"output"}, {{"axis", 0}});
};
struct GatherElements : category::piecewise {
  static constexpr schema decl = standard("GatherElements", {11}, {"data", "indices"}, {"output"}, {{"axis", 0}});
};
struct GatherND : category::piecewise {
  static constexpr schema decl = standard("GatherND", {11}, {"data", "indices"}, {"output"}, {{"batch_dims", 0}});
};
struct OneHot : category::piecewise, category::discontinuous {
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

/// Input 0 passes through everywhere, and the `written` inputs are needed whole along `axis`.
inline void slice_written(region_context c, std::int64_t given_axis, std::initializer_list<std::size_t> written) {
  const std::size_t axis = c.axis(given_axis, c.rank(0));
  for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
    c.need(0, dim, c.wanted()[dim]);
    for (const std::size_t port : written)
      if (dim != axis) c.need(port, dim, c.wanted()[dim]);
  }
}
}  // namespace onnx

template <> struct contract<onnx::Gather> : clauses {
  static constexpr std::array all{adopts("data output", classic | bfloat16), takes("indices", indices)};
};
template <> struct contract<onnx::Scatter> : clauses {
  static constexpr std::array all{takes("data updates output", classic), takes("indices", indices)};
  static void apply(contract_context<onnx::Scatter> c) {
    c.check(c.opset() < 11, {"it is deprecated at opset ", c.opset()});
  }
};
template <> struct contract<onnx::ScatterElements> : clauses {
  static constexpr std::array all{adopts("data updates output", classic | bfloat16),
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
template <> struct slice_inferer<onnx::Gather> {
  static void apply(slice_context<onnx::Gather> c) { math::slice_gather(c, c.integer("axis")); }
};

template <> struct shape_rule<onnx::GatherElements> {
  static void apply(context<onnx::GatherElements> c) { math::take_shape(c, c.integer("axis")); }
};
template <> struct symbolic_kernel<onnx::GatherElements> {
  static void apply(context<onnx::GatherElements> c) { math::take_elements(c, c.integer("axis")); }
};
template <> struct slice_inferer<onnx::GatherElements> {
  static void apply(slice_context<onnx::GatherElements> c) { math::slice_take(c, c.integer("axis")); }
};

template <> struct contract<onnx::GatherND> : clauses {
  static constexpr std::array all{adopts("data output", classic | bfloat16), takes("indices", int64),
                                  takes("indices", int32).since(29), has_attribute("batch_dims").since(12)};
};
template <> struct shape_rule<onnx::GatherND> {
  static void apply(context<onnx::GatherND> c) { math::gather_nd_shape(c, c.integer("batch_dims")); }
};
template <> struct symbolic_kernel<onnx::GatherND> {
  static void apply(context<onnx::GatherND> c) { math::gather_nd_elements(c, c.integer("batch_dims")); }
};
template <> struct slice_inferer<onnx::GatherND> {
  static void apply(slice_context<onnx::GatherND> c) { math::slice_gather_nd(c, c.integer("batch_dims")); }
};

template <std::derived_from<onnx::scatter_along_axis> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::put_shape(c, c.integer("axis")); }
};
template <std::derived_from<onnx::scatter_along_axis> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) {
    std::string_view reduction = "none";
    if constexpr (declares<Op>("reduction")) reduction = c.text("reduction");
    math::put_elements(c, c.integer("axis"), reduction);
  }
};
template <std::derived_from<onnx::scatter_along_axis> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { onnx::slice_written(c, c.integer("axis"), {1, 2}); }
};

template <> struct contract<onnx::ScatterND> : clauses {
  static constexpr std::array all{adopts("data updates output", classic | bfloat16),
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
template <> struct slice_inferer<onnx::ScatterND> {
  static void apply(slice_context<onnx::ScatterND> c) {
    const std::size_t depth = math::index_depth(c, 0);
    for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
      c.need(0, dim, c.wanted()[dim]);
      if (dim >= depth) c.need(2, dim - depth + c.rank(1) - 1, c.wanted()[dim]);
    }
  }
};

template <> struct contract<onnx::TensorScatter> : clauses {
  static constexpr std::array all{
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
template <> struct slice_inferer<onnx::TensorScatter> {
  static void apply(slice_context<onnx::TensorScatter> c) {
    onnx::slice_written(c, c.integer("axis"), {1});
    c.need(2, 0, c.wanted()[0]);
  }
};

template <> struct contract<onnx::OneHot> : clauses {
  static constexpr std::array all{takes("indices", numbers), takes("depth", numbers), takes("values output", classic),
                                  takes("values output", bfloat16).since(28)};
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
template <> struct slice_inferer<onnx::OneHot> {
  static void apply(slice_context<onnx::OneHot> c) { math::slice_one_hot(c, c.integer("axis")); }
};

template <> struct contract<onnx::ReverseSequence> : clauses {
  static constexpr std::array all{takes("input Y", classic), takes("input Y", bfloat16).since(28),
                                  takes("sequence_lens", int64)};
  static void apply(contract_context<onnx::ReverseSequence> c) {
    const std::int64_t batch = c.integer("batch_axis"), time = c.integer("time_axis");
    c.check((batch == 0 && time == 1) || (batch == 1 && time == 0),
            {"expected 0 and 1 as its axes, found ", batch, " and ", time});
    math::expect_dims(c, 1, {c.dims(0, 2)[batch == 0 ? 0 : 1]});
  }
};
template <> struct slice_inferer<onnx::ReverseSequence> {
  static void apply(slice_context<onnx::ReverseSequence> c) {
    math::slice_per_channel(c, {to_signed(c.axis(c.integer("time_axis"), c.rank(0)))},
                            c.axis(c.integer("batch_axis"), c.rank(0)), 1, 1);
  }
};

template <> struct contract<onnx::Trilu> : clauses {
  static constexpr std::array all{takes("input output", classic | bfloat16), takes("k", int64)};
  static void apply(contract_context<onnx::Trilu> c) {
    c.expect_one_element({1});
    (void)c.dims(0, 2);
  }
};
template <> struct slice_inferer<onnx::Trilu> {
  static void apply(slice_context<onnx::Trilu> c) {
    const std::size_t row = c.dims(0, 2).size() - 2, column = row + 1;
    for (std::size_t dim = 0; dim <= column && c.ok(); ++dim) c.pass(0, dim, dim);
    const expr k = c.has(1) ? c.scalar(1) : 0;
    range rows = c.wanted()[row], columns = c.wanted()[column];
    if (k.known() && c.flag("upper"))
      std::tie(rows.end, columns.begin) = std::pair(min(rows.end, columns.end - k), max(columns.begin, rows.begin + k));
    else if (k.known())
      std::tie(rows.begin, columns.end) = std::pair(max(rows.begin, columns.begin - k), min(columns.end, rows.end + k));
    c.need(0, row, rows);
    c.need(0, column, columns);
  }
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
