// What bounds an analysis: the limits on nested graphs, and the caller's monitor.
#pragma once

#include <graft/infer/workspace.hpp>
#include <graft/ir/graph.hpp>
#include <graft/support/progress.hpp>

namespace graft::detail {

/// A function or a subgraph may be inferred many times, so the size of the model does not bound the work in them.
class nesting_budget {
 public:
  explicit nesting_budget(const workspace& space) : space_(space) {}

  [[nodiscard]] bool is_nested() const { return depth_ > 0; }
  [[nodiscard]] bool may_enter() const { return is_within(1); }
  /// A loop stops being followed iteration by iteration early, so that enough is left to follow it by induction.
  [[nodiscard]] bool may_unroll() const { return is_within(unrolling_parts); }

  void enter(const graph& body) {
    constexpr std::size_t values_per_node = 8;  // clearing so many facts takes about as long as inferring a node
    work_ += body.nodes.size() + body.values.size() / values_per_node + 1;
    if (depth_++ == 0) bytes_on_entry_ = space_.bytes_used();
  }
  void leave() {
    if (depth_ == 1) earlier_bytes_ = bytes();
    --depth_;
  }

  // Looking ahead has an account of its own, so that it cannot use up what the real walk needs.

  [[nodiscard]] bool may_look_ahead() const { return work_ahead_ < limits::nested_nodes; }
  [[nodiscard]] std::size_t work() const { return work_; }
  /// Moves the work since `earlier_work` to that account, together with the `steps` of the graph that looked ahead.
  void book_look_ahead(std::size_t earlier_work, std::size_t steps) {
    work_ahead_ += steps + (work_ - earlier_work);
    work_ = earlier_work;
  }

 private:
  static constexpr std::size_t unrolling_parts = 16;

  [[nodiscard]] std::size_t bytes() const {
    return earlier_bytes_ + (is_nested() ? space_.bytes_used() - bytes_on_entry_ : 0);
  }
  /// Whether less than one part in `parts` of each limit is used.
  [[nodiscard]] bool is_within(std::size_t parts) const {
    return depth_ < limits::nesting && work_ < limits::nested_nodes / parts && bytes() < limits::nested_bytes / parts;
  }

  const workspace& space_;
  std::size_t depth_ = 0, work_ = 0, work_ahead_ = 0;
  std::size_t earlier_bytes_ = 0, bytes_on_entry_ = 0;
};

/// Remembers why the whole analysis has to stop. An error alone would not do, since a rule may take the failure of a
/// subgraph for an answer.
class stop_signal {
 public:
  stop_signal(progress_monitor* monitor, std::size_t total) : monitor_(monitor), total_(total) {}

  [[nodiscard]] bool is_raised() const { return !state_; }
  [[nodiscard]] const error& reason() const { return state_.error(); }
  void raise(error why) {
    if (state_) state_ = std::move(why);
  }

  /// Tells the monitor now and then how many nodes of the main graph are `done`.
  void count_visit(std::size_t done) {
    constexpr std::size_t visits_between_reports = 256;
    if (++visits_ % visits_between_reports == 0 && state_)
      state_ = report_progress(monitor_, "inferring", done, total_);
  }

 private:
  progress_monitor* monitor_;
  std::size_t total_, visits_ = 0;
  result<> state_;
};

}  // namespace graft::detail
