// Operators that make a tensor from sizes and attributes.
#pragma once

#include <graft/define/tables.hpp>
#include <graft/infer/math/strided.hpp>
#include <graft/ops/onnx/common.hpp>
#include <graft/pad/trait.hpp>
#include <graft/stream/math.hpp>
#include <numbers>

namespace graft {

namespace onnx {
/// Its result has the dims of input 0, or those that `shape` lists.
struct random_source {};
struct window_function {};

[[nodiscard]] constexpr schema random(std::string_view name, int since, const input_ports& inputs,
                                      const attribute_specs& own,
                                      attribute_spec type = {"dtype", attribute_kind::integer}) {
  return {"", name, {since}, inputs, {typed_by_rule}, own.with({type, {"seed", attribute_kind::real}}), true};
}
[[nodiscard]] constexpr schema window_of_size(std::string_view name, const attribute_specs& own = {}) {
  return {"", name, {17}, {"size"}, {typed_by_rule}, own.with({{"output_datatype", 1}, {"periodic", 1}})};
}

struct Bernoulli : random_source {
  static constexpr schema decl = random("Bernoulli", 15, {"input"}, {});
};
struct BlackmanWindow : window_function {
  static constexpr schema decl = window_of_size("BlackmanWindow");
};
struct Constant : category::constant {
  static constexpr schema decl = standard("Constant", {1}, {}, {typed_by_rule},
                                          {{"value", attribute_kind::tensor},
                                           {"sparse_value", attribute_kind::sparse_tensor},
                                           {"value_float", attribute_kind::real},
                                           {"value_floats", attribute_kind::reals},
                                           {"value_int", attribute_kind::integer},
                                           {"value_ints", attribute_kind::integers},
                                           {"value_string", attribute_kind::string},
                                           {"value_strings", attribute_kind::strings}});
};
struct ConstantOfShape {
  static constexpr schema decl =
      standard("ConstantOfShape", {9}, {"input"}, {{"output", dtype::float32}}, {{"value", attribute_kind::tensor}});
};
struct EyeLike {
  static constexpr schema decl =
      standard("EyeLike", {9}, {"input"}, {"output"}, {{"dtype", attribute_kind::integer}, {"k", 0}});
};
struct HammingWindow : window_function {
  static constexpr schema decl = window_of_size("HammingWindow", {{"alpha", 0.54}, {"beta", 0.46}});
};
struct HannWindow : window_function {
  static constexpr schema decl = window_of_size("HannWindow");
};
struct Multinomial {
  static constexpr schema decl = random("Multinomial", 7, {"input"}, {{"sample_size", 1}}, {"dtype", 6});
};
struct RandomNormal : random_source {
  static constexpr schema decl =
      random("RandomNormal", 1, {}, {{"mean", 0.0}, {"scale", 1.0}, required("shape", attribute_kind::integers)},
             {"dtype", 1});
};
struct RandomNormalLike : random_source {
  static constexpr schema decl = random("RandomNormalLike", 1, {"input"}, {{"mean", 0.0}, {"scale", 1.0}});
};
struct RandomUniform : random_source {
  static constexpr schema decl = random(
      "RandomUniform", 1, {}, {{"high", 1.0}, {"low", 0.0}, required("shape", attribute_kind::integers)}, {"dtype", 1});
};
struct RandomUniformLike : random_source {
  static constexpr schema decl = random("RandomUniformLike", 1, {"input"}, {{"high", 1.0}, {"low", 0.0}});
};
struct Range : category::discontinuous {
  static constexpr schema decl = standard("Range", {11}, {"start", "limit", "delta"}, {"output"}, {{"stash_type", 1}});
};
struct Shape : category::measuring {
  static constexpr schema decl =
      standard("Shape", {1}, {"data"}, {{"shape", dtype::int64}}, {{"start", 0}, {"end", attribute_kind::integer}});
};
struct Size : category::measuring {
  static constexpr schema decl = standard("Size", {1}, {"data"}, {{"size", dtype::int64}});
};

template <class T> void set_literal(node_context c, const shape& dims, std::span<const T> numbers) {
  c.set_type(0, dtype_of<T>);
  c.set(0, dims);
  std::size_t next = 0;
  if (c.space().small_count(dims))
    math::fill(c, 0, [&](const math::position&) {
      if constexpr (std::integral<T>)
        return element(numbers[next++]);
      else
        return element::real(static_cast<double>(numbers[next++]));
    });
}

/// The elements that inference has found.
struct lists_own_elements {
  static scalar apply(defining_context c) {
    if (c.has(0)) c.ignore(0);
    return table_formula(c.output(0), c.index());
  }
};

/// A window that is a sum of cosines with these weights.
[[nodiscard]] scalar cosine_window(any_context auto c, std::initializer_list<double> weights) {
  const scalar angle =
      scalar(c.index()[0]) / (c.output_dims()[0] - (c.flag("periodic") ? 0 : 1)) * (2 * std::numbers::pi);
  scalar sum = *weights.begin();
  for (std::size_t k = 1; k < weights.size(); ++k) sum = sum + weights.begin()[k] * cos(angle * k);
  c.doubt({"runtimes round its weights in different ways"});
  return sum;
}
}  // namespace onnx

template <> struct contract<onnx::BlackmanWindow> : clauses {
  static constexpr auto all = std::array{takes("size", indices), takes("output", numbers | bfloat16)};
  static void apply(checking_context c) { c.expect_rank({0}, 0, 0); }
};
template <> struct contract<onnx::HammingWindow> : clauses {
  static constexpr auto all =
      std::array{takes("size", indices), takes("output", numbers | bfloat16), has_attribute("alpha beta").since(29)};
  static void apply(contract_context<onnx::HammingWindow> c) { c.expect_rank({0}, 0, 0); }
};
template <> struct contract<onnx::RandomNormal> : clauses {
  static constexpr auto all = std::array{takes("output", reals), takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::RandomNormalLike> : clauses {
  static constexpr auto all = std::array{takes("input", classic), takes("input", bfloat16).since(22),
                                         takes("output", reals), takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::HannWindow> : contract<onnx::BlackmanWindow> {};
template <> struct contract<onnx::RandomUniform> : contract<onnx::RandomNormal> {};
template <> struct contract<onnx::RandomUniformLike> : contract<onnx::RandomNormalLike> {};

template <> struct contract<onnx::Constant> : clauses {
  static constexpr auto all = std::array{adopts("output", reals | bfloat16 | float8s | nibbles | newest),
                                         takes("output", integers | complexes | boolean | string).since(9),
                                         has_attribute("value"),
                                         has_attribute("value").needed().until(10),
                                         has_attribute("sparse_value").since(11),
                                         has_attribute("value_float value_floats value_int value_ints").since(12),
                                         has_attribute("value_string value_strings").since(12)};
};
template <> struct shape_rule<onnx::Constant> {
  static void apply(context<onnx::Constant> c) {
    if (const auto* data = c.find<tensor>("value")) return c.set(0, c.space().constant_of(*data));
    if (const auto* one = c.find<std::int64_t>("value_int")) return onnx::set_literal(c, {}, std::span(one, 1));
    if (const auto* one = c.find<float>("value_float")) return onnx::set_literal(c, {}, std::span(one, 1));
    if (const auto* list = c.find<std::vector<std::int64_t>>("value_ints"))
      return onnx::set_literal<std::int64_t>(c, {to_signed(list->size())}, *list);
    if (const auto* list = c.find<std::vector<float>>("value_floats"))
      return onnx::set_literal<float>(c, {to_signed(list->size())}, *list);
    if (const auto* list = c.find<std::vector<std::string>>("value_strings"))
      return c.set(0, c.space().tensor_of(dtype::string, {to_signed(list->size())}));
    if (c.given("value_string")) return c.set(0, c.space().tensor_of(dtype::string, {}));
    const auto* sparse = c.find<sparse_tensor>("sparse_value");
    if (sparse == nullptr) return c.invalid({"expected a value, found none"});
    c.set(0, c.space().tensor_of(sparse->values.type, math::as_dims(c, math::as_exprs(std::span(sparse->dims)))));
  }
};
template <> struct definition<onnx::Constant> : onnx::lists_own_elements {};

template <> struct contract<onnx::ConstantOfShape> : clauses {
  static constexpr auto all = std::array{takes("input", int64), adopts("output", numbers | boolean | nibbles | newest),
                                         takes("output", float8s | bfloat16).since(20)};
  static void apply(contract_context<onnx::ConstantOfShape> c) { c.expect_rank({0}, 1, limits::rank); }
};
template <> struct shape_rule<onnx::ConstantOfShape> {
  static void apply(context<onnx::ConstantOfShape> c) {
    const auto* given = c.find<tensor>("value");
    const fact filler = given != nullptr ? c.space().with_value(c.space().constant_of(*given)) : fact{};
    if (given != nullptr) c.set_type(0, given->type);
    math::full(c, given == nullptr ? element(0) : filler.value.size() == 1 ? filler.value[0] : element());
  }
};

template <> struct definition<onnx::ConstantOfShape> {
  static scalar apply(definition_context<onnx::ConstantOfShape> c) {
    const auto* given = c.find<tensor>("value");
    if (given == nullptr) return 0;
    const fact filler = c.space().with_value(c.space().constant_of(*given));
    return table_formula(filler, shape::filled(filler.dims.size(), 0));
  }
};
template <> struct piece_rule<onnx::ConstantOfShape> {
  static void apply(cut_context c) { c.set_sizes(0, c.piece_dims()); }
};

template <> struct contract<onnx::EyeLike> : clauses {
  static constexpr auto all = std::array{takes("input", numbers | boolean), takes("input", bfloat16).since(22),
                                         takes("output", numbers | boolean), takes("output", bfloat16).since(22)};
};
template <> struct shape_rule<onnx::EyeLike> {
  static void apply(context<onnx::EyeLike> c) {
    c.set_type(0, onnx::type_or(c.integer("dtype"), c.type(0)));
    c.set(0, c.dims(0, 2, 2));
  }
};
template <> struct definition<onnx::EyeLike> {
  static scalar apply(definition_context<onnx::EyeLike> c) {
    c.ignore("input");
    return c.index()[1] - c.index()[0] == c.integer("k");
  }
};

template <std::derived_from<onnx::window_function> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set_type(0, onnx::type_or(c.integer("output_datatype")));
    c.set(0, math::as_dims(c, {c.scalar(0)}));
  }
};

template <std::derived_from<onnx::random_source> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set_type(0, onnx::type_or(c.integer("dtype"), c.has(0) ? c.type(0) : dtype::float32));
    if constexpr (Op::decl.inputs.size() == 0)
      c.set(0, math::as_dims(c, math::as_exprs(c.list("shape"))));
    else
      c.set(0, c.dims(0));
  }
};
template <> struct contract<onnx::Bernoulli> : clauses {
  static constexpr auto all = std::array{takes("input", reals), takes("input", bfloat16).since(22),
                                         takes("output", numbers | bfloat16 | boolean)};
};
template <> struct slice_inferer<onnx::Bernoulli> : math::unary_inferer {};
template <> struct slice_inferer<onnx::RandomNormalLike> : math::shape_only_inferer {};
template <> struct slice_inferer<onnx::RandomUniformLike> : math::shape_only_inferer {};

template <> struct contract<onnx::Multinomial> : clauses {
  static constexpr auto all =
      std::array{takes("input", reals), takes("input", bfloat16).since(22), takes("output", indices)};
};
template <> struct shape_rule<onnx::Multinomial> {
  static void apply(context<onnx::Multinomial> c) {
    c.set_type(0, onnx::type_or(c.integer("dtype"), dtype::int32));
    c.set(0, math::as_dims(c, {c.dims(0, 2, 2)[0], c.integer("sample_size")}));
  }
};

template <> struct contract<onnx::Range> : clauses {
  static constexpr auto all = std::array{takes("start limit delta output", indices | float32 | float64 | int16),
                                         takes("start limit delta output", bfloat16 | float16).since(27),
                                         has_attribute("stash_type").since(27)};
  static void apply(contract_context<onnx::Range> c) { c.expect_one_element({0, 1, 2}); }
};
template <> struct shape_rule<onnx::Range> : math::range_rule {};
template <> struct symbolic_kernel<onnx::Range> : math::range_kernel {};

template <std::same_as<onnx::Range> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) { math::stream_range(c); }
};

template <std::same_as<onnx::Range> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_range(c); }
};

template <> struct contract<onnx::Shape> : clauses {
  static constexpr auto all =
      std::array{adopts("data", every_type), takes("shape", int64), has_attribute("end start").since(15)};
};
template <> struct shape_rule<onnx::Shape> {
  static void apply(context<onnx::Shape> c) {
    c.set(0, {math::slice_of(c.input(0).ranked ? to_signed(c.rank(0)) : expr(), c.integer("start"),
                             c.given("end") ? c.integer("end") : int64_max, 1)
                  .count});
  }
};
template <> struct symbolic_kernel<onnx::Shape> {
  static constexpr bool reads_values = false;
  static void apply(context<onnx::Shape> c) {
    math::shape_elements(c, c.integer("start"), c.given("end") ? c.integer("end") : int64_max);
  }
};
template <> struct definition<onnx::Shape> : onnx::lists_own_elements {};
template <> struct slice_inferer<onnx::Shape> : math::shape_only_inferer {};

template <> struct contract<onnx::Size> : clauses {
  static constexpr auto all = std::array{adopts("data", every_type), takes("size", int64)};
};
template <> struct symbolic_kernel<onnx::Size> {
  static void apply(context<onnx::Size> c) { math::size_element(c); }
};
template <> struct definition<onnx::Size> : onnx::lists_own_elements {};
template <> struct slice_inferer<onnx::Size> : math::shape_only_inferer {};

template <> struct definition<onnx::HannWindow> {
  static scalar apply(definition_context<onnx::HannWindow> c) { return onnx::cosine_window(c, {0.5, -0.5}); }
};
template <> struct definition<onnx::BlackmanWindow> {
  static scalar apply(definition_context<onnx::BlackmanWindow> c) { return onnx::cosine_window(c, {0.42, -0.5, 0.08}); }
};
template <> struct definition<onnx::HammingWindow> {
  static scalar apply(definition_context<onnx::HammingWindow> c) {
    if (c.opset() < 29) return onnx::cosine_window(c, {25.0 / 46, -21.0 / 46});
    return onnx::cosine_window(c, {c.real("alpha"), -c.real("beta")});
  }
};
template <> struct definition<onnx::Range> {
  static scalar apply(defining_context c) {
    const auto wide = [&](std::size_t port) {
      return is_half(c.type(0)) ? cast(c.load(port, {}, {}), dtype::float32) : c.load(port, {}, {});
    };
    return wide(0) + c.index()[0] * wide(2);
  }
};

namespace onnx {
struct generator_family
    : family<Bernoulli, BlackmanWindow, Constant, ConstantOfShape, EyeLike, HammingWindow, HannWindow, Multinomial,
             RandomNormal, RandomNormalLike, RandomUniform, RandomUniformLike, Range, Shape, Size> {};
}  // namespace onnx

}  // namespace graft
