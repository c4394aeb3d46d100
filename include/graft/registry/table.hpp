// The run-time view of a registry, which passes take. It names no operator type, so it is cheap to include.
#pragma once

#include <array>
#include <graft/registry/schema.hpp>
#include <graft/support/text.hpp>

namespace graft {

namespace detail {
[[nodiscard]] constexpr std::uint32_t name_hash(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

[[nodiscard]] constexpr bool clash(const schema& a, const schema& b) {
  return a.name == b.name && a.domain == b.domain && a.opsets.overlaps(b.opsets);
}

inline constexpr std::uint16_t empty_slot = 0xffff;
}  // namespace detail

struct registration {
  const schema* decl = nullptr;
  bool replaces = false;
};

template <class Entry> class table_stack;

/// What one pass needs of each operator. `Entry::of<Op>()` gathers it from the operator's traits. A table is a view.
template <class Entry> class table {
 public:
  struct row {
    const schema* decl = nullptr;
    const Entry* entry = nullptr;
    explicit constexpr operator bool() const { return decl != nullptr; }
  };

  constexpr table(std::span<const registration> operators, std::span<const Entry> entries,
                  std::span<const std::uint16_t> slots)
      : operators_(operators), entries_(entries), slots_(slots) {}
  /// The view would outlive the layers of a temporary stack.
  table(table_stack<Entry>&&) = delete;

  [[nodiscard]] constexpr row find(std::string_view domain, std::string_view name, std::int64_t opset) const {
    for (std::size_t at = detail::name_hash(name);; ++at) {
      const std::uint16_t index = slots_[at & (slots_.size() - 1)];
      if (index == detail::empty_slot) return below_ != nullptr ? below_->find(domain, name, opset) : row{};
      const schema& decl = *operators_[index].decl;
      if (decl.name == name && decl.domain == domain && decl.opsets.contains(opset)) return {&decl, &entries_[index]};
    }
  }

  /// From the lowest layer to the highest.
  [[nodiscard]] std::vector<row> rows() const {
    std::vector<row> out = below_ != nullptr ? below_->rows() : std::vector<row>();
    for (std::size_t at = 0; at < operators_.size(); ++at) out.push_back({operators_[at].decl, &entries_[at]});
    return out;
  }

  /// This table on top of `base`, which may come from another translation unit. An operator of both must be registered
  /// here as `replacing<Op>`.
  [[nodiscard]] result<table_stack<Entry>> over(const table_stack<Entry>& base) const {
    return table_stack<Entry>(*this).over(base);
  }

 private:
  friend class table_stack<Entry>;

  std::span<const registration> operators_;
  std::span<const Entry> entries_;
  std::span<const std::uint16_t> slots_;
  const table* below_ = nullptr;
};

}  // namespace graft
