// Joining, splitting and padding.
#pragma once

#include <graft/ops/ge/common.hpp>

namespace graft {

namespace ge {
struct concatenates {};
struct pads {};
struct splits {};

inline constexpr attribute_specs concat_attributes{required("concat_dim", attribute_kind::integer), {"N", 1}};

struct Concat : concatenates {
  static constexpr schema decl = op("Concat", {"concat_dim", "x..."}, {{"y", like{1}}}).ignoring("N");
};
struct ConcatD : concatenates {
  static constexpr schema decl = op("ConcatD", {"x..."}, {"y"}, concat_attributes).with_operands(operand_fit::joined);
};
/// Its last input is the axis.
struct ConcatV2 : concatenates {
  static constexpr schema decl = op("ConcatV2", {"x..."}).ignoring("N");
};
struct ConcatV2D : concatenates {
  static constexpr schema decl = op("ConcatV2D", {"x..."}, {"y"}, concat_attributes);
};
struct MirrorPad : pads {
  static constexpr schema decl = op("MirrorPad", {"x", "paddings"}, {"y"}, {required("mode", attribute_kind::string)});
};
struct Pack {
  static constexpr schema decl = op("Pack", {"x..."}, {"y"}, {{"axis", 0}, {"N", 1}});
};
struct Pad : pads {
  static constexpr schema decl = op("Pad", {"x", "paddings"});
};
struct PadD : pads {
  static constexpr schema decl = unary("PadD", {required("paddings", attribute_kind::integer_rows)});
};
struct PadV2 : pads {
  static constexpr schema decl = op("PadV2", {"x", "paddings", "constant_values"});
};
struct PadV3 : pads {
  static constexpr schema decl =
      op("PadV3", {"x", "paddings", "constant_values?"}, {"y"}, {{"mode", "constant"}, {"paddings_contiguous", true}});
};
struct Split : splits {
  static constexpr schema decl =
      op("Split", {"split_dim", "x"}, {{"y...", like{1}}}, {required("num_split", attribute_kind::integer)});
};
struct SplitD : splits {
  static constexpr schema decl =
      op("SplitD", {"x"}, {"y..."}, {required("split_dim", attribute_kind::integer)}).ignoring("num_split");
};
struct SplitV : splits {
  static constexpr schema decl =
      op("SplitV", {"x", "size_splits", "split_dim"}, {"y..."}, {required("num_split", attribute_kind::integer)});
};
struct SplitVD : splits {
  static constexpr schema decl =
      op("SplitVD", {"x"}, {"y..."},
         {required("size_splits", attribute_kind::integers), required("split_dim", attribute_kind::integer)})
          .ignoring("num_split");
};
struct Unpack {
  static constexpr schema decl = op("Unpack", {"x"}, {"y..."}, {required("num", attribute_kind::integer), {"axis", 0}});
};

/// The tensors, where the axis is an input before or after them.
template <operator_type Op>
inline constexpr math::port_run joined_ports{.first = std::same_as<Op, Concat> ? 1 : 0,
                                             .trailing = std::same_as<Op, ConcatV2> ? 1 : 0};

template <any_context Context> [[nodiscard]] std::int64_t joined_axis(Context c) {
  if constexpr (declares<typename Context::op>("concat_dim"))
    return c.integer("concat_dim");
  else
    return c.constants(std::same_as<typename Context::op, Concat> ? 0
                                                                  : std::max<std::size_t>(c.input_count(), 1) - 1)[0];
}

/// Whether the paddings give both ends of one dim after the other.
template <any_context Context> [[nodiscard]] bool pads_in_pairs(Context c) {
  if constexpr (declares<typename Context::op>("paddings_contiguous"))
    return c.template attr<bool>("paddings_contiguous");
  return true;
}

/// In ONNX's words.
template <any_context Context> [[nodiscard]] std::string_view pad_mode(Context c) {
  if constexpr (declares<typename Context::op>("mode")) {
    const std::string_view mode = c.text("mode");
    return mode == "circular" ? "wrap" : mode == "REFLECT" ? "reflect" : mode;
  }
  return "constant";
}

template <any_context Context> [[nodiscard]] expr_list pad_amounts(Context c) {
  if constexpr (declares<typename Context::op>("paddings")) {
    expr_list out;
    for (const auto& pair : *c.template find<std::vector<std::vector<std::int64_t>>>("paddings"))
      for (const std::int64_t amount : pair) out.push_back(amount);
    return out;
  } else {
    return c.input(1).count() ? c.integers(1) : expr_list::filled(2 * c.rank(0), expr());
  }
}

[[nodiscard]] math::padding padding_of(any_context auto c) {
  const expr_list amounts = pads_in_pairs(c) ? beginnings_first(pad_amounts(c)) : pad_amounts(c);
  if (pad_mode(c) != "SYMMETRIC") return math::padding_of(c, amounts, math::count_up(0, c.rank(0)), pad_mode(c));
  return math::padding_of(c, amounts, math::count_up(0, c.rank(0)), "edge");  // which has the same dims
}

[[nodiscard]] inline math::split_plan even_split(node_context c, std::size_t port, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(port));
  return {port, axis, math::equal_sizes(c, c.dims(port)[axis], false)};
}
[[nodiscard]] inline math::split_plan even_split(node_context c) { return even_split(c, 1, c.constants(0)[0]); }

/// One size may be -1, for the rest.
[[nodiscard]] inline math::split_plan listed_split(node_context c, std::int64_t given_axis, std::vector<expr> sizes) {
  math::split_plan plan{0, c.axis(given_axis, c.rank(0)), std::move(sizes)};
  expr rest = c.dims(0)[plan.axis] - 1;
  for (const expr size : plan.sizes) rest = rest - size;
  std::ranges::replace_if(plan.sizes, is_formula(-1), rest);
  return plan;
}
[[nodiscard]] inline math::split_plan listed_split(node_context c) {
  return listed_split(c, c.constants(2)[0], math::listed_sizes(c, 1));
}

template <any_context Context> [[nodiscard]] math::split_plan split_of(Context c) {
  using Op = typename Context::op;
  if constexpr (declares<Op>("size_splits")) {
    const auto& sizes = *c.template find<std::vector<std::int64_t>>("size_splits");
    return listed_split(c, c.integer("split_dim"), {sizes.begin(), sizes.end()});
  } else if constexpr (declares<Op>("split_dim")) {
    return even_split(c, 0, c.integer("split_dim"));
  } else {
    return std::same_as<Op, Split> ? even_split(c) : listed_split(c);
  }
}
}  // namespace ge

template <std::derived_from<ge::concatenates> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::concat_shape(c, ge::joined_axis(c), ge::joined_ports<Op>); }
};
template <std::derived_from<ge::concatenates> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) { math::concat_elements(c, ge::joined_axis(c), ge::joined_ports<Op>); }
};
template <std::derived_from<ge::concatenates> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    return math::concatenated(c, ge::joined_axis(c), ge::joined_ports<Op>);
  }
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

template <std::derived_from<ge::pads> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::pad_shape(c, ge::padding_of(c)); }
};
template <std::derived_from<ge::pads> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) {
    if (ge::pad_mode(c) == "SYMMETRIC") return c.unsupported({"it mirrors its edges"});
    math::pad_elements(c, ge::padding_of(c), c.has(2) ? c.single(2) : 0);
  }
};
template <std::derived_from<ge::pads> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    if (ge::pad_mode(c) == "SYMMETRIC") c.unsupported({"it mirrors the edge too"});
    return math::padded(c, ge::padding_of(c), c.has(2) ? c.load(2, {}, {}) : 0, [&](std::size_t dim) {
      return c.load(1, math::position_at(ge::pads_in_pairs(c) ? 2 * dim : dim, c.dims(1)));
    });
  }
};

template <std::derived_from<ge::splits> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {  // A dump may lack the axis, and the rank is known all the same.
    if (std::same_as<Op, ge::Split> && !c.is_constant(0)) {
      for (std::size_t port = 0; port < c.output_count(); ++port) c.set(port, shape::filled(c.rank(1), expr()));
      return (void)c.single(0);  // so that `explain` blames the axis
    }
    math::split_shape(c, ge::split_of(c));
  }
};
template <std::derived_from<ge::splits> Op> struct symbolic_kernel<Op> {
  static void apply(context<Op> c) { math::split_elements(c, ge::split_of(c)); }
};
template <std::derived_from<ge::splits> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::split_part(c, ge::split_of(c)); }
};

namespace ge {
struct movement_family : family<Concat, ConcatD, ConcatV2, ConcatV2D, MirrorPad, Pack, Pad, PadD, PadV2, PadV3, Split,
                                SplitD, SplitV, SplitVD, Unpack> {};
}  // namespace ge

}  // namespace graft
