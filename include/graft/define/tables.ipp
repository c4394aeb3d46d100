#pragma once

#include <graft/define/tables.hpp>
#include <graft/infer/math/dense.hpp>
#include <numeric>

namespace graft {

namespace detail {

class table_reader {
 public:
  table_reader(const fact& table, std::span<const expr> at)
      : table_(table), at_(at), count_(table.count().value_or(0)) {
    for (const expr dim : table.dims) dims_.push_back(dim.offset());
    if (table.has_value || table.constant == nullptr || !(has_elements(table.type) || is_half(table.type))) return;
    if (const result<blob> bytes = table.constant->bytes();
        bytes && table.constant->byte_size() == to_signed(bytes->size()))
      bytes_ = *bytes;
  }

  [[nodiscard]] scalar formula() const {
    constexpr std::int64_t most_listed = 32;
    if (table_.count() == 0) return scalar_of(0, table_.type);
    if (count_ == 0 || (!table_.has_value && bytes_.size() == 0)) return {};
    if (holds_everywhere([&](const math::position&) { return (*this)[0]; })) return scalar_of((*this)[0], table_.type);
    if (const scalar found = progression(); found.known()) return found;
    if (const scalar found = band(); found.known() || count_ > most_listed) return found;
    std::vector<scalar> items;
    items.reserve(to_index(count_));
    for (std::int64_t k = 0; k < count_; ++k) items.push_back(scalar_of((*this)[k], table_.type));
    expr flat = 0;
    for (std::size_t dim = 0; dim < dims_.size(); ++dim) flat = flat * dims_[dim] + (dims_[dim] == 1 ? 0 : at_[dim]);
    return item_at(flat, items);
  }

 private:
  [[nodiscard]] element operator[](std::int64_t flat) const {
    return table_.has_value ? table_.value[to_index(flat)] : decode_element(table_.type, bytes_.view(), to_index(flat));
  }

  [[nodiscard]] bool holds_everywhere(function_ref<element(const math::position&)> expected) const {
    math::position place = math::position::filled(dims_.size(), 0);
    for (std::int64_t flat = 0; flat < count_; ++flat, math::advance(place, dims_))
      if (!identical((*this)[flat], expected(place))) return false;
    return true;
  }

  [[nodiscard]] scalar progression() const {
    if (table_.type == dtype::boolean) return {};
    const expr first = (*this)[0].integer();
    shape slopes = shape::filled(dims_.size(), 0);
    std::int64_t stride = 1;
    for (std::size_t dim = dims_.size(); dim-- > 0; stride *= dims_[dim])
      if (dims_[dim] > 1) slopes[dim] = (*this)[stride].integer() - first;
    const auto value_at = [&](const auto& place) {
      expr sum = first;
      for (std::size_t dim = 0; dim < slopes.size(); ++dim) sum += slopes[dim] * place[dim];
      return sum;
    };
    return value_at(at_).known() && holds_everywhere(value_at) ? scalar_of(value_at(at_), table_.type) : scalar();
  }

  /// The elements that equal the first are those whose column, less their row, lies in a range. Both may be counted in
  /// blocks, whose size is where the first row or the first column changes, or a divisor of that.
  [[nodiscard]] scalar band() const {
    if (dims_.size() < 2) return {};
    const std::size_t last = dims_.size() - 1;
    const std::int64_t rows = dims_[last - 1], columns = dims_[last];
    const element inside = (*this)[0];
    std::optional<element> outside;
    std::int64_t width = 1, height = 1;
    while (width < columns && identical((*this)[width], inside)) ++width;
    while (height < rows && identical((*this)[height * columns], inside)) ++height;
    if (width == columns && height == rows) return {};
    outside = (*this)[width < columns ? width : height * columns];

    const std::int64_t widest = std::gcd(width < columns ? width : 0, height < rows ? height : 0);
    for (std::int64_t block = 1; block <= widest; ++block) {
      if (widest % block != 0) continue;
      const auto is_inside = [&](expr row, expr column) {
        const expr distance = floor_div(column, block) - floor_div(row, block);
        return (width == columns || distance < width / block) && (height == rows || distance > -height / block);
      };
      const auto expected = [&](const math::position& place) {
        return proved(is_inside(place[last - 1], place[last])) ? inside : *outside;
      };
      if (holds_everywhere(expected))
        return where(is_inside(at_[last - 1], at_[last]), scalar_of(inside, table_.type),
                     scalar_of(*outside, table_.type));
    }
    return {};
  }

  const fact& table_;
  std::span<const expr> at_;
  std::int64_t count_;
  integer_list dims_;
  blob bytes_;
};

}  // namespace detail

GRAFT_INLINE scalar table_formula(const fact& table, std::span<const expr> at) {
  return detail::table_reader(table, at).formula();
}

GRAFT_INLINE scalar scalar_of(element value, dtype type) {
  if (is_floating(type) && value.literal())
    return scalar(scalar_parts{.kind = scalar_kind::number, .type = type, .number = *value.literal()});
  const expr formula = type == dtype::boolean ? (value.integer() != 0).form() : value.integer();
  return scalar(scalar_parts{.kind = scalar_kind::formula, .type = type, .formula = formula});
}

}  // namespace graft
