// What the built-in rewrites share.
#pragma once

#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/named.hpp>

namespace graft::rewrites {

using matchers::any, matchers::constant, matchers::having, matchers::number, matchers::one_of, matchers::op;

namespace detail {

[[nodiscard]] inline bool same_dims(const fact& a, const fact& b) {
  return a.ranked && b.ranked && identical(a.dims, b.dims);
}

/// Replaces the root by `value` if that has its dims, so that no broadcasting is lost.
inline void keep_only(match_site m, value_id value) {
  if (same_dims(m.about(value), m.output(0))) m.replace_with(value);
}

/// The elements of a float32 constant, if all are finite.
[[nodiscard]] inline std::optional<std::vector<float>> floats_of(const fact& inferred) {
  if (inferred.constant == nullptr || inferred.type != dtype::float32) return std::nullopt;
  result<std::vector<float>> elements = elements_of<float>(*inferred.constant);
  if (!elements || !std::ranges::all_of(*elements, [](float x) { return std::isfinite(x); })) return std::nullopt;
  return std::move(*elements);
}

/// Whether `a + b`, rounded to float32, has lost more than this share of the smaller term, as 1 + 1e-8 has. Such a term
/// matters where the other cancels, as it does in front of a logarithm.
[[nodiscard]] inline bool absorbs(double a, double b, double share) {
  const double sum = a + b, error = std::abs(static_cast<double>(static_cast<float>(sum)) - sum);
  const double smaller = std::min(std::abs(a), std::abs(b));
  return smaller != 0 && (error > share * smaller || sum == a || sum == b);
}

/// Of a term that a model adds on purpose, a merged constant keeps all but the last few bits.
inline constexpr double negligible_share = 0x1p-20;

/// A target for Reshape that turns `from` into `to` at every size: numbers, 0 for a copied dim, and at most one -1.
[[nodiscard]] inline std::optional<integer_list> constant_target(const fact& from, const fact& to) {
  if (!from.ranked || !to.ranked) return std::nullopt;
  integer_list target;
  shape settled;
  for (const expr dim : to.dims) {
    const bool is_copied = target.size() < from.dims.size() && identical(from.dims[target.size()], dim);
    target.push_back(dim.constant() > 0 ? dim.offset() : is_copied ? 0 : -1);
    if (target.back() != -1) settled.push_back(dim);
  }
  const std::size_t open = target.size() - settled.size();
  // A -1 beside a size of 0 fails.
  return open == 0 || (open == 1 && proved(product(settled) > 0)) ? std::optional(target) : std::nullopt;
}

/// The places of the 1s that make `longer` of `shorter`, if nothing else is needed.
[[nodiscard]] inline std::optional<integer_list> inserted_ones(const fact& shorter, const fact& longer) {
  if (!shorter.ranked || !longer.ranked) return std::nullopt;
  integer_list places;
  std::size_t next = 0;
  for (std::size_t k = 0; k < longer.dims.size(); ++k) {
    if (next < shorter.dims.size() && identical(shorter.dims[next], longer.dims[k]))
      ++next;
    else if (identical(longer.dims[k], 1))
      places.push_back(to_signed(k));
    else
      return std::nullopt;
  }
  return next == shorter.dims.size() && !places.empty() ? std::optional(places) : std::nullopt;
}

/// Makes the root one node that gives `source`, whose elements are in the right order, the root's dims. False if no
/// node can do so without computing sizes.
inline bool reshape_from(match_site m, value_id source) {
  const fact from = m.space().refreshed(m.about(source)), &to = m.output(0);
  if (same_dims(from, to)) {
    m.replace_with(source);
    return true;
  }
  if (!m.can_add<onnx::Reshape>() || !m.is_sound()) return false;
  const std::optional<integer_list> added = inserted_ones(from, to), removed = inserted_ones(to, from);
  const std::optional<integer_list> target = constant_target(from, to);
  if (target)
    m.become<onnx::Reshape>({source, m.editor().integers(*target)});
  else if (added)
    m.become<onnx::Unsqueeze>({source}, {{"axes", *added}});
  else if (removed)
    m.become<onnx::Squeeze>({source}, {{"axes", *removed}});
  return target || added || removed;
}

inline constexpr auto reshaping = &operator_properties::reshaping;

}  // namespace detail

}  // namespace graft::rewrites
