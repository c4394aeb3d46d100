// What the padding of each value holds.
#pragma once

#include <graft/pad/detail/ranges.hpp>
#include <graft/rewrite/written_out.hpp>
#include <graft/slice/settled.hpp>

namespace graft::detail {

using dim_set = std::set<std::size_t>;

/// Each position that is past the true size along some of `dims`, and along no other dim, holds `number`.
struct held_number {
  dim_set dims;
  double number = 0;
};

struct junk {
  number_range range{};
  std::vector<held_number> held{};
  /// A position that is past the true size along these dims alone is not wild, even if others are.
  dim_set tame{};

  [[nodiscard]] number_range along(const dim_set& dims) const {
    return std::ranges::includes(tame, dims) ? range.tamed() : range;
  }

  [[nodiscard]] std::optional<double> number_along(const dim_set& dims) const {
    const auto found =
        std::ranges::find_if(held, [&](const held_number& one) { return std::ranges::includes(one.dims, dims); });
    return found != held.end() ? std::optional(found->number) : std::nullopt;
  }
};

/// The junk of a node's inputs, as its definition meets it.
class junk_at_ports {
 public:
  /// `of_port` is asked only about what is needed, since a constant has to be read for it. It must outlive this.
  junk_at_ports(const node& op, std::span<const fact> inputs, stored_sizes& sizes,
                function_ref<junk(std::size_t)> of_port)
      : op_(op), inputs_(inputs), sizes_(sizes), of_port_(of_port) {}

  [[nodiscard]] junk at(std::size_t port) const { return of_port_(port); }

  [[nodiscard]] number_range range_of(const defined_tensor& defined, const scalar& value,
                                      range_finder::windows past_end) const {
    return range_of(defined, value, past_end, [&](const scalar_parts& load) { return at(load.source).range; });
  }

  [[nodiscard]] number_range range_of(const defined_tensor& defined, const scalar& value,
                                      range_finder::windows past_end,
                                      function_ref<number_range(const scalar_parts&)> of_load) const {
    const auto is_weight = [&](const scalar_parts& load) { return inputs_[load.source].constant != nullptr; };
    const auto are_same = [&](const scalar_parts& a, const scalar_parts& b) {
      return op_.inputs[a.source] == op_.inputs[b.source] && identical(a.indices, b.indices);
    };
    return range_finder({of_load, is_weight, are_same, &sizes_, &defined, past_end}).of(value);
  }

  /// See `junk_finder`.
  [[nodiscard]] junk_kind junk_of(const defined_tensor& defined, const scalar& part,
                                  std::span<const expr> masked) const {
    const std::vector<expr> free = free_indices(part).at(&decompose(part));
    const auto of_load = [&](const scalar_parts& load) {
      dim_set dims;
      for (std::size_t dim = 0; dim < load.indices.size(); ++dim) {
        const expr position = load.indices[dim], size = inputs_[load.source].dims[dim];
        const bool is_true =
            is_among(position, free) && !is_among(position, masked) && identical(extent_of(position), size);
        if (!is_true && !size.is_constant()) dims.insert(dim);
      }
      return at(load.source).along(dims);
    };
    return range_of(defined, part, range_finder::windows::empty, of_load).junk(part.type());
  }

  /// The dims along which an output is not wild. A node that is written out reads less padding than one that runs as it
  /// is.
  [[nodiscard]] dim_set tame_dims(const defined_tensor& defined, range_finder::windows past_end,
                                  bool is_written_out) const {
    std::set<std::pair<const scalar_parts*, std::size_t>> guarded;
    for (const scalar_parts* parts :
         is_written_out ? parts_of(defined.element()) : std::vector<const scalar_parts*>()) {
      const scalar_parts* load = parts->kind == scalar_kind::choice ? &decompose(parts->operands[1]) : nullptr;
      for (std::size_t dim = 0; load != nullptr && load->kind == scalar_kind::load && dim < load->indices.size(); ++dim)
        if (std::ranges::count(conjuncts_of(condition(decompose(parts->operands[0]).formula)),
                               load->indices[dim] < inputs_[load->source].dims[dim]) > 0)
          guarded.emplace(load, dim);
    }
    dim_set out;
    const auto of_load = [&](const scalar_parts& load) {
      dim_set dims;
      for (std::size_t dim = 0; dim < load.indices.size(); ++dim) {
        const auto own = std::ranges::find_if(defined.indices(), is_formula(load.indices[dim]));
        const bool is_true = own != defined.indices().end() &&
                             !out.contains(to_index(own - defined.indices().begin())) &&
                             identical(extent_of(*own), inputs_[load.source].dims[dim]);
        const expr size = inputs_[load.source].dims[dim];
        const bool is_held =
            guarded.contains({&load, dim}) || (is_written_out && is_held_in_size(load.indices[dim], size));
        if (!is_true && !is_held && !size.is_constant()) dims.insert(dim);
      }
      return at(load.source).along(dims);
    };
    // The first dim is most often that of a batch, along which nothing is masked.
    for (std::size_t dim = defined.indices().size(); dim-- > 0 && defined.stages.size() == 1;) {
      if (extent_of(defined.indices()[dim]).is_constant()) continue;
      out.insert(dim);
      if (range_of(defined, defined.element(), past_end, of_load).is_wild) out.erase(dim);
    }
    return out;
  }

  /// What the output of a node holds that has run as it is: where its inputs hold numbers, it may do so too.
  [[nodiscard]] std::vector<held_number> held_by(const defined_tensor& defined) const {
    std::vector<held_number> out;
    for (const scalar_parts* load : parts_of(defined.element())) {
      if (load->kind != scalar_kind::load || inputs_[load->source].constant != nullptr) continue;
      for (const held_number& one : at(load->source).held) {
        dim_set dims;
        for (const std::size_t dim : one.dims)
          if (const auto own = std::ranges::find_if(defined.indices(), is_formula(load->indices[dim]));
              own != defined.indices().end())
            dims.insert(to_index(own - defined.indices().begin()));
        if (dims.empty() || junk{.held = out}.number_along(dims)) continue;
        if (const std::optional<double> number = number_of(defined, dims)) out.push_back({dims, *number});
      }
    }
    return out;
  }

 private:
  [[nodiscard]] std::optional<double> number_of(const defined_tensor& defined, const dim_set& dims) const {
    bool is_sure = !has_exponential(defined) || has_true_element(defined, dims);
    const auto of_load = [&](const scalar_parts& load) {
      const junk input = at(load.source);
      dim_set along;
      for (const std::size_t dim : dims)
        for (std::size_t own = 0; own < load.indices.size(); ++own) {
          const expr index = defined.indices()[dim];
          if (!mentions(load.indices[own], index)) continue;
          along.insert(own);
          is_sure = is_sure && identical(load.indices[own], index) &&
                    identical(inputs_[load.source].dims[own], extent_of(index));
        }
      const bool is_uniform = input.range.lo == input.range.hi && !input.range.is_wild;
      const std::optional<double> number = is_uniform                    ? input.range.lo
                                           : along.size() == dims.size() ? input.number_along(along)
                                                                         : std::nullopt;
      // The other operand of a product with 0 has to be finite, and only minus infinity vanishes in an exponential.
      if (!number) is_sure = is_sure && (along.empty() || input.along(along).junk(load.type) == junk_kind::finite);
      return number && (*number > highest_low || *number == -HUGE_VAL) ? settled_cases{{true, *number}}
                                                                       : settled_cases();
    };
    case_finder finder(of_load);
    const settled_cases& cases = finder.of(defined.element());
    const auto is_everywhere = [](const settled_case& one) { return one.is_exact && proved(one.when); };
    const auto found = std::ranges::find_if(cases, is_everywhere);
    const auto tamed = [&](const scalar_parts& load) {
      const number_range range = at(load.source).range;
      return range.lo == -HUGE_VAL && finder.mildest_mask() == -HUGE_VAL && has_exponential(defined) ? number_range{}
                                                                                                     : range.tamed();
    };
    if (!is_sure || found == cases.end() || finder.mildest_mask() > -HUGE_VAL) return std::nullopt;
    return range_of(defined, defined.element(), range_finder::windows::filled, tamed).is_wild
               ? std::nullopt
               : std::optional(found->value);
  }

  /// Whether each row along these dims has a true element, without which a softmax gives NaN. A row that lies in
  /// padding along another dim does not count.
  [[nodiscard]] static bool has_true_element(const defined_tensor& defined, const dim_set& dims) {
    condition has_all = true, has_no_rows = false;
    for (std::size_t dim = 0; dim < defined.indices().size(); ++dim) {
      const expr extent = extent_of(defined.indices()[dim]);
      if (dims.contains(dim))
        has_all = has_all && extent > 0;
      else
        has_no_rows = has_no_rows || extent <= 0;
    }
    return provable(has_all || has_no_rows);
  }

  [[nodiscard]] static bool has_exponential(const defined_tensor& defined) {
    return std::ranges::any_of(parts_of(defined.element()), [](const scalar_parts* one) { return raises(*one); });
  }

  const node& op_;
  std::span<const fact> inputs_;
  stored_sizes& sizes_;
  function_ref<junk(std::size_t)> of_port_;
};

}  // namespace graft::detail
