// The run-time view of a registry, which passes take. It names no operator type, so it is cheap to include.
#pragma once

#include <array>
#include <graft/registry/schema.hpp>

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

/// What one pass needs of each operator. `Entry::of<Op>()` gathers it from the operator's traits.
template <class Entry> class table {
 public:
  struct row {
    const schema* decl = nullptr;
    const Entry* entry = nullptr;
    explicit constexpr operator bool() const { return decl != nullptr; }
  };

  constexpr table(std::span<const registration> operators, std::span<const Entry> entries,
                  std::span<const std::uint16_t> slots)
      : layers_{layer{operators, entries, slots}} {}

  [[nodiscard]] constexpr row find(std::string_view domain, std::string_view name, std::int64_t opset) const {
    for (std::size_t k = 0; k < depth_; ++k)
      if (const row found = layers_[k].find(domain, name, opset)) return found;
    return deeper_ != nullptr ? deeper_->find(domain, name, opset) : row{};
  }

  /// From the lowest layer to the highest.
  [[nodiscard]] std::vector<row> rows() const {
    std::vector<row> out = deeper_ != nullptr ? deeper_->rows() : std::vector<row>();
    for (std::size_t k = depth_; k-- > 0;)
      for (std::size_t at = 0; at < layers_[k].operators.size(); ++at)
        out.push_back({layers_[k].operators[at].decl, &layers_[k].entries[at]});
    return out;
  }

  /// This table on top of `base`, which may come from another translation unit. An operator of both must be registered
  /// here as `replacing<Op>`. The result holds up to four layers itself; a `base` of four or more has to outlive it.
  [[nodiscard]] result<table> over(const table& base) const {
    if (depth_ > 1 || deeper_ != nullptr) return failure(error_kind::request, {"the table already lies over another"});
    for (const row& old : base.rows())
      for (const registration& added : layers_[0].operators)
        if (!added.replaces && detail::clash(*added.decl, *old.decl))
          return failure(error_kind::request, {*added.decl, " is already registered for opsets ", old.decl->opsets,
                                               "; use graft::replacing<Op> to replace it"});
    table out = *this;
    out.deeper_ = base.depth_ < layers_.size() ? base.deeper_ : &base;
    for (std::size_t k = 0; k < base.depth_ && base.depth_ < layers_.size(); ++k)
      out.layers_[out.depth_++] = base.layers_[k];
    return out;
  }

  [[nodiscard]] result<table> over(const table&& base) const {
    if (base.depth_ < layers_.size()) return over(base);
    return failure(error_kind::request, {"a table cannot lie over a temporary one of so many layers; use table_stack"});
  }

 private:
  struct layer {
    std::span<const registration> operators;
    std::span<const Entry> entries;
    std::span<const std::uint16_t> slots;

    [[nodiscard]] constexpr row find(std::string_view domain, std::string_view name, std::int64_t opset) const {
      for (std::size_t at = detail::name_hash(name);; ++at) {
        const std::uint16_t index = slots[at & (slots.size() - 1)];
        if (index == detail::empty_slot) return {};
        const schema& decl = *operators[index].decl;
        if (decl.name == name && decl.domain == domain && decl.opsets.contains(opset)) return {&decl, &entries[index]};
      }
    }
  };

  std::array<layer, 4> layers_;  // the highest first
  std::size_t depth_ = 1;
  const table* deeper_ = nullptr;
};

}  // namespace graft
