// Following long work from outside, and stopping it.
#pragma once

#include <graft/support/result.hpp>
#include <string_view>

namespace graft {

/// Passes report to it often, from the thread that called them.
class progress_monitor {
 public:
  /// `done` of `total` steps of `stage` are over; `total` is 0 if it is not known. A stage may come several times.
  /// False makes the pass give up.
  [[nodiscard]] virtual bool goes_on(std::string_view stage, std::size_t done, std::size_t total) = 0;

 protected:
  ~progress_monitor() = default;
};

namespace detail {
/// An error if there is a monitor, and it says to stop.
inline result<> report_progress(progress_monitor* monitor, std::string_view stage, std::size_t done,
                                std::size_t total) {
  if (monitor == nullptr || monitor->goes_on(stage, done, total)) return {};
  return error{"interrupted", error_kind::request};
}
}  // namespace detail

}  // namespace graft
