// Early versions of operators whose meaning later changed. Each is named after its first opset.
#pragma once

#include <graft/infer/math/concat.hpp>
#include <graft/infer/math/resize.hpp>
#include <graft/infer/math/tile.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace onnx {
/// Before opset 7, B was fitted into A.
[[nodiscard]] constexpr schema one_sided(std::string_view name, port output = "C") {
  return {"", name, {1, 6}, {"A", "B"}, {output}, {{"axis", attribute_kind::integer}, {"broadcast", 0}}};
}

struct Add1 : category::pointwise {
  static constexpr schema decl = one_sided("Add");
};
struct And1 : category::pointwise {
  static constexpr schema decl = one_sided("And");
};
struct Div1 : category::pointwise {
  static constexpr schema decl = one_sided("Div");
};
struct Equal1 : category::pointwise {
  static constexpr schema decl = one_sided("Equal", bool_output);
};
struct Greater1 : category::pointwise {
  static constexpr schema decl = one_sided("Greater", bool_output);
};
struct Less1 : category::pointwise {
  static constexpr schema decl = one_sided("Less", bool_output);
};
struct Mul1 : category::pointwise {
  static constexpr schema decl = one_sided("Mul");
};
struct Or1 : category::pointwise {
  static constexpr schema decl = one_sided("Or");
};
struct Pow1 : category::pointwise {
  static constexpr schema decl = one_sided("Pow");
};
struct Sub1 : category::pointwise {
  static constexpr schema decl = one_sided("Sub");
};
struct Xor1 : category::pointwise {
  static constexpr schema decl = one_sided("Xor");
};
struct Cast1 : category::pointwise {
  static constexpr schema decl =
      standard("Cast", {1, 5}, {"input"}, {typed_by_rule}, {required("to", attribute_kind::string)});
};
struct Concat1 {
  static constexpr schema decl = standard("Concat", {1, 3}, {"inputs..."}, {"concat_result"}, {{"axis", 1}});
};
struct GlobalLpPool1 {
  static constexpr schema decl = standard("GlobalLpPool", {1, 1}, {"X"}, {"Y"}, {{"p", 2.0}});
};
struct LpPool1 {
  static constexpr schema decl = standard("LpPool", {1, 1}, {"X"}, {"Y"},
                                          {{"auto_pad", "NOTSET"},
                                           {"kernel_shape", attribute_kind::integers},
                                           {"p", 2.0},
                                           {"pads", attribute_kind::integers},
                                           {"strides", attribute_kind::integers}});
};
struct Pad1 {
  static constexpr schema decl =
      standard("Pad", {1, 1}, {"data"}, {"output"},
               {{"mode", "constant"}, required("paddings", attribute_kind::integers), {"value", 0.0}});
};
struct Reshape1 {
  static constexpr schema decl =
      standard("Reshape", {1, 4}, {"data"}, {"reshaped"}, {{"shape", attribute_kind::integers}});
};
struct Tile1 {
  static constexpr schema decl = standard("Tile", {1, 5}, {"input", "tiles", "axis"}, {"output"});
};
struct Upsample1 {
  static constexpr schema decl = standard("Upsample", {1, 6}, {"X"}, {"Y"},
                                          {required("height_scale", attribute_kind::real),
                                           required("width_scale", attribute_kind::real),
                                           {"mode", "nearest"}});
};

/// B starts at the dim `axis` of A, or else ends where A does.
template <class Op, scalar_function Function, bool Swaps = false> struct fits_into_first {
  static scalar apply(definition_context<Op> c) {
    const std::size_t end = c.given("axis") ? c.axis(c.integer("axis"), c.rank(0)) + c.rank(1) : c.rank(0);
    const scalar a = c.load(0), b = c.load(1, math::part_of(c.index(), 0, end), math::part_of(c.dims(0), 0, end));
    return Swaps ? scalar::of(Function, b, a) : scalar::of(Function, a, b);
  }
};
}  // namespace onnx

template <> struct contract<onnx::Add1> : clauses {
  static constexpr auto all =
      std::array{takes("A B C", reals), takes("A B C", wide_integers).since(6), onnx::consumes_inputs};
};
template <> struct contract<onnx::And1> : contract<onnx::And> {};
template <> struct contract<onnx::Equal1> : clauses {
  static constexpr auto all = std::array{takes("A B", indices | boolean), takes("Y", boolean)};
};
template <> struct contract<onnx::Greater1> : clauses {
  static constexpr auto all = std::array{takes("A B", reals), takes("Y", boolean)};
};
template <> struct contract<onnx::Pow1> : clauses {
  static constexpr auto all = std::array{takes("A B C", reals)};
};
template <> struct contract<onnx::Div1> : contract<onnx::Add1> {};
template <> struct contract<onnx::Less1> : contract<onnx::Greater1> {};
template <> struct contract<onnx::Mul1> : contract<onnx::Add1> {};
template <> struct contract<onnx::Or1> : contract<onnx::And1> {};
template <> struct contract<onnx::Sub1> : contract<onnx::Add1> {};
template <> struct contract<onnx::Xor1> : contract<onnx::And1> {};

template <> struct contract<onnx::Cast1> : clauses {
  static constexpr auto all = std::array{takes("input", numbers | boolean), takes("output", numbers | boolean)};
};
template <> struct shape_rule<onnx::Cast1> {
  static void apply(context<onnx::Cast1> c) {
    const std::string name = lower_case(std::string(c.text("to")));
    math::cast_shape(c, name == "float"    ? dtype::float32
                        : name == "double" ? dtype::float64
                                           : parse_dtype(name).value_or(dtype::undefined));
  }
};
template <> struct definition<onnx::Cast1> : math::copies {};

template <> struct contract<onnx::Concat1> : clauses {
  static constexpr auto all = std::array{takes("inputs concat_result", reals)};
};
template <> struct shape_rule<onnx::Concat1> {
  static void apply(context<onnx::Concat1> c) { math::concat_shape(c, c.integer("axis")); }
};
template <> struct definition<onnx::Concat1> {
  static scalar apply(definition_context<onnx::Concat1> c) { return math::concatenated(c, c.integer("axis")); }
};

template <> struct contract<onnx::GlobalLpPool1> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals)};
};
template <> struct shape_rule<onnx::GlobalLpPool1> {
  static void apply(context<onnx::GlobalLpPool1> c) { math::global_pool_shape(c); }
};

template <> struct contract<onnx::LpPool1> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals), onnx::pads_automatically};
};
template <> struct shape_rule<onnx::LpPool1> {
  static void apply(context<onnx::LpPool1> c) { math::pool_shape(c, onnx::window_of(c)); }
};

template <> struct contract<onnx::Pad1> : clauses {
  static constexpr auto all = std::array{takes("data output", reals), one_of("mode", "constant reflect edge")};
};
template <> struct shape_rule<onnx::Pad1> {
  static void apply(context<onnx::Pad1> c) {
    math::pad_shape(
        c, math::padding_of(c, math::as_exprs(c.list("paddings")), math::count_up(0, c.rank(0)), c.text("mode")));
  }
};

template <> struct contract<onnx::Reshape1> : clauses {
  static constexpr auto all =
      std::array{takes("data reshaped", reals), has_attribute("consumed_inputs", attribute_kind::integers)};
};
template <> struct shape_rule<onnx::Reshape1> {
  static void apply(context<onnx::Reshape1> c) { math::reshape(c, math::as_exprs(c.list("shape")), false); }
};
template <> struct definition<onnx::Reshape1> : math::keeps_order {};

template <> struct contract<onnx::Tile1> : clauses {
  static constexpr auto all = std::array{takes("input tiles axis output", reals)};
};
template <> struct shape_rule<onnx::Tile1> {
  static void apply(context<onnx::Tile1> c) {
    expr_list multiples = expr_list::filled(c.rank(0), 1);
    multiples[c.axis(c.constants(2)[0], c.rank(0))] = c.scalar(1);
    math::tile_shape(c, multiples, math::rank_alignment::exact);
  }
};
template <> struct definition<onnx::Tile1> : math::repeats {};

template <> struct contract<onnx::Upsample1> : clauses {
  static constexpr auto all =
      std::array{takes("X Y", reals | indices | boolean), one_of("mode", "nearest linear bilinear")};
};
template <> struct shape_rule<onnx::Upsample1> {
  static void apply(context<onnx::Upsample1> c) {
    c.set(0, math::plan_resize(c, {.stated_scales = {1, 1, static_cast<double>(c.attr<float>("height_scale")),
                                                     static_cast<double>(c.attr<float>("width_scale"))}})
                 .dims);
  }
};

template <> struct definition<onnx::Add1> : onnx::fits_into_first<onnx::Add1, scalar_function::add> {};
template <> struct definition<onnx::And1> : onnx::fits_into_first<onnx::And1, scalar_function::both> {};
template <> struct definition<onnx::Div1> : onnx::fits_into_first<onnx::Div1, scalar_function::divide> {};
template <> struct definition<onnx::Equal1> : onnx::fits_into_first<onnx::Equal1, scalar_function::equal> {};
template <> struct definition<onnx::Greater1> : onnx::fits_into_first<onnx::Greater1, scalar_function::less, true> {};
template <> struct definition<onnx::Less1> : onnx::fits_into_first<onnx::Less1, scalar_function::less> {};
template <> struct definition<onnx::Mul1> : onnx::fits_into_first<onnx::Mul1, scalar_function::multiply> {};
template <> struct definition<onnx::Or1> : onnx::fits_into_first<onnx::Or1, scalar_function::either> {};
template <> struct definition<onnx::Pow1> : onnx::fits_into_first<onnx::Pow1, scalar_function::power> {};
template <> struct definition<onnx::Sub1> : onnx::fits_into_first<onnx::Sub1, scalar_function::subtract> {};
template <> struct definition<onnx::Xor1> : onnx::fits_into_first<onnx::Xor1, scalar_function::differ> {};

namespace onnx {
struct legacy_family : family<Add1, And1, Div1, Equal1, Greater1, Less1, Mul1, Or1, Pow1, Sub1, Xor1, Cast1, Concat1,
                              GlobalLpPool1, LpPool1, Pad1, Reshape1, Tile1, Upsample1> {};
}  // namespace onnx

}  // namespace graft
