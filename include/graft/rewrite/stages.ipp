#pragma once

#include <deque>
#include <graft/cost/liveness.hpp>
#include <graft/cost/peak.hpp>
#include <graft/ir/prune.hpp>
#include <graft/rewrite/stages.hpp>
#include <numeric>

namespace graft {

namespace detail {

/// Only nodes that read data count as steps. Each stage computes for itself what follows from sizes and weights.
class stage_planner {
 public:
  explicit stage_planner(const analysis& known) : known_(known), source_(known.source().main) {
    const std::vector<bool> needed = needed_values(source_);
    for (const declaration& input : source_.inputs) data_.insert(input.value);
    for (const initializer& weight : source_.initializers) {
      weights_behind_[weight.value] = {weight.value};
      data_.erase(weight.value);
    }
    for (const node_id id : known.order()) {
      const node& op = source_.nodes[to_index(id)];
      if (std::ranges::any_of(op.outputs,
                              [&](value_id made) { return made != value_id::none && needed[to_index(made)]; }))
        add_node(op);
    }
    passed_.resize(steps_.size() + 1);
    for (const auto& [id, life] : lives_) {
      const expr bytes = bytes_of(known[id]);
      constexpr double unknown_bytes = 1e15;
      const double amount =
          bytes.known() ? std::min(static_cast<double>(at_large_sizes(bytes)), unknown_bytes) : unknown_bytes;
      passed_[life.first + 1] += amount;
      passed_[life.second + 1] -= amount;
    }
    std::partial_sum(passed_.begin(), passed_.end(), passed_.begin());
  }

  result<std::vector<model_stage>> run(const stage_options& options) const {
    constexpr std::int64_t most_stages = 256, leeway = 4;
    if (steps_.empty()) return failure(error_kind::request, {"no node of the model reads an input"});
    const std::int64_t limit = options.count ? least_limit(to_index(*options.count)) : *options.max_weights;
    const std::vector<std::size_t> starts = earliest_starts(options.count ? limit + limit / leeway : limit);
    const std::size_t count = options.count ? to_index(*options.count) : fewest_stages(starts);
    for (std::size_t end = 1; end < starts.size(); ++end)
      if (starts[end] == end)
        return failure(error_kind::request, {"the weights of ", describe(source_, *steps_[end - 1].op),
                                             " do not fit; the least limit is ", least_limit(steps_.size()), " bytes"});
    if (count > std::min(steps_.size(), to_index(most_stages)))
      return failure(error_kind::request,
                     {"expected at most ", std::min(std::ssize(steps_), most_stages), " stages, found ", count});
    return stages_at(cheapest_cuts(starts, count));
  }

 private:
  struct step {
    const node* op;
    value_list reads;
    std::set<value_id> weights;
  };

  void add_node(const node& op) {
    step one{&op, values_read(source_, op), {}};
    const bool measures = known_.properties_of(op).measuring;
    for (const value_id id : one.reads)
      if (const auto own = weights_behind_.find(id); own != weights_behind_.end() && !measures)
        one.weights.insert(own->second.begin(), own->second.end());
    if (measures || std::ranges::none_of(one.reads, [&](value_id id) { return data_.contains(id); })) {
      if (op.inputs.empty() && !op.outputs.empty()) one.weights.insert(op.outputs[0]);
      for (const value_id id : op.outputs) weights_behind_[id] = one.weights;
      return;
    }
    for (const value_id id : one.reads)
      if (lives_.contains(id)) lives_.at(id).second = steps_.size();
    for (const value_id id : op.outputs) {
      if (id == value_id::none) continue;
      lives_.try_emplace(id, steps_.size(), steps_.size());
      data_.insert(id);
    }
    steps_.push_back(std::move(one));
  }

  /// For each end of a stage, its earliest start at which the weights fit.
  [[nodiscard]] std::vector<std::size_t> earliest_starts(std::int64_t limit) const {
    std::vector<std::size_t> out{0};
    std::unordered_map<value_id, std::size_t> readers;
    std::int64_t held = 0;
    const auto bytes = [&](value_id id) { return bytes_of(known_[id]).constant().value_or(0); };
    for (std::size_t start = 0; const step& added : steps_) {
      for (const value_id id : added.weights) held += readers[id]++ == 0 ? bytes(id) : 0;
      for (; held > limit; ++start)
        for (const value_id id : steps_[start].weights) held -= --readers[id] == 0 ? bytes(id) : 0;
      out.push_back(start);
    }
    return out;
  }

  /// More than there are steps if some step fits into no stage.
  [[nodiscard]] std::size_t fewest_stages(const std::vector<std::size_t>& starts) const {
    std::size_t count = 0;
    for (std::size_t end = steps_.size(); end > 0 && count <= steps_.size(); end = starts[end]) ++count;
    return count;
  }

  [[nodiscard]] std::int64_t least_limit(std::size_t count) const {
    std::int64_t least = 0, most = std::int64_t{1} << 48;
    while (least < most) {
      const std::int64_t middle = std::midpoint(least, most);
      if (fewest_stages(earliest_starts(middle)) <= std::min(count, steps_.size()))
        most = middle;
      else
        least = middle + 1;
    }
    return least;
  }

  /// The start of each stage, and the end of the last.
  [[nodiscard]] std::vector<std::size_t> cheapest_cuts(const std::vector<std::size_t>& starts,
                                                       std::size_t count) const {
    std::vector<double> best(passed_.size(), HUGE_VAL);
    best[0] = 0;
    std::vector<std::vector<std::size_t>> chosen(count, std::vector<std::size_t>(best.size()));
    for (std::vector<std::size_t>& start_of : chosen) {
      std::vector<double> next(best.size(), HUGE_VAL);
      std::deque<std::size_t> open;  // the starts that may yet be the best, the best first
      for (std::size_t end = 1; end < best.size(); ++end) {
        while (!open.empty() && best[open.back()] > best[end - 1]) open.pop_back();
        open.push_back(end - 1);
        while (open.size() > 1 && open.front() < starts[end]) open.pop_front();
        start_of[end] = open.front();
        next[end] = best[open.front()] + passed_[end];
      }
      best = std::move(next);
    }
    std::vector<std::size_t> cuts(count + 1, steps_.size());
    for (std::size_t k = count; k-- > 0;) cuts[k] = chosen[k][cuts[k + 1]];
    return cuts;
  }

  /// An output that follows from no data comes from the last stage.
  [[nodiscard]] std::vector<model_stage> stages_at(const std::vector<std::size_t>& cuts) const {
    const auto stage_of = [&](std::size_t position) {
      return to_index(std::ranges::upper_bound(cuts, position) - cuts.begin()) - 1;
    };
    std::vector<model_stage> out(cuts.size() - 1);
    for (std::size_t position = 0; position < steps_.size(); ++position) {
      for (const value_id id : steps_[position].reads) {
        if (!lives_.contains(id) || stage_of(lives_.at(id).first) == stage_of(position)) continue;
        out[stage_of(position)].from.push_back(id);
        out[stage_of(lives_.at(id).first)].to.push_back(id);
      }
    }
    for (const declaration& output : source_.outputs)
      (lives_.contains(output.value) ? out[stage_of(lives_.at(output.value).first)] : out.back())
          .to.push_back(output.value);
    return out;
  }

  const analysis& known_;
  const graph& source_;
  std::vector<step> steps_;
  std::set<value_id> data_;  // the values that depend on the elements of an input
  std::unordered_map<value_id, std::set<value_id>> weights_behind_;
  std::map<value_id, std::pair<std::size_t, std::size_t>> lives_;  // the step that makes it, and the last that reads it
  std::vector<double> passed_;                                     // the bytes that cross a cut before each step
};

}  // namespace detail

GRAFT_INLINE result<std::vector<model_stage>> choose_stages(const analysis& known, const stage_options& options) {
  if (options.count.has_value() == options.max_weights.has_value() || options.count.value_or(1) < 1 ||
      options.max_weights.value_or(0) < 0)
    return failure(error_kind::request, {"expected either a positive number of stages, or the most bytes of weights"});
  return detail::stage_planner(known).run(options);
}

}  // namespace graft
