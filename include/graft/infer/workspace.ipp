#pragma once

#include <graft/infer/workspace.hpp>

namespace graft {

GRAFT_INLINE workspace::workspace() = default;

GRAFT_INLINE workspace::~workspace() = default;

GRAFT_INLINE void workspace::set_purpose(analysis_purpose wanted) {
  purpose_ = wanted;
  symbols.presumed.allows_rounding = wanted == analysis_purpose::report;
  symbols.presumed.must_be_computable = wanted != analysis_purpose::report;
}

GRAFT_INLINE bool workspace::may_list(std::size_t items) {
  constexpr std::size_t always_listed = 32;
  if (items <= always_listed) return true;
  if (items > graft::limits::sequence_items || listed_items_ + items > graft::limits::listed_items) return false;
  listed_items_ += items;
  return true;
}

GRAFT_INLINE fact workspace::adopted(const fact& inferred) {
  fact out = inferred;
  const auto is_outside = [&](auto items) { return !items.empty() && !memory_.owns(items.data()); };
  if (is_outside(out.dims)) out.dims = keep(out.dims);
  if (is_outside(out.value)) out.value = keep(out.value);
  if (is_outside(out.extremes)) out.extremes = keep(out.extremes);
  if (!is_outside(out.items)) return out;
  const std::span<fact> items = keep(out.items);
  for (fact& item : items) item = adopted(item);
  out.items = items;
  return out;
}

GRAFT_INLINE void workspace::keep_alive(const attribute_list& attributes) {
  for (const attribute& entry : attributes) kept_.push_back(entry.value);
}

GRAFT_INLINE workspace::checkpoint workspace::mark() const {
  return {symbols.mark(), symbols.presumed.taken.size(), guards.size(), warnings.size()};
}

GRAFT_INLINE void workspace::roll_back(const checkpoint& to) {
  symbols.roll_back(to.assumptions);
  for (std::vector<condition>& taken = symbols.presumed.taken; taken.size() > to.presumptions; taken.pop_back())
    taken.back().form().node()->presumed = false;
  guards.resize(std::min(guards.size(), to.guards));
  warnings.resize(std::min(warnings.size(), to.warnings));
}

GRAFT_INLINE expr workspace::fresh(std::string_view hint, symbol_origin origin, interval range) {
  std::string name;
  do name = concat({hint, next_number_[static_cast<std::size_t>(origin)]++});
  while (symbols.find_symbol(name).known());
  return symbols.symbol(name, range, origin);
}

GRAFT_INLINE fact workspace::tensor_of(dtype type, const shape& dims) {
  return {.kind = value_kind::tensor,
          .type = type,
          .ranked = !dims.overflowed(),
          .dims = keep(dims.overflowed() ? std::span<const expr>() : std::span<const expr>(dims))};
}

GRAFT_INLINE fact workspace::tensor_of(dtype type, const shape& dims, std::span<const element> elements) {
  fact out = tensor_of(type, dims);
  out.has_value = out.count() == to_signed(elements.size());
  if (out.has_value) out.value = keep(elements);
  return out;
}

GRAFT_INLINE fact workspace::constant_of(const tensor& data) {
  fact out{.kind = value_kind::tensor,
           .type = data.type,
           .ranked = data.dims.size() <= graft::limits::rank,
           .constant = &data};
  const std::span<expr> dims = make<expr>(out.ranked ? data.dims.size() : 0);
  for (std::size_t k = 0; k < dims.size(); ++k)
    if (data.dims[k] >= 0) dims[k] = data.dims[k];
  out.dims = dims;
  const bool sizes = data.type == dtype::int64 || data.type == dtype::int32 || data.type == dtype::boolean;
  return !data.source && (sizes || data.data.size() <= 32) ? with_value(out) : out;
}

GRAFT_INLINE std::optional<std::size_t> workspace::small_count(std::span<const expr> dims) const {
  std::int64_t count = 1;
  for (const expr dim : dims) {
    if (!dim.is_constant() || to_index(dim.offset()) > limits.elements) return std::nullopt;
    count = checked_multiply(count, dim.offset()).value_or(int64_max);
  }
  return dims.size() <= limits.rank && to_index(count) <= limits.elements ? std::optional(to_index(count))
                                                                          : std::nullopt;
}

GRAFT_INLINE fact workspace::with_value(fact inferred) {
  if (inferred.has_value || inferred.constant == nullptr || !inferred.ranked) return inferred;
  if (!has_elements(inferred.type) && !is_half(inferred.type)) return inferred;
  const std::optional<std::size_t> count = small_count(inferred.dims);
  if (!count) return inferred;
  const result<blob> fetched =
      inferred.constant->storage == tensor_storage::external ? inferred.constant->bytes() : blob();
  if (!fetched) warnings.push_back(fetched.error().message);
  const std::string_view bytes = fetched && !fetched->empty() ? fetched->view() : inferred.constant->data.view();
  if (bytes.size() != *count * to_index(info(inferred.type).bits / 8)) return inferred;
  const std::span<element> elements = make<element>(*count);
  for (std::size_t k = 0; k < *count; ++k) elements[k] = decode_element(inferred.type, bytes, k);
  inferred.value = elements;
  inferred.has_value = true;
  return inferred;
}

GRAFT_INLINE void workspace::refresh(fact& inferred) {
  if (inferred.constant != nullptr) return;
  refresh(inferred.dims);
  refresh(inferred.value);
  if (inferred.length.known()) inferred.length = simplified(inferred.length);
}

GRAFT_INLINE trial_scope::~trial_scope() {
  space_.guards.resize(guards_);
  space_.warnings.resize(warnings_);
}

}  // namespace graft
