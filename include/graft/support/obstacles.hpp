// All that stands in the way of a verb, for one message.
#pragma once

#include <graft/support/result.hpp>
#include <graft/support/text.hpp>
#include <map>

namespace graft::detail {

/// It counts the obstacles by their kind.
class obstacle_list {
 public:
  void add(std::string what, std::string why, std::size_t count = 1) {
    counts_[{std::move(what), std::move(why)}] += count;
  }
  void blame(std::string_view name) {
    if (first_node_.empty()) first_node_ = name;
  }

  result<> verdict(text_parts heading) const {
    if (counts_.empty()) return {};
    std::string text = concat(heading) + ":";
    for (const auto& [what, count] : counts_) text += concat({"\n  ", count, " x ", what.first, ": ", what.second});
    return error{text, error_kind::model, first_node_};
  }

 private:
  std::map<std::pair<std::string, std::string>, std::size_t> counts_;
  std::string first_node_;
};

}  // namespace graft::detail
