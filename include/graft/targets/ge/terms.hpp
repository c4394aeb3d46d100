// Short words for the GE operators that many lowerings use.
#pragma once

#include <graft/lower/lowering.hpp>
#include <graft/ops/ge/all.hpp>

namespace graft::ge {

[[nodiscard]] inline term cast(builder c, term x, dtype to) {
  if (info(to).ge_number < 0 || to == dtype::undefined) c.unsupported({"GE has no type ", to});
  return c.about(x).type == to ? x : emit<Cast>(c, {x}, {{"dst_type", info(to).ge_number}});
}

/// GE's CastLike takes fewer types than its Cast, and cannot be fused.
[[nodiscard]] inline term cast_like(builder c, term x, term like) {
  return c.about(like).type != dtype::undefined ? cast(c, x, c.about(like).type) : emit<CastLike>(c, {x, like});
}

/// A scalar of the type of `like`.
[[nodiscard]] inline term number(builder c, double value, term like) {
  const element literal = element::real(value);
  const std::optional<tensor> direct = encode_elements(c.about(like).type, {}, std::span(&literal, 1));
  return direct ? c.constant(*direct) : cast_like(c, c.constant(make_scalar(static_cast<float>(value))), like);
}

[[nodiscard]] inline term add(builder c, term a, term b) { return emit<Add>(c, {a, b}); }
[[nodiscard]] inline term subtract(builder c, term a, term b) { return emit<Sub>(c, {a, b}); }
[[nodiscard]] inline term multiply(builder c, term a, term b) { return emit<Mul>(c, {a, b}); }
[[nodiscard]] inline term divide(builder c, term a, term b) {
  return is_integer(c.about(a).type) ? term(emit<TruncateDiv>(c, {a, b})) : emit<RealDiv>(c, {a, b});
}
[[nodiscard]] inline term scaled(builder c, term x, double factor) {
  return factor == 1 ? x : multiply(c, x, number(c, factor, x));
}
[[nodiscard]] inline term shifted(builder c, term x, double amount) {
  return amount == 0 ? x : add(c, x, number(c, amount, x));
}

[[nodiscard]] inline term concat(builder c, const terms& parts, std::int64_t axis) {
  return parts.size() == 1 ? parts[0] : emit<ConcatD>(c, parts, {{"concat_dim", axis}, {"N", to_signed(parts.size())}});
}
[[nodiscard]] inline term reshape(builder c, term x, term dims) { return emit<Reshape>(c, {x, dims}); }
/// A 0 among the dims is a size here, and copies none.
[[nodiscard]] inline term reshape_exactly(builder c, term x, term dims) {
  return emit<Reshape>(c, {x, dims}, {{"allowzero", 1}});
}
[[nodiscard]] inline term unsqueeze(builder c, term x, const integer_list& axes) {
  return axes.empty() ? x : emit<Unsqueeze>(c, {x}, {{"axes", axes}});
}
[[nodiscard]] inline term squeeze(builder c, term x, const integer_list& axes) {
  return axes.empty() ? x : emit<Squeeze>(c, {x}, {{"axis", axes}});
}
[[nodiscard]] inline term transpose(builder c, term x, const integer_list& order) {
  return emit<Transpose>(c, {x, c.constant(order)});
}
[[nodiscard]] inline term gather(builder c, term x, term indices, std::int64_t axis) {
  return emit<GatherV2>(c, {x, indices, c.index(axis)}, {{"negative_index_support", true}});
}
[[nodiscard]] inline term slice(builder c, term x, std::int64_t axis, std::int64_t begin, std::int64_t end,
                                std::int64_t step = 1) {
  return emit<StridedSliceV2>(c, {x, c.constant({begin}), c.constant({end}), c.constant({axis}), c.constant({step})});
}

[[nodiscard]] inline term shape_of(builder c, term x) {
  return emit<Shape>(c, {x}, {{"dtype", info(dtype::int64).ge_number}});
}
/// One dim of `x`, as a list of one.
[[nodiscard]] inline term dim_of(builder c, term x, std::size_t axis) {
  const expr size = shape(c.about(x).dims)[axis];
  return size.is_constant() ? c.constant({size.offset()}) : gather(c, shape_of(c, x), c.constant({to_signed(axis)}), 0);
}
/// 0, 1, ... up to `count`, a list of one.
[[nodiscard]] inline term positions(builder c, term count) {
  return emit<Range>(c, {c.index(0), squeeze(c, count, {0}), c.index(1)});
}

template <std::derived_from<reduces> Op>
[[nodiscard]] term reduce(builder c, term x, const integer_list& axes, bool keep_dims = true) {
  return emit<Op>(c, {x, c.constant(axes)}, {{"keep_dims", keep_dims}});
}

/// A list that runs along `axis`, shaped to broadcast against a tensor of `rank`.
[[nodiscard]] inline term along(builder c, term list, std::size_t axis, std::size_t rank) {
  return unsqueeze(c, list, math::count_up(1, rank - std::min(axis, rank)));
}

}  // namespace graft::ge
