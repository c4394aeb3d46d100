// The values of the source as the padded model stores them.
#pragma once

#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/pad/detail/as_is.hpp>
#include <graft/pad/detail/sizes.hpp>

namespace graft::detail {

/// A value keeps its id unless it is an input that is cut or cleaned. Its dims are the stored ones of its true dims.
class padded_values {
 public:
  padded_values(const analysis& known, indexed_writer& out) : known_(known), out_(out) {}

  [[nodiscard]] value_id stored(value_id id) const { return moved_.contains(id) ? moved_.at(id) : id; }
  void move(value_id id, value_id to) { moved_[id] = to; }
  void set_junk(value_id id, junk given) { junk_[id] = std::move(given); }

  [[nodiscard]] junk junk_of(value_id id) {
    if (const auto found = junk_.find(id); found != junk_.end()) return found->second;
    const fact& about = known_[id];
    if (about.constant != nullptr) return junk_[id] = {range_of_constant(*about.constant)};
    return {about.type == dtype::boolean ? number_range{0, 1} : number_range{}};
  }

  /// A value with these dims, cut or filled up to those that store `wanted`.
  [[nodiscard]] value_id fitted(const stored_tensor& made, std::span<const expr> wanted) {
    value_id value = made.value;
    for (std::size_t dim = 0; dim < wanted.size(); ++dim) {
      const expr extent = out_.sizes().stored(wanted[dim]);
      if (proved(made.dims[dim] > extent)) value = out_.sliced(value, dim, 0, extent);
      if (proved(made.dims[dim] < extent))
        value = out_.shared<onnx::Gather>({value, out_.clamped(out_.counting(extent), made.dims[dim])},
                                          {{"axis", to_signed(dim)}});
    }
    return value;
  }

  /// The value with a number in its padding, and what its padding then holds. `filler` takes the place of the number.
  [[nodiscard]] std::pair<value_id, junk> filled(value_id id, filling wanted, value_id filler = value_id::none) {
    const fact about = known_.space().refreshed(known_[id]);
    const junk before = junk_of(id);
    std::erase_if(wanted.dims, [&](std::size_t dim) { return about.dims[dim].is_constant(); });
    if (wanted.dims.empty() || (filler == value_id::none && before.number_along(wanted.dims) == wanted.number))
      return {stored(id), before};
    // One Where for all dims spares those that would follow it.
    const bool tames = before.along(wanted.dims).is_wild && std::isfinite(wanted.number);
    if (tames) wanted.dims = padded_dims(about);
    const indexed source = indexed_writer::with_indices(stored(id), about, known_.space().symbols);
    std::vector<expr> indices;
    for (const std::size_t dim : wanted.dims) indices.push_back(source.axes[dim]);
    junk after{.range = tames ? before.range.tamed() : before.range, .tame = before.tame};
    if (const std::optional<indexed> inside = filler != value_id::none ? out_.inside(indices) : std::nullopt) {
      after.range = after.range.covering(junk_of(filler).range);
      return {out_.chosen(*inside, source, {out_.reshaped(stored(filler), {}), about.type}).value, after};
    }
    // A neutral infinity is lost among the true elements, if there are any.
    const auto may_be_empty = [&](std::size_t dim) { return !proved(about.dims[dim] > 0); };
    if (!wanted.is_neutral || std::isfinite(wanted.number) || std::ranges::any_of(wanted.dims, may_be_empty))
      after.range = after.range.covering(number_range::only(wanted.number));
    after.held = {{wanted.dims, wanted.number}};
    return {out_.filled(source, indices, wanted.number, before.along(wanted.dims).junk(about.type)).value, after};
  }

 private:
  const analysis& known_;
  indexed_writer& out_;
  std::unordered_map<value_id, value_id> moved_;
  std::unordered_map<value_id, junk> junk_;
};

}  // namespace graft::detail
