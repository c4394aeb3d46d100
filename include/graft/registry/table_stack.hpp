#pragma once

#include <graft/registry/table.hpp>

namespace graft {

/// Any number of tables, each laid over the one before. Unlike the result of `table::over`, it owns its layers.
template <class Entry> class table_stack {
 public:
  /// `owner` keeps alive what `only` points to, for a table that is made at run time.
  table_stack(const table<Entry>& only, std::shared_ptr<const void> owner = nullptr)
      : top_(std::make_shared<const layer>(layer{only, only, std::move(owner), nullptr})) {}

  [[nodiscard]] const table<Entry>& operator*() const { return top_->whole; }
  const table<Entry>* operator->() const { return &top_->whole; }

  /// These layers on top of those of `base`. An operator of both must be registered here as `replacing<Op>`.
  [[nodiscard]] result<table_stack> over(const table_stack& base) const {
    result<table_stack> out = top_->below ? table_stack(top_->below).over(base) : base;
    if (!out) return out;
    const result<table<Entry>> whole = top_->own.over(out->top_->whole);
    if (!whole) return whole.error();
    return table_stack(std::make_shared<const layer>(layer{top_->own, *whole, top_->owner, out->top_}));
  }

 private:
  struct layer {
    table<Entry> own, whole;  // without and with the layers below
    std::shared_ptr<const void> owner;
    std::shared_ptr<const layer> below;
  };

  explicit table_stack(std::shared_ptr<const layer> top) : top_(std::move(top)) {}

  std::shared_ptr<const layer> top_;
};

}  // namespace graft
