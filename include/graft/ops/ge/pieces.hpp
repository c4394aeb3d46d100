// Joining, splitting and padding.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/slice/math/movement.hpp>

namespace graft {

namespace ge {
struct concatenates {};

inline constexpr attribute_specs concat_attributes{required("concat_dim", attribute_kind::integer), {"N", 1}};

struct ConcatD : concatenates {
  static constexpr schema decl = op("ConcatD", {"x..."}, {"y"}, concat_attributes);
};
struct ConcatV2D : concatenates {
  static constexpr schema decl = op("ConcatV2D", {"x..."}, {"y"}, concat_attributes);
};
struct Pack {
  static constexpr schema decl = op("Pack", {"x..."}, {"y"}, {{"axis", 0}, {"N", 1}});
};
struct PadV3 {
  static constexpr schema decl =
      op("PadV3", {"x", "paddings", "constant_values?"}, {"y"}, {{"mode", "constant"}, {"paddings_contiguous", true}});
};
struct Split {
  static constexpr schema decl =
      op("Split", {"split_dim", "x"}, {{"y...", like{1}}}, {required("num_split", attribute_kind::integer)});
};
struct SplitV {
  static constexpr schema decl =
      op("SplitV", {"x", "size_splits", "split_dim"}, {"y..."}, {required("num_split", attribute_kind::integer)});
};
struct Unpack {
  static constexpr schema decl = op("Unpack", {"x"}, {"y..."}, {required("num", attribute_kind::integer), {"axis", 0}});
};

/// Contiguous paddings give both ends of one dim after the other.
[[nodiscard]] math::padding padding_of(any_context auto c) {
  const expr_list given = c.input(1).count() ? c.integers(1) : expr_list::filled(2 * c.rank(0), expr());
  const expr_list amounts = c.template attr<bool>("paddings_contiguous") ? beginnings_first(given) : given;
  return math::padding_of(c, amounts, math::count_up(0, c.rank(0)),
                          c.text("mode") == "circular" ? "wrap" : c.text("mode"));
}

[[nodiscard]] inline math::split_plan even_split(node_context c) {
  const std::size_t axis = c.axis(c.constants(0)[0], c.rank(1));
  return {1, axis, math::equal_sizes(c, c.dims(1)[axis], false)};
}

/// One size may be -1, for the rest.
[[nodiscard]] inline math::split_plan listed_split(node_context c) {
  math::split_plan plan{0, c.axis(c.constants(2)[0], c.rank(0)), math::listed_sizes(c, 1)};
  expr rest = c.dims(0)[plan.axis] - 1;
  for (const expr size : plan.sizes) rest = rest - size;
  std::replace(plan.sizes.begin(), plan.sizes.end(), expr(-1), rest);
  return plan;
}
}  // namespace ge

template <std::derived_from<ge::concatenates> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::concat_shape(c, c.integer("concat_dim")); }
};
template <std::derived_from<ge::concatenates> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) { math::concat_elements(c, c.integer("concat_dim")); }
};
template <std::derived_from<ge::concatenates> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_concat(c, c.integer("concat_dim")); }
};

template <> struct shape_rule<ge::Pack> {
  static void apply(context<ge::Pack> c) {
    shape out = c.dims(0);
    for (std::size_t k = 1; k < c.input_count(); ++k) out = math::same(c, out, c.dims(k));
    out.insert(c.axis(c.integer("axis"), out.size() + 1), to_signed(c.input_count()));
    c.set(0, out);
  }
};
template <> struct symbolic_kernel<ge::Pack> {
  static void apply(context<ge::Pack> c) {
    shape_rule<ge::Pack>::apply(c);
    const std::size_t axis = c.axis(c.integer("axis"), c.rank(0) + 1);
    math::fill(c, 0, [&](math::position at) {
      const math::dense in(c, to_index(at[axis]));
      at.erase(axis);
      return in(at);
    });
  }
};

template <> struct shape_rule<ge::Unpack> {
  static void apply(context<ge::Unpack> c) {
    shape out = c.dims(0);
    const std::size_t axis = c.axis(c.integer("axis"), out.size());
    c.same(out[axis], to_signed(c.output_count()), "sizes of the axis and numbers of outputs");
    out.erase(axis);
    for (std::size_t k = 0; k < c.output_count(); ++k) c.set(k, out);
  }
};
template <> struct symbolic_kernel<ge::Unpack> {
  static void apply(context<ge::Unpack> c) {
    shape_rule<ge::Unpack>::apply(c);
    const math::dense in(c, 0);
    for (std::size_t k = 0; k < c.output_count(); ++k)
      math::fill(c, k, [&](math::position at) {
        at.insert(c.axis(c.integer("axis"), c.rank(0)), to_signed(k));
        return in(at);
      });
  }
};

template <> struct shape_rule<ge::PadV3> {
  static void apply(context<ge::PadV3> c) { math::pad_shape(c, ge::padding_of(c)); }
};
template <> struct symbolic_kernel<ge::PadV3> {
  static void apply(context<ge::PadV3> c) { math::pad_elements(c, ge::padding_of(c), c.has(2) ? c.single(2) : 0); }
};
template <> struct slice_inferer<ge::PadV3> {
  static void apply(slice_context<ge::PadV3> c) { math::slice_pad(c, ge::padding_of(c)); }
};

template <> struct shape_rule<ge::Split> {
  static void apply(context<ge::Split> c) { math::split_shape(c, ge::even_split(c)); }
};
template <> struct symbolic_kernel<ge::Split> {
  static void apply(context<ge::Split> c) { math::split_elements(c, ge::even_split(c)); }
};
template <> struct slice_inferer<ge::Split> {
  static void apply(slice_context<ge::Split> c) { math::slice_split(c, ge::even_split(c)); }
};

template <> struct shape_rule<ge::SplitV> {
  static void apply(context<ge::SplitV> c) { math::split_shape(c, ge::listed_split(c)); }
};
template <> struct symbolic_kernel<ge::SplitV> {
  static void apply(context<ge::SplitV> c) { math::split_elements(c, ge::listed_split(c)); }
};
template <> struct slice_inferer<ge::SplitV> {
  static void apply(slice_context<ge::SplitV> c) { math::slice_split(c, ge::listed_split(c)); }
};

namespace ge {
struct piece_family : family<ConcatD, ConcatV2D, Pack, PadV3, Split, SplitV, Unpack> {};
}  // namespace ge

}  // namespace graft
