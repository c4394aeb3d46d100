#pragma once

#include <graft/expr/assume.hpp>
#include <graft/infer/fact.hpp>

namespace graft {

/// The largest tensors whose elements are followed.
struct value_limits {
  std::size_t rank = 8;
  std::size_t elements = 1024;
};

/// A condition that the model needs in order to run.
struct guard {
  condition holds;
  std::string node{};  // which imposes it
};

/// The symbols and the memory that facts point into, and the guards and warnings that rules leave behind.
class workspace {
 public:
  arena symbols;
  value_limits limits;
  std::vector<guard> guards;
  std::vector<std::string> warnings;

  template <class T>
  requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::span<T> make(std::size_t count) { return memory_.make<T>(count); }
  template <class T>
  requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::span<T> keep(std::span<const T> items) { return memory_.copy(items); }

  /// A symbol that stands for no other size, named `hint` and a number.
  [[nodiscard]] expr fresh(std::string_view hint, symbol_origin origin, interval range = {0, int64_max}) {
    std::string name;
    do name = concat({hint, next_number_[static_cast<std::size_t>(origin)]++});
    while (symbols.find_symbol(name).known());
    return symbols.symbol(name, range, origin);
  }

  [[nodiscard]] fact tensor_of(dtype type, const shape& dims) {
    return {.kind = value_kind::tensor,
            .type = type,
            .ranked = !dims.overflowed(),
            .dims = keep(dims.overflowed() ? std::span<const expr>() : std::span<const expr>(dims))};
  }

  [[nodiscard]] fact tensor_of(dtype type, const shape& dims, std::span<const element> elements) {
    fact out = tensor_of(type, dims);
    out.has_value = out.count() == to_signed(elements.size());
    if (out.has_value) out.value = keep(elements);
    return out;
  }

  /// `data` must outlive the fact. Only what is likely to be a size is read now; `with_value` reads the rest.
  [[nodiscard]] fact constant_of(const tensor& data) {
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

  /// The number of elements, if a tensor of these dims is small enough to have a value.
  [[nodiscard]] std::optional<std::size_t> small_count(std::span<const expr> dims) const {
    std::int64_t count = 1;
    for (const expr dim : dims) {
      if (!dim.is_constant() || to_index(dim.offset()) > limits.elements) return std::nullopt;
      count = checked_multiply(count, dim.offset()).value_or(int64_max);
    }
    return dims.size() <= limits.rank && to_index(count) <= limits.elements ? std::optional(to_index(count))
                                                                            : std::nullopt;
  }

  /// `known` with the elements of its constant, if it has a small one.
  [[nodiscard]] fact with_value(fact known) {
    if (known.has_value || known.constant == nullptr || !known.ranked || !has_elements(known.type)) return known;
    const std::optional<std::size_t> count = small_count(known.dims);
    if (!count) return known;
    const result<blob> fetched = known.constant->storage == tensor_storage::external ? known.constant->bytes() : blob();
    if (!fetched) warnings.push_back(fetched.error().message);
    const std::string_view bytes = fetched && !fetched->empty() ? fetched->view() : known.constant->data.view();
    if (bytes.size() != *count * to_index(info(known.type).bits / 8)) return known;
    const std::span<element> elements = make<element>(*count);
    for (std::size_t k = 0; k < *count; ++k) elements[k] = decode_element(known.type, bytes, k);
    known.value = elements;
    known.has_value = true;
    return known;
  }

  /// `known` in the light of what is assumed now. It allocates only if something changes.
  [[nodiscard]] fact refreshed(fact known) {
    refresh(known);
    return known;
  }
  void refresh(fact& known) {
    if (known.constant != nullptr) return;
    refresh(known.dims);
    refresh(known.value);
    if (known.length.known()) known.length = simplified(known.length);
  }

  /// Input symbols that were taken to be positive, but that a rule has since allowed to be 0.
  std::vector<expr> may_be_zero;

 private:
  [[nodiscard]] static bool is_symbolic(expr e) { return e.node() != nullptr; }
  [[nodiscard]] static bool is_symbolic(element e) { return is_symbolic(e.integer()); }

  template <class T> void refresh(std::span<const T>& items) {
    std::span<T> changed;
    for (std::size_t k = 0; k < items.size(); ++k) {
      if (!is_symbolic(items[k])) continue;
      const T simpler = simplified(items[k]);
      if (simpler == items[k] || !simpler.known()) continue;
      if (changed.empty()) changed = keep(items);
      changed[k] = simpler;
    }
    if (!changed.empty()) items = changed;
  }

  detail::pool memory_;
  std::array<std::size_t, 3> next_number_{};
};

}  // namespace graft
